import { wildberries } from "@shelfsync/wildberries";

import { editReplies } from "./support/replies";
import { drain, shopOn, skus } from "./support/shop";
import { DAY_MS, MINUTE_MS } from "./support/time";

async function mugShop(behaviour = {}) {
  const shop = await shopOn("wildberries", behaviour, ["main", "north"]);
  await shop.list({ sku: "MUG", quantity: 10 }, { sku: "CUP" });
  const writer = wildberries.stockWriter(shop.connection);
  return { shop, writer, setMug: (quantity: number) => drain(shop, writer, [shop.write("MUG", quantity)]) };
}

const statusCounts = (verdicts: Map<string, { status: string }>) =>
  Object.fromEntries(
    [...Map.groupBy(verdicts.values(), (v) => v.status)].map(([key, all]) => [key, all.length]),
  );

describe("connecting", () => {
  test.each(["personal", "service", "base", "base-with-secret"])("takes a %s token", async (tokenType) => {
    const { shop } = await mugShop({ tokenType });
    const identity = await wildberries.directory(shop.connection).identify(shop.now());
    expect(identity).toEqual({ sellerId: shop.account.sellerId, credentialsExpireAt: expect.any(Date) });
    expect((await shop.calls()).map((call) => call.path)).toEqual(["/api/v3/warehouses"]);
  });

  test.each([
    [{ tokenType: "test" }, "test-token"],
    [{ readOnly: true }, "read-only-token"],
    [{ scopes: ["content", "prices"] }, "missing-scope"],
    [{ scopes: ["marketplace"] }, "missing-scope"],
  ])("refuses a token with %j", async (behaviour, code) => {
    const { connection } = await shopOn("wildberries", behaviour);
    expect(() => wildberries.directory(connection)).toThrow(
      expect.objectContaining({ kind: "account", code }),
    );
  });

  test("refuses a token that is expired, revoked, malformed or personal in a cloud service", async () => {
    const { shop } = await mugShop();
    const directory = wildberries.directory(shop.connection);
    const nextYear = new Date(Number(shop.now()) + 365 * DAY_MS);
    await expect(directory.identify(nextYear)).rejects.toMatchObject({
      kind: "account",
      code: "token-expired",
    });
    await shop.control("POST", "accounts/shop/revoke");
    await expect(directory.identify(shop.now())).rejects.toMatchObject({ kind: "account" });

    const using = (credentials: Record<string, string>) => () =>
      wildberries.directory({ ...shop.connection, credentials });
    expect(using({ token: "a.b.c" })).toThrow(/JWT/);
    expect(using({ ...shop.account.credentials, clientSecret: "secret" })).toThrow(/own installation/);
  });

  test("lists the warehouses, and every size that is outside the bin or still sells", async () => {
    const shop = await shopOn("wildberries", {}, ["main", "north"]);
    const [small] = await shop.list(
      ...["S", "M"].map((size) => ({ sku: `TEE-${size}`, card: "TEE", size })),
      ...skus(199).map((sku) => ({ sku })),
      { sku: "OLD", archived: true },
      ...skus(101).map((sku) => ({
        sku: `BIN-${sku}`,
        archived: true,
        quantity: Number(sku === "S100"),
        location: "north",
      })),
    );
    const directory = wildberries.directory(shop.connection);
    expect(await directory.locations()).toEqual(shop.account.locations);
    const offers = (await Array.fromAsync(directory.offers())).flat();
    expect(offers.map((offer) => offer.sellerSku).sort()).toEqual(
      [...skus(199), "BIN-S100", "TEE/M", "TEE/S"].sort(),
    );
    expect(offers).toContainEqual({
      offerId: shop.offerId("TEE-M"),
      sellerSku: "TEE/M",
      priceTarget: String(small?.ids.nmId),
      title: "TEE",
      barcodes: [expect.stringMatching(/^\d{13}$/)],
    });
  });

  test("offers no warehouse whose orders are not read, or that does not say what it is", async () => {
    const shop = await shopOn("wildberries", { deliveryTypes: { van: 2, counter: 5 } }, [
      "silent",
      "van",
      "counter",
      "main",
    ]);
    editReplies(shop, /warehouses/, (body) => delete body[0].deliveryType);
    expect(await wildberries.directory(shop.connection).locations()).toMatchObject([
      { name: "van" },
      { name: "main" },
    ]);
  });
});

