// Statements that stand in for a rule or a lock, on rows that no service works on.
import { randomUUID } from "node:crypto";

import {
  claimRows,
  findExpiredLeases,
  foldDesired,
  selectDue,
  selectDueTicket,
  selectUncheckedPrices,
  settleLease,
} from "@shelfsync/ledger";
import fc from "fast-check";

import { takeIfFree } from "../../libs/delivery/budgets/src/queries";
import { intervalMs, take } from "../../libs/delivery/budgets/src/rule";
import { takePartitions } from "../../libs/delivery/workers/src/ownership";
import { doubtingStatements } from "../chaos/run/restore-sql";
import { database, emptyShop } from "../support/shop";

const HOUR_MS = 3_600_000;

test("G6: taking several limits in one statement gives what the rule gives for each, or takes nothing", async () => {
  // Half hours away from any slot, so that the test's own time does not count.
  const budgets = fc.record({
    paidInHours: fc.integer({ min: -3, max: 4 }).map((hours) => hours + 0.5),
    burst: fc.constantFrom(1, 5),
    waiter: fc.constantFrom(false, false, false, true),
  });
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(budgets, { minLength: 1, maxLength: 2 }), async (drawn) => {
      const nowMs = Date.now();
      const asked = drawn.map(({ paidInHours, burst, waiter }) => ({
        key: randomUUID(),
        limit: { name: "calls", requests: 1, perMs: HOUR_MS, burst },
        state: {
          paidAtMs: nowMs + paidInHours * HOUR_MS,
          waiting: waiter ? { orders: { sinceMs: nowMs, untilMs: nowMs + HOUR_MS } } : {},
        },
      }));
      await database.rows(
        `INSERT INTO delivery.budgets SELECT key, state, 1, 'ozon', NULL, NULL, 'calls', 0, now()
         FROM json_to_recordset($1) AS n(key text, state jsonb)`,
        [JSON.stringify(asked)],
      );
      const decisions = asked.map(({ state, limit }) => take(state, limit, "stock", nowMs));
      const granted = decisions.every((decision) => decision.granted);
      outcomes.add(granted);

      expect(await takeIfFree(database, asked)).toBe(granted ? 0 : undefined);
      for (const [index, { key, state, limit }] of asked.entries()) {
        const [stored] = await database.rows("DELETE FROM delivery.budgets WHERE key = $1 RETURNING state", [
          key,
        ]);
        const expected = granted ? decisions[index].state : state;
        expect(Math.abs(stored.state.paidAtMs - expected.paidAtMs)).toBeLessThan(intervalMs(limit) / 10);
      }
    }),
    { seed: 20261226, numRuns: 30 },
  );
  expect(outcomes.size).toBe(2);
});

test("G2: a value that comes while a verdict is being stored stays owed, and the verdict is audited once", async () => {
  const shop = await emptyShop();
  await shop.sql(
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, stock_mode) VALUES ($1, 'a', 'ozon', $1, true, 'live')",
  );
  const lane = { kind: "stock", tenantId: shop.id, account: "a", marketplace: "ozon" };
  const fold = (version) =>
    foldDesired(
      database,
      "stock",
      [
        {
          ...lane,
          target: "1/MUG",
          sku: "MUG",
          offerId: "MUG",
          version,
          mode: "live",
          retired: false,
          reason: "in-stock",
          cause: "test",
          changedAt: 0,
        },
      ],
      () => ({ value: version, detail: {}, orderSequence: 0, stage: "send" }),
    );
  await fold(7);
  const [fence] = await takePartitions(database, shop.id, randomUUID(), [0]);
  const lease = await claimRows(database, lane, fence, [{ target: "1/MUG", version: 7 }], 60_000);

  let overtaking;
  const overtaken = {
    async rows(text, values) {
      const rows = await database.rows(text, values);
      await (overtaking ??= fold(8));
      return rows;
    },
  };
  const verdicts = new Map([["1/MUG", { status: "confirmed" }]]);
  await settleLease(
    overtaken,
    lane,
    { itemIntervalMs: 0, lateApplyMs: 0, speed: 1 },
    { leaseId: lease.id, verdicts },
  );

  expect(await shop.ledger({ name: "a" }, "MUG")).toMatchObject({
    value: 8,
    confirmed_value: 7,
    dirty: true,
    lease_id: null,
  });
  expect(await shop.sql("SELECT value, status FROM delivery.audit WHERE tenant_id = $1")).toEqual([
    { value: 7, status: "confirmed" },
  ]);
  await shop.sql("DELETE FROM delivery.ledger WHERE tenant_id = $1");
  await shop.sql("DELETE FROM delivery.partition_owners WHERE consumer_group = $1");
});

