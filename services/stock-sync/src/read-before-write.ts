// The read-back gate lets a figure through on a fresh reading of the live quantity. This takes those readings,
// as an activity of its own, so that a slow one never delays a zero.

import { databaseNow } from "@shelfsync/catalog";
import { shownStock } from "@shelfsync/domain";
import {
  alreadyShown,
  decideRows,
  saveObservations,
  selectUnread,
  toStockTarget,
  type UnreadRow,
} from "@shelfsync/ledger";
import type { StockReader } from "@shelfsync/ports";
import { reportUnreadableCounts } from "@shelfsync/transport";
import type { AccountContext, AccountFaults, Activity } from "@shelfsync/workers";
import { partition } from "es-toolkit";

/** `lastMs` is how long a reading lets a write through. */
export function readBeforeWrite(
  context: AccountContext,
  reader: StockReader,
  maxQuantity: number,
  lastMs: number,
): Activity {
  const { database, account, clock } = context;
  const lane = { ...account, kind: "stock" } as const;
  /** When each target's count was last unreadable. With no reading, a raise waits and a fall goes at its deadline. */
  const unreadableAtMs = new Map<string, number>();

  async function readNextBatch(faults: AccountFaults): Promise<number> {
    for (const [target, atMs] of unreadableAtMs)
      if (clock.nowMs() - atMs > lastMs) unreadableAtMs.delete(target);
    const rows = await selectUnread(database, lane, lastMs, [...unreadableAtMs.keys()]);
    if (rows.length === 0) return Infinity;
    await read(rows);
    await faults.clear();
    return 0;
  }

  async function read(rows: readonly UnreadRow[]): Promise<void> {
    const readAt = await databaseNow(database);
    const live = await reader.read(rows.map(toStockTarget));
    const [unreadable, readable] = partition(rows, ({ target }) => live.get(target)?.quantity === null);
    for (const { target } of unreadable) unreadableAtMs.set(target, clock.nowMs());
    await reportUnreadableCounts(database, account, unreadable);

    const shown = (row: UnreadRow): number =>
      shownStock(live.get(row.target)?.quantity ?? 0, row.value, maxQuantity);
    const observations = readable.map((row) => ({ target: row.target, value: shown(row), detail: null }));
    await saveObservations(database, lane, observations, readAt);
    const confirmations = readable
      .filter((row) => row.settled && shown(row) === row.value)
      .map((row) => alreadyShown(row, "The marketplace has this quantity"));
    await decideRows(context, "stock", confirmations);
    context.wake(lane.kind);
  }

  return { name: "reading stock before writes", step: readNextBatch };
}
