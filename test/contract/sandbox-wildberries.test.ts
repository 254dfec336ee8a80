import { BUYER_MARKER } from "@shelfsync/sandbox";

import { type Answer, Harness, send, type Wire } from "./sandbox-harness";
import { vendor } from "./specs/vendors/wildberries";
import { DAY_MS, SECOND_MS } from "./support/time";

const box = new Harness("wildberries");

function call(host: string, path: string, body?: unknown, method = body ? "POST" : "GET"): Promise<Answer> {
  const { token, clientSecret } = box.account.credentials;
  const headers = { Authorization: token, ...(clientSecret && { "X-Client-Secret": clientSecret }) };
  return send(`${box.url}/${host}.wildberries.ru${path}`, method, body, headers);
}
const market = (path: string, body?: unknown): Promise<Answer> =>
  call("marketplace-api", `/api/v3${path}`, body);
const write = (...stocks: object[]): Promise<Answer> =>
  call("marketplace-api", `/api/v3/stocks/${box.locationId}`, { stocks }, "PUT");
const item = (sku: string, amount: number): object => ({ chrtId: box.offers[sku].chrtId, amount });
const prices = (path: string, body?: unknown): Promise<Answer> => {
  box.nowMs += 600;
  return call("discounts-prices-api", `/api/v2${path}`, body);
};
const upload = (...data: object[]): Promise<Answer> => prices("/upload/task", { data });
const price = (sku: string, value: number): object => ({ nmID: box.offers[sku].nmId, price: value });

async function settle(uploaded: Answer): Promise<Wire> {
  box.nowMs += 2 * SECOND_MS;
  return (await prices(`/history/tasks?uploadID=${uploaded.body.data.id}`)).body.data;
}

async function callsUntil429(next: () => Promise<Answer>): Promise<[calls: number, retrySeconds: number]> {
  for (let calls = 0; calls < 100; calls++) {
    const { status, headers } = await next();
    if (status === 429) return [calls, Number(headers.get("x-ratelimit-retry"))];
  }
  throw new Error("never throttled");
}

test("a token carries its seller, type, scopes and expiry, and is held to them", async () => {
  await box.open({ behaviour: { scopes: ["marketplace"], readOnly: true } });
  const claims = JSON.parse(Buffer.from(box.account.credentials.token.split(".")[1], "base64url").toString());
  expect(claims).toMatchObject({
    sid: box.account.sellerId,
    acc: 3,
    s: 2 ** 4 + 2 ** 30,
    exp: (box.nowMs + 180 * DAY_MS) / 1000,
  });
  expect((await call("common-api", "/api/v1/seller-info")).body.sid).toBe(claims.sid);
  expect((await call("content-api", "/ping")).status).toBe(401);
  expect((await write(item("A", 1))).status).toBe(403);
  expect(await callsUntil429(() => call("marketplace-api", "/ping"))).toEqual([3, 10]);
  box.nowMs += 180 * DAY_MS;
  expect((await market("/warehouses")).status).toBe(401);
});

test("a service token needs its secret", async () => {
  await box.open({ behaviour: { tokenType: "service" } });
  expect((await market("/warehouses")).body).toMatchObject([{ id: box.locationId }]);
  delete box.account.credentials.clientSecret;
  expect((await market("/warehouses")).status).toBe(401);
});

test.each([
  ["personal", 1, [5, 1]],
  ["base-with-secret", 1, [5, 1]],
  ["base", 1, [1, 900]],
  ["base", 100, [1, 9]],
])("the price limit of a %s token at speed %i", async (tokenType, speed, expected) => {
  await box.open({ speed, behaviour: { tokenType } });
  expect(
    await callsUntil429(() => call("discounts-prices-api", "/api/v2/list/goods/filter?limit=1")),
  ).toEqual(expected);
});

test.each([
  [3, 20],
  [1, 0],
])(
  "with %i marketplace buckets, stock writes leave %i order calls; a 4XX costs ten",
  async (marketplaceBuckets, left) => {
    await box.open({ behaviour: { marketplaceBuckets } });
    expect((await write({ sku: box.offers.A.barcode, amount: 1 })).body.code).toBe("SKUUploadDisabled");
    expect(await callsUntil429(() => write(item("A", 1)))).toEqual([10, 1]);
    expect(await callsUntil429(() => market("/orders/new"))).toEqual([left, 1]);
    box.nowMs += 200;
    expect(await callsUntil429(() => write(item("A", 1)))).toEqual([1, 1]);
  },
);

test("cards hold their sizes, are paged, and move to the bin, where they still sell", async () => {
  await box.open({}, [
    { sku: "S", card: "COAT" },
    { sku: "M", card: "COAT" },
    { sku: "A" },
    { sku: "B", archived: true, quantity: 2 },
  ]);
  await box.buy(1, { sku: "B" });
  expect(await box.shown("B")).toMatchObject({ archived: true, quantity: 1 });
  const list = async (name: string, cursor: object): Promise<Wire> =>
    (
      await call("content-api", `/content/v2/get/cards/${name}`, {
        settings: { sort: { ascending: true }, cursor },
      })
    ).body;
  const { cards, cursor } = await list("list", { limit: 1 });
  expect(cards).toMatchObject([
    { vendorCode: "COAT", sizes: [{ chrtID: box.offers.S.chrtId }, { skus: [box.offers.M.barcode] }] },
  ]);
  expect(
    (await list("list", { limit: 9, updatedAt: cursor.updatedAt, nmID: cursor.nmID })).cards,
  ).toMatchObject([{ vendorCode: "A" }]);
  expect((await list("trash", { limit: 9 })).cards).toMatchObject([{ vendorCode: "B" }]);
});

