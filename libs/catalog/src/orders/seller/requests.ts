// The seller's side of catalog.order_requests (G13). ../requests.ts carries them out.

import type { OrderAction } from "@shelfsync/domain";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

import type { Sql } from "../../database";
import { code, slug } from "../../fields";
import { pagedList } from "../../sql/paged-list";
import { pageQuery } from "../../sql/paging";
import { columnsOf } from "../../sql/tables";
import { ORDER_REQUESTED_CHANNEL } from "../requests";

const action = z.enum(["ship", "cancel", "answer-cancellation", "accept-return", "hand-over"]);
export const requestState = z.enum(["pending", "done", "refused"]);

export const orderRequest = z.object({
  id: z.int(),
  account: z.string(),
  orderId: z.string().describe("Empty for a hand-over"),
  action,
  terms: z.record(z.string(), z.unknown()).describe("What was asked"),
  state: requestState,
  code: z.string().nullable().describe("Why it waits or was refused, or what of it had no effect"),
  message: z.string().nullable(),
  handOverIds: z.array(z.string()).describe("The marketplace's ids of what a hand-over closed"),
  requestedBy: z.string(),
  requestedAt: z.date(),
  endedAt: z.date().nullable(),
});
export type OrderRequest = z.infer<typeof orderRequest>;

export const orderRequestList = pagedList(
  pageQuery.extend({
    account: slug.optional(),
    orderId: code.optional(),
    action: action.optional(),
    state: requestState.optional(),
  }),
  orderRequest,
  (match) => ({ from: "catalog.order_requests", match, order: ["id"], descending: true }),
);

export async function readOrderRequest(sql: Sql, tenantId: string, id: string): Promise<OrderRequest> {
  const [request] = await sql.rows<OrderRequest>(
    `SELECT ${columnsOf(orderRequest)} FROM catalog.order_requests WHERE (tenant_id, id) = ($1, $2)`,
    [tenantId, /^\d{1,15}$/.test(id) ? id : null],
  );
  return found(request, `request ${id}`);
}

export interface NewRequest {
  readonly account: string;
  readonly orderId: string;
  readonly action: OrderAction;
  readonly terms: object;
  readonly reference: string;
  readonly state: OrderRequest["state"];
}

export interface StandingRequest extends NewRequest {
  /** Undefined until it is stored. */
  readonly id?: number;
  readonly endedAt?: Date | null;
}

/**
 * The requests that bear on new ones for these orders, oldest first: the pending, the done but for hand-overs, and parts
 * that were refused after a write may have worked, until someone has looked into them.
 */
export function readStandingRequests(
  sql: Sql,
  tenantId: string,
  orders: readonly { account: string; orderId: string }[],
): Promise<StandingRequest[]> {
  return sql.rows(
    `SELECT id, account, order_id AS "orderId", action, terms, reference, state, ended_at AS "endedAt"
     FROM catalog.order_requests
     WHERE (tenant_id, account, order_id) IN (SELECT $1, * FROM jsonb_to_recordset($2) AS n(account text, "orderId" text))
       AND (state = 'pending' OR (state = 'done' AND order_id <> '') OR (state = 'refused' AND dismissed_at IS NULL
         AND terms ? 'lines' AND progress @? '$.writes.*.outcome ? (@ != "refused")')) ORDER BY id`,
    [tenantId, JSON.stringify(orders)],
  );
}

const UNSENT = "r.state = 'pending' AND NOT r.progress ? 'writes'";
const withdrawn = (message: string): string =>
  `state = 'refused', code = 'withdrawn', message = ${message}, ended_at = now(), revision = revision + 1`;

/**
 * Gives their ids, in their order. Asking again takes an earlier refusal of the same thing out of the inbox.
 * A cancellation withdraws the order's shipments that have sent nothing, or it would wait for them to leave.
 */
export async function addRequests(
  transaction: Sql,
  tenantId: string,
  requests: readonly NewRequest[],
): Promise<number[]> {
  const added = await transaction.rows<{ id: number }>(
    `WITH n AS (
       SELECT * FROM ROWS FROM (jsonb_to_recordset($2)
         AS (account text, "orderId" text, action text, terms jsonb, reference text, state text)) WITH ORDINALITY),
     superseded AS (
       UPDATE catalog.order_requests r SET dismissed_at = now() FROM n
       WHERE (r.tenant_id, r.account, r.order_id, r.state) = ($1, n.account, n."orderId", 'refused') AND r.dismissed_at IS NULL
         AND (r.reference = n.reference OR (r.action = 'ship' AND (n.action = 'cancel' OR (n.action = 'ship' AND NOT n.terms ? 'lines'))))),
     overtaken AS (
       UPDATE catalog.order_requests r SET ${withdrawn("'The order is to be cancelled instead'")} FROM n
       WHERE (r.tenant_id, r.account, r.order_id, r.action, n.action) = ($1, n.account, n."orderId", 'ship', 'cancel') AND ${UNSENT}),
     added AS (
       INSERT INTO catalog.order_requests (tenant_id, account, order_id, action, terms, reference, state, ended_at)
       SELECT $1, account, "orderId", action, terms, reference, state, CASE state WHEN 'done' THEN now() END FROM n ORDER BY ordinality
       RETURNING id, account, state)
     SELECT id, CASE state WHEN 'pending' THEN pg_notify($3, $1 || '/' || account) END FROM added ORDER BY id`,
    [tenantId, JSON.stringify(requests), ORDER_REQUESTED_CHANNEL],
  );
  return added.map(({ id }) => id);
}

/** Takes refusals out of the inbox, and withdraws pending requests that have written nothing. Gives each one's state. */
export async function dismissRequests(
  transaction: Sql,
  tenantId: string,
  ids: readonly number[],
): Promise<Pick<OrderRequest, "id" | "state">[]> {
  const these = "tenant_id = $1 AND id = ANY($2)";
  await transaction.rows(
    `UPDATE catalog.order_requests r SET ${withdrawn("'Withdrawn by ' || catalog.actor()")} WHERE ${these} AND ${UNSENT}`,
    [tenantId, ids],
  );
  return transaction.rows(
    `UPDATE catalog.order_requests SET dismissed_at = coalesce(dismissed_at, CASE state WHEN 'refused' THEN now() END)
     WHERE ${these} RETURNING id, state`,
    [tenantId, ids],
  );
}
