import { amazon } from "@shelfsync/amazon";
import type { Connection, VendorRequest } from "@shelfsync/ports";

import { readApplication } from "../../libs/use-cases/onboarding/src/connect/applications";
import { altering, amazonShop, NL } from "./support/amazon";
import { skus } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

const BACK = "https://shelfsync.example/v1/consent/callback";

async function outcomes(connection: Connection, now: Date): Promise<unknown[]> {
  const all = [];
  for (const probe of amazon.probes(connection))
    all.push(await probe.run(now).catch((error) => error.kind ?? error.name));
  return all;
}

describe("probes", () => {
  test("all work on an account in use, with one read each", async () => {
    const shop = await amazonShop();
    await shop.list(...skus(5).map((sku) => ({ sku })));
    await shop.buy("MUG", 1, { placedAt: shop.ago(DAY_MS) });
    await Array.fromAsync(amazon.directory(shop.hurried).offers());
    const writes = skus(5).map((sku) => shop.write(sku, 6));
    await amazon.stockWriter(shop.connection).write(writes, shop.connection.call);
    shop.pass(3 * MINUTE_MS);
    const before = (await shop.calls()).length;
    expect(await outcomes(shop.connection, shop.now())).toEqual(Array(13).fill([]));
    expect((await shop.calls()).slice(before).map(({ method }) => method)).toEqual(Array(13).fill("GET"));
  });

  test("tell a denied read from a read with nothing to ask about", async () => {
    const shop = await amazonShop();
    await shop.fault("status", { status: 403, path: "/orders" });
    expect((await outcomes(shop.connection, shop.now())).slice(3)).toEqual([
      [],
      [],
      "throttled",
      "throttled",
      ...Array(6).fill("NotTried"),
    ]);
  });

  test("find a report that lacks a column, and a schema that cannot be used", async () => {
    const shop = await amazonShop({ compressed: false });
    await Array.fromAsync(amazon.directory(shop.hurried).offers());
    const spoilt = altering(shop.connection, /./, (text) =>
      text.replace("seller-sku\t", "sku\t").replace('"properties"', '"fields"'),
    );
    expect((await outcomes(spoilt, shop.now())).filter(Array.isArray).flat()).toEqual([
      "A product type schema does not match its checksum",
      "Amazon's report has no column seller-sku",
    ]);
  });

  test("search for orders in both ways that the feed does", async () => {
    const shop = await amazonShop();
    const filters: string[] = [];
    const call: Connection["call"] = (request) => {
      filters.push(...Object.keys(request.query ?? {}).filter((name) => name.endsWith("After")));
      return shop.connection.call(request);
    };
    await outcomes({ ...shop.connection, call }, shop.now());
    expect(filters).toEqual(["createdAfter", "lastUpdatedAfter"]);
  });
});

test("25 minutes of 403s stop reads and writes without condemning the account", async () => {
  const shop = await amazonShop();
  const poll = () =>
    amazon.orderFeed(shop.connection).read({ cursor: null, now: shop.now(), activeOrders: async () => [] });
  await shop.fault("status", { status: 403, path: "/202" });
  for (let minute = 0; minute < 25; minute += 5) {
    await expect(poll()).rejects.toMatchObject({ kind: "throttled", code: "Unauthorized" });
    await expect(shop.setStock(0)).rejects.toMatchObject({ kind: "throttled", code: "Unauthorized" });
    shop.pass(5 * MINUTE_MS);
  }
  await shop.clearFaults();
  expect(await (await shop.setStock(0)).status()).toBe("confirmed");
});

test("the consent page opens for a draft application only with its flag", async () => {
  const shop = await amazonShop();
  const open = async (draft: string) => {
    const fields = { applicationId: "sandbox-application-draft", marketplaceId: NL, draft };
    const { host, path, query } = amazon.consent.page(fields, "state", BACK);
    return (await fetch(`${shop.url}/${host}${path}?${new URLSearchParams(query)}`)).status;
  };
  expect([await open("true"), await open("false")]).toEqual([200, 400]);
});

test("the draft setting is optional, and a misspelt one is an error", () => {
  const read = (SHELFSYNC_AMAZON_DRAFT?: string) => {
    const env = jest.replaceProperty(process, "env", {
      SHELFSYNC_AMAZON_APPLICATION_ID: "app",
      SHELFSYNC_AMAZON_CLIENT_ID: "id",
      SHELFSYNC_AMAZON_CLIENT_SECRET: "secret",
      SHELFSYNC_AMAZON_DRAFT,
    });
    try {
      return amazon.consent.page(readApplication("amazon", false), "state", BACK).query.version;
    } finally {
      env.restore();
    }
  };
  expect([read(), read("false"), read("true")]).toEqual([undefined, undefined, "beta"]);
  expect(() => read("yes")).toThrow(/SHELFSYNC_AMAZON_DRAFT/);
});

describe("Amazon's own sandbox", () => {
  /** Sends nothing, and answers every request alike. */
  function recorder(credentials: Record<string, string>) {
    const requests: VendorRequest[] = [];
    const text = JSON.stringify({
      ...{ access_token: "access", refresh_token: "refresh", expires_in: 3600 },
      payload: [{ marketplace: { id: "ATVPDKIKX0DER" } }],
    });
    const connection: Connection = {
      credentials: { marketplaceId: NL, clientId: "id", clientSecret: "secret", ...credentials },
      speed: 1,
      async call(request) {
        requests.push(request);
        return { status: 200, headers: {}, text, bytes: Buffer.from(text) };
      },
      tokens: { get: async (renew) => (await renew(undefined)).accessToken, drop: async () => undefined },
      cache: { get: async () => undefined, set: async () => undefined },
      priceMemory: { recall: async () => new Map(), remember: async () => undefined },
      pause: async () => undefined,
      charge: async () => undefined,
    };
    return { connection, requests };
  }

  test("is kept through a consent, and has a host and a limit of its own but the usual tokens", async () => {
    const callback = { spapi_oauth_code: "code", selling_partner_id: "A1" };
    const credentials = await amazon.consent.redeem(
      recorder({ environment: "test" }).connection,
      callback,
      BACK,
    );
    const { connection, requests } = recorder(credentials);
    expect(await amazon.directory(connection).identify(new Date())).toEqual({ sellerId: "A1" });
    expect(requests).toMatchObject([
      { host: "api.amazon.com" },
      { host: "sandbox.sellingpartnerapi-eu.amazon.com", limits: [{ name: "sandbox" }] },
    ]);
    expect(amazon.stockWriter(connection).limits).toEqual(requests[1].limits);
    expect(await outcomes(connection, new Date())).toEqual([[], ...Array(12).fill("NotTried")]);
  });

  test("is not used unless it is chosen", async () => {
    const { connection, requests } = recorder({ sellerId: "A1", refreshToken: "refresh" });
    await expect(amazon.directory(connection).identify(new Date())).rejects.toMatchObject({
      code: "not-participating",
    });
    expect(requests[1].host).toBe("sellingpartnerapi-eu.amazon.com");
  });
});
