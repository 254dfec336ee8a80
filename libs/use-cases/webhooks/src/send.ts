// Delivers queued messages, at least once and in order: a replica leases a webhook, and deletes its oldest message
// only when the receiver has taken it. Each webhook has a task and a connection of its own, so none waits for another.

import type { AddressPolicy, Context } from "@shelfsync/context";
import { backoffMs, repeat } from "@shelfsync/runtime";
import { clamp } from "es-toolkit";

import { openEndpoint, Receiver, type Failure, type QueuedMessage } from "./receiver";
import {
  endLease,
  leaseDueWebhooks,
  saveDelivery,
  saveFailure,
  takeOldest,
  type Lease,
} from "./send-queries";

const POLL_INTERVAL_MS = 500;
const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 3_600_000;

export async function sendMessages(context: Context, policy: AddressPolicy): Promise<void> {
  const { database, signal } = context;
  const tasks = new Set<Promise<unknown>>();
  await repeat({ name: "sending webhooks", log: context.log, signal }, async () => {
    for (const lease of await leaseDueWebhooks(database)) {
      const log = context.log.child({ tenant: lease.tenantId, webhook: lease.id });
      const task = drain({ ...context, log }, policy, lease)
        .catch((error: unknown) => log.error({ err: error }, "sending a webhook failed and will be retried"))
        .finally(() => tasks.delete(task));
      tasks.add(task);
    }
    return POLL_INTERVAL_MS;
  });
  await Promise.all(tasks);
}

/** Sends a webhook's messages until one fails or none is left. */
async function drain(context: Context, policy: AddressPolicy, lease: Lease): Promise<void> {
  const { database, keyring, log, signal } = context;
  let receiver: Receiver | undefined;
  const attempt = async (message: QueuedMessage): Promise<Failure | undefined> => {
    try {
      receiver ??= new Receiver(openEndpoint(keyring, lease), policy);
    } catch {
      return { error: "Its secret was sealed with a key that is not in SHELFSYNC_ENCRYPTION_KEYS." };
    }
    return receiver.post(message, signal);
  };
  try {
    for (let message; (message = await takeOldest(database, lease));) {
      const failure = await attempt(message);
      if (!failure) await saveDelivery(database, lease, message.queueId);
      // Our own shutdown is no fault of the receiver's.
      else if (!signal.aborted) {
        log.warn({ detail: failure.error }, "a webhook was not delivered");
        await saveFailure(database, lease, failure.error, retryDelayMs(message.failures + 1, failure));
      }
      if (failure || signal.aborted) break;
    }
  } finally {
    await receiver?.close();
  }
  await endLease(database, lease);
}

/** The receiver's Retry-After can lengthen our backoff, but not beyond its limit. */
function retryDelayMs(failures: number, { retryAfterMs = 0 }: Failure): number {
  return clamp(retryAfterMs, backoffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), LONGEST_RETRY_MS);
}
