// G5: a shelf is its latest count plus the movements after it, whichever way the count comes in.
import { randomUUID } from "node:crypto";

import { claimWithStock, selectDue } from "@shelfsync/ledger";
import { takePartitions } from "../../libs/delivery/workers/src/ownership";
import { unshippedAt } from "../../services/order-ingest/src/unshipped-at";
import { runCli, waitFor } from "../stack";
import { request } from "../support/api";
import { moment, quietShelf } from "../support/quiet-shelf";
import { database } from "../support/shop";

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000);
const saying = (words) => expect.stringContaining(words);

const DATED = {
  API: (shop, onHand, at) => shop.patch({ onHand, countedAt: at }),
  file: (shop, onHand, at) => shop.load(`MUG,${onHand}`, { countedAt: at.toISOString() }),
  UPDATE: (shop, onHand, at) =>
    shop.sql(
      "UPDATE catalog.stock_levels SET on_hand = $2, counted_at = $3 WHERE tenant_id = $1",
      onHand,
      at,
    ),
  upsert: (shop, onHand, at) =>
    shop.sql(
      `INSERT INTO catalog.stock_levels VALUES ($1, 'MUG', 'main', $2, $3)
       ON CONFLICT (tenant_id, sku, warehouse) DO UPDATE SET on_hand = excluded.on_hand, counted_at = excluded.counted_at`,
      onHand,
      at,
    ),
};

describe.each(Object.keys(DATED))("a dated count by %s", (path) => {
  const count = DATED[path];

  test("loses what has shipped since, however often it is sent", async () => {
    const shop = await quietShelf({ MUG: 12 });
    const at = await moment();
    await shop.see("1", 0, 4);
    for (let round = 0; round < 2; round++) {
      await count(shop, 10, at);
      expect(await shop.onHand()).toBe(6);
    }
    expect(await shop.inbox()).toEqual([]);
  });

  test("that is loaded during an outage does not lose what had shipped before it", async () => {
    const shop = await quietShelf({ MUG: 10 });
    await shop.see("1", 3, 0, { placedAt: minutesAgo(30) });
    await count(shop, 7, minutesAgo(10));
    await shop.see("1", 0, 3, { shippedBy: minutesAgo(20) });
    expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 0 });
    expect(await shop.inbox()).toEqual([]);
  });

  test.each(["before", "after"])(
    "that comes %s a shipment of unknown time gives the lower figure, and says so",
    async (order) => {
      const shop = await quietShelf({ MUG: 10 });
      await shop.see("1", 3, 0, { placedAt: minutesAgo(30) });
      if (order === "before") await count(shop, 7, minutesAgo(10));
      await shop.see("1", 0, 3);
      if (order === "after") await count(shop, 7, minutesAgo(10));
      expect(await shop.onHand()).toBe(4);
      expect(await shop.inbox()).toMatchObject([{ cause: "count-in-doubt", message: saying("3 unit(s)") }]);
      await count(shop, 7, await moment());
      expect([await shop.onHand(), await shop.inbox()]).toEqual([7, []]);
    },
  );
});

test("the verdict and the file's result say what became of a dated count", async () => {
  const shop = await quietShelf({ MUG: 10 });
  await shop.see("1", 0, 4, { placedAt: minutesAgo(30) });
  expect(await shop.patch({ onHand: 10, countedAt: minutesAgo(50) })).toEqual({
    status: "done",
    code: "moved-since",
    detail: saying("6 are on hand"),
  });
  expect((await shop.load("MUG,10", { countedAt: minutesAgo(40).toISOString() })).notices).toEqual([
    saying("shipped or come back"),
  ]);
  expect(await shop.patch({ onHand: 10, countedAt: minutesAgo(20) })).toMatchObject({
    code: "count-in-doubt",
  });
  expect((await shop.load("MUG,10", { countedAt: minutesAgo(10).toISOString() })).notices).toEqual([
    saying("the lower figure stands"),
  ]);
});

