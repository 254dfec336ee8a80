// Copies order events into each webhook's queue, where they outlast the retention if the receiver is down.

import type { Database, Sql } from "@shelfsync/catalog";
import type { Log } from "@shelfsync/runtime";

import { forEachSeller } from "@shelfsync/context";
import { readOrderEvents, type OrderEvent } from "../orders/events";
import { queueMessages, type EventKind, type Message, type WebhookKey } from "./store";

const EVENTS_PER_TURN = 500;

interface Backlog extends WebhookKey {
  readonly events: readonly EventKind[];
  readonly first: number;
  readonly last: number;
}

/** Gives each webhook that is behind one turn. Resolves to whether any has more to come. */
export async function queueOrderMessages(database: Database, log: Log): Promise<boolean> {
  let hasMore = false;
  await forEachSeller(log, "queueing order webhooks", await readBacklogs(database), async (backlog) => {
    await database.transaction((sql) => queueBacklog(sql, backlog));
    hasMore ||= backlog.last - backlog.first + 1 === EVENTS_PER_TURN;
  });
  return hasMore;
}

function readBacklogs(sql: Sql): Promise<Backlog[]> {
  return sql.rows<Backlog>(
    `SELECT tenant_id AS "tenantId", id, events, order_position + 1 AS first, least(p.position, order_position + $1) AS last
     FROM api.webhooks JOIN catalog.order_event_positions p USING (tenant_id)
     WHERE events && '{orders,oversells}' AND order_position < p.position`,
    [EVENTS_PER_TURN],
  );
}

async function queueBacklog(transaction: Sql, backlog: Backlog): Promise<void> {
  const { tenantId, id, first, last } = backlog;
  // Of several replicas, one finds the position as it read it.
  const claimed = await transaction.rows(
    "UPDATE api.webhooks SET order_position = $4 WHERE (tenant_id, id, order_position + 1) = ($1, $2, $3) RETURNING 1",
    [tenantId, id, first, last],
  );
  if (claimed.length === 0) return;
  const events = await readOrderEvents(transaction, tenantId, first, last);
  const missed = last - first + 1 - events.length;
  await queueMessages(transaction, backlog, [
    ...(missed > 0 ? [{ type: "orders.missed", timestamp: new Date(), data: { count: missed } }] : []),
    ...events.flatMap((event) => messagesOf(event, backlog.events)),
  ]);
}

function messagesOf(event: OrderEvent, kinds: readonly EventKind[]): Message[] {
  const isOversell =
    ["placed", "matched"].includes(event.type) &&
    event.order?.lines.some((line) => line.oversoldQuantity > 0 && line.openQuantity > 0);
  return [
    ...(kinds.includes("orders") ? [event.type.replaceAll("-", "_")] : []),
    ...(kinds.includes("oversells") && isOversell ? ["oversold"] : []),
  ].map((type) => ({ type: `order.${type}`, timestamp: event.at, data: event }));
}
