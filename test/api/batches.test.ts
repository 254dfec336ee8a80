import { randomUUID } from "node:crypto";

import { readLastPoll, saveQuietPoll, shareDatabase, sharedRows } from "@shelfsync/catalog";
import { claimRows, findOpenLanes, selectDueAfterPoll, selectKeptBack, settleLease } from "@shelfsync/ledger";
import { systemClock } from "@shelfsync/runtime";
import { takePartitions } from "@shelfsync/workers";

import { changeBudget, takeIfFree } from "../../libs/delivery/budgets/src/queries";
import { database, emptyShop } from "../support/shop";

const GATE = { kind: "polled", freshMs: 3_600_000, fallDeadlineMs: 3_600_000 };
const ACCOUNTS = ["a", "b", "c"];

/** Three accounts, each polled a moment ago and owed four figures. Their statements go in batches, which are counted. */
async function openLanes() {
  const shop = await emptyShop();
  await shop.sql(
    `WITH accounts AS (
       INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, stock_mode)
       SELECT $1, id, 'ozon', $1 || id, true, 'live' FROM unnest($2::text[]) id RETURNING id),
     feeds AS (INSERT INTO catalog.order_feeds (tenant_id, account, covered_until, polled_at) SELECT $1, id, now() - interval '2 s', now() FROM accounts),
     owed AS (
       SELECT * FROM accounts, (VALUES ('ZERO', 0, 0, 1), ('COVERED', 9, 3, 0), ('TOO-NEW', 9, 1, 0), ('SOLD', 9, 3, 1)) v(sku, value, age, orders)),
     offers AS (
       INSERT INTO catalog.known_offers (tenant_id, account, offer_id, sku, shares_stock, order_sequence) SELECT $1, id, sku, sku, false, orders FROM owed)
     INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
       order_sequence, changed_version, changed_at, cause, dirty_since, stage, due_at)
     SELECT 'stock', $1, id, sku, 1, sku, sku, value, '{}', 'live', false, 'test', 0, 1, now(), 'test', now(), 'send', now() - age * interval '1 s' FROM owed`,
    ACCOUNTS,
  );
  const rows = jest.fn(database.rows);
  const [fence] = await takePartitions(database, shop.id, randomUUID(), [0]);
  const lanes = ACCOUNTS.map((account) => ({
    kind: "stock",
    tenantId: shop.id,
    account,
    marketplace: "ozon",
  }));
  const sql = shareDatabase({ ...database, rows }, systemClock, 0);
  const claim = (lane, by = fence) => claimRows(sql, lane, by, [{ target: "ZERO", version: 1 }], 60_000);
  return {
    ...{ shop, sql, lanes, fence, claim, statements: rows.mock.calls },
    async [Symbol.asyncDispose]() {
      await shop.sql("DELETE FROM delivery.ledger WHERE tenant_id = $1");
      await shop.sql("DELETE FROM delivery.partition_owners WHERE consumer_group = $1");
    },
  };
}

test("G4: each account of a batch has its own gate, and `explain` names the rows that it keeps back", async () => {
  await using given = await openLanes();
  const { shop, sql, lanes, statements } = given;
  await shop.sql(
    "UPDATE catalog.order_feeds SET polled_at = now() - interval '2 hours' WHERE (tenant_id, account) = ($1, 'b')",
  );
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id, account) VALUES ('stop', $1, 'c')");
  const due = await Promise.all(lanes.map((lane) => selectDueAfterPoll(sql, lane, GATE, 10)));
  expect(due.map((rows) => rows.map(({ target }) => target))).toEqual([["ZERO", "COVERED"], ["ZERO"], []]);
  expect(statements).toHaveLength(2);

  const all = ["ZERO", "COVERED", "TOO-NEW", "SOLD"];
  expect(await selectKeptBack(database, lanes[0], GATE, all)).toEqual(["TOO-NEW", "SOLD"]);
  expect(await selectKeptBack(database, lanes[1], GATE, all)).toEqual(["COVERED", "TOO-NEW", "SOLD"]);
});

test("G2, G11: a batch of claims checks each account's fence and controls", async () => {
  await using given = await openLanes();
  const { shop, lanes, fence, claim, statements } = given;
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id, account) VALUES ('stop', $1, 'b')");
  const leases = await Promise.all([
    claim(lanes[0]),
    claim(lanes[1]),
    claim(lanes[2], { ...fence, epoch: fence.epoch - 1 }),
  ]);
  // One batch, and another try for each that got nothing.
  expect([leases.map(({ targets }) => targets.size), statements.length]).toEqual([[1, 0, 0], 3]);
});

