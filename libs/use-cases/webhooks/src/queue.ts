// Turns order events, new holds and the day's sales into messages in each webhook's queue.

import { readDailySales, readOrderEvents, type Database, type OrderEvent } from "@shelfsync/catalog";
import { forEachSeller, type Context } from "@shelfsync/context";
import { readInbox } from "@shelfsync/operations";
import type { Log } from "@shelfsync/runtime";
import { sum, sumBy } from "es-toolkit";

import * as queries from "./queue-queries";
import type { Message } from "./receiver";

const EVENTS_PER_BATCH = 500;
const HOLD_CHECKS_PER_BATCH = 20;
const INBOX_GROUPS_SHOWN = 20;

/**
 * Queues one batch for each webhook that is behind, and resolves to whether any has more to come.
 * The events are copied, so that they outlast their retention if the receiver is down.
 */
export async function queueOrderMessages(database: Database, log: Log): Promise<boolean> {
  let hasMore = false;
  const backlogs = await queries.readOrderBacklogs(database, EVENTS_PER_BATCH);
  await forEachSeller(log, "queueing order webhooks", backlogs, async (backlog) => {
    const expected = backlog.last - backlog.first + 1;
    await database.transaction(async (sql) => {
      if (!(await queries.claimOrderBacklog(sql, backlog))) return;
      const events = await readOrderEvents(sql, backlog.tenantId, backlog.first, backlog.last);
      const messages = events.flatMap((event) => messagesOf(event, backlog.events));
      if (events.length < expected)
        messages.unshift({ type: "orders.missed", data: { count: expected - events.length } });
      await queries.insertMessages(sql, backlog, messages);
    });
    hasMore ||= expected === EVENTS_PER_BATCH;
  });
  return hasMore;
}

function messagesOf(event: OrderEvent, subscribed: readonly string[]): Message[] {
  const isOversell =
    ["placed", "matched"].includes(event.type) &&
    event.order?.lines.some((line) => line.oversoldQuantity > 0 && line.openQuantity > 0);
  return [
    ...(subscribed.includes("orders") ? [event.type.replaceAll("-", "_")] : []),
    ...(subscribed.includes("oversells") && isOversell ? ["oversold"] : []),
  ].map((type) => ({ type: `order.${type}`, timestamp: event.at, data: event }));
}

/** Resolves to whether more webhooks may be due. */
export function queueHoldMessages(database: Database): Promise<boolean> {
  return database.transaction(async (sql) => {
    const checked = await queries.checkForNewHolds(sql, HOLD_CHECKS_PER_BATCH);
    for (const webhook of checked.filter(({ isReady }) => isReady)) {
      const groups = await queries.claimNewHolds(sql, webhook);
      const count = sumBy(groups, (group) => group.count);
      if (count > 0)
        await queries.insertMessages(sql, webhook, [{ type: "holds.added", data: { count, groups } }]);
    }
    return checked.length === HOLD_CHECKS_PER_BATCH;
  });
}

export async function queueDigests(context: Context): Promise<void> {
  const { database, log, signal } = context;
  await forEachSeller(log, "queueing a digest", await queries.readDueDigests(database), async (due) => {
    if (signal.aborted) return;
    const { tenantId, yesterday: day, timeZone } = due;
    const { items, causes } = await readInbox(context, tenantId, { limit: INBOX_GROUPS_SHOWN });
    const sales = await readDailySales(database, tenantId, day, timeZone);
    const data = { day, timeZone, sales, inbox: { count: sum(Object.values(causes)), groups: items } };
    await database.transaction(async (sql) => {
      if (await queries.claimDigest(sql, due))
        await queries.insertMessages(sql, due, [{ type: "digest.daily", data }]);
    });
  });
}
