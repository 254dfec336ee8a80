import { randomUUID } from "node:crypto";

import { alreadyShown, claimRows, decideRows, settleLease } from "@shelfsync/ledger";
import { parse } from "csv-parse/sync";

import { takePartitions } from "../../libs/delivery/workers/src/ownership";
import { runCli } from "../stack";
import { api, request } from "../support/api";
import { daysAgo, shopWithPast } from "../support/past";
import { database } from "../support/shop";

const report = (shop, path) => api("GET", `/tenants/${shop.id}/reports/${path}`);
const csv = async (shop, path) => parse(await report(shop, path), { bom: true, columns: true });
const iso = (date) => date.toISOString();
const bundle = (shop, sku, part, units) =>
  shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, $2, $3, $4)", sku, part, units);
const NOTHING_ELSE = { unpricedUnits: 0, cancelledUnits: 0, returnedUnits: 0, returnedMinor: 0 };

test("sales go by the seller's days, keep currencies apart, and account for cancellations, splits, returns and missing prices", async () => {
  const shop = await shopWithPast("2025-01-01");
  await shop.sql("UPDATE catalog.tenants SET time_zone = 'Europe/Amsterdam' WHERE id = $1");
  await shop.account("nl", "bol", "EUR");
  await shop.sql("INSERT INTO catalog.channels VALUES ($1, 'till')");
  await shop.count("2025-01-02", { OLD: 9, "=POT": null });
  // The clocks go forward on 30 March, which so runs from 23:00 to 22:00 UTC.
  await shop.order("before", "2025-03-29T22:59:59Z", "OLD", 50);
  await shop.order("first", "2025-03-29T23:00:00Z", "OLD", 3, { ordered: 4 });
  await shop.order("parent", "2025-03-30T21:59:59Z", "OLD", 1, { ordered: 3 });
  await shop.order("part", "2025-03-30T21:59:59Z", "OLD", 2, { parent: "parent" });
  await shop.order("euros", "2025-03-30T22:00:00Z", "OLD", 2, {
    account: "nl",
    price: 1299,
    currency: "EUR",
  });
  await shop.order("unpriced", "2025-03-31T12:00:00Z", "OLD", 1, { account: "nl", price: null });
  await shop.order("own", "2025-03-31T12:00:00Z", "=POT", 5, { account: "till", price: 200 });
  await shop.order("parked", "2025-03-31T12:00:00Z", null, 1, { price: 70 });
  await shop.order("after", "2025-03-31T22:00:00Z", "OLD", 50);
  await shop.sql(
    "INSERT INTO catalog.returns (tenant_id, account, return_id, order_id, line_id, quantity) VALUES ($1, 'oz', 'r', 'first', '1', 2)",
  );
  await shop.sql("UPDATE catalog.products SET sku = 'MUG' WHERE (tenant_id, sku) = ($1, 'OLD')");

  const period = "from=2025-03-30&to=2025-03-31";
  const mugs = {
    currency: "RUB",
    units: 6,
    revenueMinor: 6000,
    unpricedUnits: 0,
    cancelledUnits: 1,
    returnedUnits: 2,
    returnedMinor: 2000,
  };
  const euros = { ...NOTHING_ELSE, currency: "EUR", units: 3, revenueMinor: 2598, unpricedUnits: 1 };
  const sales = await report(shop, `sales?${period}&limit=3`);
  expect(sales.totals).toEqual([{ ...mugs, units: 12, revenueMinor: 7070 }, euros]);
  expect(sales.byDay).toEqual([
    { day: "2025-03-30", ...mugs },
    { day: "2025-03-31", ...euros },
    { day: "2025-03-31", ...NOTHING_ELSE, currency: "RUB", units: 6, revenueMinor: 1070 },
  ]);
  expect(sales.byMarketplace).toMatchObject([
    { marketplace: "ozon", units: 7, revenueMinor: 6070 },
    { marketplace: null, units: 5, revenueMinor: 1000 },
    { marketplace: "bol", ...euros },
  ]);
  expect(sales.byAccount.items.map(({ account }) => account)).toEqual(["oz", "till", "nl"]);
  expect(sales.bySku).toMatchObject({
    total: 4,
    items: [
      { sku: "MUG", ...mugs, available: 9, daysLeft: null },
      { sku: "=POT", available: null },
      { sku: "MUG", ...euros },
    ],
  });
  expect((await report(shop, `sales?${period}&sku=OLD&account=nl`)).totals).toEqual([euros]);
  expect(await csv(shop, `sales.csv?${period}`)).toMatchObject([
    { sku: "MUG", revenue: "60.00", returned: "20.00", currency: "RUB" },
    { sku: "'=POT", units: "5" },
    { sku: "MUG", revenue: "25.98", currency: "EUR" },
    { sku: "", units: "1" },
  ]);
  const { stdout } = await runCli([
    "report",
    "sales",
    "--tenant",
    shop.id,
    "--from",
    "2025-03-30",
    "--to",
    "2025-03-31",
    "--by",
    "day",
  ]);
  expect(stdout).toMatch(/12 units for 70.70 RUB, 3 units for 25.98 EUR[^]+2025-03-30 +6 +60.00 RUB/);
});

