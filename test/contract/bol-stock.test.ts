import { bol } from "@shelfsync/bol";
import type { Connection, Offer } from "@shelfsync/ports";

import { bolShop, OVEN_EAN } from "./support/bol";
import { drain, shopOn, skus } from "./support/shop";
import { MINUTE_MS } from "./support/time";

async function offersOf(connection: Connection): Promise<Offer[]> {
  const offers: Offer[] = [];
  for await (const page of bol.directory(connection).offers()) offers.push(...page);
  return offers;
}

describe("connecting", () => {
  test("an offer goes by its reference or else its EAN, and those that bol fulfils are left out", async () => {
    const shop = await bolShop();
    await shop.list({ sku: "FBB", fulfilment: "FBB" }, { sku: "GONE", archived: true });
    await shop.edit("OVEN", { reference: "" });
    const directory = bol.directory(shop.connection);
    expect(await directory.identify(shop.now())).toEqual({ sellerId: shop.account.sellerId });
    expect(await directory.locations()).toMatchObject([{ id: "default" }]);
    expect(await offersOf(shop.connection)).toEqual([
      {
        offerId: shop.offerId("PAN"),
        sellerSku: "PAN",
        priceTarget: shop.offerId("PAN"),
        barcodes: [expect.any(String)],
      },
      {
        offerId: shop.offerId("OVEN"),
        sellerSku: OVEN_EAN,
        priceTarget: shop.offerId("OVEN"),
        barcodes: [OVEN_EAN],
      },
    ]);
  });

  test("an offer that changes between two pages is given once, as it is now", async () => {
    const shop = await bolShop();
    await shop.list(...skus(120).map((sku) => ({ sku })));
    const call: Connection["call"] = async (request) => {
      if (request.query?.cursor) await shop.edit("OVEN", { reference: "STOVE" });
      return shop.connection.call(request);
    };
    const names = (await offersOf({ ...shop.connection, call })).map((offer) => offer.sellerSku);
    expect(names.sort()).toEqual(["PAN", "STOVE", ...skus(120)].sort());
  });

  test.each(["omitted", "bare-page", "present"])("an empty list (%s) is no offers", async (emptyLists) => {
    const shop = await shopOn("bol", { emptyLists });
    expect(await offersOf(shop.connection)).toEqual([]);
    await shop.fault("status", { path: "/offers", status: 200, body: { message: "Maintenance" } });
    await expect(offersOf(shop.connection)).rejects.toMatchObject({ code: "unreadable-reply" });
  });

  test("a cursor that repeats is an error and not an endless scan", async () => {
    const shop = await bolShop();
    const body = { offers: [], page: { nextCursor: "again" } };
    await shop.fault("status", { path: "/offers", status: 200, body });
    await expect(offersOf(shop.connection)).rejects.toMatchObject({ code: "stuck-cursor" });
  });

  test("malformed, revoked and echoed credentials are the account's fault, and are never quoted", async () => {
    const shop = await bolShop();
    expect(() => bol.directory({ ...shop.connection, credentials: { clientId: "a" } })).toThrow(
      /clientSecret/,
    );
    await shop.fault("echo-credentials", { count: 1 });
    const refusal = { kind: "account", message: expect.not.stringContaining("Could not serve") };
    await expect(bol.directory(shop.connection).identify(shop.now())).rejects.toMatchObject(refusal);
    await shop.control("POST", "accounts/shop/revoke");
    await expect(bol.directory(shop.connection).identify(shop.now())).rejects.toMatchObject(refusal);
  });
});

describe("the token", () => {
  test("is shared by all calls until it expires, and renewed once if bol refuses it", async () => {
    const shop = await bolShop();
    await shop.setStock("OVEN", 3);
    await shop.liveStock("OVEN");
    expect(await shop.calls("/token")).toHaveLength(1);
    shop.pass(5 * MINUTE_MS);
    await shop.setStock("OVEN", 4);
    await shop.fault("status", { method: "PATCH", status: 401, count: 1 });
    expect(await shop.setStock("OVEN", 5)).toEqual({ status: "confirmed" });
    expect(await shop.calls("/token")).toHaveLength(3);
  });

  test("is asked for once, and not once an offer, when a batch meets a revoked secret", async () => {
    const shop = await bolShop();
    await shop.list(...skus(10).map((sku) => ({ sku })));
    await shop.control("POST", "accounts/shop/revoke");
    const writes = skus(10).map((sku) => shop.write(sku, 0));
    await expect(drain(shop, bol.stockWriter(shop.connection), writes)).rejects.toMatchObject({
      kind: "account",
    });
    expect(await shop.calls("/token")).toHaveLength(1);
  });

  test("failing to come means that nothing was sent", async () => {
    const shop = await bolShop();
    await shop.fault("garbage", { path: "/token" });
    await expect(shop.setStock("OVEN", 0)).rejects.toMatchObject({ kind: "not-sent" });
  });
});

