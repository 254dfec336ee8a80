import { ozon } from "@shelfsync/ozon";

import { drain, shopOn, skus } from "./support/shop";
import { DAY_MS } from "./support/time";

async function mugShop(behaviour = {}) {
  const shop = await shopOn("ozon", behaviour, ["main", "north"]);
  await shop.list({ sku: "MUG", quantity: 10 }, { sku: "CUP" });
  const writer = ozon.stockWriter(shop.connection);
  return { shop, writer, setMug: (quantity: number) => drain(shop, writer, [shop.write("MUG", quantity)]) };
}

describe("connecting", () => {
  test("names the seller, the warehouses and every offer that is not archived", async () => {
    const shop = await shopOn("ozon", {}, skus(201));
    await shop.list(...skus(1001).map((sku) => ({ sku })), { sku: "OLD", archived: true });
    const directory = ozon.directory(shop.connection);
    expect(await directory.identify(shop.now())).toEqual({
      sellerId: shop.account.sellerId,
      credentialsExpireAt: expect.any(Date),
    });
    expect(await directory.locations()).toEqual(shop.account.locations);
    expect((await Array.fromAsync(directory.offers())).flat()).toEqual(
      skus(1001).map((sku) => ({
        offerId: sku,
        sellerSku: sku,
        priceTarget: sku,
        title: sku,
        barcodes: [expect.stringMatching(/^\d{13}$/)],
      })),
    );
  });

  test.each(["paths", "prefixes"])(
    "takes a key with just the roles for the job, given as %s",
    async (roleMethods) => {
      const shop = await shopOn("ozon", { roleMethods, roles: ["Product", "Warehouse", "Posting FBS"] });
      expect((await ozon.directory(shop.connection).identify(shop.now())).sellerId).toBe(
        shop.account.sellerId,
      );
    },
  );

  test("refuses a key that is weak, expired or revoked", async () => {
    const weak = await shopOn("ozon", { roleMethods: "prefixes", roles: ["Product", "Warehouse"] });
    await expect(ozon.directory(weak.connection).identify(weak.now())).rejects.toMatchObject({
      code: "missing-role",
    });

    const shop = await shopOn("ozon");
    const directory = ozon.directory(shop.connection);
    const nextYear = new Date(Number(shop.now()) + 400 * DAY_MS);
    await expect(directory.identify(nextYear)).rejects.toMatchObject({
      kind: "account",
      code: "key-expired",
    });
    await shop.control("POST", "accounts/shop/revoke");
    await expect(directory.identify(shop.now())).rejects.toMatchObject({ kind: "account" });
    expect(() => ozon.directory({ ...shop.connection, credentials: { clientId: "1" } })).toThrow(/apiKey/);
  });
});

test("thousands of writes go through, and read back, within the limits", async () => {
  const { shop, writer } = await mugShop();
  await shop.list(...skus(4300).map((sku) => ({ sku })));
  const writes = skus(4300).flatMap((sku, n) => [shop.write(sku, n + 1), shop.write(sku, n + 2, "north")]);
  const verdicts = await drain(shop, writer, writes);
  expect([...verdicts.values()].filter(({ status }) => status === "confirmed")).toHaveLength(8600);
  expect(await ozon.stockReader(shop.connection).read(writes)).toEqual(
    new Map(writes.map((write) => [write.target, { quantity: write.quantity }])),
  );
});

test.each([
  ["free", "on-ship", 7],
  ["free", "on-deliver", 7],
  // Should Ozon take the figure as gross after all, we sell too little rather than too much.
  ["present", "on-ship", 4],
])("with stockWrite %s and presentDrops %s, a net 7 offers %i", async (stockWrite, presentDrops, offered) => {
  const { shop, setMug } = await mugShop({ stockWrite, presentDrops });
  await shop.buy("MUG", 3);
  await setMug(7);
  expect(await shop.shown("MUG")).toBe(offered);
  const read = await ozon.stockReader(shop.connection).read([shop.write("MUG", 0), shop.write("GHOST", 0)]);
  expect(read).toEqual(new Map([["MUG@main", { quantity: offered }]]));
});

test("a second write within 30 s is deferred although Ozon answers 200", async () => {
  const { shop, writer, setMug } = await mugShop();
  await setMug(5);
  expect((await setMug(4)).get("MUG@main")).toMatchObject({ status: "deferred", code: "TOO_MANY_REQUESTS" });
  shop.pass(writer.itemIntervalMs);
  expect((await setMug(4)).get("MUG@main")).toEqual({ status: "confirmed" });
});

test.each(["SKU_STOCK_NOT_CHANGE", "SKU_STOCK_NOT_CHANGED"])("%s confirms the figure", async (code) => {
  const { setMug } = await mugShop({ unchangedStock: code });
  expect((await setMug(10)).get("MUG@main")).toEqual({ status: "confirmed", code });
});

test("the rows of an offer's SKUs are summed, across pages and by warehouse", async () => {
  const { shop, writer } = await mugShop({ skusPerOffer: 2, largeIds: true });
  await shop.list(...skus(600).map((sku) => ({ sku, quantity: 5 })));
  await drain(shop, writer, [shop.write("MUG", 3, "north")]);
  const wanted = [
    shop.write("MUG", 10),
    shop.write("MUG", 3, "north"),
    ...skus(600).map((sku) => shop.write(sku, 5)),
  ];
  expect(await ozon.stockReader(shop.connection).read(wanted)).toEqual(
    new Map(wanted.map(({ target, quantity }) => [target, { quantity }])),
  );
});

