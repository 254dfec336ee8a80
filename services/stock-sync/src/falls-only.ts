// A provisional listing's figure goes only just after a reading that shows more. It passes its order gate like any
// other, and is then read in an activity of its own, so that a slow reading never delays a zero.

import { databaseNow } from "@shelfsync/catalog";
import { judgeFall, shownStock } from "@shelfsync/domain";
import {
  decideRows,
  isFallsOnly,
  selectFalls,
  toStockTarget,
  withholdRows,
  type Decision,
  type DueRow,
  type FallRow,
} from "@shelfsync/ledger";
import type { StockReader } from "@shelfsync/ports";
import { reportUnreadableCounts } from "@shelfsync/transport";
import type { AccountContext, AccountFaults, Activity } from "@shelfsync/workers";
import { partition } from "es-toolkit";

const NAME = "reading provisional listings";
const READ_AT_ONCE = 100;
/** In vendor time. Meanwhile the row is not due, and so takes no other's place. */
const UNREAD_WAITS_MS = 30_000;
/** A reading is kept fresh for this long after the lane asked, since the write may wait for budget. */
const WANTED_FOR_MS = 120_000;

const UNREAD = {
  status: "deferred",
  code: "not-read",
  message: "Its stock may only fall, and the marketplace's quantity could not be read",
} as const;

interface FallsOnly {
  /** Leaves out the rows that may only fall and have no fresh reading above them, and has those read. */
  readonly screen: (rows: readonly DueRow[]) => DueRow[];
  readonly readings: Activity;
}

/** `lastMs` is how long a reading lets a write through. */
export function fallsOnly(
  context: AccountContext,
  reader: StockReader,
  maxQuantity: number,
  lastMs: number,
): FallsOnly {
  const { database, account, clock } = context;
  const lane = { ...account, kind: "stock" } as const;
  const wantedAtMs = new Map<string, number>();
  const passed = new Map<string, { version: number; atMs: number }>();

  function hasPassed({ target, changedVersion }: DueRow, withinMs: number): boolean {
    const pass = passed.get(target);
    return pass?.version === changedVersion && clock.nowMs() - pass.atMs < withinMs;
  }

  function screen(rows: readonly DueRow[]): DueRow[] {
    for (const { target } of rows.filter(isFallsOnly)) wantedAtMs.set(target, clock.nowMs());
    const [free, unread] = partition(rows, (row) => !isFallsOnly(row) || hasPassed(row, lastMs));
    if (unread.length > 0) context.wake(NAME);
    return free;
  }

  async function step(faults: AccountFaults): Promise<number> {
    if (wantedAtMs.size === 0) return faults.clear().then(() => Infinity);
    const targets = [...wantedAtMs.keys()];
    const rows = await selectFalls(database, lane, targets);
    const due = new Set(rows.map(({ target }) => target));
    for (const target of targets) {
      if (due.has(target) && clock.nowMs() - (wantedAtMs.get(target) ?? 0) < WANTED_FOR_MS) continue;
      wantedAtMs.delete(target);
      passed.delete(target);
    }
    const unread = rows.filter((row) => wantedAtMs.has(row.target) && !hasPassed(row, lastMs / 2));
    // A row that was not read before goes first, or refreshing would starve it.
    const batch = unread
      .sort((a, b) => Number(passed.has(a.target)) - Number(passed.has(b.target)))
      .slice(0, READ_AT_ONCE);
    if (batch.length > 0) await read(batch).finally(() => context.wake(lane.kind));
    await faults.clear();
    return unread.length > batch.length ? 0 : lastMs / 2;
  }

  const putOff = (row: DueRow): Decision => ({
    row,
    stage: "send",
    outcome: UNREAD,
    dueInMs: UNREAD_WAITS_MS / account.speed,
  });

  async function read(rows: readonly FallRow[]): Promise<void> {
    const readAt = await databaseNow(database);
    const live = await reader.read(rows.map(toStockTarget)).catch(async (error: unknown) => {
      await decideRows(context, "stock", rows.map(putOff));
      throw error;
    });
    const atMs = clock.nowMs();
    const [unreadable, readable] = partition(rows, ({ target }) => live.get(target)?.quantity === null);
    await reportUnreadableCounts(database, account, unreadable);

    const readings = readable.map((row) => ({
      row,
      shown: shownStock(live.get(row.target)?.quantity ?? 0, row.value, maxQuantity),
    }));
    const judged = Object.groupBy(readings, ({ row, shown }) =>
      judgeFall({ wanted: row.value, shown, arriving: row.arriving, mayBeOverwritten: row.doubtMs > 0 }),
    );
    for (const { target } of rows) passed.delete(target);
    for (const { row } of judged.send ?? []) passed.set(row.target, { version: row.changedVersion, atMs });
    await withholdRows(context, judged.withhold ?? [], readAt);
    await decideRows(context, "stock", [
      ...unreadable.map(putOff),
      ...(judged["read-again"] ?? []).map(({ row }): Decision => ({
        row,
        stage: "send",
        dueInMs: row.doubtMs,
      })),
    ]);
  }

  return { screen, readings: { name: NAME, step } };
}