test("days left go by the rate while in stock, and a bundle's sales use up its parts", async () => {
  const shop = await shopWithPast(daysAgo(100));
  await shop.sql("INSERT INTO catalog.warehouses (tenant_id, id, kept_off_sale) VALUES ($1, 'broken', true)");
  await shop.count(daysAgo(90), { MUG: 50, PAIR: null });
  await bundle(shop, "PAIR", "MUG", 2);
  await shop.count(daysAgo(90), { MUG: 500 }, "broken");
  await shop.order("old", daysAgo(40), "MUG", 99);
  await shop.order("mugs", daysAgo(25), "MUG", 30);
  await shop.order("pairs", daysAgo(24), "PAIR", 4);
  await shop.count(daysAgo(20), { MUG: 0 });
  await shop.count(daysAgo(10), { MUG: 23 });
  await shop.order("open", daysAgo(5), "MUG", 2, { reserves: true });
  await shop.count(daysAgo(0.5), { NEW: 7 });
  await shop.order("new", daysAgo(0.2), "NEW", 1);

  // 30 + 2 × 4 + 2 mugs in the 20 days that there were any.
  expect((await report(shop, "sales")).bySku.items).toMatchObject([
    { sku: "MUG", units: 32, available: 21, unitsPerDay: 2, daysLeft: 10.5 },
    { sku: "PAIR", units: 4, available: 10, unitsPerDay: 0.2, daysLeft: 10.5 },
    { sku: "NEW", available: 7, unitsPerDay: null, daysLeft: null },
  ]);
});

test("a stock-out has its true start and end, and an estimate only where there is a basis", async () => {
  const shop = await shopWithPast("2024-01-01");
  await shop.count("2024-02-01", { MUG: 5, GONE: 1, UNCOUNTED: null, PAIR: null, FINE: 3 });
  await bundle(shop, "PAIR", "MUG", 2);
  await shop.count("2024-06-01T00:00Z", { GONE: 0 });
  await shop.order("sets the start of orders", "2024-06-01T00:00Z", "FINE", 1);
  await shop.order("a", "2025-02-10T00:00Z", "MUG", 57);
  await shop.order("b", "2025-02-11T00:00Z", "MUG", 8, { price: 500, currency: "EUR" });
  await shop.count("2025-02-26T00:00Z", { MUG: 1 });
  await shop.order("last", "2025-02-27T00:00Z", "MUG", 2, { reserves: true, oversold: 1 });
  await shop.count("2025-03-06T00:00Z", { MUG: 30 });
  await shop.count("2025-03-08T00:00Z", { LATE: 0 });
  await shop.count("2025-03-20T00:00Z", { LATE: 4 });

  // Of the 40 days from 30 January, MUG was out for 7, and sold 66 from stock in the other 33.
  const period = "from=2025-03-01&to=2025-03-10";
  const money = [
    { currency: "EUR", amountMinor: 606 },
    { currency: "RUB", amountMinor: 8788 },
  ];
  const out = (sku, start, end, days, estimatedLoss) => ({
    ...{ tenant: shop.id, sku, secondsInPeriod: days * 86_400, estimatedLoss },
    ...{ startedAt: start && iso(new Date(start)), endedAt: end && iso(new Date(end)) },
  });
  expect(await report(shop, `stock-outs?${period}`)).toEqual({
    ...{ from: "2025-03-01", to: "2025-03-10", total: 4, stillOut: 1, withoutEstimate: 2 },
    estimatedLoss: { units: 10, money },
    items: [
      out("MUG", "2025-02-27", "2025-03-06", 5, { units: 10, money, basisDays: 33 }),
      out("GONE", "2024-06-01", null, 10, null),
      out("PAIR", "2025-02-26", "2025-03-06", 5, { units: 0, money: [], basisDays: 32 }),
      out("LATE", "2025-03-08", "2025-03-20", 3, null),
    ],
  });
  expect(await csv(shop, `stock-outs.csv?${period}&sku=MUG`)).toMatchObject([
    { estimated_lost_units: "10", estimated_lost_money: "6.06", currency: "EUR" },
    { estimated_lost_units: "", estimated_lost_money: "87.88", currency: "RUB" },
  ]);

  await shop.sql("DELETE FROM catalog.history WHERE tenant_id = $1 AND at < '2025-01-01'");
  expect((await report(shop, `stock-outs?${period}&sku=GONE`)).items).toEqual([
    out("GONE", null, null, 10, null),
  ]);
});

