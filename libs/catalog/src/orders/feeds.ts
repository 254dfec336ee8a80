import { only, type AccountKey, type Sql } from "../database";
import type { UnclearKind } from "./unclear-items";

export interface FeedState {
  /** The database's clock, against which G4 compares. */
  readonly now: Date;
  readonly connectedAt: Date | null;
  readonly orderCursor: unknown;
  readonly returnCursor: unknown;
  readonly returnsPolledAt: Date | null;
  /** Whether an unclear order, or return, is due another try. */
  readonly unclearDue: readonly UnclearKind[];
}

/** A waiting lane asks on this channel for an early poll. The payload is `tenant/account`. */
export const POLL_WANTED_CHANNEL = "shelfsync_poll_wanted";
/** Says that the poll is committed. */
export const ORDERS_POLLED_CHANNEL = "shelfsync_orders_polled";
/** Wakes an account's lanes, as when a hold is released. */
export const LANE_WAKE_CHANNEL = "shelfsync_lane_wake";

export async function readFeedState(sql: Sql, { tenantId, account }: AccountKey): Promise<FeedState> {
  return only(
    await sql.rows<FeedState>(
      `SELECT clock_timestamp() AS now, f.connected_at AS "connectedAt", f.order_cursor AS "orderCursor",
              f.return_cursor AS "returnCursor", f.returns_polled_at AS "returnsPolledAt",
              ARRAY(SELECT DISTINCT kind FROM catalog.unclear_items WHERE (tenant_id, account) = ($1, $2) AND retry_at <= now()) AS "unclearDue"
       FROM (SELECT) always LEFT JOIN catalog.order_feeds f ON (f.tenant_id, f.account) = ($1, $2)`,
      [tenantId, account],
    ),
  );
}

export interface FeedPosition {
  readonly cursor: unknown;
  readonly connectedAt: Date;
  readonly coveredUntil: Date | undefined;
  /** Whether to tell the account's lanes, once it is committed. */
  readonly wakesLanes: boolean;
}

/** Says whether it did. The values of `only` are $7 and on. */
export async function saveOrderCursor(
  sql: Sql,
  { tenantId, account }: AccountKey,
  { cursor, connectedAt, coveredUntil, wakesLanes }: FeedPosition,
  only: { readonly condition: string; readonly values: readonly unknown[] } = {
    condition: "true",
    values: [],
  },
): Promise<boolean> {
  const saved = await sql.rows(
    `INSERT INTO catalog.order_feeds AS f (tenant_id, account, order_cursor, connected_at, covered_until, polled_at)
     SELECT $1, $2, $3, $4, $5, CASE WHEN $5::timestamptz IS NOT NULL THEN clock_timestamp() END WHERE ${only.condition}
     ON CONFLICT (tenant_id, account) DO UPDATE SET
       order_cursor = excluded.order_cursor, connected_at = excluded.connected_at,
       covered_until = greatest(f.covered_until, excluded.covered_until), polled_at = greatest(f.polled_at, excluded.polled_at)
     RETURNING CASE WHEN $6 THEN pg_notify('${ORDERS_POLLED_CHANNEL}', tenant_id || '/' || account) END`,
    [tenantId, account, JSON.stringify(cursor), connectedAt, coveredUntil, wakesLanes, ...only.values],
  );
  return saved.length > 0;
}

export async function saveReturnCursor(
  sql: Sql,
  { tenantId, account }: AccountKey,
  cursor: unknown,
): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.order_feeds (tenant_id, account, return_cursor, returns_polled_at) VALUES ($1, $2, $3, now())
     ON CONFLICT (tenant_id, account) DO UPDATE SET return_cursor = excluded.return_cursor, returns_polled_at = now()`,
    [tenantId, account, JSON.stringify(cursor)],
  );
}

export async function wakeLanes(sql: Sql, { tenantId, account }: AccountKey): Promise<void> {
  await sql.rows("SELECT pg_notify($1, $2)", [LANE_WAKE_CHANNEL, `${tenantId}/${account}`]);
}
