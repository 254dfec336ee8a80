import { api, request } from "../support/api";
import { emptyShop } from "../support/shop";

async function openShop(stock = { MUG: 10, POT: 5 }) {
  const shop = await emptyShop();
  await shop.addProducts(stock, 500);
  const post = async (path, ...items) =>
    (await api("POST", `/tenants/${shop.id}/${path}`, { items })).verdicts;
  const get = (path) => api("GET", `/tenants/${shop.id}/${path}`);
  const sell = (orderId, lines, more = {}) =>
    post("orders", {
      ...{ channel: "shop", orderId, ...more },
      lines: Object.entries(lines).map(([sku, quantity]) => ({ sku, quantity })),
    });
  const count = async (figure) =>
    expect(await api("PATCH", `/tenants/${shop.id}/stock`, { items: [figure] })).toMatchObject({
      rejected: 0,
    });
  const inbox = () => shop.sql("SELECT cause, code FROM api.inbox WHERE tenant_id = $1 ORDER BY cause");
  return Object.assign(shop, { post, get, sell, count, inbox });
}

const order = (orderId, more = {}) => ({ account: "shop", orderId, ...more });

test("G5: a sale from elsewhere reserves, ships in parts and comes back, and no repeat changes anything", async () => {
  const shop = await openShop();
  const twice = await Promise.all([shop.sell("1", { MUG: 3, POT: 1 }), shop.sell("1", { POT: 1, MUG: 3 })]);
  expect(twice.flat()).toEqual(
    expect.arrayContaining([{ status: "done" }, expect.objectContaining({ code: "repeated" })]),
  );
  expect(await shop.sell("1", { MUG: 4 })).toMatchObject([{ status: "rejected", code: "differs" }]);
  expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 3 });

  const part = order("1", { lines: [{ sku: "MUG", quantity: 1 }] });
  const [first, repeat] = await shop.post("orders/ship", part, part);
  expect([first, repeat]).toMatchObject([
    { state: "done" },
    { code: "repeated", requestId: first.requestId },
  ]);
  expect(await shop.level("MUG")).toEqual({ onHand: 9, reserved: 2 });
  expect(
    await shop.post(
      "orders/ship",
      part,
      { ...part, parcel: "2" },
      order("1", { lines: [{ sku: "MUG", quantity: 2 }] }),
    ),
  ).toMatchObject([{ code: "repeated" }, { status: "done" }, { code: "too-few-open" }]);
  await shop.post("orders/ship", order("1"), order("1"));
  expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 0 });
  expect(await shop.post("orders/cancel", order("1", { reason: "other" }))).toMatchObject([
    { code: "already-shipped" },
  ]);

  const back = order("1", { returnId: "r", sku: "MUG", quantity: 2 });
  expect(await shop.post("returns", back, back, { ...back, returnId: "s" })).toMatchObject([
    { status: "done" },
    { code: "repeated" },
    { code: "not-shipped" },
  ]);
  await shop.post("returns/inspect", { account: "shop", returnId: "r", sellable: true });
  expect(await shop.level("MUG")).toEqual({ onHand: 9, reserved: 0 });
  expect((await shop.get("order-events")).items.map(({ type }) => type)).toEqual([
    "placed",
    "shipped",
    "shipped",
    "shipped",
    "returned",
  ]);
});

test("a sale that cannot be reserved says why, and one beyond the stock says so", async () => {
  const shop = await openShop();
  await shop.sql(
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id) VALUES ($1, 'ozon', 'ozon', $1)",
  );
  const codeOf = async (lines, more?) => (await shop.sell("1", lines, more))[0].code;
  expect(await codeOf({ MUG: 1, CUP: 1 })).toBe("unknown-sku");
  expect(await codeOf({ MUG: 0 })).toBe("invalid");
  expect(await codeOf({ MUG: 1 }, { warehouse: "attic" })).toBe("unknown-warehouse");
  expect(await codeOf({ MUG: 1 }, { placedAt: "2999-01-01T00:00:00Z" })).toBe("impossible-time");
  expect(await codeOf({ MUG: 1 }, { channel: "ozon" })).toBe("is-an-account");
  expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 0 });
  expect(await codeOf({ MUG: 11 })).toBe("oversold");
  await expect(
    shop.sql(
      "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id) VALUES ($1, 'shop', 'bol', $1)",
    ),
  ).rejects.toThrow("is a channel");
  const other = await openShop();
  expect(await other.post("orders/ship", order("1"))).toMatchObject([{ code: "not-found" }]);
});

