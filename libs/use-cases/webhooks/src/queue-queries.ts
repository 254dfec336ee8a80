// Each kind of message has a mark on the webhook's row that says how far it has been queued. A claim moves the mark
// and locks the row, so that of several replicas one queues the messages, and they commit in the order of their ids.

import type { Sql } from "@shelfsync/catalog";

import type { WebhookKey, WebhookRow } from "./queries";
import { bodyOf, type Message } from "./receiver";

/** Call it after a claim, in the same transaction. */
export async function insertMessages(
  transaction: Sql,
  { tenantId, id }: WebhookKey,
  messages: readonly Message[],
): Promise<void> {
  await transaction.rows(
    `INSERT INTO api.webhook_messages (tenant_id, webhook_id, body)
     SELECT $1, $2, body FROM unnest($3::text[]) WITH ORDINALITY AS n(body, position) ORDER BY position`,
    [tenantId, id, messages.map((message) => bodyOf(tenantId, message))],
  );
}

/** The positions of the order events that a webhook is to get next. */
type OrderBacklog = WebhookKey &
  Pick<WebhookRow, "events"> & { readonly first: number; readonly last: number };

export function readOrderBacklogs(sql: Sql, maxEvents: number): Promise<OrderBacklog[]> {
  return sql.rows(
    `SELECT tenant_id AS "tenantId", id, events, order_position + 1 AS first, least(p.position, order_position + $1) AS last
     FROM api.webhooks JOIN catalog.order_event_positions p USING (tenant_id)
     WHERE events && '{orders,oversells}' AND order_position < p.position`,
    [maxEvents],
  );
}

export async function claimOrderBacklog(transaction: Sql, backlog: OrderBacklog): Promise<boolean> {
  const claimed = await transaction.rows(
    "UPDATE api.webhooks SET order_position = $4 WHERE (tenant_id, id, order_position + 1) = ($1, $2, $3) RETURNING 1",
    [backlog.tenantId, backlog.id, backlog.first, backlog.last],
  );
  return claimed.length > 0;
}

/** The days are the seller's own, written as 2027-03-01. */
type DueDigest = WebhookKey & Record<"timeZone" | "today" | "yesterday", string>;

export function readDueDigests(sql: Sql): Promise<DueDigest[]> {
  return sql.rows(
    `SELECT w.tenant_id AS "tenantId", w.id, t.time_zone AS "timeZone",
       to_char(today, 'YYYY-MM-DD') AS today, to_char(today - 1, 'YYYY-MM-DD') AS yesterday
     FROM api.webhooks w JOIN catalog.tenants t ON t.id = w.tenant_id, api.digest_day(now(), t.time_zone, w.digest_hour) today
     WHERE 'digest' = ANY(w.events) AND w.digest_day < today`,
  );
}

/** The day only rises, so no restart or change of clocks sends one twice. */
export async function claimDigest(transaction: Sql, { tenantId, id, today }: DueDigest): Promise<boolean> {
  const claimed = await transaction.rows(
    "UPDATE api.webhooks SET digest_day = $3 WHERE (tenant_id, id) = ($1, $2) AND digest_day < $3 RETURNING 1",
    [tenantId, id, today],
  );
  return claimed.length > 0;
}

// Naming the kinds lets the ledger's index of dirty rows find one tenant's.
const holdsOf = (tenant: string): string => `(
  SELECT account, kind, code, sku, hashtextextended(concat_ws('/', account, kind, target, code, value, extract(epoch FROM since)), 0) AS hash
  FROM delivery.holds WHERE kind IN ('stock', 'price', 'content') AND tenant_id = ${tenant})`;

/**
 * Counts the new holds of the webhooks that are due a check. A mass change reaches the ledger over many batches, so
 * they are ready to be told only once a check finds as many as the one before, or they have kept coming for five minutes.
 */
export function checkForNewHolds(
  transaction: Sql,
  limit: number,
): Promise<(WebhookKey & { isReady: boolean })[]> {
  return transaction.rows(
    `WITH due AS MATERIALIZED (
       SELECT tenant_id, id, told_holds, untold_holds AS before FROM api.webhooks
       WHERE 'holds' = ANY(events) AND holds_due_at <= now() ORDER BY holds_due_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
     UPDATE api.webhooks w SET holds_due_at = now() + interval '15 seconds', untold_holds = untold.count,
       untold_since = CASE WHEN untold.count > 0 THEN coalesce(untold_since, now()) END
     FROM due, LATERAL (
       SELECT count(*) FROM (SELECT hash FROM ${holdsOf("due.tenant_id")} h EXCEPT SELECT unnest(due.told_holds)) fresh) untold
     WHERE (w.tenant_id, w.id) = (due.tenant_id, due.id)
     RETURNING w.tenant_id AS "tenantId", w.id,
       untold.count > 0 AND (untold.count = due.before OR untold_since < now() - interval '5 minutes') AS "isReady"`,
    [limit],
  );
}

/** Not a join: the planner expects few rows on both sides, and would compare each of 50,000 with each. */
export function claimNewHolds(
  transaction: Sql,
  { tenantId, id }: WebhookKey,
): Promise<{ account: string; kind: string; code: string; count: number; skus: string[] }[]> {
  return transaction.rows(
    `WITH held AS MATERIALIZED ${holdsOf("$1")},
     told AS (
       UPDATE api.webhooks SET told_holds = ARRAY(SELECT hash FROM held), untold_holds = 0, untold_since = NULL
       WHERE (tenant_id, id) = ($1, $2))
     SELECT account, kind, code, count(*), (array_agg(DISTINCT sku ORDER BY sku))[:10] AS skus
     FROM (
       SELECT *, count(*) OVER (PARTITION BY hash) AS occurrences FROM (
         TABLE held UNION ALL
         SELECT NULL, NULL, NULL, NULL, unnest(told_holds) FROM api.webhooks WHERE (tenant_id, id) = ($1, $2)) hashes) counted
     WHERE occurrences = 1 AND account IS NOT NULL
     GROUP BY account, kind, code ORDER BY count(*) DESC, account, kind, code`,
    [tenantId, id],
  );
}