test("a count that is corrected to the present figure loses what has shipped, and a row written back does not", async () => {
  const shop = await quietShelf({ MUG: 12 });
  const countedAt = await moment();
  await shop.patch({ onHand: 10, countedAt });
  await shop.see("1", 0, 4);
  for (const writeBack of [DATED.UPDATE, DATED.upsert]) await writeBack(shop, 6, countedAt);
  expect(await shop.onHand()).toBe(6);
  await expect(DATED.file(shop, 6, countedAt)).rejects.toThrow("file-refused");
  for (let round = 0; round < 2; round++) {
    expect(await shop.patch({ onHand: 6, countedAt })).toMatchObject({ detail: saying("2 are on hand") });
    expect(await shop.onHand()).toBe(2);
  }
});

test.each([
  [{ openMayHaveLeft: true }, ["count-in-doubt"]],
  [{}, []],
])("a count of units that a feed with %j still calls open raises %j", async (feed, causes) => {
  const shop = await quietShelf({ MUG: 10 });
  await shop.see("1", 3, 0, { placedAt: minutesAgo(30) });
  await shop.patch({ onHand: 7, countedAt: minutesAgo(10) });
  await shop.see("1", 0, 3, { openAt: unshippedAt(feed, minutesAgo(1), 1) });
  expect([await shop.onHand(), (await shop.inbox()).map(({ cause }) => cause)]).toEqual([4, causes]);
});

test("a first count loses what has shipped since, too", async () => {
  const shop = await quietShelf({ MUG: null });
  const countedAt = await moment();
  await shop.see("1", 0, 4);
  await shop.patch({ onHand: 10, countedAt });
  expect(await shop.onHand()).toBe(6);
});

test("a count that waits for a shipment's transaction loses that shipment", async () => {
  for (const stock of [10, null]) {
    const shop = await quietShelf({ MUG: stock });
    const at = await moment();
    let counting;
    await database.transaction(async (sql) => {
      await sql.rows("SELECT catalog.ship_stock($1, 'shop', '1', 'MUG', 'main', 4, now(), now())", [shop.id]);
      counting = DATED.upsert(shop, 20, at);
      const [{ pid }] = await sql.rows("SELECT pg_backend_pid() AS pid");
      await waitFor(async () =>
        expect(
          await database.rows("SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))", [pid]),
        ).toHaveLength(1),
      );
    });
    await counting;
    expect(await shop.onHand()).toBe(16);
  }
});

test("a count by a clock that runs ahead hides no shipment", async () => {
  const shop = await quietShelf({ MUG: 3 });
  await shop.patch({ onHand: 10, countedAt: minutesAgo(-0.9) });
  await shop.see("1", 0, 4);
  expect(await shop.onHand()).toBe(6);
});

test.each([
  ["API", (shop) => shop.patch({ onHand: 42 })],
  ["SQL", (shop) => shop.sql("UPDATE catalog.stock_levels SET on_hand = 42 WHERE tenant_id = $1")],
])("an undated figure by %s counts as now", async (_path, count) => {
  const shop = await quietShelf({ MUG: 10 });
  await shop.see("seen", 0, 4);
  await count(shop);
  expect(await shop.onHand()).toBe(42);
  await shop.see("late", 0, 1, { placedAt: minutesAgo(30), shippedBy: minutesAgo(20) });
  expect(await shop.onHand()).toBe(42);
  expect(await shop.patch({ onHand: 9, countedAt: minutesAgo(1) })).toMatchObject({
    detail: saying("before the stored one"),
  });
});

test("one transaction can write a figure with no time, and then one counted now()", async () => {
  const shop = await quietShelf({ MUG: null });
  await database.transaction(async (sql) => {
    await sql.rows("INSERT INTO catalog.stock_levels VALUES ($1, 'MUG', 'main', 4)", [shop.id]);
    await sql.rows("UPDATE catalog.stock_levels SET on_hand = 3, counted_at = now() WHERE tenant_id = $1", [
      shop.id,
    ]);
  });
  expect(await shop.onHand()).toBe(3);
});

test("adding to on_hand by SQL is a movement: it hides no shipment, and an earlier count keeps it", async () => {
  const shop = await quietShelf({ MUG: 10 });
  await shop.sql("UPDATE catalog.stock_levels SET on_hand = on_hand + 5 WHERE tenant_id = $1");
  await shop.see("late", 0, 4, { placedAt: minutesAgo(30), shippedBy: minutesAgo(20) });
  expect(await shop.onHand()).toBe(11);
  await shop.patch({ onHand: 2, countedAt: minutesAgo(10) });
  expect(await shop.onHand()).toBe(7);
});