test("G8: one account's locked row delays no other's verdict, and its own is stored afterwards", async () => {
  await using given = await openLanes();
  const { shop, sql, lanes, claim } = given;
  const leases = await Promise.all(lanes.map((lane) => claim(lane)));
  const verdicts = new Map([["ZERO", { status: "confirmed" }]]);
  const timing = { itemIntervalMs: 0, lateApplyMs: 0, speed: 1 };
  const audited = () => shop.sql("SELECT account FROM delivery.audit WHERE tenant_id = $1 ORDER BY account");
  const [blocked] = await database.transaction(async (other) => {
    await other.rows("SELECT FROM delivery.ledger WHERE (tenant_id, account) = ($1, 'a') FOR UPDATE", [
      shop.id,
    ]);
    const settled = lanes.map((lane, index) =>
      settleLease(sql, lane, timing, { leaseId: leases[index].id, verdicts }),
    );
    await Promise.all(settled.slice(1));
    expect(await audited()).toEqual([{ account: "b" }, { account: "c" }]);
    return settled;
  });
  await blocked;
  expect(await audited()).toHaveLength(3);
});

test("G4, G8: a quiet poll is saved with its own time, and one that cannot be saved fails alone", async () => {
  await using given = await openLanes();
  const { shop, sql, lanes, fence } = given;
  await shop.sql("UPDATE catalog.order_feeds SET polled_at = NULL WHERE tenant_id = $1");
  const polledAt = new Date(Date.now() - 30_000);
  const position = { connectedAt: polledAt, coverage: { until: polledAt, polledAt }, wakesLanes: true };
  const saved = await Promise.allSettled([
    saveQuietPoll(sql, lanes[0], { ...position, cursor: "fine" }, fence),
    saveQuietPoll(sql, lanes[1], { ...position, cursor: "\0" }, fence),
    saveQuietPoll(sql, lanes[2], { ...position, cursor: "fine" }, { ...fence, epoch: 1 }),
  ]);
  expect(saved.map(({ value, status }) => value ?? status)).toEqual([true, "rejected", false]);
  expect((await readLastPoll(sql, lanes[0])).polledAtMs).toBe(polledAt.getTime());
});

test("G6: two calls in one batch do not share a budget's slot", async () => {
  const [first, second, both] = ["first", "second", "both"].map((name) => ({
    key: randomUUID(),
    limit: { name, requests: 1, perMs: 3_600_000, burst: 1 },
  }));
  const keys = [first, second, both].map(({ key }) => key);
  await database.rows(
    `INSERT INTO delivery.budgets SELECT key, '{"paidAtMs": 0, "waiting": {}}', 1, 'ozon', NULL, NULL, 'calls', 0, now() FROM unnest($1::text[]) key`,
    [keys],
  );
  const sql = shareDatabase(database, systemClock, 0);
  const waits = await Promise.all([takeIfFree(sql, [first, both]), takeIfFree(sql, [second, both])]);
  await database.rows("DELETE FROM delivery.budgets WHERE key = ANY($1)", [keys]);
  expect(waits.toSorted()).toEqual([0, undefined]);
});

test("G6: changes to one budget in one batch all count", async () => {
  const budget = { key: randomUUID(), limit: { name: "calls", requests: 1, perMs: 1000, burst: 1 } };
  const sql = shareDatabase(database, systemClock, 0);
  const addOne = (state) => ({ state: { ...state, paidAtMs: state.paidAtMs + 1 } });
  const account = { tenantId: null, account: null, marketplace: "ozon" };
  await Promise.all([1, 2, 3].map(() => changeBudget(sql, account, budget, addOne)));
  const stored = await database.rows("DELETE FROM delivery.budgets WHERE key = $1 RETURNING state", [
    budget.key,
  ]);
  expect(stored).toEqual([{ state: { paidAtMs: 3, waiting: {} } }]);
});

test("G8: a batch that meets a lock which it cannot skip gives way", async () => {
  const sql = shareDatabase(database, systemClock, 0);
  const [locked, free] = [randomUUID(), randomUUID()];
  const lock = (key) => sharedRows(sql, "SELECT $1 AS key FROM pg_advisory_xact_lock(hashtext($1))", [key]);
  const [blocked] = await database.transaction(async (other) => {
    await other.rows("SELECT pg_advisory_xact_lock(hashtext($1))", [locked]);
    const calls = [lock(locked), lock(free)];
    expect(await calls[1]).toEqual([{ key: free }]);
    return calls;
  });
  expect(await blocked).toEqual([{ key: locked }]);
});

test("G1: the refill finds dirty rows, and tickets on clean ones", async () => {
  await using given = await openLanes();
  const { shop } = given;
  await shop.sql(
    "UPDATE delivery.ledger SET dirty_since = NULL, ticket = CASE account WHEN 'b' THEN 'task' END WHERE tenant_id = $1 AND account <> 'a'",
  );
  const open = (await findOpenLanes(database, "stock")).filter(({ tenantId }) => tenantId === shop.id);
  expect(Object.fromEntries(open.map(({ account, tickets }) => [account, tickets]))).toEqual({
    a: false,
    b: true,
  });
});
