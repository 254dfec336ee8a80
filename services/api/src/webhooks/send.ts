// Delivers queued messages, at least once and in order: a replica leases a webhook, and deletes its oldest message
// only when the receiver has taken it. Each webhook has a task and a connection of its own, so none waits for another.

import type { Sql } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { backoffMs, repeat } from "@shelfsync/runtime";

import type { AddressPolicy } from "./addresses";
import { Line, type Failure, type SignedMessage } from "./post";
import { openEndpoint, type WebhookKey } from "./store";

const LOOK_EVERY_MS = 500;
/** Well over the longest attempt. */
const LEASED_UNTIL = "now() + interval '1 minute'";
const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 3_600_000;
const LEASED = "(tenant_id, id, lease_id) = ($1, $2, $3)";

interface Lease extends WebhookKey {
  readonly leaseId: string;
  readonly sealed: Buffer;
}

interface Queued extends SignedMessage {
  readonly queueId: number;
  readonly failures: number;
}

const valuesOf = ({ tenantId, id, leaseId }: Lease): string[] => [tenantId, id, leaseId];

export async function sendMessages(context: Context, policy: AddressPolicy): Promise<void> {
  const { database, log, signal } = context;
  const tasks = new Set<Promise<unknown>>();
  await repeat({ name: "sending webhooks", log, signal }, async () => {
    for (const lease of await leaseDueWebhooks(database)) {
      const task = drain(context, policy, lease)
        .catch((error: unknown) =>
          log.error(
            { err: error, tenant: lease.tenantId, webhook: lease.id },
            "sending a webhook failed and will be retried",
          ),
        )
        .finally(() => tasks.delete(task));
      tasks.add(task);
    }
    return LOOK_EVERY_MS;
  });
  await Promise.all(tasks);
}

async function drain(
  { database, keyring, log, signal }: Context,
  policy: AddressPolicy,
  lease: Lease,
): Promise<void> {
  let line: Line | undefined;
  const attempt = async (message: Queued): Promise<Failure | undefined> => {
    try {
      line ??= new Line(openEndpoint(keyring, lease, lease.sealed), policy);
    } catch {
      return { error: "Its secret was sealed with a key that is not in SHELFSYNC_ENCRYPTION_KEYS." };
    }
    return line.post(message, signal);
  };
  try {
    for (let message; (message = await takeOldest(database, lease));) {
      const failure = await attempt(message);
      if (!failure) await saveDelivery(database, lease, message);
      // Our own shutdown is no fault of the receiver's.
      else if (!signal.aborted) {
        log.warn(
          { tenant: lease.tenantId, webhook: lease.id, detail: failure.error },
          "a webhook was not delivered",
        );
        await saveFailure(database, lease, message, failure);
      }
      if (failure || signal.aborted) break;
    }
  } finally {
    await line?.close();
  }
  await database.rows(
    `UPDATE api.webhooks SET lease_id = NULL, leased_until = NULL WHERE ${LEASED}`,
    valuesOf(lease),
  );
}

function leaseDueWebhooks(sql: Sql): Promise<Lease[]> {
  return sql.rows<Lease>(
    `WITH due AS MATERIALIZED (
       SELECT tenant_id, id FROM api.webhooks w,
         LATERAL (SELECT FROM api.webhook_messages m WHERE (m.tenant_id, m.webhook_id) = (w.tenant_id, w.id) LIMIT 1) waiting
       WHERE coalesce(greatest(retry_at, leased_until) <= now(), true) FOR NO KEY UPDATE OF w SKIP LOCKED)
     UPDATE api.webhooks w SET lease_id = gen_random_uuid(), leased_until = ${LEASED_UNTIL}
     FROM due WHERE (w.tenant_id, w.id) = (due.tenant_id, due.id)
     RETURNING w.tenant_id AS "tenantId", w.id, lease_id AS "leaseId", sealed_secret AS sealed`,
  );
}

/** Renews the lease. It gives nothing once that is lost, or the webhook has been pointed elsewhere. */
async function takeOldest(sql: Sql, lease: Lease): Promise<Queued | undefined> {
  const [oldest] = await sql.rows<Queued>(
    `WITH renewed AS (UPDATE api.webhooks SET leased_until = ${LEASED_UNTIL} WHERE ${LEASED} AND sealed_secret = $4 RETURNING failures)
     SELECT id AS "queueId", message_id AS "messageId", body, failures FROM renewed,
       (SELECT * FROM api.webhook_messages WHERE (tenant_id, webhook_id) = ($1, $2) ORDER BY id LIMIT 1) oldest`,
    [...valuesOf(lease), lease.sealed],
  );
  return oldest;
}

async function saveDelivery(sql: Sql, lease: Lease, { queueId }: Queued): Promise<void> {
  await sql.rows(
    `WITH ours AS (
       UPDATE api.webhooks SET delivered_at = now(), failures = 0, failing_since = NULL, error = NULL, retry_at = NULL
       WHERE ${LEASED} RETURNING 1)
     DELETE FROM api.webhook_messages USING ours WHERE (tenant_id, webhook_id, id) = ($1, $2, $4)`,
    [...valuesOf(lease), queueId],
  );
}

/** A failure of the URL that a webhook had before does not put off the first try of its new one. */
async function saveFailure(
  sql: Sql,
  lease: Lease,
  { failures }: Queued,
  { error, retryAfterMs = 0 }: Failure,
): Promise<void> {
  const restMs = Math.max(
    backoffMs(failures + 1, FIRST_RETRY_MS, LONGEST_RETRY_MS),
    Math.min(retryAfterMs, LONGEST_RETRY_MS),
  );
  await sql.rows(
    `UPDATE api.webhooks SET failures = failures + 1, failing_since = coalesce(failing_since, now()), error = $5,
       retry_at = now() + $6 * interval '1 ms'
     WHERE ${LEASED} AND sealed_secret = $4`,
    [...valuesOf(lease), lease.sealed, error, restMs],
  );
}
