// The breaker on real Postgres. Each test plays the bridge, and so chooses the pieces in which a change arrives.
import { runBreaker } from "@shelfsync/breaker";
import { readSnapshot } from "@shelfsync/catalog";
import { foldDesired, skuRecords, stockValue } from "@shelfsync/ledger";

import { api } from "../support/api";
import { shelfsync } from "../support/priced-shop";
import { database, emptyShop, manySkus } from "../support/shop";
import { waitFor } from "../stack";

const ignore = () => undefined;
const range = (from, to, quantity) => Object.fromEntries(Object.entries(manySkus(to, quantity)).slice(from));

/** A live account that shows this stock. `shape` stands in for the split. */
async function seller(stock, { shape = (record) => record } = {}) {
  const shop = await emptyShop();
  await shop.addProducts(stock, 1000);
  for (const statement of [
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, stock_mode) VALUES ($1, 'a', 'ozon', $1, true, 'live')",
    "INSERT INTO catalog.warehouse_mappings VALUES ($1, 'a', 'main', '1')",
    "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target) SELECT $1, 'a', sku, sku, sku FROM catalog.products WHERE tenant_id = $1",
  ])
    await shop.sql(statement);
  const context = {
    database,
    account: { tenantId: shop.id, account: "a", marketplace: "ozon" },
    log: { info: ignore, error: ignore },
  };

  async function fold(kind, skus, cause, valueOf) {
    const changes = await shop.sql(
      `SELECT $1::text AS "tenantId", n.sku, $3::text AS cause, (extract(epoch FROM max(h.at)) * 1000)::bigint AS "changedAtMs"
       FROM unnest($2::text[]) n(sku) JOIN catalog.history h ON h.tenant_id = $1 AND coalesce(h.sku, n.sku) = n.sku GROUP BY n.sku`,
      skus,
      cause,
    );
    const snapshot = await database.transaction((sql) => readSnapshot(sql, [shop.id], changes));
    const records = skuRecords(snapshot, changes).stock.map(shape);
    await foldDesired(database, kind, ...valueOf(records));
    await step(kind);
  }

  /** Judges, and confirms whatever may be sent. */
  async function step(kind = "stock") {
    await runBreaker(context, kind);
    await shop.sql(
      `UPDATE delivery.ledger SET dirty_since = NULL, status = 'confirmed', vendor_code = NULL, confirmed_value = value,
         confirmed_version = version, confirmed_detail = detail, shown_at_most = value WHERE tenant_id = $1 AND stage = 'send'`,
    );
  }

  const arrive = (changed, cause = "stock_levels") =>
    fold("stock", Object.keys(changed), cause, (records) => [records, stockValue]);
  const valuesOf = async (kind, column, condition = "true") =>
    Object.fromEntries(
      (
        await shop.sql(
          `SELECT sku, ${column} AS value FROM delivery.ledger WHERE (tenant_id, kind) = ($1, $2) AND ${condition}`,
          kind,
        )
      ).map(({ sku, value }) => [sku, value]),
    );
  await arrive(stock);
  return Object.assign(shop, {
    arrive,
    step,
    shown: (kind = "stock") => valuesOf(kind, "confirmed_value"),
    held: (kind = "stock") => valuesOf(kind, "value", "stage = 'held'"),
    async change(changed) {
      await shop.setStock(changed);
      await arrive(changed);
    },
    /** As if the guards had passed them. */
    async reprice(prices) {
      await shop.sql(
        "UPDATE catalog.products SET list_price_minor = value::int FROM jsonb_each_text($2) WHERE (tenant_id, sku) = ($1, key)",
        prices,
      );
      await fold("price", Object.keys(prices), "products", (records) => [
        records.map((record) => ({ ...record, target: record.sku, available: null })),
        ({ sku }) => ({
          value: prices[sku],
          detail: { priceMinor: prices[sku], basisMinor: prices[sku], currency: "RUB", promotion: null },
          orderSequence: 0,
          stage: "breaker",
        }),
      ]);
    },
    /** Until nothing waits at the breaker. */
    judged: (kind = "stock") =>
      waitFor(async () => {
        await step(kind);
        expect(await valuesOf(kind, "value", "stage = 'breaker'")).toEqual({});
      }),
  });
}

test.concurrent.each([
  ["zeros", 0],
  ["tenfold rises", 20],
])("%s on 16 of 20 offers are held, though they arrive one by one", async (_, quantity) => {
  const shop = await seller(manySkus(20, 2));
  await shop.setStock(manySkus(16, quantity));
  for (const sku of Object.keys(manySkus(16))) await shop.arrive({ [sku]: quantity });
  expect(await shop.held()).toEqual(manySkus(16, quantity));
  expect(await shop.shown()).toEqual(manySkus(20, 2));
});