const ledgerRow = (shop, account, sku, fields) =>
  shop.sql(
    `INSERT INTO delivery.ledger (tenant_id, account, target, sku, offer_id, kind, version, changed_version, value, detail, mode, retired, reason,
       order_sequence, changed_at, cause, stage, due_at, dirty_since, confirmed_version, confirmed_value, confirmed_at)
     SELECT $1, $2, 'L/' || $3, $3, $3, kind, 2, 2, value, '{}', mode, false, '', 0, changed_at, '', stage, 'infinity', dirty_since, confirmed_version,
       confirmed_value, confirmed_at FROM json_populate_record(NULL::delivery.ledger, $4)`,
    ...[
      account,
      sku,
      { kind: "stock", value: 0, mode: "live", stage: "send", changed_at: new Date(), ...fields },
    ],
  );
const audit = (
  shop,
  account,
  sku,
  at,
  value,
  { status = "confirmed", code = null, waitedMs = null, action = "set-stock" } = {},
) =>
  shop.sql(
    `INSERT INTO delivery.audit (tenant_id, marketplace, account, target, sku, at, action, version, value, cause, status, vendor_code, waited_ms)
     VALUES ($1, 'ozon', $2, 'L/' || $3, $3, $4, $5, 1, $6, '', $7, $8, $9)`,
    ...[account, sku, at, action, value, status, code, waitedMs],
  );