test.each([undefined, { orderFreshnessMs: null }])(
  "choosing a few rows reads only those of a long backlog, with coupling %j",
  async (coupling) => {
    const shop = await emptyShop();
    await shop.sql(
      "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, price_mode) VALUES ($1, 'a', 'bol', $1, true, 'live')",
    );
    const lane = { kind: "price", tenantId: shop.id, account: "a" };
    const plan = await database.transaction(async (sql) => {
      await sql.rows(
        `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
           order_sequence, changed_version, changed_at, cause, dirty_since, stage, due_at)
         SELECT 'price', $1, 'a', n, 1, n, n, 100, '{}', 'live', false, 'test', 0, 1, now(), 'test', now(), 'send', now()
         FROM generate_series(1, 3000) n`,
        [shop.id],
      );
      await sql.rows("ANALYZE delivery.ledger");
      const explained = { rows: (text, values) => sql.rows(`EXPLAIN (ANALYZE) ${text}`, values) };
      const lines = await selectDue(explained, lane, 10, coupling);
      await sql.rows("DELETE FROM delivery.ledger WHERE tenant_id = $1", [shop.id]);
      return lines.map((line) => line["QUERY PLAN"]).join("\n");
    });
    expect(plan).toMatch(/ledger_dirty on ledger .*actual.* rows=10(\.00)? loops=1\)/);
  },
);

test("G9: a price in a new currency is measured against a reading taken since our last write", async () => {
  const shop = await emptyShop();
  await shop.sql(
    `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason, order_sequence,
       changed_version, changed_at, cause, dirty_since, stage, due_at, confirmed_detail, confirmed_at, observed_at)
     SELECT 'price', $1, 'a', target, 1, target, target, 100, '{"currency": "KZT"}', 'live', false, 'test', 0,
       1, now(), 'test', now(), 'check', now(), '{"currency": "RUB"}', now() - interval '10 s', now() - age
     FROM (VALUES ('READ-BEFORE', interval '20 s'), ('READ-SINCE', interval '5 s')) given(target, age)`,
  );
  const rows = await selectUncheckedPrices(
    database,
    { kind: "price", tenantId: shop.id, account: "a" },
    HOUR_MS,
    10,
  );
  await shop.sql("DELETE FROM delivery.ledger WHERE tenant_id = $1");
  expect(Object.fromEntries(rows.map((row) => [row.target, row.needsRead]))).toEqual({
    "READ-BEFORE": true,
    "READ-SINCE": false,
  });
});

test("G3: after a restore, a write that was pending in the backup counts as lost, and is not asked about", async () => {
  const shop = await emptyShop();
  const lane = { kind: "price", tenantId: shop.id, account: "a" };
  await shop.sql(
    `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason, order_sequence,
       changed_version, changed_at, cause, dirty_since, stage, due_at, lease_id, leased_until, ticket, writable_at)
     VALUES ('price', $1, 'a', 'MUG', 1, 'MUG', 'MUG', 100, '{}', 'live', false, 'test', 0,
       1, now(), 'test', now(), 'send', now(), gen_random_uuid(), now() + interval '1 hour', 'task', now())`,
  );
  const state = async () => ({
    askable: (await selectDueTicket(database, lane)).length,
    lost: (await findExpiredLeases(database, lane)).length,
  });
  const before = await state();
  for (const statement of doubtingStatements(".")) await shop.sql(`${statement} AND tenant_id = $1`);
  const after = await state();
  await shop.sql("DELETE FROM delivery.ledger WHERE tenant_id = $1");
  expect([before, after]).toEqual([
    { askable: 1, lost: 0 },
    { askable: 0, lost: 1 },
  ]);
});