test.concurrent.each([
  ["zeros on 15 of 20", manySkus(20, 2), manySkus(15, 0)],
  ["zeros on 4 of 4", manySkus(4, 2), manySkus(4, 0)],
  ["rises of just under tenfold", manySkus(20, 2), manySkus(20, 19)],
  ["rises from zero", manySkus(20, 0), manySkus(20, 1000)],
  ["ordinary figures with one sell-out", manySkus(20, 9), { ...manySkus(20, 8), "SKU-3": 0 }],
])("%s go at once", async (_, before, after) => {
  const shop = await seller(before);
  await shop.change(after);
  expect(await shop.shown()).toMatchObject(after);
});

test.concurrent("first figures go at once", async () => {
  const shop = await seller(manySkus(20, null));
  await shop.sql(
    "INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand) SELECT $1, sku, 'main', 1000 FROM catalog.products WHERE tenant_id = $1",
  );
  await shop.arrive(manySkus(20));
  expect(await shop.shown()).toEqual(manySkus(20, 1000));
});

test.concurrent("zeros from orders go at once, and going live again trips nothing", async () => {
  const shop = await seller(manySkus(10, 2));
  await shop.setStock(manySkus(10, 0));
  await shop.arrive(manySkus(10), "reservations");
  expect(await shop.shown()).toEqual(manySkus(10, 0));

  for (const quantity of [1000, 0]) {
    await shop.change(manySkus(10, 2));
    await shop.setAccounts("stock_mode = 'dry-run'");
    await shop.arrive(manySkus(10), "accounts");
    await shop.setStock(manySkus(10, quantity));
    await shop.setAccounts("stock_mode = 'live'");
    await shop.arrive(manySkus(10), "accounts");
    expect(await shop.shown()).toEqual(manySkus(10, quantity));
  }
});

test.concurrent("a price column is held even if a third of the offers were sold out", async () => {
  const shop = await seller({ ...manySkus(12, 2), ...range(8, 12, 0) });
  await shop.change(manySkus(12, 1299));
  expect(await shop.held()).toEqual(manySkus(12, 1299));
});

const PARTLY_SOLD_OUT = { ...manySkus(13, 2), ...range(13, 14, 200), ...range(14, 20, 0) };

/** The rises that do not count arrive first, but for one that arrives last. */
async function withPriceColumn(options = {}) {
  const shop = await seller({ ...PARTLY_SOLD_OUT, LONE: 0, LATER: 0 }, options);
  await shop.setStock(manySkus(20, 1299));
  for (const piece of [range(13, 14), range(14, 19), manySkus(13), range(19, 20)]) await shop.arrive(piece);
  expect(await shop.held()).toEqual(manySkus(20, 1299));
  expect(await shop.shown()).toMatchObject(PARTLY_SOLD_OUT);
  return shop;
}

test.concurrent("the right file drops every held rise, and leaves no phantom stock", async () => {
  const shop = await withPriceColumn();
  const right = { ...PARTLY_SOLD_OUT, "SKU-0": 3, "SKU-13": 700, "SKU-14": 4 };
  await shop.change(right);
  expect(await shop.held()).toEqual({});
  expect(await shop.shown()).toMatchObject(right);
});

test.concurrent("a release sends every held rise, and a cancellation after it is not held", async () => {
  const shape = (record) =>
    record.cause === "reservations" ? { ...record, quantity: 1300, available: 1300 } : record;
  const shop = await withPriceColumn({ shape });
  await api("POST", `/tenants/${shop.id}/holds/release`, {});
  await shop.step();
  await shop.arrive(range(14, 15), "reservations");
  expect(await shop.shown()).toMatchObject({ ...manySkus(20, 1299), "SKU-14": 1300 });
});

test.concurrent("other restocks go while it is tripped, and nothing carries a held one out", async () => {
  const shop = await withPriceColumn();
  await shop.change({ LONE: 500 });
  expect(await shop.shown()).toMatchObject({ LONE: 500 });
  await shop.change({ LONE: 600, LATER: 600 });
  await shop.change({ "SKU-14": 1298 });
  for (const paused of [true, false]) {
    await shop.sql("UPDATE catalog.listings SET paused = $2 WHERE (tenant_id, sku) = ($1, 'SKU-15')", paused);
    await shop.arrive(range(15, 16), "listings");
  }
  expect(await shop.shown()).toEqual({ ...PARTLY_SOLD_OUT, LONE: 600, LATER: 600 });
});

