import { yandexMarket } from "@shelfsync/yandex-market";

import { type Shop, shopOn, skus } from "./support/shop";
import { MINUTE_MS } from "./support/time";
import { configure, locationId, stockLane } from "./support/yandex-market";

const CONFIRMED = { status: "confirmed" };
const error = (code: string, message: string) => ({ status: "ERROR", errors: [{ code, message }] });
const writeCalls = async (shop: Shop) =>
  (await shop.calls("/stocks")).filter(({ method, path }) => method === "PUT" || path.endsWith("/update"));

describe("connecting", () => {
  test("gives the business, and every offer that is not archived", async () => {
    const shop = await shopOn("yandex-market");
    await shop.list(...skus(150).map((sku) => ({ sku })), { sku: "OLD", archived: true });
    const directory = yandexMarket.directory(shop.connection);
    expect(await directory.identify(shop.now())).toEqual({ sellerId: shop.account.sellerId });
    expect((await Array.fromAsync(directory.offers())).flat()).toEqual(
      skus(150).map((sku) => ({
        offerId: sku,
        sellerSku: sku,
        priceTarget: sku,
        title: sku,
        barcodes: [expect.stringMatching(/^\d{13}$/)],
      })),
    );
  });

  test.each([
    [{ scopes: ["ALL_METHODS_READ_ONLY"] }, {}, "missing-scope"],
    [{ disabledShops: 3 }, {}, "DISABLED_BY_INACTIVITY"],
    [{}, { businessId: "7" }, "wrong-business"],
    [{}, { businessId: "007" }, "bad-credentials"],
    [{}, { apiKey: "ACMA:wrong" }, "UNAUTHORIZED"],
  ])("with %j and %j is refused as %s", async (behaviour, change, code) => {
    const { connection, now } = await shopOn("yandex-market", behaviour);
    const credentials = { ...connection.credentials, ...change };
    const identify = async () => yandexMarket.directory({ ...connection, credentials }).identify(now());
    await expect(identify()).rejects.toMatchObject({ kind: "account", code });
  });
});

describe.each([false, true])("with warehouse groups: %s", (warehouseGroups) => {
  test("each location is set separately, and reads back net of orders down to zero", async () => {
    const { shop, write, deliver, read } = await stockLane({
      warehouseGroups,
      zeroStockTypes: warehouseGroups,
    });
    expect(await yandexMarket.directory(shop.connection).locations()).toEqual(
      ["main", "north"].map((name, index) => ({ name, id: locationId(shop, index, warehouseGroups) })),
    );
    const writes = [write("MUG", 7), write("MUG", 3, "north")];
    expect(await deliver(...writes)).toEqual([CONFIRMED, CONFIRMED]);
    await shop.buy("MUG", 2);
    await shop.buy("MUG", 3, { location: "north" });
    expect(await read(...writes, write("PAN", 1))).toEqual([5, 0, undefined]);
  });

  test("SKUs that would make too large a body go in several requests", async () => {
    const { shop, write, deliver, read } = await stockLane({ warehouseGroups });
    const names = skus(1000).map((sku) => sku.padEnd(255, "я"));
    await shop.list(...names.map((sku) => ({ sku })));
    const writes = names.map((sku) => write(sku, 4));
    await deliver(...writes);
    expect((await writeCalls(shop)).map((call) => call.status)).toEqual([200, 200]);
    expect(new Set(await read(...writes))).toEqual(new Set([4]));
  });

  test("malformed writes and unknown locations are rejected unsent, beside a good one", async () => {
    const { shop, write, deliver } = await stockLane({ warehouseGroups });
    const bad = [write("MUG", -1), write(" PAN", 1), { ...write("PAN", 1, "north"), location: "42" }];
    expect(await deliver(...bad, write("PAN", 2))).toMatchObject([
      { status: "rejected", code: "invalid-quantity" },
      { status: "rejected", code: "invalid-offer-id" },
      { status: "rejected", code: "unknown-location" },
      CONFIRMED,
    ]);
    expect(await shop.shown("PAN")).toBe(2);
    expect(await writeCalls(shop)).toHaveLength(1);
  });
});

test.each([
  ["offer-id", false, 2],
  ["index-from-0", true, 4],
  ["index-from-1", false, 4],
  ["unnamed", true, 13],
])("a bad item (%s) is rejected alone, and spoils no later batch", async (culprit, warehouseGroups, most) => {
  const { shop, write, deliver, read } = await stockLane({ culprit, warehouseGroups });
  await shop.list(...skus(64).map((sku) => (sku === "S40" ? { sku, refuseStock: "FROZEN" } : { sku })));
  const writes = skus(64).map((sku) => write(sku, 3));
  expect(await deliver(...writes)).toMatchObject(
    skus(64).map((sku) => (sku === "S40" ? { status: "rejected", code: "FROZEN" } : CONFIRMED)),
  );
  const calls = (await writeCalls(shop)).length;
  expect(calls).toBeLessThanOrEqual(most);
  await deliver(...writes);
  expect(await writeCalls(shop)).toHaveLength(calls + 2);
  expect((await read(...writes)).filter((quantity) => quantity === 3)).toHaveLength(63);
});

