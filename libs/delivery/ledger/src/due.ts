// Selects a lane's due rows, and couples them to stock where that is needed.
//
// Where one write sets a whole offer, a price or content row goes with its offer's stock row, under one lease.
// It waits until that row is clean and fresh, so it never carries a figure that the stock lane would not send.
// If the stock row is stuck, or the stock is not ours to manage, it goes without a figure.

import { POLL_WANTED_CHANNEL, readLastPoll, sharedRows, type Database, type Sql } from "@shelfsync/catalog";
import { openingOf } from "@shelfsync/domain";
import type { HasOrders } from "@shelfsync/ports";

import { claimable, claimRows, modeOf, type Lease } from "./claim";
import { reflectsOrders } from "./order-gate";
import { dueFallback } from "./fallback";
import {
  BACKLOG,
  DUE_COLUMNS,
  isRowOf,
  laneValues,
  LEDGER_KEY,
  lockingRows,
  MOST_URGENT_FIRST,
  type DueRow,
  type Fence,
  type LaneKey,
} from "./row";

export interface Coupling {
  /** How old the last poll of orders may be. Null for a marketplace that has no orders. */
  readonly orderFreshnessMs: number | null;
}

export function couplingOf(
  { coupled }: { readonly coupled?: true },
  marketplace: Partial<HasOrders>,
  orderFreshnessMs: number,
): Coupling | undefined {
  return coupled && { orderFreshnessMs: marketplace.orderFeed ? orderFreshnessMs : null };
}

/** Whether Shelfsync manages the stock of this row. */
const isOurStock = (row: string): string =>
  `NOT ${row}.retired AND (${row}.reason <> 'no-figure' OR ${row}.mode = 'live') AND ${modeOf("stock")} = 'live'`;

/** Joins the stock row of the offer as `s`. */
const STOCK_ROW = `LEFT JOIN LATERAL (
  SELECT s.* FROM catalog.known_locations k, LATERAL (
    SELECT * FROM delivery.ledger WHERE (kind, tenant_id, account, target) = ('stock', $2, $3, k.location || '/' || l.offer_id) LIMIT 1) s
  WHERE (k.tenant_id, k.account) = ($2, $3) AND ${isOurStock("s")} LIMIT 1) s ON true`;

const NO_OTHER_WRITE = `NOT EXISTS (
  SELECT FROM delivery.ledger other
  WHERE other.kind IN ('price', 'content') AND (other.tenant_id, other.account, other.target) = ($2, $3, l.target)
    AND ((other.lease_id IS NOT NULL AND other.ticket IS NULL) OR (other.kind <> l.kind AND other.resend_after > now())))`;

/** A stock row that is held or rejected, which only a person can cure. */
const stuck = (row: string): string => `(${row}.dirty_since IS NOT NULL AND ${row}.lease_id IS NULL
  AND (${row}.stage = 'held' OR (${row}.status = 'rejected' AND ${row}.due_at > now()))) IS TRUE`;
/** Longer than a write can take to leave and be answered. */
const STUCK_ROW_WAITS = "interval '30 seconds'";

/** The rows that may go now, most urgent first, for a lane whose rows pass no order gate of their own. */
export async function selectDue(
  sql: Sql,
  lane: LaneKey,
  limit: number,
  coupling?: Coupling,
): Promise<DueRow[]> {
  const rows = coupling
    ? await selectCoupled(sql, lane, limit, coupling)
    : await sharedRows<DueRow>(
        sql,
        `SELECT ${DUE_COLUMNS}, ${dueFallback(lane.kind)} AS fallback FROM ${BACKLOG} WHERE ${claimable(lane.kind)} ${MOST_URGENT_FIRST} LIMIT $4`,
        [...laneValues(lane), limit],
      );
  return rows.map((row) =>
    row.fallback ? { ...row, value: row.fallback.priceMinor, detail: row.fallback } : row,
  );
}