test("an oversell says what each marketplace showed and why, or that the evidence is gone", async () => {
  const shop = await shopWithPast(daysAgo(100));
  await shop.account("wb", "wildberries");
  const skus = ["RACE", "SLOW", "HELD", "STUCK", "COUNT", "OLD"];
  await shop.count(daysAgo(90), Object.fromEntries(skus.map((sku) => [sku, 1])));
  for (const sku of skus) {
    await shop.sql(
      "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku) VALUES ($1, 'oz', $2, $2)",
      sku,
    );
    if (sku !== "STUCK") await ledgerRow(shop, "oz", sku, { confirmed_value: 0, confirmed_at: new Date() });
    if (sku !== "STUCK" && sku !== "OLD") await audit(shop, "oz", sku, daysAgo(10), 1);
  }
  await shop.sql(
    "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku) VALUES ($1, 'wb', 'RACE', 'RACE')",
  );
  await ledgerRow(shop, "wb", "RACE", { confirmed_value: 1, confirmed_at: daysAgo(50) });
  await shop.date(daysAgo(89));
  const oversell = (sku, days) =>
    shop.order(sku, daysAgo(days), sku, 1, { oversold: 1, reserves: true, readAt: daysAgo(days, 20) });

  await shop.order("rival", daysAgo(1, -5), "RACE", 1, {
    account: "wb",
    reserves: true,
    readAt: daysAgo(1, 4),
  });
  await oversell("RACE", 1);
  await shop.order("its part", daysAgo(1), "RACE", 1, { oversold: 1, parent: "RACE" });
  await audit(shop, "oz", "RACE", daysAgo(1, 6), 0, { waitedMs: 2000 });
  await oversell("SLOW", 2);
  await audit(shop, "oz", "SLOW", daysAgo(2, 30), 0, { waitedMs: 90_000 });
  await audit(shop, "oz", "HELD", daysAgo(4), 0, { status: "held", code: "mass-change" });
  await oversell("HELD", 3);
  await ledgerRow(shop, "oz", "STUCK", {
    confirmed_value: 6,
    confirmed_at: daysAgo(60),
    dirty_since: daysAgo(7),
  });
  await oversell("STUCK", 4);
  await shop.count(daysAgo(5, 10), { COUNT: 0 });
  await oversell("COUNT", 5);
  await oversell("OLD", 20);

  const found = await report(shop, "oversells");
  const showedOne = { soldHere: true, confirmedQuantity: 1, confirmedAt: iso(daysAgo(10)) };
  expect(found).toMatchObject({ total: 6, oversoldUnits: 6 });
  expect(found.items).toMatchObject([
    {
      ...{ sku: "RACE", cause: "order-unread", unreadUnits: 1, evidence: "kept" },
      shown: [
        { ...showedOne, state: "up-to-date", owedQuantity: null },
        { account: "wb", soldHere: false, confirmedQuantity: 1, state: "up-to-date" },
      ],
    },
    {
      sku: "SLOW",
      cause: "write-waiting",
      shown: [{ ...showedOne, owedQuantity: 0, owedSince: iso(daysAgo(2, -60)) }],
    },
    {
      sku: "HELD",
      cause: "write-held",
      shown: [{ ...showedOne, code: "mass-change", owedSince: iso(daysAgo(4)) }],
    },
    { sku: "STUCK", cause: "write-waiting", shown: [{ confirmedQuantity: 6, owedSince: iso(daysAgo(7)) }] },
    { sku: "COUNT", cause: "stock-fell", unreadUnits: 0 },
    {
      sku: "OLD",
      cause: "unknown",
      evidence: "removed",
      shown: [{ confirmedQuantity: null, state: "unknown" }],
    },
  ]);
  expect(await report(shop, "oversells?limit=1")).toMatchObject({ total: 6, items: [{ sku: "RACE" }] });
  expect(await csv(shop, "oversells.csv?sku=RACE")).toMatchObject([
    { shown_account: "oz", sold_here: "yes", oversold_units: "1" },
    { shown_account: "wb", sold_here: "no", oversold_units: "" },
  ]);
});

test("freshness has the percentiles of what was confirmed, and a stuck account comes first", async () => {
  const shop = await shopWithPast(daysAgo(100));
  await shop.account("wb", "wildberries");
  await shop.sql(
    `INSERT INTO delivery.audit (tenant_id, marketplace, account, target, sku, action, version, value, cause, status, waited_ms)
     SELECT $1, 'ozon', 'oz', 't', 'MUG', 'set-stock', 1, 1, '', 'confirmed', n * 10 FROM generate_series(1, 200) n`,
  );
  await audit(shop, "oz", "MUG", daysAgo(40), 1, { waitedMs: 9e6 });
  await audit(shop, "oz", "MUG", daysAgo(1), 1, { waitedMs: 7, action: "set-price" });
  await audit(shop, "wb", "MUG", daysAgo(3), 1, { waitedMs: 5 });
  await ledgerRow(shop, "wb", "MUG", { dirty_since: daysAgo(2) });
  await ledgerRow(shop, "wb", "POT", { dirty_since: daysAgo(1), stage: "held" });
  await ledgerRow(shop, "wb", "RESEND", { dirty_since: daysAgo(9), confirmed_version: 2 });

  const { items } = await report(shop, "freshness");
  expect(items).toMatchObject([
    { account: "wb", kind: "stock", confirmed: 1, p99Ms: 5, waiting: 2, held: 1 },
    {
      account: "oz",
      kind: "stock",
      confirmed: 200,
      medianMs: 1000,
      p95Ms: 1900,
      p99Ms: 1980,
      waiting: 0,
      longestWaitMs: null,
    },
    { account: "oz", kind: "price", confirmed: 1, medianMs: 7 },
  ]);
  expect(Math.floor(items[0].longestWaitMs / 86_400_000)).toBe(2);
  expect(await csv(shop, "freshness.csv")).toHaveLength(3);
});

