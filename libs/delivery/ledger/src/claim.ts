// The claim leases rows for one write. In the same statement it checks that they are unchanged, that modes and
// controls allow them (G11), and that this replica still owns the account.
// Next: the marketplace's writer builds the request, as in libs/marketplaces/ozon/src/stock.ts.

import { randomUUID } from "node:crypto";

import { direct, sharedRows, type Sql } from "@shelfsync/catalog";

import { dueFallback, sendable } from "./fallback";
import {
  APPROVAL_LEFT,
  isRowOf,
  laneValues,
  LEDGER_KEY,
  lockingRows,
  READY_AT,
  type DueRow,
  type Fence,
  type LaneKey,
  type LedgerKind,
} from "./row";

export interface Lease {
  readonly id: string;
  readonly targets: ReadonlySet<string>;
}

/** Leases those of the rows that are still permitted and have not changed since they were read. */
export async function claimRows(
  sql: Sql,
  lane: LaneKey,
  fence: Fence,
  rows: readonly DueRow[],
  leaseMs: number,
  condition = "true",
): Promise<Lease> {
  const id = randomUUID();
  const given = "json_to_recordset($4::json) AS n(target text, version bigint, fallback boolean)";
  const claimed = await sharedRows<{ target: string }>(
    sql,
    {
      select: `SELECT ${LEDGER_KEY}, n.version, n.fallback, $5::uuid AS lease_id, $6 AS lease_ms FROM ${lockingRows(given)}
        WHERE l.changed_version <= n.version AND ${sendable(lane.kind)} AND (${dueFallback(lane.kind)} IS NOT NULL) = n.fallback
          AND (l.writable_at > now()) IS NOT TRUE AND ${permitted(lane.kind)} AND ${condition}
          AND EXISTS (SELECT FROM delivery.partition_owners WHERE (consumer_group, partition, epoch) = ($7, $8::int, $9::bigint))`,
      change: `UPDATE delivery.ledger l SET lease_id = s.lease_id, leased_until = now() + s.lease_ms * interval '1 ms',
          sent_version = s.version, sent_at = now(),
          sent_value = CASE WHEN s.fallback THEN (l.fallback ->> 'priceMinor')::bigint ELSE l.value END,
          sent_detail = CASE WHEN s.fallback THEN l.fallback ELSE l.detail END,
          sent_traceparent = l.traceparent, approved_value = ${APPROVAL_LEFT}
        FROM selected s WHERE ${isRowOf("s")} RETURNING s.call, l.target`,
    },
    [
      ...laneValues(lane),
      JSON.stringify(
        rows.map(({ target, version, fallback }) => ({ target, version, fallback: !!fallback })),
      ),
      id,
      leaseMs,
      fence.group,
      fence.partition,
      fence.epoch,
    ],
  );
  // A batch skips a locked row, and the lane has already paid for this request.
  if (claimed.length === 0 && sql.batch) return claimRows(direct(sql), lane, fence, rows, leaseMs, condition);
  return { id, targets: new Set(claimed.map((row) => row.target)) };
}

/** Extends a lease, and says whether all of its rows may still be sent. */
export async function renewLease(
  sql: Sql,
  lane: LaneKey,
  fence: Fence,
  { leaseId, rows }: { leaseId: string; rows: readonly DueRow[] },
  leaseMs: number,
): Promise<boolean> {
  const leased = rows.flatMap(({ target, stock }) => [
    { kind: lane.kind, target },
    ...(stock ? [{ kind: "stock", target: stock.target }] : []),
  ]);
  // A long wait would leave the answer too old to use (G11).
  const renewed = await direct(sql).rows(
    `WITH locked AS MATERIALIZED (
       SELECT ${LEDGER_KEY} FROM ${lockingRows("json_to_recordset($4) AS n(kind text, target text)", "n.kind", "kind DESC, target")}
       WHERE l.lease_id = $5 AND l.leased_until > now() AND (l.kind <> $1 OR (${permitted(lane.kind, "l.sent_value")}))
         AND EXISTS (SELECT FROM delivery.partition_owners WHERE (consumer_group, partition, epoch) = ($7, $8, $9)))
     UPDATE delivery.ledger l SET leased_until = now() + $6 * interval '1 ms'
     FROM locked WHERE ${isRowOf("locked")} RETURNING 1`,
    [
      ...laneValues(lane),
      JSON.stringify(leased),
      leaseId,
      leaseMs,
      fence.group,
      fence.partition,
      fence.epoch,
    ],
  );
  return renewed.length === leased.length;
}

const OWN_ACCOUNT = "FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($2, $3)";

/** The mode that the catalog has now for the offer of ledger row `l`. */
export function modeOf(kind: LedgerKind): string {
  return `coalesce(
    (SELECT o.${kind}_mode FROM catalog.known_offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($2, $3, l.offer_id)),
    (SELECT a.${kind}_mode ${OWN_ACCOUNT}))`;
}

/** G11, for a ledger row `l`. It asks the catalog itself, because the kill switch cannot wait for Kafka. */
export function permitted(kind: LedgerKind, value = "l.value"): string {
  const isZero = kind === "stock" ? `${value} = 0` : "false";
  const control = "SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account) = ($2, $3)";
  return `NOT EXISTS (${control} AND c.action = 'stop')
    AND (${isZero} OR NOT EXISTS (${control}) AND (SELECT a.detached IS NULL ${OWN_ACCOUNT}))
    AND (SELECT a.detached IS DISTINCT FROM 'leave' ${OWN_ACCOUNT})
    AND ${modeOf(kind)} = 'live'`;
}

/** The rows that a claim would take. A query for due rows starts from these, or forbidden ones would crowd out the others. */
export function claimable(kind: LedgerKind): string {
  return `${sendable(kind)} AND ${READY_AT} <= now() AND ${permitted(kind)}`;
}