describe("writing", () => {
  test.each([
    [60, "all"],
    [12, "first"],
  ])("%i offers land and read back within the limits (ids that a list hears: %s)", async (count, heard) => {
    const shop = await bolShop({ repeatedFilters: heard });
    await shop.list(...skus(count).map((sku) => ({ sku })));
    const writes = skus(count).map((sku, index) => shop.write(sku, index));
    const verdicts = await drain(shop, bol.stockWriter(shop.connection), writes);
    expect([...verdicts.values()]).toEqual(writes.map(() => ({ status: "confirmed" })));
    const live = await bol.stockReader(shop.connection).read(writes);
    expect(writes.map(({ target }) => live.get(target))).toEqual(
      writes.map(({ quantity }) => ({ quantity, setTo: quantity })),
    );
  });

  test("open orders are not subtracted from a net figure, and a hold stays", async () => {
    const shop = await bolShop();
    await shop.edit("OVEN", { managedByRetailer: false, onHold: true });
    await shop.buy("OVEN", 3);
    expect(await shop.liveStock("OVEN")).toMatchObject({ setTo: 10, wrongSetting: expect.any(String) });
    await shop.setStock("OVEN", 7);
    expect(await shop.liveStock("OVEN")).toEqual({
      quantity: 7,
      setTo: 7,
      offSale: { code: "4003-1", message: expect.stringContaining("hold") },
    });
  });

  test.each([true, false])(
    "an unchanged amount refills what was sold (bol recounts: %s)",
    async (recounts) => {
      const shop = await bolShop({ sameAmountResetsStock: recounts });
      await shop.buy("OVEN", 4);
      expect(await shop.liveStock("OVEN")).toEqual({ quantity: 6, setTo: 10 });
      await shop.setStock("OVEN", 10);
      expect(await shop.shown("OVEN")).toBe(10);
    },
  );

  test("a zero reads nothing first, and another fall goes on when the list is down", async () => {
    const shop = await bolShop();
    await shop.setStock("OVEN", 0);
    expect(await shop.sent("GET")).toEqual([]);
    await shop.fault("status", { method: "GET", status: 503 });
    await shop.setStock("PAN", 1);
    expect([await shop.shown("OVEN"), await shop.shown("PAN")]).toEqual([0, 1]);
  });

  test("each offer of a batch has a verdict of its own", async () => {
    const shop = await bolShop();
    await shop.list(
      { sku: "GONE", archived: true },
      { sku: "FBB", fulfilment: "FBB" },
      { sku: "BARRED", refuseStock: "Not allowed" },
      { sku: "LOST" },
    );
    await shop.fault("omit-item", { sku: "LOST" });
    const writes = ["GONE", "FBB", "BARRED", "LOST", "../orders", "OVEN"].map((sku) => shop.write(sku, 5000));
    const verdicts = await drain(shop, bol.stockWriter(shop.connection), [...writes, shop.write("PAN", -1)]);
    expect(Object.fromEntries(verdicts)).toMatchObject({
      GONE: { status: "rejected", code: "404" },
      FBB: { status: "rejected", code: "fulfilled-by-bol" },
      BARRED: { status: "rejected", code: "400", message: expect.stringContaining("stock: Not allowed") },
      LOST: { status: "unknown" },
      "../orders": { status: "rejected", code: "invalid-offer-id" },
      OVEN: { status: "confirmed" },
      PAN: { status: "rejected", code: "invalid-quantity" },
    });
    expect(await shop.shown("OVEN")).toBe(999);
    expect([...(await bol.stockReader(shop.connection).read(writes)).keys()]).toEqual([
      "BARRED",
      "LOST",
      "OVEN",
    ]);
  });

  test("a conflict waits, even if the offer cannot be read, unless the offer shows its cause", async () => {
    const shop = await bolShop();
    await shop.list({ sku: "GONE", archived: true }, { sku: "FBB", fulfilment: "FBB" });
    await shop.fault("status", { method: "PATCH", status: 409 });
    expect(await shop.setStock("OVEN", 0)).toMatchObject({ status: "deferred", code: "409" });
    expect(await shop.setStock("GONE", 0)).toMatchObject({ status: "rejected", code: "404" });
    expect(await shop.setStock("FBB", 0)).toMatchObject({ status: "rejected", code: "fulfilled-by-bol" });
    await shop.fault("status", { method: "GET", status: 503 });
    expect(await shop.setStock("OVEN", 0)).toMatchObject({ status: "deferred", code: "409" });
  });

  test("a passing 403 is ridden out, one offer's waits alone, and three offers' are the account's", async () => {
    const shop = await bolShop();
    await shop.list({ sku: "MUG" });
    const writer = bol.stockWriter(shop.connection);
    const zero = async (sku: string) =>
      (await writer.write([shop.write(sku, 0)], shop.connection.call)).get(sku);
    await shop.fault("status", { method: "PATCH", status: 403, count: 2 });
    expect(await zero("OVEN")).toEqual({ status: "confirmed" });
    await shop.fault("status", { path: shop.offerId("OVEN"), status: 403 });
    for (let round = 0; round < 3; round++)
      expect(await zero("OVEN")).toMatchObject({ status: "deferred", code: "403", retryInMs: 30_000 });
    expect(await zero("PAN")).toEqual({ status: "confirmed" });
    await shop.fault("status", { method: "PATCH", status: 403 });
    await zero("OVEN");
    await zero("PAN");
    await expect(zero("MUG")).rejects.toMatchObject({ kind: "account", code: "403" });
  });

  test("a 429 pauses the offers for as long as bol says, and a stray page confirms nothing", async () => {
    const shop = await bolShop();
    await shop.fault("throttle", { method: "PATCH", retryAfterSeconds: 7, count: 1 });
    await expect(shop.setStock("OVEN", 0)).rejects.toMatchObject({ kind: "throttled" });
    expect(shop.pauses).toEqual([
      { limit: "offer", forMs: 7000 },
      { limit: "offer-batch", forMs: 7000 },
    ]);
    await shop.fault("garbage", { method: "PATCH" });
    await expect(shop.setStock("OVEN", 0)).rejects.toMatchObject({ kind: "unknown" });
  });
});