test("misspelt fields get 204, one bad item refuses the batch, and neither changes anything", async () => {
  await box.open();
  expect((await write({ chrtID: box.offers.A.chrtId, amount: 1 })).status).toBe(204);
  expect(await write(item("A", 1), { chrtId: 7, amount: 1 })).toMatchObject({
    status: 409,
    body: [{ code: "NotFound", data: [{ chrtId: 7 }] }],
  });
  await box.edit({ refuseStock: "WarehouseStocksUpdateBlock" });
  expect((await write(item("A", 1))).status).toBe(406);
  expect((await box.shown()).quantity).toBe(10);
});

test.each([
  [false, 1],
  [true, 2],
])("zeros are in the read-back: %s", async (zerosInReadBack, rows) => {
  await box.open({ behaviour: { zerosInReadBack } }, [{ sku: "A" }, { sku: "B" }, { sku: "UNSET" }]);
  await write(item("A", 4), item("B", 0));
  await box.buy(1);
  const { body } = await market(`/stocks/${box.locationId}`, {
    chrtIds: [box.offers.A.chrtId, box.offers.B.chrtId, box.offers.UNSET.chrtId, 7],
  });
  expect(body.stocks).toEqual([item("A", 3), item("B", 0)].slice(0, rows));
});

test("each unit is a task, which leaves the new list and shows a buyer's cancellation in wbStatus only", async () => {
  await box.open();
  const order = await box.buy(4);
  const ids: number[] = order.parts.map((part: Wire) => Number(part.id));
  await box.act(order, "cancel", { part: ids[0] });
  await box.act(order, "pack", { part: ids[1] });
  await box.act(order, "ship", { part: ids[2] });
  await box.act(order, "cancel", { part: ids[2] });
  expect((await market("/orders/new")).body.orders).toMatchObject([
    { id: ids[3], comment: expect.stringContaining(BUYER_MARKER) },
  ]);
  const { orders } = (await market("/orders/status", { orders: ids })).body;
  expect(orders.map((task: Wire) => `${task.supplierStatus} ${task.wbStatus}`)).toEqual([
    "new declined_by_client",
    "confirm waiting",
    "complete canceled_by_client",
    "new waiting",
  ]);
  expect((await box.shown()).quantity).toBe(6);
});

test("dateFrom alone gives one 30-day window, paged until empty", async () => {
  await box.open();
  const old = await box.buy(1, { placedAt: box.at(-40 * DAY_MS) });
  await box.buy(1);
  const path = `/orders?limit=9&dateFrom=${(box.nowMs - 45 * DAY_MS) / 1000}`;
  const { body } = await market(`${path}&next=0`);
  const exact = await fetch(`${box.url}/marketplace-api.wildberries.ru/api/v3${path}&next=0`, {
    headers: { Authorization: box.account.credentials.token },
  });
  const [, next] = /"next":(\d{19})\b/.exec(await exact.text())!;
  expect(body.orders).toMatchObject([{ id: Number(old.id) }]);
  expect((await market(`${path}&next=${next}`)).body.orders).toEqual([]);
  expect((await market(`${path}&next=0&dateTo=${box.nowMs / 1000}`)).status).toBe(400);
});

test("a return is a claim for 14 days, and stays in the report", async () => {
  await box.open();
  const order = await box.act(await box.buy(1), "deliver");
  const [{ rid }] = (await market("/orders?limit=1&next=0")).body.orders;
  await box.act(order, "return");
  const claims = async (): Promise<Wire> =>
    (await call("returns-api", "/api/v1/claims?is_archive=true")).body.claims;
  expect(await claims()).toMatchObject([{ srid: rid }]);
  box.nowMs += 15 * DAY_MS;
  expect(await claims()).toEqual([]);
  const report = (path: string): Promise<Answer> =>
    call("seller-analytics-api", `${path}dateFrom=2026-06-01&dateTo=2026-06-02`);
  expect((await report("/api/v1/analytics/goods-return?")).status).toBe(404);
  expect((await report("/api/analytics/v1/item-returns?status=active&")).status).toBe(204);
  expect((await report("/api/analytics/v1/item-returns?status=archive&")).body.report).toMatchObject([
    { orderId: Number(order.id), srid: rid },
  ]);
});

