// A webhook's own row.

import { columnsOf, type Sql } from "@shelfsync/catalog";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

export interface WebhookKey {
  readonly tenantId: string;
  readonly id: string;
}

export const webhookState = z.object({
  id: z.string(),
  events: z.array(z.enum(["orders", "oversells", "requests", "holds", "digest"])),
  digestHour: z.int().min(0).max(23).describe("When the digest goes, in the seller's time zone"),
  createdAt: z.date(),
  state: z.enum(["ok", "retrying", "failing"]).describe("`failing` from the third failure in a row"),
  waiting: z.int().describe("Messages not yet delivered"),
  deliveredAt: z.date().nullable().describe("When it last took a message"),
  failures: z.int(),
  failingSince: z.date().nullable(),
  error: z.string().nullable(),
  retryAt: z.date().nullable(),
});
export type WebhookRow = z.infer<typeof webhookState> & WebhookKey & { readonly sealed: Buffer };

export function readWebhookRows(sql: Sql, tenantId: string, id?: string): Promise<WebhookRow[]> {
  return sql.rows(
    `SELECT tenant_id AS "tenantId", ${columnsOf(webhookState)}, sealed_secret AS sealed FROM api.webhooks w,
       LATERAL (SELECT count(*) AS waiting FROM api.webhook_messages m WHERE (m.tenant_id, m.webhook_id) = (w.tenant_id, w.id)) m
     WHERE tenant_id = $1 AND id = coalesce($2, id) ORDER BY id`,
    [tenantId, id],
  );
}

/** Makes other transactions that add one for this tenant wait, so that the count stays true. */
export async function lockAndCountWebhooks(transaction: Sql, tenantId: string): Promise<number> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.webhooks/' || $1, 0))", [
    tenantId,
  ]);
  return (await transaction.rows("SELECT FROM api.webhooks WHERE tenant_id = $1", [tenantId])).length;
}

/** It starts after the tenant's newest order event, and with the next digest. */
export async function insertWebhook(
  sql: Sql,
  {
    tenantId,
    id,
    sealed,
    events,
    digestHour,
  }: Pick<WebhookRow, keyof WebhookKey | "sealed" | "events" | "digestHour">,
): Promise<void> {
  await sql.rows(
    `INSERT INTO api.webhooks (tenant_id, id, sealed_secret, events, digest_hour, digest_day, order_position)
     SELECT id, $2, $3, $4, $5, api.digest_day(now(), time_zone, $5), coalesce(p.position, 0)
     FROM catalog.tenants t LEFT JOIN catalog.order_event_positions p ON p.tenant_id = t.id WHERE id = $1`,
    [tenantId, id, sealed, [...new Set(events)], digestHour],
  );
}

/** Ends its backoff. With `sealed`, it also gets another endpoint. */
export async function makeDueNow(sql: Sql, { tenantId, id }: WebhookKey, sealed?: Buffer): Promise<void> {
  await sql.rows(
    "UPDATE api.webhooks SET retry_at = NULL, sealed_secret = coalesce($3, sealed_secret) WHERE (tenant_id, id) = ($1, $2)",
    [tenantId, id, sealed],
  );
}

export async function deleteWebhook(sql: Sql, { tenantId, id }: WebhookKey): Promise<{ id: string }> {
  const [deleted] = await sql.rows<{ id: string }>(
    "DELETE FROM api.webhooks WHERE (tenant_id, id) = ($1, $2) RETURNING id",
    [tenantId, id],
  );
  return found(deleted, `webhook ${id}`);
}

export async function countFailingWebhooks(sql: Sql): Promise<number> {
  return (await sql.rows("SELECT FROM api.webhooks WHERE state = 'failing'")).length;
}
