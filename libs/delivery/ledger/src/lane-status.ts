import { only, sharedRows, type AccountKey, type Sql } from "@shelfsync/catalog";

import { FALLS_BACK } from "./fallback";
import { DIRTY_IN_LANE, IN_LANE, laneValues, READY_AT, type LaneKey, type LedgerKind } from "./row";

/** What a lane has to do. One query tells all of it, as most of a lane's steps find little or nothing. */
export interface LaneStatus {
  readonly rows: number;
  /** By the kill switch. Only a hint: every write asks again. */
  readonly stopped: boolean;
  readonly anyExpired: boolean;
  readonly anyDryRun: boolean;
  /** At a guard or the breaker. */
  readonly anyUnchecked: boolean;
  readonly anyPending: boolean;
  /** Ready as far as the ledger knows. It may still wait for orders or a control. */
  readonly anyReady: boolean;
  /** A sell-out that is under way, or soon can be. */
  readonly anyZero: boolean;
  /** Until the next one is ready, or its lease runs out. */
  readonly nextMs: number | null;
}

/** The lane's rows that are dirty or have a ticket. Each of the two has an index of its own. */
const OPEN_ROWS = `(
  SELECT * FROM delivery.ledger l WHERE ${DIRTY_IN_LANE}
  UNION ALL
  SELECT * FROM delivery.ledger l
  WHERE ${IN_LANE} AND l.ticket IS NOT NULL AND l.dirty_since IS NULL)`;

const any = (condition: string): string => `bool_or(${condition}) IS TRUE`;

const STATUS = `SELECT count(*) AS rows, ${any("l.leased_until < now()")} AS "anyExpired",
  ${any("l.mode = 'dry-run'")} AS "anyDryRun", ${any("l.stage IN ('check', 'breaker')")} AS "anyUnchecked",
  ${any("l.ticket IS NOT NULL")} AS "anyPending", ${any("at <= now()")} AS "anyReady",
  ${any("l.priority = 0 AND CASE WHEN l.ticket IS NULL THEN at < now() + interval '1 minute' ELSE l.sent_value > 0 END")} AS "anyZero",
  (extract(epoch FROM min(at) FILTER (WHERE at > now()) - now()) * 1000)::float8 AS "nextMs",
  EXISTS (SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account, c.action) = ($2, $3, 'stop')) AS stopped
FROM ${OPEN_ROWS} l,
  LATERAL (SELECT CASE WHEN l.stage <> 'held' OR ${FALLS_BACK} THEN coalesce(l.leased_until, ${READY_AT}) END) ready(at)`;

/** Takes time in proportion to `rows`. */
export async function readLaneStatus(sql: Sql, lane: LaneKey): Promise<LaneStatus> {
  return only(await sharedRows<LaneStatus>(sql, STATUS, laneValues(lane)));
}

/** The accounts that have dirty rows of this kind, or tickets. It costs one index probe for each, and none for the others. */
export async function findOpenLanes(
  sql: Sql,
  kind: LedgerKind,
): Promise<(AccountKey & { tickets: boolean })[]> {
  const walk = (name: string, condition: string): string => `${name}(tenant_id, account) AS (
    SELECT '', '' UNION ALL
    SELECT next.tenant_id, next.account FROM ${name} last, LATERAL (
      SELECT l.kind, l.tenant_id, l.account FROM delivery.ledger l
      WHERE (l.kind, l.tenant_id, l.account) > ($1, last.tenant_id, last.account) AND ${condition}
      ORDER BY l.kind, l.tenant_id, l.account LIMIT 1) next
    WHERE next.kind = $1)`;
  return sql.rows(
    `WITH RECURSIVE ${walk("dirty", "l.dirty_since IS NOT NULL")}, ${walk("pending", "l.ticket IS NOT NULL")}
     SELECT tenant_id AS "tenantId", account, pending.account IS NOT NULL AS tickets
     FROM dirty FULL JOIN pending USING (tenant_id, account) WHERE account <> ''`,
    [kind],
  );
}

/** Leases whose holder died or froze with the write perhaps under way, and tickets past their deadline. */
export function findExpiredLeases(
  sql: Sql,
  lane: LaneKey,
): Promise<{ leaseId: string; targets: string[] }[]> {
  return sql.rows(
    `SELECT l.lease_id AS "leaseId", array_agg(l.target) AS targets FROM ${OPEN_ROWS} l
     WHERE l.leased_until < now() GROUP BY l.lease_id`,
    laneValues(lane),
  );
}