test("a price waits in a task; a repeat gets 208 before it settles and 400 after", async () => {
  await box.open({ behaviour: { taskSettleMs: 4000 } }, [{ sku: "A", discountPercent: 15 }]);
  const uploaded = await upload(price("A", 1201));
  const { id } = uploaded.body.data;
  expect(await upload(price("A", 1201))).toMatchObject({
    status: 208,
    body: { data: { id, alreadyExists: true } },
  });
  expect((await prices(`/history/tasks?uploadID=${id}`)).body.data).toBeNull();
  expect((await prices(`/buffer/tasks?uploadID=${id}`)).body.data.status).toBe(1);
  expect((await prices(`/buffer/goods/task?uploadID=${id}&limit=9`)).body.data.bufferGoods).toMatchObject([
    { price: 1201 },
  ]);
  expect((await box.shown()).priceMinor).toBe(100_000);
  expect((await settle(uploaded)).status).toBe(3);
  const { listGoods } = (await prices("/list/goods/filter", { nmList: [box.offers.A.nmId] })).body.data;
  expect(listGoods).toMatchObject([{ discount: 15, sizes: [{ price: 1201, discountedPrice: 1020.85 }] }]);
  expect((await upload(price("A", 1201))).body.errorText).toMatch(/^The specified .* already set/);
  expect((await upload({ nmID: 7, price: 1 })).body.errorText).toMatch(/^All item Nos/);
  expect((await upload(price("A", 1.5))).body.errorText).toMatch(/whole number/);
});

test("quarantine and clearance fail their items, and the old price stays on sale", async () => {
  await box.open();
  const uploaded = await upload(price("A", 666), price("B", 667));
  expect(await settle(uploaded)).toMatchObject({ status: 5, successGoodsNumber: 1 });
  const { historyGoods } = (await prices(`/history/goods/task?uploadID=${uploaded.body.data.id}&limit=9`))
    .body.data;
  expect(historyGoods).toMatchObject([
    { status: 3, errorText: expect.stringContaining("Quarantine") },
    { status: 2 },
  ]);
  expect((await prices("/quarantine/goods?limit=9")).body.data.quarantineGoods).toMatchObject([
    { newPrice: 666, oldPrice: 1000 },
  ]);
  const steep = await upload(price("A", 500));
  await settle(steep);
  expect(
    (await prices(`/history/goods/task?uploadID=${steep.body.data.id}&limit=9`)).body.data.historyGoods,
  ).toMatchObject([{ status: 3, errorText: expect.stringContaining("gradually") }]);
  await box.edit({ clearance: true });
  expect((await settle(await upload(price("A", 900)))).status).toBe(6);
  expect((await box.shown()).priceMinor).toBe(100_000);
});

test("sizes share a price unless the card allows otherwise", async () => {
  await box.open({}, [
    { sku: "A", card: "COAT" },
    { sku: "B", card: "COAT" },
  ]);
  const uploadSize = (): Promise<Answer> =>
    prices("/upload/task/size", { data: [{ ...price("B", 100), sizeID: box.offers.B.chrtId }] });
  await settle(await upload(price("A", 1100)));
  expect((await settle(await uploadSize())).status).toBe(6);
  await box.edit({ editableSizePrice: true });
  await settle(await uploadSize());
  expect(
    (await prices(`/list/goods/size/nm?limit=9&nmID=${box.offers.A.nmId}`)).body.data.listGoods,
  ).toMatchObject([{ price: 1100 }, { price: 100 }]);
});

test("a supply shows its scan", async () => {
  await box.open();
  const order = await box.act(await box.buy(1), "pack");
  const [{ supplyId }] = (await market("/orders?limit=1&next=0")).body.orders;
  expect((await market(`/supplies/${supplyId}`)).body).toMatchObject({ done: false, scanDt: null });
  await box.act(order, "ship");
  expect((await market(`/supplies/${supplyId}`)).body).toMatchObject({
    done: true,
    scanDt: expect.any(String),
  });
});

test.each([
  ["regular", 200],
  ["auto", 422],
])(
  "a promotion of the type %s rewrites the discount, and its list of cards gets %i",
  async (type, status) => {
    await box.open();
    const { id } = await box.control("POST", "/accounts/shop/actions/start-promotion", {
      type,
      skus: ["A"],
      discountPercent: 40,
    });
    const calendar = (path: string): Promise<Answer> =>
      call("dp-calendar-api", `/api/v1/calendar/promotions${path}`);
    expect(await box.shown()).toMatchObject({ priceMinor: 1000_00, buyerPriceMinor: 600_00 });
    expect(
      (await calendar(`?startDateTime=${box.at(0)}&endDateTime=${box.at(0)}&allPromo=true`)).body.data
        .promotions,
    ).toMatchObject([{ id, type }]);
    expect((await calendar(`/details?promotionIDs=${id}`)).body.data.promotions).toMatchObject([
      { inPromoActionTotal: 1 },
    ]);
    expect((await calendar(`/nomenclatures?promotionID=${id}&inAction=true`)).status).toBe(status);
  },
);

// All but fulfilment and joining a promotion.
box.testRepliesAgainstSpecs({
  vendor,
  operations:
    /^GET \/(ping|api\/(v1|v2|analytics)\/)|\/(content|api\/v2)\/|\/v3\/(warehouses|stocks\/.*|orders(\/new|\/status)?)$|^GET .*\{supplyId\}$/,
});
