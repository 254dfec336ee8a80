import type { Sql } from "@shelfsync/catalog";

import type { WebhookKey } from "./queries";
import type { QueuedMessage } from "./receiver";

/** Well over the longest attempt. */
const LEASED_UNTIL = "now() + interval '1 minute'";
const LEASED = "(tenant_id, id, lease_id) = ($1, $2, $3)";

export interface Lease extends WebhookKey {
  readonly leaseId: string;
  readonly sealed: Buffer;
}

const valuesOf = ({ tenantId, id, leaseId }: Lease): string[] => [tenantId, id, leaseId];

export function leaseDueWebhooks(sql: Sql): Promise<Lease[]> {
  return sql.rows(
    `WITH due AS MATERIALIZED (
       SELECT tenant_id, id FROM api.webhooks w,
         LATERAL (SELECT FROM api.webhook_messages m WHERE (m.tenant_id, m.webhook_id) = (w.tenant_id, w.id) LIMIT 1) waiting
       WHERE coalesce(greatest(retry_at, leased_until) <= now(), true) FOR NO KEY UPDATE OF w SKIP LOCKED)
     UPDATE api.webhooks w SET lease_id = gen_random_uuid(), leased_until = ${LEASED_UNTIL}
     FROM due WHERE (w.tenant_id, w.id) = (due.tenant_id, due.id)
     RETURNING w.tenant_id AS "tenantId", w.id, lease_id AS "leaseId", sealed_secret AS sealed`,
  );
}

type Oldest = QueuedMessage & { readonly queueId: number; readonly failures: number };

/** Renews the lease. It gives nothing once that is lost, or the webhook has been pointed elsewhere. */
export async function takeOldest(sql: Sql, lease: Lease): Promise<Oldest | undefined> {
  const [oldest] = await sql.rows<Oldest>(
    `WITH renewed AS (UPDATE api.webhooks SET leased_until = ${LEASED_UNTIL} WHERE ${LEASED} AND sealed_secret = $4 RETURNING failures)
     SELECT id AS "queueId", message_id AS "messageId", body, failures FROM renewed,
       (SELECT * FROM api.webhook_messages WHERE (tenant_id, webhook_id) = ($1, $2) ORDER BY id LIMIT 1) oldest`,
    [...valuesOf(lease), lease.sealed],
  );
  return oldest;
}

export async function saveDelivery(sql: Sql, lease: Lease, queueId: number): Promise<void> {
  await sql.rows(
    `WITH ours AS (
       UPDATE api.webhooks SET delivered_at = now(), failures = 0, failing_since = NULL, error = NULL, retry_at = NULL
       WHERE ${LEASED} RETURNING 1)
     DELETE FROM api.webhook_messages USING ours WHERE (tenant_id, webhook_id, id) = ($1, $2, $4)`,
    [...valuesOf(lease), queueId],
  );
}

/** A failure of the URL that a webhook had before does not put off the first try of its new one. */
export async function saveFailure(sql: Sql, lease: Lease, error: string, delayMs: number): Promise<void> {
  await sql.rows(
    `UPDATE api.webhooks SET failures = failures + 1, failing_since = coalesce(failing_since, now()), error = $5,
       retry_at = now() + $6 * interval '1 ms'
     WHERE ${LEASED} AND sealed_secret = $4`,
    [...valuesOf(lease), lease.sealed, error, delayMs],
  );
}

export async function endLease(sql: Sql, lease: Lease): Promise<void> {
  await sql.rows(
    `UPDATE api.webhooks SET lease_id = NULL, leased_until = NULL WHERE ${LEASED}`,
    valuesOf(lease),
  );
}