test("reasons are asked only for an offer that has stock and is off sale", async () => {
  const shop = await bolShop({ correctedStock: "always" });
  await shop.edit("PAN", { quantity: 0 });
  expect([await shop.liveStock("OVEN"), await shop.liveStock("PAN")]).toEqual([
    { quantity: 10, setTo: 10 },
    { quantity: 0, setTo: 0 },
  ]);
  expect(await shop.calls("not-for-sale")).toEqual([]);
  await shop.edit("OVEN", { priceCeilingMinor: 999_00 });
  expect((await shop.liveStock("OVEN"))?.offSale).toEqual({ code: "4000-1", message: "Price too high" });
  for (const fault of [{ status: 500 }, { status: 200, body: {} }, { status: 403 }]) {
    await shop.clearFaults();
    await shop.fault("status", { path: "not-for-sale", ...fault });
    expect(await shop.liveStock("OVEN")).toMatchObject({ quantity: 10, offSale: { code: "not-for-sale" } });
  }
});

test.each([undefined, {}, { amount: "10" }, { correctedStock: 5 }])(
  "the stock %j is unknown, not missing and not zero",
  async (stock) => {
    const shop = await bolShop();
    shop.tamper(/offers$/, (body) => (body.offers[0].stock = stock));
    const live = await bol.stockReader(shop.connection).read([shop.write("OVEN", 0), shop.write("PAN", 0)]);
    expect(Object.fromEntries(live)).toEqual({ OVEN: { quantity: null }, PAN: { quantity: 10, setTo: 10 } });
  },
);

test.each([400, 403])("an offer that gets a %i does not spoil the reading of the others", async (status) => {
  const shop = await bolShop();
  await shop.fault("status", { path: shop.offerId("OVEN"), status });
  await shop.fault("omit-item", { sku: "OVEN" });
  const live = await bol.stockReader(shop.connection).read([shop.write("OVEN", 0), shop.write("PAN", 0)]);
  expect(Object.fromEntries(live)).toEqual({ OVEN: { quantity: null }, PAN: { quantity: 10, setTo: 10 } });
});