test("a sale follows bundles, renames and its warehouse, and leaves alone what is kept off sale", async () => {
  const shop = await openShop({ MUG: 10, SET: null });
  await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'MUG', 2)");
  await shop.sql(
    "INSERT INTO catalog.warehouses (tenant_id, id, kept_off_sale) VALUES ($1, 'counter', true)",
  );
  await shop.count({ sku: "MUG", warehouse: "counter", onHand: 4 });
  await shop.sell("1", { SET: 2 });
  await shop.sell("2", { MUG: 1 }, { warehouse: "counter", shipBy: new Date(Date.now() + 3_600_000) });
  await shop.sql(
    "UPDATE catalog.products SET sku = 'CUP', barcode = '0871234' WHERE (tenant_id, sku) = ($1, 'MUG')",
  );
  expect([
    await shop.sell("2", { MUG: 1 }, { warehouse: "counter" }),
    await shop.sell("3", { MUG: 1 }),
  ]).toMatchObject([[{ code: "repeated" }], [{ status: "done" }]]);
  expect((await shop.get("pick-list")).items).toMatchObject([
    { sku: "CUP", warehouse: "counter", quantity: 1, orders: 1 },
    { sku: "CUP", warehouse: "main", quantity: 5, orders: 2 },
  ]);
  const found = async (query) =>
    (await shop.get(`orders-to-ship?${query}`)).items.map(({ orderId }) => orderId).join();
  expect(await Promise.all(["", "scan=871234", "scan=SET", "scan=3", "scan=0"].map(found))).toEqual([
    "2,1,3",
    "2,1,3",
    "1",
    "3",
    "",
  ]);
  const { items, next } = await shop.get("orders-to-ship?limit=1");
  expect(items).toMatchObject([{ shipByIsEstimate: false, stage: "to-pack", picks: [{ sku: "CUP" }] }]);
  expect(await found(`cursor=${next}`)).toBe("1,3");
  expect(await shop.inbox()).toEqual([{ cause: "ship-soon", code: "nearly-late" }]);
  expect(
    (await request("POST", `/tenants/${shop.id}/orders/labels`, { items: [order("1")] })).body,
  ).toMatchObject({
    code: "labels-missing",
    errors: [{ at: "shop/1" }],
  });
});

test("goods that were moved after a sale leave from where they are", async () => {
  const shop = await openShop({ MUG: 1 });
  await shop.sell("1", { MUG: 1 });
  await shop.sql("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'other')");
  await shop.count({ sku: "MUG", onHand: 0 });
  await shop.count({ sku: "MUG", warehouse: "other", onHand: 1 });
  await shop.post("orders/ship", order("1"));
  expect(await shop.level("MUG")).toEqual({ onHand: 0, reserved: 0 });
});

test("G13: a half-done part must be looked into, and a cancellation withdraws a shipment that has sent nothing", async () => {
  const shop = await openShop();
  await shop.sell("1", { MUG: 3 });
  const store = async (state, terms, progress) =>
    (
      await shop.sql(
        `INSERT INTO catalog.order_requests (tenant_id, account, order_id, action, terms, reference, state, progress)
       VALUES ($1, 'shop', '1', 'ship', $3, $2, $2, $4) RETURNING id`,
        state,
        terms,
        progress,
      )
    )[0];
  const part = order("1", { lines: [{ sku: "MUG", quantity: 1 }] });
  const halfDone = await store("refused", part, { writes: { split: { outcome: "accepted" } } });
  expect(await shop.post("orders/ship", part)).toMatchObject([{ code: "check-earlier-part" }]);
  await shop.post("order-requests/dismiss", halfDone);
  expect(await shop.post("orders/ship", part)).toMatchObject([{ state: "done" }]);

  const { id } = await store("pending", {}, {});
  await shop.post("orders/cancel", order("1", { reason: "other" }));
  expect(await shop.get(`order-requests/${id}`)).toMatchObject({ state: "refused", code: "withdrawn" });
});

test.each(["shelfsync", "erp-gross", "erp-net"])(
  "units cancelled for lack of stock stay off sale until the next count, where %s keeps it",
  async (keeper) => {
    const shop = await openShop();
    await shop.sql("UPDATE catalog.warehouses SET count_kept_by = $2 WHERE tenant_id = $1", keeper);
    await shop.sell("1", { MUG: 3 });
    await shop.sell("2", { MUG: 1 });
    const earlier = new Date();
    await shop.post(
      "orders/cancel",
      order("1", { reason: "out-of-stock" }),
      order("2", { reason: "buyer-asked" }),
    );
    await shop.post(
      "orders/acknowledge",
      order("1", { booked: "order", bookedAt: new Date(earlier - 1000) }),
    );
    await shop.count({ sku: "MUG", onHand: 10, countedAt: new Date(earlier - 1) });
    expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 3 });
    expect(await shop.inbox()).toEqual([{ cause: "count-needed", code: "" }]);

    const dated = keeper === "shelfsync" ? "" : ", counted_at = clock_timestamp()";
    await shop.sql(
      `UPDATE catalog.stock_levels SET on_hand = 7 ${dated} WHERE (tenant_id, sku) = ($1, 'MUG')`,
    );
    expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 0 });
    expect(await shop.inbox()).toEqual([]);
  },
);