test("a confirmation counts from the oldest change that it settles, with or without a write, and a resend does not count", async () => {
  const shop = await shopWithPast(daysAgo(100));
  await ledgerRow(shop, "oz", "CHANGED-AGAIN", { dirty_since: daysAgo(2), changed_at: daysAgo(1) });
  await ledgerRow(shop, "oz", "LATE-IN-STREAM", { dirty_since: daysAgo(1), changed_at: daysAgo(3) });
  await ledgerRow(shop, "oz", "RESEND", { dirty_since: daysAgo(9), confirmed_version: 2 });
  await ledgerRow(shop, "oz", "SHOWN", { dirty_since: daysAgo(4) });
  await shop.sql("UPDATE delivery.ledger SET due_at = now() WHERE tenant_id = $1");
  const lane = { kind: "stock", tenantId: shop.id, account: "oz", marketplace: "ozon" };
  const rows = ["CHANGED-AGAIN", "LATE-IN-STREAM", "RESEND"].map((sku) => ({
    target: `L/${sku}`,
    version: 2,
  }));
  const [fence] = await takePartitions(database, shop.id, randomUUID(), [0]);
  const lease = await claimRows(database, lane, fence, rows, 60_000);
  const verdicts = new Map(rows.map(({ target }) => [target, { status: "confirmed" }]));
  await settleLease(
    database,
    lane,
    { itemIntervalMs: 0, lateApplyMs: 0, speed: 1 },
    { leaseId: lease.id, verdicts },
  );
  const shown = { target: "L/SHOWN", sku: "SHOWN", version: 2, changedVersion: 2, value: 0, cause: "" };
  await decideRows({ database, account: lane, log: { info: jest.fn() } }, "stock", [alreadyShown(shown, "")]);

  const waits = await shop.sql(
    "SELECT waited_ms / 86400000 AS days FROM delivery.audit WHERE tenant_id = $1 ORDER BY sku",
  );
  expect(waits.map(({ days }) => days)).toEqual([2, 3, null, 4]);
  await shop.sql("DELETE FROM delivery.partition_owners WHERE consumer_group = $1");
});

test("G8: the fleet's report adds sellers up, and a seller's key finds only its own there", async () => {
  const [ours, theirs] = [await shopWithPast("2019-01-01"), await shopWithPast("2019-01-01")];
  await theirs.sql("UPDATE catalog.tenants SET time_zone = 'Asia/Tokyo' WHERE id = $1");
  const sku = ours.id;
  await ours.order("1", "2019-05-01T20:00Z", sku, 1, { oversold: 1 });
  await theirs.order("1", "2019-05-01T20:00Z", sku, 2, { oversold: 1 });
  await theirs.order("2", "2019-05-01T10:00Z", sku, 4);
  const asked = `from=2019-05-01&to=2019-05-02&sku=${sku}`;
  expect(await api("GET", `/reports/sales?${asked}`)).toMatchObject({
    byDay: [
      { day: "2019-05-01", units: 5 },
      { day: "2019-05-02", units: 2 },
    ],
    bySku: {
      items: [
        { tenant: theirs.id, units: 6 },
        { tenant: ours.id, units: 1 },
      ],
    },
  });

  const keyWith = async (name) =>
    (await api("POST", "/keys", { name, scope: "tenant", tenant: ours.id, permissions: [name] })).secret;
  const key = await keyWith("reports");
  for (const path of [`sales.csv?${asked}`, `oversells?${asked}`, "freshness"]) {
    const { text } = await request("GET", `/reports/${path}`, undefined, { key });
    expect([text.includes(ours.id), text.includes(theirs.id)]).toEqual([true, false]);
  }
  expect((await request("GET", `/reports/sales?tenant=${theirs.id}`, undefined, { key })).status).toBe(404);
  expect((await request("GET", "/reports/sales", undefined, { key: await keyWith("stock") })).status).toBe(
    403,
  );
});

test("a period is 30 days unless given, and one that is backwards or too long is refused", async () => {
  const shop = await shopWithPast(daysAgo(1));
  expect(await report(shop, "sales?to=2024-03-01")).toMatchObject({ from: "2024-02-01", totals: [] });
  expect(await report(shop, "stock-outs?from=2024-01-01&to=2024-12-31")).toMatchObject({ total: 0 });
  const refusal = async (query) =>
    (await request("GET", `/tenants/${shop.id}/reports/sales?${query}`)).body.code;
  expect(await refusal("from=2024-01-01&to=2025-01-01")).toBe("period-too-long");
  expect(await refusal("from=2024-01-02&to=2024-01-01")).toBe("invalid-period");
  expect(await refusal("from=2024-02-30")).toBe("invalid-query");
  expect((await request("GET", "/reports/sales?tenant=nobody")).status).toBe(404);
});