test.concurrent("a bulk restock that arrives in pieces goes", async () => {
  const shop = await seller(PARTLY_SOLD_OUT);
  const after = { ...manySkus(20, 15), "SKU-13": 300 };
  await shop.setStock(after);
  for (const piece of [range(14, 20), manySkus(14)]) await shop.arrive(piece);
  expect(await shop.shown()).toEqual(after);
});

test.concurrent.each([
  [1299, manySkus(10, 1299)],
  [0, manySkus(5, 0)],
])("a change to %d is held on a channel that the split had left half empty", async (quantity, held) => {
  const shape = (record) =>
    record.available === 1 && record.sku >= "SKU-5"
      ? { ...record, quantity: 0, reason: "shared-out" }
      : record;
  const shop = await seller(manySkus(10, 1), { shape });
  await shop.change(manySkus(10, quantity));
  expect(await shop.held()).toEqual(held);
});

test.concurrent("a rule that zeroes the account is held, though it arrives in pieces", async () => {
  const shop = await seller(manySkus(6, 2));
  await shop.setAccounts("stock_buffer = 5");
  await shop.arrive(manySkus(1), "accounts");
  await shop.arrive(range(1, 6), "accounts");
  expect(await shop.held()).toEqual(manySkus(6, 0));
});

const addTagRule = (shop) =>
  shop.sql(
    "INSERT INTO catalog.product_rules (tenant_id, account, kind, name, stock_buffer) VALUES ($1, 'a', 'tag', 'glass', 5)",
  );
const tagAll = (shop) => shop.sql("UPDATE catalog.products SET tags = '{glass}' WHERE tenant_id = $1");

test.concurrent.each([
  ["product_rules", tagAll, addTagRule],
  ["products", addTagRule, tagAll],
])(
  "zeros from a tag's rule are held whole after a change to %s, though they arrive one by one",
  async (cause, prepare, change) => {
    const shop = await seller(manySkus(6, 2));
    await prepare(shop);
    await change(shop);
    for (const sku of Object.keys(manySkus(6))) await shop.arrive({ [sku]: 0 }, cause);
    expect(await shop.held()).toEqual(manySkus(6, 0));
    expect(
      await shop.sql("SELECT DISTINCT change_id FROM delivery.breaker_moves WHERE tenant_id = $1"),
    ).toHaveLength(1);
  },
);

test.concurrent("neither end of a holiday is held, whatever was sold or delivered meanwhile", async () => {
  const shop = await seller(manySkus(30, 20));
  await shop.sql(
    "INSERT INTO catalog.holidays VALUES ($1, now() - interval '1 hour', now() + interval '1 hour')",
  );
  await shop.arrive(manySkus(30), "holidays");
  expect(await shop.shown()).toEqual(manySkus(30, 0));

  const counts = { ...manySkus(25, 0), ...range(25, 28, 50) };
  await shop.change(counts);
  await shop.sql("UPDATE catalog.holidays SET ends_at = now() - interval '1 second' WHERE tenant_id = $1");
  await shop.arrive(manySkus(30), "holidays");
  await shop.judged();
  expect(await shop.held()).toEqual({});
  expect(await shop.shown()).toEqual({ ...manySkus(30, 20), ...counts });
});

async function withHeldRises() {
  const shop = await seller(manySkus(5, 2));
  await shop.change(manySkus(5, 1000));
  return shop;
}

test.concurrent("a shipment does not carry a held rise out", async () => {
  const shop = await withHeldRises();
  await shop.setStock({ "SKU-0": 999 });
  await shop.arrive({ "SKU-0": 999 }, "reservations");
  expect(await shop.held()).toEqual({ ...manySkus(5, 1000), "SKU-0": 999 });
});

test.concurrent("a pause zeroes a held rise, and its end does not carry that out", async () => {
  const shop = await withHeldRises();
  for (const paused of [true, false]) {
    await shop.sql("UPDATE catalog.listings SET paused = $2 WHERE (tenant_id, sku) = ($1, 'SKU-0')", paused);
    await shop.arrive({ "SKU-0": 1000 }, "listings");
  }
  expect(await shop.held()).toEqual(manySkus(5, 1000));
  expect(await shop.shown()).toEqual({ ...manySkus(5, 2), "SKU-0": 0 });
});

