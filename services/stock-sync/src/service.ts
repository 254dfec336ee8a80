import { LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL } from "@shelfsync/catalog";
import { topics } from "@shelfsync/events";
import { runLane } from "@shelfsync/lanes";
import {
  foldDesired,
  observeBacklog,
  ORDER_CAUSES,
  readOrderFreshnessMs,
  stockValue,
} from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { positiveInteger, readSettings, type Service } from "@shelfsync/runtime";
import { serveAccounts } from "@shelfsync/workers";

import { openGate } from "./open-gate";
import { polledGate } from "./polled-gate";
import { readBackGate } from "./read-back-gate";
import { stockPolicy } from "./stock-policy";

export async function start(service: Service): Promise<void> {
  const { SHELFSYNC_FALL_DEADLINE_MS } = readSettings({
    /** How long a fall in stock waits for orders. */
    SHELFSYNC_FALL_DEADLINE_MS: positiveInteger(30_000),
  });
  const settings = { freshMs: readOrderFreshnessMs(), fallDeadlineMs: SHELFSYNC_FALL_DEADLINE_MS };
  const database = await serveAccounts(service, {
    name: "stock-sync",
    topic: topics.desiredStock,
    marketplaces: MARKETPLACES,
    wakeChannels: [LANE_WAKE_CHANNEL, ORDERS_POLLED_CHANNEL],
    consume: (sql, records) => foldDesired(sql, "stock", records, stockValue),
    isUrgent: (record) => record.quantity === 0 || ORDER_CAUSES.has(record.cause),
    async work(context, marketplace) {
      const link = context.link("stock");
      const [writer, reader, orders] = [
        marketplace.stockWriter(link),
        marketplace.stockReader(link),
        marketplace.orderFeed?.(link),
      ];
      const gate = !orders
        ? openGate(context, writer)
        : orders.lagMs
          ? readBackGate(context, reader, settings, writer)
          : polledGate(context, reader, settings, writer.maxItems);
      await Promise.all([runLane(context, link, stockPolicy(context, writer, gate)), gate.watch?.()]);
    },
  });
  observeBacklog(database, "stock");
}