test("what a shelf lacks ships from the location's next one, whose earlier count then loses it", async () => {
  const shop = await quietShelf({ MUG: 5 });
  await shop.sql(
    `WITH annex AS (INSERT INTO catalog.warehouses VALUES ($1, 'annex'))
     INSERT INTO catalog.warehouse_mappings VALUES ($1, 'shop', 'annex', 'here', 1)`,
  );
  await shop.see("1", 3, 0);
  await shop.patch({ onHand: 1 });
  await shop.patch({ onHand: 4, warehouse: "annex" });
  const countedAt = await moment();
  await shop.see("1", 0, 3);
  const shelves = async () => (await shop.call("GET", "stock")).items.map(({ onHand }) => onHand);
  expect(await shelves()).toEqual([2, 0]);
  await shop.patch({ onHand: 9, warehouse: "annex", countedAt });
  expect(await shelves()).toEqual([7, 0]);
});

test("a rename carries the movements and what the last file said", async () => {
  const shop = await quietShelf({ MUG: null });
  await shop.load("MUG,10");
  const countedAt = await moment();
  await shop.see("1", 0, 4);
  await shop.call("POST", "products/rename", { items: [{ sku: "MUG", newSku: "CUP" }] });
  await shop.load("CUP,10");
  expect(await shop.onHand("CUP")).toBe(6);
  await shop.patch({ sku: "CUP", onHand: 20, countedAt });
  expect(await shop.onHand("CUP")).toBe(16);
});

describe("an undated file", () => {
  test("that is imported again puts nothing back on sale, until it is dated or its figure changes", async () => {
    const shop = await quietShelf({ MUG: null });
    await shop.load("MUG,10");
    await shop.see("1", 0, 4);
    expect(await shop.load("MUG,10", { fileName: "copy.csv" })).toMatchObject({
      unchangedProducts: 1,
      notices: [saying("the same count")],
    });
    expect(await shop.onHand()).toBe(6);
    await shop.sql("DELETE FROM catalog.stock_levels WHERE tenant_id = $1");
    await shop.load("MUG,10");
    expect(await shop.onHand()).toBe(6);
    await shop.load("MUG,10", { countedAt: (await moment()).toISOString() });
    expect(await shop.onHand()).toBe(10);
    await shop.see("2", 0, 4);
    await shop.load("MUG,11");
    expect(await shop.onHand()).toBe(11);
  });

  test("is compared with its own profile's last, and a SKU that comes back after a zero is counted anew", async () => {
    const shop = await quietShelf({ MUG: null, POT: null });
    await shop.call("PUT", "import-profiles/erp", { zeroMissingIn: ["main"] });
    await shop.load("MUG,10");
    await shop.see("1", 0, 4);
    const onHand = [];
    for (const rows of ["MUG,10\nPOT,1", "POT,1", "MUG,10\nPOT,1"]) {
      await shop.load(rows, { profile: "erp" });
      onHand.push(await shop.onHand());
    }
    expect(onHand).toEqual([10, 0, 10]);
  });

  test("with a count age ends an ERP's reservation only if some figure in it has changed", async () => {
    const shop = await quietShelf({ MUG: 10, POT: 1 });
    await shop.call("PATCH", "warehouses", {
      items: [{ id: "main", countKeptBy: "erp-gross", assumeBookedAfterSeconds: 0 }],
    });
    await shop.call("PUT", "import-profiles/erp", { countAgeSeconds: 0 });
    await shop.load("MUG,10\nPOT,1", { profile: "erp" });
    await shop.see("1", 0, 4);
    await shop.load("MUG,10\nPOT,1", { profile: "erp" });
    expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 4 });
    await shop.load("MUG,10\nPOT,2", { profile: "erp" });
    expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 0 });
  });
});