test.concurrent.each([0, 3, 30])("a held rise that is corrected to %d goes", async (quantity) => {
  const shop = await withHeldRises();
  await shop.change({ "SKU-0": quantity });
  expect(await shop.shown()).toEqual({ ...manySkus(5, 2), "SKU-0": quantity });
});

test.concurrent(
  "while it is tripped a lone sell-out goes at once, and the rest of the change and a burst do not",
  async () => {
    const shop = await seller(manySkus(25, 5));
    await shop.setStock(manySkus(22, 0));
    await shop.arrive(manySkus(21));
    await shop.change({ "SKU-22": 0 });
    await shop.arrive(range(21, 22));
    await shop.change(range(23, 25, 0));
    expect(await shop.shown()).toEqual({ ...manySkus(25, 5), "SKU-22": 0 });
    expect(await shop.held()).toEqual({ ...manySkus(22, 0), ...range(23, 25, 0) });
  },
);

test.concurrent("a part that sells out takes its bundles off sale at once", async () => {
  const shop = await seller({ ...manySkus(5, null), PART: 10 });
  const all = { ...manySkus(5, 0), PART: 0 };
  await shop.sql(
    "INSERT INTO catalog.bundle_parts SELECT $1, unnest($2::text[]), 'PART', 2",
    Object.keys(manySkus(5)),
  );
  await shop.arrive(all, "bundle_parts");
  expect(await shop.shown()).toEqual({ ...manySkus(5, 5), PART: 10 });
  await shop.setStock({ PART: 0 });
  await shop.arrive(all);
  expect(await shop.shown()).toEqual(all);
});

test.concurrent("a loop of single statements is held whole", async () => {
  const shop = await seller(manySkus(10, 5));
  for (const sku of Object.keys(manySkus(10))) await shop.setStock({ [sku]: 0 });
  await shop.arrive(manySkus(1));
  await shop.arrive(range(1, 10));
  await shop.judged();
  expect(await shop.held()).toEqual(manySkus(10, 0));
});

test.concurrent(
  "listings count once, so repeated small rises go, and only cuts of over 20% are held",
  async () => {
    const shop = await seller(manySkus(8, 5));
    for (const price of [500, 1000, 1050, 1103, 1158, 1250, 1000]) {
      await shop.reprice(manySkus(8, price));
      expect(await shop.shown("price")).toEqual(manySkus(8, price));
    }
    await shop.reprice(manySkus(8, 799));
    expect(await shop.held("price")).toEqual(manySkus(8, 799));
    expect((await api("GET", `/holds?tenant=${shop.id}`)).items[0].message).toBe(
      "Of 8 live listings, 8 fell in price by over 20% within minutes",
    );
  },
);

test.concurrent("a release covers what was seen, and nothing that is held later", async () => {
  const shop = await seller(manySkus(20, 5));
  await shop.setStock(manySkus(19, 0));
  await shop.arrive(manySkus(16));
  const [, seenUpTo] = /shelfsync release --tenant \S+ --seen-up-to (\S+)/.exec(
    await shelfsync(shop, "holds"),
  );
  expect(await api("GET", `/tenants/${shop.id}/holds/mass-changes`)).toEqual({
    items: [{ account: "a", kind: "stock", targets: 16, heldAt: seenUpTo }],
  });
  await shop.arrive(range(16, 18));

  expect(await shelfsync(shop, "release", "--seen-up-to", seenUpTo)).toBe("a: let go 16 stock changes.\n");
  await shop.step();
  expect(await shop.shown()).toEqual({ ...manySkus(20, 5), ...manySkus(16, 0) });
  expect(await api("POST", `/tenants/${shop.id}/holds/release`, { seenUpTo })).toMatchObject({
    items: [],
    stillHeld: [{ targets: 2 }],
  });

  expect(await api("POST", `/tenants/${shop.id}/holds/release`, {})).toEqual({
    items: [{ account: "a", kind: "stock", targets: 2 }],
    stillHeld: [],
  });
  await shop.arrive(range(18, 19));
  expect(await shop.held()).toEqual({ "SKU-18": 0 });
});

test.concurrent("a second mass change straight after a release is held", async () => {
  const shop = await seller(manySkus(5, 2));
  await shop.change(manySkus(5, 20));
  await api("POST", `/tenants/${shop.id}/holds/release`, {});
  await shop.step();
  await shop.change(manySkus(2, 0));
  expect(await shop.shown()).toEqual({ ...manySkus(5, 20), ...manySkus(2, 0) });
  await shop.change(range(2, 5, 0));
  expect(await shop.held()).toEqual(range(2, 5, 0));
});
