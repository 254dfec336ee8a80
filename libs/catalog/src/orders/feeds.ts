import type { LastPoll } from "@shelfsync/domain";

import { epochMs, only, type AccountKey, type Sql } from "../database";
import { sharedRows } from "../sql/shared-statements";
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
    await sharedRows<FeedState>(
      sql,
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
  /** With the time at which the marketplace answered. The time of a late save would let a stale poll open the gate (G4). */
  readonly coverage: { readonly until: Date; readonly polledAt: Date } | undefined;
  /** Whether to tell the account's lanes, once it is committed. */
  readonly wakesLanes: boolean;
}

const positionValues = (
  { tenantId, account }: AccountKey,
  { cursor, connectedAt, coverage, wakesLanes }: FeedPosition,
): (string | boolean | null)[] => [
  tenantId,
  account,
  JSON.stringify(cursor ?? null),
  ...[connectedAt, coverage?.until, coverage?.polledAt].map((time) => time?.toISOString() ?? null),
  wakesLanes,
];

const POSITION = `$1::text AS tenant_id, $2::text AS account, $3::jsonb AS order_cursor, $4::timestamptz AS connected_at,
  $5::timestamptz AS covered_until, $6::timestamptz AS polled_at`;
const movePosition = (
  to: string,
): string => `order_cursor = ${to}.order_cursor, connected_at = ${to}.connected_at,
  covered_until = greatest(f.covered_until, ${to}.covered_until), polled_at = greatest(f.polled_at, ${to}.polled_at)`;
const notifyIf = (condition: string): string =>
  `CASE WHEN ${condition} THEN pg_notify('${ORDERS_POLLED_CHANNEL}', f.tenant_id || '/' || f.account) END`;

export async function saveOrderCursor(sql: Sql, account: AccountKey, position: FeedPosition): Promise<void> {
  await sql.rows(
    `INSERT INTO catalog.order_feeds AS f (tenant_id, account, order_cursor, connected_at, covered_until, polled_at)
     SELECT ${POSITION} ON CONFLICT (tenant_id, account) DO UPDATE SET ${movePosition("excluded")} RETURNING ${notifyIf("$7")}`,
    positionValues(account, position),
  );
}

/** Most polls find nothing, and need only this. It may store nothing, as when the fence is lost or a line can be unparked. */
export async function saveQuietPoll(
  sql: Sql,
  account: AccountKey,
  position: FeedPosition,
  fence: { readonly group: string; readonly partition: number; readonly epoch: number },
): Promise<boolean> {
  const saved = await sharedRows(
    sql,
    {
      select: `SELECT ${POSITION}, $7 AS wakes FROM catalog.order_feeds WHERE (tenant_id, account) = ($1, $2)
        AND EXISTS (SELECT FROM delivery.partition_owners WHERE (consumer_group, partition, epoch) = ($8, $9::int, $10::bigint) FOR SHARE)
        AND NOT EXISTS (SELECT FROM catalog.parked_lines WHERE (tenant_id, account, reason) = ($1, $2, 'linked')) FOR UPDATE`,
      change: `UPDATE catalog.order_feeds f SET ${movePosition("s")} FROM selected s
        WHERE (f.tenant_id, f.account) = (s.tenant_id, s.account) RETURNING s.call, ${notifyIf("s.wakes")}`,
    },
    [...positionValues(account, position), fence.group, fence.partition, fence.epoch],
  );
  return saved.length > 0;
}

/** What the order gate needs to know of the last poll, on the database's clock. */
export async function readLastPoll(sql: Sql, { tenantId, account }: AccountKey): Promise<LastPoll> {
  return only(
    await sharedRows<LastPoll>(
      sql,
      `SELECT ${epochMs("now()")} AS "nowMs", ${epochMs("f.polled_at")} AS "polledAtMs", ${epochMs("f.covered_until")} AS "coveredUntilMs"
       FROM (SELECT) always LEFT JOIN catalog.order_feeds f ON (f.tenant_id, f.account) = ($1, $2)`,
      [tenantId, account],
    ),
  );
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

export async function requestOrderPoll(sql: Sql, { tenantId, account }: AccountKey): Promise<void> {
  await sql.rows("SELECT pg_notify($1, $2)", [POLL_WANTED_CHANNEL, `${tenantId}/${account}`]);
}

export interface FeedLag {
  readonly tenant: string;
  readonly account: string;
  readonly marketplace: string;
  readonly seconds: number;
  /** The account needs a person, which has an alert of its own. */
  readonly broken: boolean;
}

// An account that has never been read to the end counts from its first page, or else from its first failure.
export function readFeedLags(sql: Sql, marketplaces: readonly string[]): Promise<FeedLag[]> {
  return sql.rows<FeedLag>(
    `SELECT a.tenant_id AS tenant, a.id AS account, a.marketplace, coalesce(fault.broken, false) AS broken,
       extract(epoch FROM now() - coalesce(f.covered_until, f.connected_at, fault.since, now()))::float8 AS seconds
     FROM catalog.accounts a
     JOIN catalog.account_credentials c ON (c.tenant_id, c.account) = (a.tenant_id, a.id)
     LEFT JOIN catalog.order_feeds f ON (f.tenant_id, f.account) = (a.tenant_id, a.id)
     LEFT JOIN (
       SELECT tenant_id, account, min(since) AS since, bool_or(kind = 'account') AS broken FROM delivery.account_faults
       WHERE activity IN ('orders', 'order-ingest') GROUP BY tenant_id, account
     ) fault ON (fault.tenant_id, fault.account) = (a.tenant_id, a.id)
     WHERE a.marketplace = ANY($1)`,
    [marketplaces],
  );
}