test("a SKU that drops out of a recurring file is reported until it is back or counted", async () => {
  const shop = await quietShelf({ MUG: null, POT: null, JUG: null, NONE: null });
  await shop.call("PUT", "import-profiles/erp", {});
  const dropped = async () => (await shop.inbox()).map(({ cause, sku }) => `${cause} ${sku}`);
  await shop.load("MUG,1\nPOT,2\nJUG,3\nNONE,0", { profile: "erp" });
  expect((await shop.load("MUG,1", { profile: "erp" })).notices).toEqual([
    saying('("JUG", "POT"): in the last file'),
  ]);
  expect(await dropped()).toEqual(["dropped-from-file JUG", "dropped-from-file POT"]);
  await shop.load("MUG,1\nPOT,2", { profile: "erp" });
  expect(await dropped()).toEqual(["dropped-from-file JUG"]);
  await shop.patch({ sku: "JUG", onHand: 3 });
  expect(await dropped()).toEqual([]);

  await shop.load("MUG,1\nPOT,2", { fileName: "stock.csv" });
  expect((await shop.load("JUG,4", { fileName: "fix.csv" })).notices).toEqual([]);
  expect((await shop.load("MUG,1", { fileName: "stock.csv" })).notices).toEqual([
    saying('("POT"): in the last file'),
  ]);
});

describe("a return", () => {
  async function oneShipped() {
    const shop = await quietShelf({ MUG: 10 });
    await shop.see("1", 0, 1);
    return shop;
  }

  test("that was counted and is then marked sellable is there once", async () => {
    const shop = await oneShipped();
    await shop.takeBack("1");
    await shop.patch({ onHand: 10 });
    expect(await shop.restock("1")).toMatchObject({ status: "done", code: "already-counted" });
    expect(await shop.onHand()).toBe(10);
    expect(await shop.inbox()).toMatchObject([{ cause: "count-in-doubt", message: saying("return 1") }]);
  });

  test("is added to a count from before it, whichever is entered first", async () => {
    const shop = await oneShipped();
    await shop.patch({ onHand: 9 });
    const countedAt = await moment();
    await shop.takeBack("1");
    expect(await shop.restock("1")).toEqual({ status: "done" });
    expect(await shop.onHand()).toBe(10);
    await shop.patch({ onHand: 5, countedAt });
    expect(await shop.onHand()).toBe(6);
  });

  test("that is read after an outage may be in a count from during it", async () => {
    const shop = await oneShipped();
    await shop.sql(
      "INSERT INTO catalog.order_feeds (tenant_id, account, returns_polled_at) VALUES ($1, 'shop', now() - interval '2 days')",
    );
    await shop.patch({ onHand: 10 });
    await shop.takeBack("1");
    await shop.restock("1");
    expect(await shop.onHand()).toBe(10);
  });

  test.each([
    [null, "no-figure", null],
    [1, undefined, 1],
  ])("to a shelf with no row, whose figure was %s, makes no figure up", async (stock, code, onHand) => {
    const shop = await quietShelf({ MUG: stock });
    await shop.see("1", 0, 1);
    await shop.sql("DELETE FROM catalog.stock_levels WHERE tenant_id = $1");
    await shop.takeBack("1");
    expect([(await shop.restock("1")).code, await shop.onHand()]).toEqual([code, onHand]);
  });
});

test.each(["erp-gross", "erp-net"])(
  "where an %s warehouse acknowledges nothing, the inbox names the setting",
  async (countKeptBy) => {
    const shop = await quietShelf({ MUG: 10 });
    await shop.call("PATCH", "warehouses", { items: [{ id: "main", countKeptBy }] });
    await shop.see("1", 0, 3);
    expect(await shop.inbox()).toEqual([]);
    await shop.patch({ onHand: 7, countedAt: await moment() });
    expect(await shop.publish()).toEqual({ MUG: 4 });
    expect(await shop.inbox()).toEqual([
      {
        cause: "erp-unacknowledged",
        code: "main",
        sku: "MUG",
        message: expect.stringMatching(/^3 stay reserved.*assume_booked_after/),
      },
    ]);
    await shop.call("PATCH", "warehouses", { items: [{ id: "main", assumeBookedAfterSeconds: 0 }] });
    await shop.patch({ onHand: 7, countedAt: await moment() });
    expect([await shop.publish(), await shop.inbox()]).toEqual([{ MUG: 7 }, []]);
  },
);

