import { pruneBreakerMoves } from "@shelfsync/breaker";
import { dropLostSlots, pruneDismissedItems, pruneTable, type Sql } from "@shelfsync/catalog";
import { REPLICATION_SLOTS, restartFailedConnectors } from "@shelfsync/events";
import { prunePastPrices } from "@shelfsync/ledger";
import { httpUrl, positiveInteger, readSettings, repeat, type Service } from "@shelfsync/runtime";
import { pruneUnreadableReplies, pruneVendorCache } from "@shelfsync/transport";
import { observeSetAside } from "@shelfsync/workers";

import { observeStream } from "./stream-gauges";

const PRUNE_INTERVAL_MS = 600_000;
const CONNECTOR_CHECK_MS = 5000;

interface HousekeepingSettings {
  readonly connectUrl: string;
  readonly retentionDays: number;
  readonly historyDays: number;
}

export function readHousekeepingSettings(): HousekeepingSettings {
  const {
    SHELFSYNC_CONNECT_URL: connectUrl,
    SHELFSYNC_EVENT_RETENTION_DAYS: retentionDays,
    SHELFSYNC_HISTORY_RETENTION_DAYS: historyDays,
  } = readSettings({
    /** Kafka Connect. A login goes in the address, percent-encoded. The API needs it only for sellers' connectors. */
    SHELFSYNC_CONNECT_URL: httpUrl,
    /** How long rows stay in `delivery.audit`, `catalog.order_events` and `catalog.sales`. */
    SHELFSYNC_EVENT_RETENTION_DAYS: positiveInteger(30),
    /** How long rows stay in `catalog.history` and `catalog.stock_movements`. */
    SHELFSYNC_HISTORY_RETENTION_DAYS: positiveInteger(730),
  });
  return { connectUrl, retentionDays, historyDays };
}

/** Keeps the change stream running and the event tables bounded. Every replica may do both. */
export function runHousekeeping(
  sql: Sql,
  { connectUrl, retentionDays, historyDays }: HousekeepingSettings,
  { log, signal }: Service,
): Promise<unknown> {
  observeStream(sql, connectUrl);
  observeSetAside(sql);
  return Promise.all([
    repeat({ name: "pruning events", log, signal }, async () => {
      await pruneVendorCache(sql);
      await pruneBreakerMoves(sql);
      await pruneUnreadableReplies(sql);
      await pruneDismissedItems(sql, retentionDays);
      const pruned =
        (await pruneTable(sql, "catalog.sales", retentionDays)) +
        (await pruneTable(sql, "catalog.history", historyDays)) +
        (await prunePastPrices(sql)) +
        (await pruneTable(sql, "catalog.stock_movements", historyDays)) +
        (await pruneTable(sql, "delivery.audit", retentionDays)) +
        (await pruneTable(sql, "catalog.order_events", retentionDays));
      return pruned > 0 ? 100 : PRUNE_INTERVAL_MS;
    }),
    repeat({ name: "checking the connectors", log, signal }, async () => {
      for (const slot of await dropLostSlots(sql, REPLICATION_SLOTS))
        log.error({ slot }, "dropped a lost replication slot");
      for (const failure of await restartFailedConnectors(connectUrl))
        log.error(failure, "restarted a failed connector");
      return CONNECTOR_CHECK_MS;
    }),
  ]);
}
