import { BUYER_MARKER } from "@shelfsync/sandbox";

import { type Answer, Harness, send, type Wire } from "./sandbox-harness";
import { vendor } from "./specs/vendors/ozon";
import { DAY_MS, SECOND_MS } from "./support/time";

const box = new Harness("ozon");
const one = [{ sku: "A", quantity: 1 }];

const call = (
  path: string,
  body?: unknown,
  { clientId, apiKey } = box.account.credentials,
): Promise<Answer> =>
  send(`${box.url}/api-seller.ozon.ru${path}`, "POST", body, { "Client-Id": clientId, "Api-Key": apiKey });
const read = async (path: string, body?: unknown): Promise<Wire> => (await call(path, body)).body;
const write = (stock: number, offer_id = "A"): Promise<Answer> =>
  call("/v2/products/stocks", { stocks: [{ offer_id, stock, warehouse_id: box.locationId }] });
const stockCode = async (stock: number, sku = "A"): Promise<Wire> =>
  (await write(stock, sku)).body.result[0].errors[0]?.code;
const priceCode = async (fields: object): Promise<Wire> =>
  (await read("/v1/product/import/prices", { prices: [{ offer_id: "A", ...fields }] })).result[0].errors[0]
    ?.code;
const level = async (): Promise<Wire> =>
  (await read("/v2/product/info/stocks-by-warehouse/fbs", { offer_id: ["A"], limit: 10 })).products[0];
const postings = (filter = {}, paging = {}): Promise<Wire> =>
  read("/v4/posting/fbs/list", {
    limit: 100,
    ...paging,
    filter: { since: box.at(-60 * DAY_MS), to: box.at(0), ...filter },
  });
const outline = async (): Promise<Wire> =>
  (await postings()).postings.map((p: Wire) => [
    p.status,
    p.products[0].quantity,
    p.parent_posting_number !== "",
  ]);

test("a key works within its roles, until it is revoked, replaced or three months old", async () => {
  await box.open({ behaviour: { roles: ["Company"] } });
  expect((await read("/v1/roles")).roles).toEqual([{ name: "Company", methods: ["/v1/seller/info"] }]);
  expect((await read("/v1/seller/info")).company.currency).toBe("RUB");
  expect((await write(1)).body.message).toMatch(/role/);
  await box.control("POST", "/accounts/shop/revoke");
  expect((await read("/v1/roles")).message).toMatch(/deactivated/);
  const { credentials } = await box.control("POST", "/accounts/shop/rotate");
  expect((await read("/v1/roles")).message).toMatch(/Invalid Api-Key/);
  expect((await call("/v1/roles", undefined, credentials)).status).toBe(200);
  box.nowMs += 91 * DAY_MS;
  expect((await call("/v1/roles", undefined, credentials)).status).toBe(403);
});

test("obsolete methods and a list in place of an object are refused", async () => {
  await box.open();
  expect((await read("/v3/posting/fbs/list", {})).message).toMatch(/obsolete/);
  expect(await read("/v3/product/list", { filter: [], limit: 1 })).toMatchObject({
    code: 3,
    message: expect.stringMatching(/^proto: syntax error/),
  });
});

test("the catalogue is paged and leaves out archived products", async () => {
  await box.open({ locations: ["main", "far"] }, [{ sku: "A" }, { sku: "B", archived: true }, { sku: "C" }]);
  expect(await read("/v2/warehouse/list", { limit: 1 })).toMatchObject({
    warehouses: [{ name: "main" }],
    has_next: true,
  });
  const { result } = await read("/v3/product/list", { filter: {}, limit: 1 });
  expect(
    (await read("/v3/product/list", { filter: {}, limit: 9, last_id: result.last_id })).result.items,
  ).toMatchObject([{ offer_id: "C" }]);
  expect((await read("/v3/product/info/list", { sku: [String(box.offers.B.sku)] })).items).toMatchObject([
    { is_archived: true, barcodes: [box.offers.B.barcode] },
  ]);
  expect([await stockCode(1, "B"), await stockCode(1, "X"), await stockCode(1e6)]).toEqual([
    "PRODUCT_IS_ARCHIVED",
    "NOT_FOUND_ERROR",
    "STOCK_TOO_BIG",
  ]);
});

test.each([1, 10])("at speed %i a second write to a pair is refused inside a 200", async (speed) => {
  await box.open({ speed });
  await write(5);
  box.nowMs += (30 * SECOND_MS) / speed - 1;
  expect(await stockCode(6)).toBe("TOO_MANY_REQUESTS");
  expect((await box.shown()).quantity).toBe(5);
  box.nowMs += 1;
  expect(await stockCode(6)).toBeUndefined();
  expect(await box.control("GET", "/counters")).toEqual({ total: 3, tooManyRequests: 0, itemThrottles: 1 });
});