test.each([
  ["amount", [null, 0]],
  ["chrtId", [null, null]],
])("a stock row without its %s does not read as zero", async (field, quantities) => {
  const { shop } = await mugShop();
  editReplies(shop, /stocks/, (body) => delete body.stocks[0][field]);
  const live = await wildberries
    .stockReader(shop.connection)
    .read([shop.write("MUG", 0), shop.write("CUP", 0)]);
  expect([...live.values()].map(({ quantity }) => quantity)).toEqual(quantities);
});

test("an error inside a 200 does not read as no stock", async () => {
  const { shop } = await mugShop();
  await shop.fault("status", { status: 200, body: { code: "InternalServerError", message: "Oops" } });
  await expect(wildberries.stockReader(shop.connection).read([shop.write("MUG", 0)])).rejects.toMatchObject({
    kind: "unknown",
    code: "InternalServerError",
  });
});

test("a new card waits out its half hour without holding up the others", async () => {
  const { shop, writer } = await mugShop();
  await shop.list({ sku: "NEW", justEdited: true });
  const writes = [shop.write("NEW", 4), shop.write("MUG", 3)];
  expect([...(await drain(shop, writer, writes)).values()]).toMatchObject([
    { status: "deferred", code: "NotFound", overdueAfterMs: 35 * MINUTE_MS },
    { status: "confirmed" },
  ]);
  expect(writer.pick(writes.toReversed())).toEqual([writes[1]]);
  shop.pass(30 * MINUTE_MS);
  expect(statusCounts(await drain(shop, writer, writes))).toEqual({ confirmed: 2 });
  expect(await shop.shown("NEW")).toBe(4);
});

test("a card in the bin can be taken off sale", async () => {
  const { shop, setMug } = await mugShop();
  await shop.control("PATCH", "offers", { account: "shop", sku: "MUG", archived: true });
  expect(await shop.shown("MUG")).toBe(10);
  await setMug(0);
  expect(await shop.shown("MUG")).toBe(0);
});

test.each([true, false])(
  "two warehouses are written and read back (zeros listed: %s)",
  async (zerosInReadBack) => {
    const { shop, writer } = await mugShop({ zerosInReadBack, acceptsBarcodes: zerosInReadBack });
    await shop.list(...skus(1100).map((sku) => ({ sku, quantity: 9 })));
    const writes = skus(1100).flatMap((sku, n) => [shop.write(sku, n % 3), shop.write(sku, n, "north")]);
    expect(statusCounts(await drain(shop, writer, writes))).toEqual({ confirmed: 2200 });
    const gone = { ...shop.write("MUG", 0), location: "404" };
    expect(
      await wildberries.stockReader(shop.connection).read([gone, shop.write("typed", 0), ...writes]),
    ).toEqual(new Map(writes.map((write) => [write.target, { quantity: write.quantity }])));
  },
);

test("the items that a 409 names are rejected, the rest sent again, and the 409 costs ten", async () => {
  const { shop, writer } = await mugShop();
  await shop.list({ sku: "SOFA", refuseStock: "CargoWarehouseRestrictionMGT" });
  const verdicts = await drain(shop, writer, [shop.write("SOFA", 1), shop.write("MUG", 3)]);
  expect(verdicts.get("SOFA@main")).toMatchObject({
    status: "rejected",
    code: "CargoWarehouseRestrictionMGT",
  });
  expect(await shop.shown("MUG")).toBe(3);
  expect(shop.charges).toEqual([9]);
});

test.each([
  { tokenType: "personal", marketplaceBuckets: 3 },
  { tokenType: "base", marketplaceBuckets: 1 },
])("a refusal that names no item is traced by halving, within the limits of %j", async (behaviour) => {
  const { shop, writer } = await mugShop(behaviour);
  await shop.list(
    ...skus(1000).map((sku) => ({ sku, ...(sku === "S617" && { refuseStock: "ProductPropertyConflict" }) })),
  );
  const writes = skus(1000).map((sku) => shop.write(sku, 2));
  const verdicts = await drain(shop, writer, writes);
  expect(statusCounts(verdicts)).toEqual({ confirmed: 999, rejected: 1 });
  expect(verdicts.get("S617@main")).toMatchObject({ code: "ProductPropertyConflict" });
  const requests = (await shop.calls()).length;
  expect(requests).toBeLessThanOrEqual(21);

  // The culprit is remembered, so it fails alone the next time.
  await drain(shop, writer, writes);
  expect(await shop.calls()).toHaveLength(requests + 2);
});

