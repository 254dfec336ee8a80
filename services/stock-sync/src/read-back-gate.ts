// For a marketplace that lists its orders minutes late. No poll can vouch for a figure there, so the live
// quantity is read first and caps it: a lower figure goes at once, an equal one needs no write, and a higher
// one waits until the live quantity has stood still since a time that the known orders cover.

import { databaseNow, type Sql } from "@shelfsync/catalog";
import { shownStock } from "@shelfsync/domain";
import {
  BACKLOG,
  decideRows,
  DUE_COLUMNS,
  laneValues,
  MOST_URGENT_FIRST,
  OBSERVED_IS_NEWER,
  READY_AT,
  reflectsOrders,
  saveObservations,
  type Decision,
  type DueRow,
  type LaneKey,
} from "@shelfsync/ledger";
import type { StockReader, StockWriter } from "@shelfsync/ports";
import { Alarm, repeat, sleep } from "@shelfsync/runtime";
import { reportUnreadableCounts } from "@shelfsync/transport";
import { AccountFaults, type AccountContext } from "@shelfsync/workers";

import { OVERDUE_FALL, READY, toTarget, type GateSettings, type OrderGate } from "./order-gate";

/** How long a reading lets a write through, in vendor time. Long enough for a bulk change to gather. */
const READING_LASTS_MS = 30_000;
const READ_AT_ONCE = 100;
const IDLE_REST_MS = 30_000;

const feed = (column: string): string =>
  `(SELECT f.${column} FROM catalog.order_feeds f WHERE (f.tenant_id, f.account) = ($2, $3))`;

const WAS_READ = `(${OBSERVED_IS_NEWER} AND l.observed_at >= l.changed_at)`;
/** $4 is how long a reading lasts. */
const JUST_READ = `(${OBSERVED_IS_NEWER} AND l.observed_at > now() - $4 * interval '1 ms')`;
/** After a lost write even an equal figure is sent again (G2). */
const NO_RAISE =
  "(l.observed_value > l.value OR (l.observed_value = l.value AND l.resend_after IS NOT NULL))";
const EXPLAINED = `(l.observed_value < l.value AND l.differs_since <= ${feed("covered_until")} AND ${reflectsOrders("l")})`;
/** A fall whose reading never came. An earlier reading under it shows that it may be a raise. */
const BLIND_FALL = `(${OVERDUE_FALL} AND (${WAS_READ} OR (${OBSERVED_IS_NEWER} AND l.observed_value < l.value)) IS NOT TRUE
  AND l.changed_at < now() - $5 * interval '1 ms')`;
const GATE_OPEN = `(${JUST_READ} AND (${NO_RAISE} OR (${EXPLAINED} AND l.observed_at > ${feed("polled_at")})))`;

export function readBackGate(
  context: AccountContext,
  reader: StockReader,
  settings: GateSettings,
  writer: StockWriter,
): OrderGate {
  const { database, account, log, signal } = context;
  const lane = { ...account, kind: "stock" } as const;
  const readingMs = Math.max(settings.freshMs, READING_LASTS_MS / account.speed);
  const wanted = new Alarm();
  /** When each target's count was last unreadable. With no reading, a raise waits and a fall goes at its deadline. */
  const unreadableAtMs = new Map<string, number>();

  async function read(rows: readonly (DueRow & { settled: boolean })[]): Promise<void> {
    const readAt = await databaseNow(database);
    const live = await reader.read(rows.map(toTarget));
    const unreadable = rows.filter(({ target }) => live.get(target)?.quantity === null);
    for (const { target } of unreadable) unreadableAtMs.set(target, performance.now());
    await reportUnreadableCounts(database, account, unreadable);
    const sightings = rows
      .filter(({ target }) => !unreadableAtMs.has(target))
      .map((row) => ({
        row,
        target: row.target,
        value: shownStock(live.get(row.target)?.quantity ?? 0, row.value, writer.maxQuantity),
        detail: null,
      }));
    await saveObservations(
      database,
      lane,
      sightings.map(({ target, value, detail }) => ({ target, value, detail })),
      readAt,
    );
    const outcome = {
      status: "confirmed",
      code: "already-shown",
      message: "The marketplace has this quantity",
    } as const;
    const shown = sightings.filter(({ row, value }) => row.settled && value === row.value);
    await decideRows(
      context,
      "stock",
      shown.map(({ row }): Decision => ({ row, stage: "send", outcome })),
    );
    context.alarm.ring();
  }

  const due = (): Promise<DueRow[]> =>
    database.rows<DueRow>(
      `SELECT ${DUE_COLUMNS} FROM ${BACKLOG}
       WHERE ${READY} AND (l.value = 0 OR ${GATE_OPEN} OR ${BLIND_FALL})
       ${MOST_URGENT_FIRST} LIMIT $6`,
      [...laneValues(lane), readingMs, settings.fallDeadlineMs, writer.maxItems],
    );

  return {
    prepare() {
      wanted.ring();
      return due();
    },
    due,
    watch() {
      const faults = new AccountFaults(database, log, account, "reading stock before writes");
      return repeat({ name: "reading stock before writes", log, signal, alarm: wanted }, async () => {
        for (const [target, atMs] of unreadableAtMs)
          if (performance.now() - atMs > readingMs) unreadableAtMs.delete(target);
        const rows = await selectUnread(database, lane, readingMs, [...unreadableAtMs.keys()]);
        if (rows.length === 0) return IDLE_REST_MS;
        await sleep(await faults.watch(() => read(rows)), signal);
        return 0;
      });
    },
  };
}

/** Rows that a reading could let through, or start the wait of. A raise that waits for orders is not read meanwhile. */
function selectUnread(
  sql: Sql,
  lane: LaneKey,
  readingMs: number,
  skippedTargets: readonly string[],
): Promise<(DueRow & { settled: boolean })[]> {
  return sql.rows(
    `SELECT ${DUE_COLUMNS}, l.resend_after IS NULL AS settled FROM delivery.ledger l
     WHERE ${READY} AND l.value > 0 AND ${GATE_OPEN} IS NOT TRUE AND l.target <> ALL($5)
       AND (${WAS_READ} AND l.observed_value < l.value AND l.differs_since IS NOT NULL AND ${EXPLAINED} IS NOT TRUE) IS NOT TRUE
     ORDER BY l.priority, greatest(l.observed_at, ${READY_AT}) LIMIT ${READ_AT_ONCE}`,
    [...laneValues(lane), readingMs, skippedTargets],
  );
}