test("an account gets 50 calls a second and 80 stock writes a minute", async () => {
  await box.open();
  for (let sent = 0; sent < 50; sent++) expect((await write(1)).status).toBe(200);
  expect((await call("/v1/roles")).headers.get("retry-after")).toBe("1");
  box.nowMs += SECOND_MS;
  for (let left = 29; left >= 0; left--)
    expect((await write(1)).headers.get("ratelimit-remaining")).toBe(String(left));
  const refused = await write(1);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "59"]);
});

test.each([
  ["free", 8],
  ["present", 5],
])("a write that sets %s leaves %i on sale beside 3 reserved", async (stockWrite, free) => {
  await box.open({ behaviour: { stockWrite } });
  await box.buy(3);
  await write(8);
  const expected = { present: free + 3, reserved: 3 };
  expect(await level()).toMatchObject({ ...expected, free_stock: free });
  expect(
    (await read("/v1/product/info/warehouse/stocks", { warehouse_id: box.locationId, limit: 1 })).stocks,
  ).toMatchObject([expected]);
  expect((await read("/v4/product/info/stocks", { filter: {}, limit: 1 })).items[0].stocks).toMatchObject([
    expected,
  ]);
});

test.each([
  ["on-ship", 7],
  ["on-deliver", 10],
])("present drops %s", async (presentDrops, afterShipping) => {
  await box.open({ behaviour: { presentDrops } });
  const order = await box.buy(3);
  await box.act(order, "ship");
  expect((await level()).present).toBe(afterShipping);
  await box.act(order, "deliver");
  expect(await level()).toMatchObject({ present: 7, reserved: 0 });
});

test.each([
  [true, 10],
  [false, 7],
])("a packed order is cancelled 'after ship', with cancelRestocks %s", async (cancelRestocks, free) => {
  await box.open({ behaviour: { cancelRestocks } });
  const order = await box.act(await box.buy(3), "pack");
  await box.act(order, "cancel", { by: "seller" });
  expect(await level()).toMatchObject({ free_stock: free, reserved: 0 });
  const { result } = await read("/v3/posting/fbs/get", { posting_number: order.id });
  expect(result.cancellation).toMatchObject({ cancelled_after_ship: true, cancellation_type: "seller" });
  expect(result.customer.name).toContain(BUYER_MARKER);
});

test.each([
  [
    "split",
    { split: "keep-parent" },
    [
      ["awaiting_packaging", 2, false],
      ["awaiting_packaging", 1, true],
    ],
    3,
  ],
  [
    "split",
    { split: "cancel-parent" },
    [
      ["cancelled_from_split_pending", 3, false],
      ["awaiting_packaging", 2, true],
      ["awaiting_packaging", 1, true],
    ],
    3,
  ],
  ["cancel", { partialCancel: "shrink" }, [["awaiting_packaging", 2, false]], 2],
  [
    "cancel",
    { partialCancel: "split" },
    [
      ["awaiting_packaging", 2, false],
      ["cancelled", 1, true],
    ],
    2,
  ],
])("%s one unit of three with %j", async (action, behaviour, expected, reserved) => {
  await box.open({ behaviour });
  await box.act(await box.buy(3), action, { lines: one });
  expect(await outline()).toEqual(expected);
  expect(await level()).toMatchObject({ reserved, present: 10 });
});

test.each([
  [true, 1],
  [false, 0],
])("a partial cancellation moves the status date: %s", async (partialCancelMovesStatusDate, found) => {
  await box.open({ behaviour: { partialCancelMovesStatusDate } });
  await box.act(await box.buy(3, { placedAt: box.at(-21 * DAY_MS) }), "cancel", { lines: one });
  expect(
    (await postings({ last_changed_status_date: { from: box.at(-DAY_MS), to: box.at(0) } })).postings,
  ).toHaveLength(found);
});

test.each(["ASC", "DESC"])("short pages in %s order still lead to every posting", async (sort_dir) => {
  await box.open({ behaviour: { shortPages: true } });
  const ids = [(await box.buy(1)).id, (await box.buy(1)).id, (await box.buy(1)).id];
  const first = await postings({}, { limit: 4, sort_dir });
  const second = await postings({}, { limit: 4, sort_dir, cursor: first.cursor });
  expect([first.has_next, second.has_next]).toEqual([true, false]);
  expect([...first.postings, ...second.postings].map((p) => p.posting_number)).toEqual(
    sort_dir === "ASC" ? ids : ids.reverse(),
  );
});

test("finished postings leave the open list, and what comes back is listed without restocking", async () => {
  await box.open();
  const [open, delivered, refused] = [await box.buy(1), await box.buy(2), await box.buy(1)];
  await box.act(await box.act(delivered, "deliver"), "return", { lines: one });
  await box.act(await box.act(refused, "ship"), "cancel");
  const filter = { cutoff_from: box.at(0), cutoff_to: box.at(7 * DAY_MS) };
  expect((await read("/v4/posting/fbs/unfulfilled/list", { filter, limit: 9 })).postings).toMatchObject([
    { posting_number: open.id },
  ]);
  expect(
    (
      await call("/v4/posting/fbs/unfulfilled/list", {
        filter: { ...filter, delivering_date_from: box.at(0) },
        limit: 9,
      })
    ).status,
  ).toBe(400);
  expect((await read("/v1/returns/list", { limit: 9 })).returns).toMatchObject([
    { type: "ClientReturn", product: { quantity: 1 } },
    { type: "Cancellation", posting_number: refused.id },
  ]);
  expect((await box.shown()).quantity).toBe(6);
});

