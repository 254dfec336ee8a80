// The database as many accounts share it: their statements go in batches, and their work takes turns at a few connections.
// Urgent accounts have a sharing of their own, and so do not queue behind routine work (G7).

import type { Clock } from "@shelfsync/runtime";
import { chunk, once, Semaphore } from "es-toolkit";
import type { QueryResultRow } from "pg";

import { scaledToPool, type Database, type SharedValue, type Sql } from "../database";
import { runAlone, runCalls, withoutWaiting } from "./shared-statements";

/** Enough to keep one process busy. */
const SLOTS = 4;
/** After this long a statement gives up its slot, so that a slow one delays no other account (G8). */
const LONGEST_SLOT_MS = 200;
/** After a batch the next one gathers for this long for each further call that it had. So a lone account does not wait. */
const GATHER_MS_PER_CALL = 5;
/** Leaves turns of the event loop to the other sharing. */
const ANSWERS_PER_TURN = 100;

interface Batch {
  readonly skippingText: string;
  readonly calls: {
    readonly values: readonly SharedValue[];
    readonly resolve: (rows: QueryResultRow[] | Promise<QueryResultRow[]>) => void;
  }[];
  gathersUntilMs: number;
}

export interface SharedDatabase extends Database {
  /** The calls that are in a batch, gathering or under way. */
  openCalls(): number;
}

/** For a call that must wait for its own locks, and for nothing else. */
export const direct = (sql: Sql): Sql => sql.unshared ?? sql;

export function shareDatabase(database: Database, clock: Clock, longestGatherMs: number): SharedDatabase {
  const slots = new Semaphore(scaledToPool(SLOTS, database));
  const batches = new Map<string, Batch>();
  let openCalls = 0;

  async function inSlot<T>(work: () => Promise<T>): Promise<T> {
    await slots.acquire();
    const release = once(() => slots.release());
    const cancel = clock.after(LONGEST_SLOT_MS, release);
    return work().finally(() => {
      cancel();
      release();
    });
  }

  async function run(text: string, batch: Batch): Promise<void> {
    let calls: Batch["calls"] = [];
    const rows = await inSlot(async () => {
      calls = batch.calls.splice(0);
      batch.gathersUntilMs =
        clock.nowMs() + Math.min(longestGatherMs, (calls.length - 1) * GATHER_MS_PER_CALL);
      const all = calls.map(({ values }) => values);
      return runCalls(database, calls.length > 1 ? batch.skippingText : text, all);
    }).catch((error: unknown) => error as Error);
    // Each tries alone if the batch fails, so that no account gets another's failure (G8).
    const answer = async (index: number, values: readonly SharedValue[]): Promise<QueryResultRow[]> => {
      if (Array.isArray(rows)) return rows[index] ?? [];
      if (calls.length === 1) throw rows;
      return runAlone(shared, text, values);
    };
    for (const some of chunk([...calls.entries()], ANSWERS_PER_TURN)) {
      openCalls -= some.length;
      for (const [index, { values, resolve }] of some) resolve(answer(index, values));
      await new Promise<void>((resolve) => clock.after(0, resolve));
    }
  }

  const shared: SharedDatabase = {
    ...database,
    unshared: database,
    openCalls: () => openCalls,
    rows: (text, values) => inSlot(() => database.rows(text, values)),
    transaction: (work) => inSlot(() => database.transaction(work)),
    // A call joins only a batch that has not left, so it sees all that was committed before it was made.
    batch(text, values) {
      const batch = batches.get(text) ?? {
        skippingText: withoutWaiting(text),
        calls: [],
        gathersUntilMs: 0,
      };
      batches.set(text, batch);
      openCalls++;
      if (batch.calls.length === 0)
        clock.after(batch.gathersUntilMs - clock.nowMs(), () => void run(text, batch));
      return new Promise((resolve) => batch.calls.push({ values, resolve }));
    },
  };
  return shared;
}