/** Each row with its offer's stock row. It also asks for an early poll, if a row waits for one. */
async function selectCoupled(
  sql: Sql,
  lane: LaneKey,
  limit: number,
  { orderFreshnessMs }: Coupling,
): Promise<DueRow[]> {
  const opening =
    orderFreshnessMs === null ? null : openingOf(await readLastPoll(sql, lane), orderFreshnessMs);
  if (opening?.asksAfterMs === 0) {
    await sharedRows(
      sql,
      `SELECT pg_notify('${POLL_WANTED_CHANNEL}', $2 || '/' || $3) WHERE EXISTS (SELECT FROM ${BACKLOG} WHERE ${claimable(lane.kind)})`,
      laneValues(lane),
    );
  }
  return sharedRows(
    sql,
    `SELECT ${DUE_COLUMNS}, ${dueFallback(lane.kind)} AS fallback,
       CASE WHEN s.target IS NOT NULL AND NOT ${stuck("s")} THEN json_build_object('target', s.target, 'value', s.value, 'version', s.version) END AS stock
     FROM ${BACKLOG} ${STOCK_ROW}
     WHERE ${claimable(lane.kind)} AND ${NO_OTHER_WRITE} AND (s.target IS NULL OR ${stuck("s")} OR (s.mode = 'live' AND s.dirty_since IS NULL
       AND (s.value = 0 OR $4 OR ($5 AND ${reflectsOrders("s")}))))
     ${MOST_URGENT_FIRST} LIMIT $6`,
    [...laneValues(lane), !opening, !!opening?.openUntilMs, limit],
  );
}

/** Leases rows together with their stock rows, or not at all. */
export function claimWithStock(
  database: Database,
  lane: LaneKey,
  fence: Fence,
  rows: readonly DueRow[],
  leaseMs: number,
): Promise<Lease> {
  const stockOf = (some: readonly DueRow[]): unknown[] => [
    ...laneValues({ ...lane, kind: "stock" }),
    JSON.stringify(some.flatMap((row) => row.stock ?? [])),
  ];
  const GIVEN = lockingRows("json_to_recordset($4) AS n(target text, version bigint)");
  const { tenantId, account } = lane;
  return database.transaction(async (sql) => {
    // A lock between the price and content lanes, as an offer whose stock is not ours has no row that both would lock.
    await sql.rows("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", [tenantId, account]);
    const clean = await sql.rows<{ target: string }>(
      `SELECT l.target FROM ${GIVEN} WHERE l.changed_version <= n.version AND l.dirty_since IS NULL AND l.lease_id IS NULL`,
      stockOf(rows),
    );
    const busy = await delayStuckRows(
      sql,
      lane,
      rows.filter(({ stock }) => !stock),
    );
    const free = rows.filter(({ stock, offerId }) =>
      stock ? clean.some(({ target }) => target === stock.target) : !busy.has(offerId),
    );
    const lease = await claimRows(sql, lane, fence, free, leaseMs, NO_OTHER_WRITE);
    await sql.rows(
      `WITH locked AS MATERIALIZED (SELECT ${LEDGER_KEY} FROM ${GIVEN})
       UPDATE delivery.ledger l SET lease_id = $5, leased_until = now() + $6 * interval '1 ms', dirty_since = now(), due_at = now(),
         sent_version = l.version, sent_value = l.value, sent_detail = l.detail, sent_traceparent = NULL, sent_at = now()
       FROM locked WHERE ${isRowOf("locked")}`,
      [...stockOf(free.filter((row) => lease.targets.has(row.target))), lease.id, leaseMs],
    );
    return lease;
  });
}

/** Keeps these offers' stuck stock rows from being sent beside our write. Gives the offers whose row has moved on. */
async function delayStuckRows(sql: Sql, lane: LaneKey, rows: readonly DueRow[]): Promise<Set<string>> {
  if (rows.length === 0) return new Set();
  const STOCK_TARGETS = `(SELECT k.location || '/' || offer AS target FROM catalog.known_locations k, unnest($4::text[]) offer
    WHERE (k.tenant_id, k.account) = ($2, $3)) targets`;
  const busy = await sql.rows<{ offerId: string }>(
    `WITH locked AS MATERIALIZED (
       SELECT ${LEDGER_KEY}, l.offer_id, ${stuck("l")} AS stuck FROM ${lockingRows(STOCK_TARGETS)}
       WHERE ${isOurStock("l")}),
     delayed AS (
       UPDATE delivery.ledger l SET writable_at = now() + ${STUCK_ROW_WAITS} FROM locked WHERE stuck AND ${isRowOf("locked")})
     SELECT offer_id AS "offerId" FROM locked WHERE NOT stuck`,
    [...laneValues({ ...lane, kind: "stock" }), rows.map((row) => row.offerId)],
  );
  return new Set(busy.map((row) => row.offerId));
}