describe("a missing figure", () => {
  const confirmAll = (shop) =>
    shop.sql(
      `UPDATE delivery.ledger SET dirty_since = NULL, sent_at = now(), confirmed_at = now(), confirmed_value = value, shown_at_most = value
       WHERE tenant_id = $1 AND dirty_since IS NOT NULL`,
    );

  test("leaves the offer alone, even when it sells, until there is a figure or someone accepts the zero", async () => {
    const shop = await quietShelf({ MUG: 5, POT: null, JUG: null, PAN: null });
    await shop.see("1", 2, 0, { sku: "POT" });
    expect(await shop.publish()).toEqual({ MUG: 5, POT: "no-figure", JUG: "no-figure", PAN: "no-figure" });
    expect((await shop.inbox()).map(({ cause, sku }) => `${cause} ${sku}`)).toEqual([
      "no-figure JUG",
      "no-figure PAN",
      "no-figure POT",
    ]);

    const report = await shop.call("GET", "accounts/shop/dry-run/report?finding=no-figure");
    expect(report.items.map(({ sku }) => sku)).toEqual(["JUG", "PAN", "POT"]);

    await shop.patch({ sku: "POT", onHand: 7 });
    expect(await shop.call("POST", "stock/accept-zeros", { skus: ["JUG", "MUG"] })).toEqual({ products: 1 });
    expect(
      await shop.sql("SELECT sku FROM catalog.wakeups WHERE (tenant_id, reason) = ($1, 'assumed_zeros')"),
    ).toEqual([{ sku: "JUG" }]);
    expect(await shop.publish()).toEqual({ MUG: 5, POT: 5, JUG: 0, PAN: "no-figure" });

    expect((await request("POST", `/tenants/${shop.id}/stock/accept-zeros`, {})).status).toBe(400);
    expect(
      (await runCli(["stock", "accept-zeros", "--tenant", shop.id, "--account", "shop"])).stdout,
    ).toContain("1 product(s)");
    expect([await shop.publish(), await shop.inbox()]).toEqual([{ MUG: 5, POT: 5, JUG: 0, PAN: 0 }, []]);
    // An accepted zero is no count, so it keeps no earlier one out.
    await shop.patch({ sku: "PAN", onHand: 3, countedAt: minutesAgo(5) });
    expect(await shop.publish()).toMatchObject({ PAN: 3 });
  });

  test("is not what a deleted figure is, nor a bundle that has lost its parts: those sell out", async () => {
    const shop = await quietShelf({ MUG: 5, POT: 4, SET: null });
    await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'POT', 2)");
    expect(await shop.publish()).toEqual({ MUG: 5, POT: 4, SET: 2 });
    await shop.sql("DELETE FROM catalog.stock_levels WHERE (tenant_id, sku) = ($1, 'MUG')");
    await shop.sql("DELETE FROM catalog.bundle_parts WHERE tenant_id = $1");
    expect(await shop.publish()).toEqual({ MUG: 0, POT: 4, SET: 0 });
  });

  test("keeps no offer on sale when its account is detached with zero", async () => {
    const shop = await quietShelf({ MUG: null, POT: null });
    await shop.publish();
    await shop.sql("DELETE FROM catalog.listings WHERE (tenant_id, sku) = ($1, 'POT')");
    expect(await shop.publish()).toEqual({ MUG: "no-figure", POT: "unlinked" });
    await shop.sql("UPDATE catalog.accounts SET detached = 'zero' WHERE tenant_id = $1");
    expect(await shop.publish()).toEqual({ MUG: 0, POT: "detached" });
    await shop.see("1", 1, 0);
    expect(await shop.publish()).toEqual({ MUG: 0, POT: "detached" });
    await confirmAll(shop);
    await shop.see("2", 1, 0);
    expect(await shop.publish()).toEqual({ MUG: "detached", POT: "detached" });
  });

  test.each([
    ["relinked", "POT", "UPDATE catalog.listings SET sku = 'POT' WHERE (tenant_id, offer_id) = ($1, 'MUG')"],
    [
      "remapped",
      "MUG",
      `WITH annex AS (INSERT INTO catalog.warehouses VALUES ($1, 'annex'))
       UPDATE catalog.warehouse_mappings SET warehouse = 'annex' WHERE tenant_id = $1`,
    ],
    ["made a bundle", "SET", "INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'POT', 1)"],
  ])("takes our figure off an offer that is %s, and no other", async (_how, sku, change) => {
    const shop = await quietShelf({ MUG: 8, POT: null, SET: null });
    if (sku === "SET") await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'MUG', 1)");
    const owed = async () => {
      await shop.publish();
      return shop.sql(
        "SELECT sku, value, mode, stage FROM delivery.ledger WHERE tenant_id = $1 AND dirty_since IS NOT NULL",
      );
    };
    await shop.publish();
    await confirmAll(shop);
    await shop.sql(change);
    for (let round = 0; round < 2; round++)
      expect(await owed()).toEqual([{ sku, value: 0, mode: "live", stage: "send" }]);
    expect(await shop.inbox()).toContainEqual(
      expect.objectContaining({ cause: "no-figure", sku, message: saying("kept at zero") }),
    );
    await shop.sql("UPDATE catalog.accounts SET stock_mode = 'dry-run' WHERE tenant_id = $1");
    expect((await owed()).filter((row) => row.sku === sku)).toEqual([]);
  });

  test("does not come of a rename", async () => {
    const stock = { MUG: 8, POT: null };
    const shop = await quietShelf(stock);
    await shop.publish();
    await confirmAll(shop);
    const items = Object.keys(stock).map((sku) => ({ sku, newSku: `${sku}2` }));
    await shop.call("POST", "products/rename", { items });
    Object.assign(stock, { MUG2: 8, POT2: null });
    expect(await shop.publish()).toEqual({ MUG2: "in-stock", POT2: "no-figure" });
  });

  test("holds no price back where one write sets the whole offer", async () => {
    const shop = await quietShelf({ MUG: null });
    await shop.publish();
    await shop.sql("UPDATE catalog.accounts SET price_mode = 'live' WHERE tenant_id = $1");
    await shop.sql(
      `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
         order_sequence, changed_version, changed_at, cause, dirty_since, due_at, stage)
       VALUES ('price', $1, 'shop', 'MUG', 1, 'MUG', 'MUG', 500, '{}', 'live', false, '', 0, 1, now(), 'test', now(), now(), 'send')`,
    );
    const lane = { kind: "price", tenantId: shop.id, account: "shop" };
    const [fence] = await takePartitions(database, shop.id, randomUUID(), [0]);
    const due = await selectDue(database, lane, 10, { orderFreshnessMs: null });
    expect([...(await claimWithStock(database, lane, fence, due, 1000)).targets]).toEqual(["MUG"]);
  });

  test("of a part leaves its bundle alone, and accepting the bundle's zero is accepting the part's", async () => {
    const shop = await quietShelf({ MUG: 5, POT: null, SET: null });
    await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'POT', 1), ($1, 'SET', 'MUG', 1)");
    expect(await shop.publish()).toEqual({ MUG: 5, POT: "no-figure", SET: "no-figure" });
    await shop.call("POST", "stock/accept-zeros", { skus: ["SET"] });
    expect(await shop.publish()).toEqual({ MUG: 5, POT: 0, SET: 0 });
  });
});

test("stock for a warehouse that feeds nothing says so in the result, the verdict and the inbox", async () => {
  const shop = await quietShelf({ MUG: 5 });
  expect((await shop.load("MUG,1", { warehouse: "mian" })).notices).toEqual([saying('"mian" is not mapped')]);
  const args = ["stock", "set", "sku=MUG", "warehouse=mian", "onHand:=0", "--json", "--tenant", shop.id];
  const { stdout, stderr } = await runCli(args);
  expect(JSON.parse(stdout)).toMatchObject([{ status: "done", code: "unmapped-warehouse" }]);
  expect(stderr).toContain("changes no offer");
  expect(await shop.inbox()).toMatchObject([{ cause: "unmapped-warehouse", code: "mian", sku: "MUG" }]);

  await shop.call("PATCH", "warehouses", { items: [{ id: "mian", keptOffSale: true }] });
  expect(await shop.patch({ warehouse: "mian", onHand: 2 })).toEqual({ status: "done" });
  expect(await shop.inbox()).toEqual([]);
});