test.each([
  ["400", "420", "discount_for_low_price_is_too_small"],
  ["1000", "1040", "discount_for_average_price_is_too_small"],
  ["10001", "10501", "discount_for_top_price_is_too_small"],
  ["1000", "10000", "discount_too_big"],
  ["-1", "0", "price_negative"],
  ["1000", "1100", undefined],
])("price %s with old price %s gives %s", async (price, old_price, code) => {
  await box.open();
  expect(await priceCode({ price, old_price })).toBe(code);
});

test("a product takes ten price changes an hour", async () => {
  await box.open();
  for (let change = 0; change < 10; change++) await priceCode({ price: `100${change}.50` });
  expect(await priceCode({ price: "1100" })).toContain("acquire limit per item");
  expect(
    (await read("/v5/product/info/prices", { filter: { offer_id: ["A"] }, limit: 9 })).items,
  ).toMatchObject([{ price: { price: 1009.5 } }]);
  box.nowMs += 3600 * SECOND_MS;
  expect(await priceCode({ price: "1100" })).toBeUndefined();
});

test("a change of over half is accepted, but waits in quarantine", async () => {
  await box.open();
  expect(await priceCode({ price: "499" })).toBeUndefined();
  expect((await box.shown()).priceMinor).toBe(100_000);
  expect(
    (await read("/v3/product/list", { filter: { visibility: "QUARANTINE" }, limit: 9 })).result.items,
  ).toMatchObject([{ offer_id: "A" }]);
  expect((await box.edit({ releaseQuarantine: true })).priceMinor).toBe(49_900);
});

test("a role's methods can be prefixes", async () => {
  await box.open({ behaviour: { roles: ["Posting FBS"], roleMethods: "prefixes" } });
  expect((await read("/v1/roles")).roles[0].methods).toEqual([
    "/v4/posting",
    "/v3/posting",
    "/v6/fbs",
    "/v5/fbs",
    "/v2/fbs",
    "/v1/posting",
    "/v2/posting",
    "/v2/conditional-cancellation",
    "/v2/carriage",
    "/v1/carriage",
  ]);
});

test("an offer with two SKUs has two rows in a warehouse, and the same figure again can be refused", async () => {
  await box.open({ behaviour: { skusPerOffer: 2, unchangedStock: "SKU_STOCK_NOT_CHANGE" } });
  await box.buy(3);
  const page = (cursor = "") =>
    read("/v2/product/info/stocks-by-warehouse/fbs", { offer_id: ["A"], limit: 1, cursor });
  const first = await page();
  expect(first).toMatchObject({ products: [{ free_stock: 4, present: 7 }], has_next: true });
  expect(await page(first.cursor)).toMatchObject({ products: [{ free_stock: 3 }], has_next: false });
  expect(await stockCode(7)).toBe("SKU_STOCK_NOT_CHANGE");
});

test("rFBS returns are in a list of their own", async () => {
  await box.open({ behaviour: { scheme: "rfbs" } });
  const order = await box.act(await box.act(await box.buy(1), "deliver"), "return");
  expect((await read("/v1/returns/list", { limit: 9 })).returns).toEqual([]);
  const { returns } = await read("/v2/returns/rfbs/list", { limit: 9 });
  expect(returns).toMatchObject([{ posting_number: order.id, state: { group_state: "delivering" } }]);
  expect(await read("/v2/returns/rfbs/list", { limit: 9, last_id: returns[0].return_id })).toEqual({
    returns: [],
  });
});

test("a promotion rewrites the price, a higher price leaves it, and its end restores nothing", async () => {
  await box.open();
  await box.edit({ promotion: { priceMinor: 800_00 } });
  const { clientId, apiKey } = box.account.credentials;
  const { body } = await send(`${box.url}/api-seller.ozon.ru/v1/actions`, "GET", undefined, {
    "Client-Id": clientId,
    "Api-Key": apiKey,
  });
  const members = async (): Promise<Wire> =>
    (await read("/v2/actions/products", { action_id: body.result[0].id, limit: 100 })).products;
  expect(await members()).toMatchObject([{ id: box.offers.A.productId, action_price: { amount: "800.00" } }]);
  await priceCode({ price: "801" });
  expect(await members()).toEqual([]);
  await priceCode({ price: "790" });
  expect(await members()).toHaveLength(1);
  expect((await box.edit({ promotion: null })).priceMinor).toBe(790_00);
  expect(await members()).toEqual([]);
});

box.testRepliesAgainstSpecs({
  vendor,
  operations:
    /\/v\d\/(roles|seller|warehouse|products?\/|posting\/fbs\/(list|unfulfilled|get)|returns\/(rfbs\/)?list|actions(\/products)?$)/,
});
