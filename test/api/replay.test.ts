// Each seller's history is made by the product's own writes, and then moved back in time.
import { lockOrderBook, saveOrderPlan } from "@shelfsync/catalog";
import { planOrders } from "@shelfsync/domain";

import { api } from "../support/api";
import { database, emptyShop } from "../support/shop";

const saying = (words) => expect.stringContaining(words);

/** It mirrors on the accounts `a` and `b`, which are in dry-run and take 15 minutes. Its stock came 48 hours ago. */
async function recordedShop(stock) {
  const shop = await emptyShop();
  const nowMs = Date.now();
  const ago = (minutes) => new Date(nowMs - minutes * 60_000);
  let lastId = 0;
  /** What `write` adds to the history happened that long ago. */
  async function at(minutesAgo, write) {
    await write();
    const [moved] = await shop.sql(
      `WITH moved AS (UPDATE catalog.history SET at = $2 WHERE tenant_id = $1 AND id > $3 RETURNING id) SELECT max(id) AS id FROM moved`,
      ago(minutesAgo),
      lastId,
    );
    lastId = moved.id;
  }
  await at(48 * 60, async () => {
    await shop.addProducts(stock, 10_000);
    await shop.sql(
      `WITH account AS (
         INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, floor_required)
         SELECT $1, id, 'ozon', $1 || id, false FROM unnest('{a,b}'::text[]) id RETURNING id),
       mapping AS (INSERT INTO catalog.warehouse_mappings SELECT $1, id, 'main', 'here' FROM account)
       INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target)
       SELECT $1, id, sku, sku, sku FROM catalog.products, account WHERE tenant_id = $1`,
    );
  });
  return Object.assign(shop, {
    at,
    /** The order as its marketplace shows it at that time. */
    see: (minutesAgo, account, orderId, offerId, openQuantity, shippedQuantity = 0, more = {}) =>
      at(minutesAgo, () =>
        database.transaction(async (sql) => {
          const key = { tenantId: shop.id, account };
          const lines = [{ lineId: "1", offerId, openQuantity, shippedQuantity }];
          const status = openQuantity + shippedQuantity > 0 ? "active" : "cancelled";
          const page = [
            {
              orderId,
              location: "here",
              status,
              vendorStatus: "",
              placedAt: ago(minutesAgo),
              lines,
              ...more,
            },
          ];
          await saveOrderPlan(
            sql,
            key,
            planOrders(await lockOrderBook(sql, key, page, new Date(0)), page, new Date()),
          );
        }),
      ),
    async replay(entry = {}, days = 1) {
      const file = JSON.stringify({ sellers: { [shop.id]: entry } });
      return (await api("POST", "/config/replay", { file, days })).sellers[0];
    },
  });
}

const onBoth = (settings) => ({ accounts: { a: settings, b: settings } });

test("a collision oversells under mirroring, and a buffer refuses a sale instead", async () => {
  const shop = await recordedShop({ MUG: 3 });
  await shop.see(600, "a", "1", "MUG", 2);
  await shop.see(595, "b", "2", "MUG", 2);
  const written = () => shop.sql("SELECT count(*) FROM catalog.history WHERE tenant_id = $1");
  const before = await written();

  const replay = await shop.replay(onBoth({ stockBuffer: 2 }));
  expect(replay.orderLines).toBe(2);
  expect(Date.parse(replay.until) - Date.parse(replay.from)).toBe(86_400_000);
  expect(replay.present).toMatchObject({
    soldUnits: 3,
    oversoldUnits: 1,
    refusedUnits: 0,
    hoursOutOfStock: 0,
    stockWrites: 4,
  });
  // Each shows 1, sells it, and then shows 0 beside the last mug: for 600 and 595 minutes.
  expect(replay.proposed).toMatchObject({ soldUnits: 2, oversoldUnits: 0, refusedUnits: 2, stockWrites: 3 });
  expect(replay.proposed.hoursOutOfStock).toBeCloseTo((600 + 595) / 60, 0);
  expect(replay.curve[0]).toEqual({
    stockPolicy: "mirror",
    splitSafety: null,
    oversoldUnits: 0,
    salesPercent: 66.67,
  });
  expect(replay.recommended).toBeNull();
  expect(replay.unknowns).toEqual(
    expect.arrayContaining([
      saying("showed zero"),
      saying("answer a price"),
      saying("as if live: a, b"),
      saying("2 order line(s) whose product has no cost"),
    ]),
  );
  expect(await written()).toEqual(before);
});

test.each(["shelfsync", "erp-gross", "erp-net"])(
  "a refused sale's units outlast its shipment, a rename and a count kept by %s",
  async (keeper) => {
    const shop = await recordedShop({ MUG: 5 });
    await shop.sql(
      "UPDATE catalog.warehouses SET count_kept_by = $2, assume_booked_after = '0' WHERE tenant_id = $1",
      keeper,
    );
    await shop.see(600, "a", "1", "MUG", 3);
    await shop.see(500, "a", "1", "MUG", 0, 3);
    // Two are left, and four more have come.
    await shop.at(400, () => shop.setStock({ MUG: 6 }));
    await shop.see(300, "b", "2", "MUG", 9);
    await shop.sql("UPDATE catalog.products SET sku = 'CUP' WHERE tenant_id = $1");

    const { present, proposed } = await shop.replay({ accounts: { a: { stockCap: 1 } } });
    expect(present).toMatchObject({ soldUnits: 3 + 6, refusedUnits: 3, oversoldUnits: 0 });
    expect(proposed).toMatchObject({ soldUnits: 1 + 8, refusedUnits: 2 + 1, oversoldUnits: 0 });
  },
);

