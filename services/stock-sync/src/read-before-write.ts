// The read-back gate lets a figure through on a fresh reading of the live quantity. This takes those readings,
// in a loop beside the lane, so that a slow one never delays a zero.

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
import { Alarm, repeat, sleep } from "@shelfsync/runtime";
import { reportUnreadableCounts } from "@shelfsync/transport";
import { AccountFaults, type AccountContext } from "@shelfsync/workers";
import { partition } from "es-toolkit";

interface Readings {
  /** How long a reading lets a write through. */
  readonly lastMs: number;
  /** Wakes the loop. */
  readonly request: () => void;
  readonly run: () => Promise<void>;
}

/** In vendor time. Long enough for a bulk change to gather. */
const READINGS_LAST_MS = 30_000;
const IDLE_MS = 30_000;
const ACTIVITY = "reading stock before writes";

export function readBeforeWrite(
  context: AccountContext,
  reader: StockReader,
  maxQuantity: number,
  freshMs: number,
): Readings {
  const { database, account, log, signal } = context;
  const lane = { ...account, kind: "stock" } as const;
  const lastMs = Math.max(freshMs, READINGS_LAST_MS / account.speed);
  const alarm = new Alarm();
  const faults = new AccountFaults(database, log, account, ACTIVITY);
  /** When each target's count was last unreadable. With no reading, a raise waits and a fall goes at its deadline. */
  const unreadableAtMs = new Map<string, number>();

  async function readNextBatch(): Promise<number> {
    for (const [target, atMs] of unreadableAtMs)
      if (performance.now() - atMs > lastMs) unreadableAtMs.delete(target);
    const rows = await selectUnread(database, lane, lastMs, [...unreadableAtMs.keys()]);
    if (rows.length === 0) return IDLE_MS;
    await sleep(await faults.watch(() => read(rows)), signal);
    return 0;
  }

  async function read(rows: readonly UnreadRow[]): Promise<void> {
    const readAt = await databaseNow(database);
    const live = await reader.read(rows.map(toStockTarget));
    const [unreadable, readable] = partition(rows, ({ target }) => live.get(target)?.quantity === null);
    for (const { target } of unreadable) unreadableAtMs.set(target, performance.now());
    await reportUnreadableCounts(database, account, unreadable);

    const shown = (row: UnreadRow): number =>
      shownStock(live.get(row.target)?.quantity ?? 0, row.value, maxQuantity);
    const observations = readable.map((row) => ({ target: row.target, value: shown(row), detail: null }));
    await saveObservations(database, lane, observations, readAt);
    const confirmations = readable
      .filter((row) => row.settled && shown(row) === row.value)
      .map((row) => alreadyShown(row, "The marketplace has this quantity"));
    await decideRows(context, "stock", confirmations);
    context.alarm.ring();
  }

  return {
    lastMs,
    request: () => alarm.ring(),
    run: () => repeat({ name: ACTIVITY, log, signal, alarm }, readNextBatch),
  };
}
