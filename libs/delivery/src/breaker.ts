// The breaker holds a change that zeroes or reprices much of an account, until one approval releases it.

import { only, type Sql } from "@shelfsync/catalog";
import { judgeMassChange, type BreakerFacts } from "@shelfsync/domain";

import type { AccountContext } from "./account-workers";
import { decideRows, type Decision } from "./ledger/decide";
import {
  DUE_COLUMNS,
  LIVE_IN_LANE,
  laneValues,
  type DueRow,
  type LaneKey,
  type LedgerKind,
} from "./ledger/row";

export const BREAKER_CODE = "mass-change";
const WINDOW = "interval '10 minutes'";
const BATCH = 5000;

const AT_BREAKER = `${LIVE_IN_LANE} AND l.stage = 'breaker'`;
/** A zero over a zero takes nothing off sale. */
const RISKY = "(l.kind <> 'stock' OR l.shown_at_most > 0) IS TRUE";

/** The change stream cuts even one transaction into pieces. The history has it whole, in rows with nearby ids. */
const IN_BULK = `EXISTS (
  SELECT FROM (SELECT l.sku FROM delivery.ledger l WHERE ${AT_BREAKER} AND ${RISKY} ORDER BY l.due_at DESC LIMIT 1) newest,
  LATERAL (SELECT id, change_id FROM catalog.history WHERE (tenant_id, sku) = ($2, newest.sku) ORDER BY at DESC LIMIT 1) h
  WHERE a.breaker_min_targets < (
    SELECT count(*) FROM catalog.history near
    WHERE near.id BETWEEN h.id - 10 * a.breaker_min_targets AND h.id + 10 * a.breaker_min_targets AND near.change_id = h.change_id))`;

/** Passes or holds the rows that wait at the breaker. While a bulk change is still arriving, it leaves them. */
export async function runBreaker(context: AccountContext, kind: LedgerKind): Promise<void> {
  const { database, account, log } = context;
  const lane = { ...account, kind };
  const rows = await selectAtBreaker(database, lane);
  if (rows.length === 0) return;
  const risky = rows.filter((row) => row.risky);
  const facts = risky.length > 0 ? await readBreakerFacts(database, lane) : undefined;
  const judgement = facts ? judgeMassChange(facts) : "pass";
  const decisions: Decision[] = rows
    .filter((row) => !row.risky || judgement === "pass")
    .map((row) => ({ row, stage: "send" }));
  if (facts && judgement === "hold") {
    const message = `${facts.recent + facts.waiting} of ${facts.liveTargets} targets changed within minutes`;
    log.error({ kind }, `the breaker holds a mass change: ${message}`);
    decisions.push(
      ...risky.map((row): Decision => ({
        row,
        stage: "held",
        outcome: { status: "held", code: BREAKER_CODE, message },
      })),
    );
  }
  if (facts && judgement !== "wait") await countChanges(database, lane, risky.length);
  await decideRows(context, kind, decisions);
}

function selectAtBreaker(sql: Sql, lane: LaneKey): Promise<(DueRow & { risky: boolean })[]> {
  return sql.rows(
    `SELECT ${DUE_COLUMNS}, ${RISKY} AS risky FROM delivery.ledger l WHERE ${AT_BREAKER} LIMIT ${BATCH}`,
    laneValues(lane),
  );
}

async function readBreakerFacts(sql: Sql, lane: LaneKey): Promise<BreakerFacts> {
  return only(
    await sql.rows<BreakerFacts>(
      `SELECT w.*, counted.recent, a.breaker_min_targets AS "minTargets", ${IN_BULK} AS "inBulk",
         CASE WHEN b.open_until > now() THEN NULL ELSE a.breaker_percent END AS percent,
         CASE WHEN counted.recent + w.waiting <= a.breaker_min_targets THEN 0 ELSE (
           SELECT count(*) FROM (
             SELECT FROM delivery.ledger l WHERE (l.kind, l.tenant_id, l.account) = ($1, $2, $3) AND l.mode = 'live' AND NOT l.retired
             -- With this many it passes, however many more there are.
             LIMIT CASE WHEN a.breaker_percent IS NULL THEN 0
               ELSE (counted.recent + w.waiting) * 100 / nullif(a.breaker_percent, 0) + 1 END) live) END AS "liveTargets"
       FROM catalog.accounts a
       LEFT JOIN delivery.breakers b ON (b.kind, b.tenant_id, b.account) = ($1, $2, $3),
       -- What it still holds counts however long ago that came, or a slow import would leak more with each window.
       LATERAL (SELECT greatest(CASE WHEN b.window_ends_at > now() THEN b.changes END, count(*)) AS recent FROM delivery.ledger l
                WHERE ${LIVE_IN_LANE} AND l.stage = 'held' AND l.vendor_code = '${BREAKER_CODE}') counted,
       (SELECT count(*) AS waiting, (extract(epoch FROM now() - max(l.due_at)) * 1000)::float8 AS "newestAgeMs",
               (extract(epoch FROM now() - min(l.due_at)) * 1000)::float8 AS "oldestAgeMs"
        FROM delivery.ledger l WHERE ${AT_BREAKER} AND ${RISKY}) w
       WHERE (a.tenant_id, a.id) = ($2, $3)`,
      laneValues(lane),
    ),
  );
}

async function countChanges(sql: Sql, lane: LaneKey, changes: number): Promise<void> {
  await sql.rows(
    `INSERT INTO delivery.breakers AS b (kind, tenant_id, account, window_ends_at, changes) VALUES ($1, $2, $3, now() + ${WINDOW}, $4)
     ON CONFLICT (kind, tenant_id, account) DO UPDATE SET
       changes = CASE WHEN b.open_until > now() THEN 0 WHEN b.window_ends_at > now() THEN b.changes + $4 ELSE $4 END,
       window_ends_at = CASE WHEN b.window_ends_at > now() THEN b.window_ends_at ELSE excluded.window_ends_at END`,
    [...laneValues(lane), changes],
  );
}
