// When a replica has more to do than it can, its accounts queue for the database, and a sell-out goes first (G7).

import type { Database } from "@shelfsync/catalog";
import { once } from "es-toolkit";

/** Enough to keep one process busy. More would only lengthen every queue that a sell-out has to pass. */
const CONCURRENCY = 4;
/** After this long a statement gives up its slot, so that a slow one delays no other account (G8). */
const LONGEST_SLOT_MS = 20;
const PRIORITY_LASTS_MS = 2000;

/** One account's way to the database. */
export interface QueueMember {
  readonly database: Database;
  /** Lets the account bypass the queue for a moment. */
  prioritize(): void;
}

/** Gives a function that adds a member. */
export function openFairQueue(database: Database): () => QueueMember {
  /** By the function that starts each waiting statement, oldest first. */
  const waiting = new Map<() => void, QueueMember>();
  let running = 0;

  function start(waiter: () => void): void {
    waiting.delete(waiter);
    running++;
    waiter();
  }

  function fillSlots(): void {
    for (const waiter of waiting.keys()) {
      if (running >= CONCURRENCY) return;
      start(waiter);
    }
  }

  async function enqueue<T>(member: QueueMember, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((resolve) => {
      waiting.set(resolve, member);
      fillSlots();
    });
    const release = once(() => {
      clearTimeout(timer);
      running--;
      fillSlots();
    });
    const timer = setTimeout(release, LONGEST_SLOT_MS);
    return work().finally(release);
  }

  return () => {
    let priorityUntilMs = 0;
    const run = <T>(work: () => Promise<T>): Promise<T> =>
      performance.now() < priorityUntilMs ? work() : enqueue(member, work);
    const member: QueueMember = {
      database: {
        ...database,
        rows: (text, values) => run(() => database.rows(text, values)),
        transaction: (work) => run(() => database.transaction(work)),
      },
      prioritize() {
        priorityUntilMs = performance.now() + PRIORITY_LASTS_MS;
        for (const [waiter, owner] of waiting) if (owner === member) start(waiter);
      },
    };
    return member;
  };
}