test("a sell-out does not wait for the search for a bad item", async () => {
  const { shop, write, writer } = await stockLane({ culprit: "unnamed", unknownOffers: "refused" });
  const candidates = [write("GONE", 1), write("PAN", 1)];
  await writer.write(candidates, shop.connection.call);
  expect(writer.pick([write("MUG", 0), ...candidates])).toEqual([write("MUG", 0)]);
});

test("a refusal of every request ends in a backoff, not in a request for each item", async () => {
  const { shop, write, deliver } = await stockLane();
  await shop.fault("status", { path: "/stocks", status: 400, body: error("BAD_REQUEST", "No") });
  const verdicts = await deliver(...skus(500).map((sku) => write(sku, 1)));
  expect(verdicts.at(-1)).toMatchObject({ status: "deferred", retryInMs: MINUTE_MS });
  expect((await writeCalls(shop)).length).toBeLessThan(80);
});

test("sixty writes in a row keep to the limit, and the warehouses are asked for once", async () => {
  const { shop, write } = await stockLane();
  for (let quantity = 1; quantity <= 60; quantity += 1) {
    const { connection } = shop;
    await yandexMarket.stockWriter(connection).write([write("MUG", quantity)], connection.call);
  }
  expect(await shop.shown("MUG")).toBe(60);
  expect(await shop.calls("/warehouses")).toHaveLength(2);
});

test("several warehouses share a request where there are no groups", async () => {
  const { shop, write, deliver } = await stockLane();
  await deliver(write("PAN", 1));
  await deliver(write("MUG", 1), write("MUG", 2, "north"));
  expect(await writeCalls(shop)).toHaveLength(2);
});

test("eight reads at once keep to four in flight", async () => {
  const { shop, write, read } = await stockLane();
  await read(write("MUG", 0));
  await shop.fault("hold");
  const reads = Promise.all(Array.from({ length: 8 }, () => read(write("MUG", 0))));
  for (let waiting = 0; waiting < 4;)
    [{ waiting }] = await shop.control<[{ waiting: number }]>("GET", "faults");
  await shop.clearFaults();
  expect(await reads).toHaveLength(8);
});

test("when a group is formed, the other warehouses move to the other API and its member says so", async () => {
  const { shop, write, deliver, read } = await stockLane();
  await deliver(write("MUG", 1, "north"));
  await configure(shop, { behaviour: { warehouseGroups: true } });
  expect(await deliver(write("MUG", 2, "north"), write("PAN", 2))).toMatchObject([
    CONFIRMED,
    { status: "rejected", code: "unknown-location" },
  ]);
  expect(await read(write("MUG", 2, "north"))).toEqual([2]);
});

test("a group is written through its other shop when one is switched off, and rejected when both are", async () => {
  const { shop, write, deliver, read } = await stockLane({ warehouseGroups: true });
  await deliver(write("MUG", 1));
  await configure(shop, { behaviour: { disabledShops: 1 } });
  expect(await deliver(write("MUG", 2))).toEqual([CONFIRMED]);
  await configure(shop, { behaviour: { disabledShops: 2 } });
  const writes = [write("MUG", 3), write("MUG", 4, "north")];
  expect(await deliver(...writes)).toMatchObject([{ status: "rejected", code: "FORBIDDEN" }, CONFIRMED]);
  expect(await read(...writes)).toEqual([undefined, 4]);
});

test("a sell-out goes out while the warehouse list is down", async () => {
  const { shop, write, deliver } = await stockLane();
  await deliver(write("MUG", 5));
  shop.pass(60 * MINUTE_MS);
  await shop.fault("status", { path: "/warehouses", status: 500 });
  expect(await deliver(write("MUG", 0))).toEqual([CONFIRMED]);
  expect(await shop.shown("MUG")).toBe(0);
});

test("a 420 pauses the method until its date, and one about parallel requests for a second", async () => {
  const { shop, write, deliver } = await stockLane();
  await shop.fault("throttle", { path: "/stocks", count: 1, retryAfterSeconds: 40 });
  const body = error("LIMIT_EXCEEDED", "Hit rate limit of 4 parallel requests");
  await shop.fault("status", { path: "/stocks", count: 1, status: 420, body });
  await expect(deliver(write("MUG", 1))).rejects.toMatchObject({ kind: "throttled" });
  await expect(deliver(write("MUG", 1))).rejects.toMatchObject({ kind: "throttled" });
  expect([40_000, 41_000]).toContain(shop.pauses[0]?.forMs);
  expect(shop.pauses[1]).toEqual({ limit: "stock-writes", forMs: 1000 });
});

test.each([
  ["garbage", {}, "unknown"],
  ["status", { status: 200, body: error("FAILED", "") }, "unknown"],
  ["status", { status: 503 }, "unknown"],
  ["echo-credentials", { status: 403 }, "account"],
])("%s %j confirms nothing and is %s", async (fault, extra, kind) => {
  const { shop, write, deliver } = await stockLane();
  await shop.fault(fault, { path: "/stocks", ...extra });
  const message = expect.not.stringContaining(shop.account.credentials.apiKey!);
  await expect(deliver(write("MUG", 1))).rejects.toMatchObject({ kind, message });
});