test("a warehouse that refuses every item does not use up the budget of the others", async () => {
  const { shop, writer } = await mugShop();
  await shop.list(...skus(1000).map((sku) => ({ sku, refuseStock: "ProductPropertyConflict" })));
  const verdicts = await drain(shop, writer, [
    ...skus(1000).map((sku) => shop.write(sku, 2)),
    shop.write("MUG", 0, "north"),
  ]);
  expect(verdicts.get("MUG@north")).toEqual({ status: "confirmed" });
  expect((await shop.calls()).length).toBeLessThan(30);
});

test.each([
  [409, [{ code: "StoreIsProcessing", message: "Busy" }], "deferred"],
  [406, { code: "WarehouseStocksUpdateBlock", message: "Busy" }, "deferred"],
  [404, { code: "NotFound", message: "" }, "rejected"],
])("a warehouse that answers %i is asked once, and again after a backoff", async (status, body, verdict) => {
  const { shop, writer, setMug } = await mugShop();
  await shop.list(...skus(2500).map((sku) => ({ sku })));
  await shop.fault("status", { status, body, path: `/stocks/${shop.account.locations[0]?.id}` });
  const verdicts = await drain(shop, writer, [
    ...skus(2500).map((sku) => shop.write(sku, 1)),
    shop.write("MUG", 0, "north"),
  ]);
  expect(statusCounts(verdicts)).toEqual({ [verdict]: 2500, confirmed: 1 });
  expect(await shop.calls()).toHaveLength(2);

  await shop.clearFaults();
  const later = jest.spyOn(Date, "now").mockReturnValue(Date.now() + 30_000);
  const retried = await setMug(1).finally(() => later.mockRestore());
  expect(retried.get("MUG@main")).toEqual({ status: "confirmed" });
});

test("a 413 shrinks the batch", async () => {
  const { shop, writer } = await mugShop();
  await shop.list(...skus(100).map((sku) => ({ sku })));
  await shop.fault("status", { status: 413, count: 1 });
  const writes = skus(100).map((sku) => shop.write(sku, 1));
  expect(statusCounts(await drain(shop, writer, writes))).toEqual({ confirmed: 100 });
  expect(writer.pick(writes)).toHaveLength(50);
});

test("ids and quantities that were typed wrong never reach Wildberries", async () => {
  const { shop, writer } = await mugShop();
  const verdicts = await drain(shop, writer, [
    { ...shop.write("CUP", 1), target: "typed", location: "../orders" },
    ...["mug", "012", "1e3", "99999999999999999999"].map((offerId) => shop.write(offerId, 1)),
    shop.write("CUP", writer.maxQuantity + 1),
    shop.write("CUP", -1, "north"),
    shop.write("MUG", writer.maxQuantity),
  ]);
  expect(statusCounts(verdicts)).toEqual({ rejected: 7, confirmed: 1 });
  expect(await shop.calls()).toHaveLength(1);
});

test.each([
  ["garbage", {}, "unknown"],
  ["late-apply", { connection: "drop", delayMs: 0 }, "unknown"],
  ["status", { status: 500 }, "unknown"],
  ["status", { status: 402 }, "account"],
  ["status", { status: 403 }, "account"],
  ["status", { status: 406, body: { code: "StatusNotAcceptable", message: "Banned" } }, "account"],
  ["status", { status: 406, body: { code: "StocksUpdateBlock", message: "Banned" } }, "account"],
])("a write that meets %s %j fails as %s", async (fault, fields, kind) => {
  const { shop, setMug } = await mugShop();
  await shop.fault(fault, fields);
  await expect(setMug(1)).rejects.toMatchObject({ kind });
});

test("a 429 pauses the marketplace limit for as long as Wildberries says", async () => {
  const { shop, setMug } = await mugShop();
  await shop.fault("throttle", { retryAfterSeconds: 17 });
  await expect(setMug(1)).rejects.toMatchObject({ kind: "throttled" });
  expect(shop.pauses).toEqual([{ limit: "marketplace", forMs: 17_000 }]);
});

test("a token that Wildberries echoes reaches no verdict", async () => {
  const { shop, setMug } = await mugShop();
  await shop.fault("echo-credentials");
  const verdict = JSON.stringify((await setMug(1)).get("MUG@main"));
  expect(verdict).toContain("[secret]");
  expect(verdict).not.toContain(shop.account.credentials.token!.slice(0, 40));
});
