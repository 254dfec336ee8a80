// order-ingest's side of catalog.order_requests (G13). seller/requests.ts stores and lists them.

import type { OrderAction, RequestEnd } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";
import { sharedRows } from "../sql/shared-statements";

/** An account has a new request. The payload is `tenant/account`. */
export const ORDER_REQUESTED_CHANNEL = "shelfsync_order_requested";

export interface RequestKey {
  readonly id: number;
  readonly revision: number;
}

export interface NextRequest extends RequestKey {
  readonly orderId: string;
  readonly action: OrderAction;
  readonly terms: unknown;
  readonly reference: string;
  readonly progress: object;
  readonly now: Date;
  readonly dueAt: Date;
}

export const IS_STOPPED = `EXISTS (
  SELECT FROM catalog.account_controls c WHERE (c.tenant_id, c.account, c.action) = (r.tenant_id, r.account, 'stop'))`;

/**
 * The request of these actions whose turn is next, which may not be due yet. An order's requests go one after another.
 * A hand-over waits for the orders that were to be packed before it, but not for one that is stuck.
 */
export async function readNextRequest(
  sql: Sql,
  { tenantId, account }: AccountKey,
  actions: readonly OrderAction[],
): Promise<NextRequest | undefined> {
  const earlier = `SELECT FROM catalog.order_requests e WHERE (e.tenant_id, e.account, e.state) = ($1, $2, 'pending') AND e.id < r.id`;
  const [next] = await sharedRows<NextRequest>(
    sql,
    `SELECT id, revision, order_id AS "orderId", action, terms, reference, progress, clock_timestamp() AS now, due_at AS "dueAt"
     FROM catalog.order_requests r
     WHERE (tenant_id, account, state) = ($1, $2, 'pending') AND action = ANY($3) AND NOT ${IS_STOPPED}
       AND NOT EXISTS (${earlier} AND e.order_id = r.order_id)
       AND (action <> 'hand-over' OR NOT EXISTS (
         ${earlier} AND e.action = 'ship' 
           AND coalesce(to_timestamp((e.progress ->> 'startedAtMs')::float8 / 1000), e.requested_at) > now() - interval '10 minutes'))
     ORDER BY greatest(due_at, now()), id LIMIT 1`,
    [tenantId, account, actions],
  );
  return next;
}

export function findDueRequests(sql: Sql): Promise<(AccountKey & { action: OrderAction })[]> {
  return sql.rows(
    `SELECT tenant_id AS "tenantId", account, action
     FROM (SELECT DISTINCT tenant_id, account, action FROM catalog.order_requests WHERE state = 'pending' AND due_at <= now()) r
     WHERE NOT ${IS_STOPPED}`,
  );
}

/**
 * The permit for one write (G11), and its record. It is refused under a stop, to a former owner, and if anyone has
 * touched the request since it was read. Gives the new revision.
 */
export async function permitRequestWrite(
  sql: Sql,
  { id, revision }: RequestKey,
  progress: object,
  { group, partition, epoch }: { readonly group: string; readonly partition: number; readonly epoch: number },
): Promise<number | undefined> {
  const [permitted] = await sql.rows<{ revision: number }>(
    `UPDATE catalog.order_requests r SET progress = $3, revision = revision + 1
     WHERE (id, revision, state) = ($1, $2, 'pending') AND NOT ${IS_STOPPED}
       AND EXISTS (SELECT FROM delivery.partition_owners WHERE (consumer_group, partition, epoch) = ($4, $5, $6) FOR SHARE)
     RETURNING revision`,
    [id, revision, JSON.stringify(progress), group, partition, epoch],
  );
  return permitted?.revision;
}

export interface RequestUpdate extends Omit<RequestEnd, "state"> {
  readonly state: RequestEnd["state"] | "pending";
  readonly progress: object;
  readonly dueInMs?: number;
}

/** Says whether it was stored, which it is not if anyone has touched the request since it was read. */
export async function saveRequestTurn(
  sql: Sql,
  { id, revision }: RequestKey,
  { state, code, message, handOverIds = [], progress, dueInMs = 0 }: RequestUpdate,
): Promise<boolean> {
  const saved = await sql.rows(
    `UPDATE catalog.order_requests SET state = $3, code = $4, message = $5, hand_over_ids = $6, progress = $7, revision = revision + 1,
       due_at = now() + $8 * interval '1 ms', ended_at = CASE WHEN $3 <> 'pending' THEN now() END
     WHERE (id, revision, state) = ($1, $2, 'pending') RETURNING 1`,
    [id, revision, state, code, message, handOverIds, JSON.stringify(progress), dueInMs],
  );
  return saved.length > 0;
}