test("bundles, cancellations, split orders, earlier orders and the seller's own sales all draw on one shelf", async () => {
  const shop = await recordedShop({ MUG: 10, PAIR: null });
  await shop.at(47 * 60, () => shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'PAIR', 'MUG', 2)"));
  await shop.see(30 * 60, "a", "earlier", "MUG", 1);
  await shop.see(900, "a", "cancelled", "PAIR", 4);
  await shop.see(800, "a", "cancelled", "PAIR", 0);
  await shop.see(700, "a", "parent", "MUG", 2);
  await shop.see(690, "a", "parent", "MUG", 1);
  await shop.see(690, "a", "child", "MUG", 1, 0, { parentOrderId: "parent" });
  const own = { channel: "shop", orderId: "own", lines: [{ sku: "MUG", quantity: 2 }] };
  await shop.at(600, () => api("POST", `/tenants/${shop.id}/orders`, { items: [own] }));
  await shop.see(500, "b", "last", "PAIR", 3);

  // Five mugs are left for the last order, which make two pairs.
  const replay = await shop.replay();
  expect(replay).toMatchObject({
    orderLines: 4,
    present: { soldUnits: 2 + 2 + 2, refusedUnits: 1, oversoldUnits: 0 },
  });
  expect(replay.proposed).toEqual(replay.present);
  expect(replay.unknowns).toContainEqual(saying("1 order line(s) take stock"));
});

test("margin follows a tag's markup on the same sales, and a held price stays as it is", async () => {
  const shop = await recordedShop({ MUG: 10, POT: 10 });
  await shop.sql(
    "UPDATE catalog.products SET cost_minor = 6000, tags = CASE sku WHEN 'MUG' THEN '{gift}' ELSE tags END WHERE tenant_id = $1",
  );
  await shop.see(600, "a", "1", "MUG", 3);
  await shop.see(500, "b", "2", "MUG", 1);
  await shop.see(400, "a", "3", "POT", 2);
  await shop.see(300, "a", "3", "POT", 1);

  const gift = (markupPercent) => ({ tags: { gift: { markupPercent } } });
  const replay = await shop.replay(
    { accounts: { a: { ...gift(12.5), maxStepPercent: 7 }, b: gift(-50) } },
    7,
  );
  expect(replay.present.marginMinor).toBe(5 * 4000);
  // Ozon takes whole roubles, so 112.50 becomes 113.
  expect(replay.proposed.marginMinor).toBe(5 * 4000 + 3 * 1300);
  expect(replay.unknowns).toEqual(
    expect.arrayContaining([
      saying("1 order line(s) the proposed price is held"),
      saying("replay: maxStepPercent."),
      saying("2 days of the 7"),
    ]),
  );
});

test("with enough collisions it recommends a split that ends them", async () => {
  const skus = Array.from({ length: 10 }, (_, index) => `LAST-${index}`);
  const shop = await recordedShop(Object.fromEntries(skus.map((sku) => [sku, 1])));
  for (const [minutesAgo, account] of [
    [600, "a"],
    [595, "b"],
  ])
    for (const sku of skus) await shop.see(minutesAgo, account, sku, sku, 1);

  const { curve, recommended } = await shop.replay({ splitSafety: 40, stockPolicy: "split" });
  expect(curve.map(({ splitSafety }) => splitSafety)).toEqual([null, 0, 25, 40, 50, 75, 100]);
  expect(curve[0]).toMatchObject({ oversoldUnits: 10, salesPercent: 100 });
  expect(recommended).toMatchObject({
    stockPolicy: "split",
    splitSafety: 0,
    oversoldUnits: 0,
    salesPercent: 100,
  });
});

test("a bundle and its part count once, though they are pages apart", async () => {
  const between = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`M-${index}`, 50]));
  const shop = await recordedShop({ "A-PAIR": null, ...between, "Z-MUG": 2 });
  await shop.at(47 * 60, () =>
    shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'A-PAIR', 'Z-MUG', 2)"),
  );
  await shop.see(600, "a", "1", "A-PAIR", 1);
  await shop.see(595, "b", "2", "Z-MUG", 1);
  await shop.see(500, "b", "3", "M-99", 4);
  expect(await shop.replay()).toMatchObject({ orderLines: 3, present: { soldUnits: 5, oversoldUnits: 1 } });
});

test("goods are replayed from their first figure, and orders before it are left out", async () => {
  const shop = await recordedShop({ MUG: null });
  await shop.see(700, "a", "1", "MUG", 1);
  await shop.at(600, () => shop.sql("INSERT INTO catalog.stock_levels VALUES ($1, 'MUG', 'main', 3)"));
  await shop.see(595, "b", "2", "MUG", 5);
  const replay = await shop.replay();
  expect(replay).toMatchObject({
    orderLines: 1,
    present: { soldUnits: 2, refusedUnits: 3, hoursOutOfStock: 0 },
  });
  expect(replay.unknowns).toContainEqual(
    saying("1 order line(s) came while their goods had no stock figure"),
  );
});