test.each([
  [{ present: 5, reserved: 2 }, 7],
  [{ free_stock: -1 }, 4],
  [{ present: 5 }, null],
  [{ free_stock: 1, warehouse_id: null }, null],
])("a row with %j beside one of 4 reads as %s", async (fields, quantity) => {
  const { shop } = await mugShop();
  const mug = shop.write("MUG", 0);
  const row = { offer_id: "MUG", warehouse_id: mug.location };
  await shop.fault("status", {
    status: 200,
    body: {
      products: [
        { ...row, free_stock: 4 },
        { ...row, ...fields },
      ],
    },
  });
  expect(await ozon.stockReader(shop.connection).read([mug])).toEqual(new Map([[mug.target, { quantity }]]));
});

test("a warehouse id that a float would round goes out, and is matched, with all its digits", async () => {
  const { shop, writer } = await mugShop();
  const verdicts = await drain(shop, writer, [{ ...shop.write("MUG", 1), location: "9007199254740993" }]);
  expect(verdicts.get("MUG@main")).toMatchObject({ status: "rejected", code: "WAREHOUSE_NOT_FOUND" });
});

test("a result with an error that cannot be read, or with a twin that failed, confirms nothing", async () => {
  const { shop, writer } = await mugShop();
  const row = { warehouse_id: shop.write("MUG", 1).location, updated: true };
  const result = [
    { ...row, offer_id: "MUG", errors: ["odd"] },
    { ...row, offer_id: "CUP" },
    { ...row, offer_id: "CUP", updated: false },
  ];
  await shop.fault("status", { status: 200, body: { result } });
  const verdicts = await drain(shop, writer, [shop.write("MUG", 1), shop.write("CUP", 1)]);
  expect([...verdicts.values()].map(({ status }) => status)).toEqual(["unknown", "unknown"]);
});

test("bad items get their own verdicts and spoil nothing", async () => {
  const { shop, writer } = await mugShop();
  await shop.list({ sku: "OLD", archived: true }, { sku: "NEW", refuseStock: "product_is_not_created" });
  const verdicts = await drain(shop, writer, [
    ...["OLD", "NEW", "GHOST", "", "MUG"].map((sku) => shop.write(sku, 3)),
    { ...shop.write("CUP", 1), target: "typed", location: "main" },
    { ...shop.write("CUP", 1), target: "gone", location: "404" },
    shop.write("CUP", writer.maxQuantity + 1),
    shop.write("CUP", writer.maxQuantity, "north"),
  ]);
  expect(Object.fromEntries(verdicts)).toMatchObject({
    "OLD@main": { status: "rejected", code: "PRODUCT_IS_ARCHIVED" },
    "NEW@main": { status: "deferred", code: "product_is_not_created" },
    "GHOST@main": { status: "rejected" },
    "@main": { status: "rejected", code: "invalid-offer-id" },
    typed: { status: "rejected", code: "invalid-location" },
    gone: { status: "rejected", code: "WAREHOUSE_NOT_FOUND" },
    "CUP@main": { status: "rejected", code: "invalid-quantity" },
    "CUP@north": { status: "confirmed" },
    "MUG@main": { status: "confirmed" },
  });
});

test("an item missing from the reply is not confirmed", async () => {
  const { shop, writer } = await mugShop();
  await shop.fault("omit-item", { sku: "MUG" });
  expect([...(await drain(shop, writer, [shop.write("MUG", 1), shop.write("CUP", 1)])).keys()]).toEqual([
    "CUP@main",
  ]);
});

test.each([
  ["garbage", {}, "unknown"],
  ["late-apply", { connection: "drop", delayMs: 0 }, "unknown"],
  ["status", { status: 500 }, "unknown"],
  ["status", { status: 200, body: { code: 13, message: "Internal error" } }, "unknown"],
  ["status", { status: 400, body: { message: "Api-Key is restricted to specific IP addresses" } }, "account"],
  ["status", { status: 400, body: { code: 3, message: "proto: syntax error" } }, "refused"],
  ["status", { status: 404, body: { code: 5, message: "Invalid Api-Key, please check the key" } }, "account"],
  ["status", { status: 500, body: { code: 13, message: "Circle is open" } }, "throttled"],
])("a write that meets %s %j fails as %s", async (fault, fields, kind) => {
  const { shop, setMug } = await mugShop();
  await shop.fault(fault, fields);
  await expect(setMug(1)).rejects.toMatchObject({ kind });
});

test("an unsigned offer needs the seller", async () => {
  const { setMug } = await mugShop({ offerSigned: false });
  await expect(setMug(1)).rejects.toMatchObject({
    kind: "account",
    message: expect.stringMatching(/not signed/),
  });
});

test("a 429 pauses stock writes alone, for as long as Ozon says", async () => {
  const { shop, setMug } = await mugShop();
  await shop.fault("throttle", { retryAfterSeconds: 17 });
  await expect(setMug(1)).rejects.toMatchObject({ kind: "throttled" });
  expect(shop.pauses).toEqual([{ limit: "stock-writes", forMs: 17_000 }]);
});

test("a key that Ozon echoes does not reach the error", async () => {
  const { shop, setMug } = await mugShop();
  await shop.fault("echo-credentials");
  const message = expect.not.stringContaining(shop.account.credentials.apiKey!);
  await expect(setMug(1)).rejects.toMatchObject({ name: "VendorError", message });
});
