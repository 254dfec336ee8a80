// When a replica has more to do than it can, the accounts take turns at the database, and a sell-out goes ahead (G7).

import type { Database } from "@shelfsync/catalog";

/** Enough to keep one process busy. More would only lengthen every queue that a sell-out has to pass. */
const TURNS_AT_ONCE = 4;
/** A statement that is slow, or waits for a lock, holds up no other account for longer (G8). */
const LONGEST_TURN_MS = 20;
const HURRY_MS = 2000;

/** One account's place in the line. */
export interface Place {
  readonly database: Database;
  /** Lets the account past the line for a moment. */
  hurry(): void;
}

/** Gives a function that makes places. */
export function takeTurns(database: Database): () => Place {
  const line = new Set<{ readonly place: Place; start(): void }>();
  let running = 0;

  function serve(): void {
    for (const waiter of line) {
      if (running >= TURNS_AT_ONCE) return;
      line.delete(waiter);
      waiter.start();
    }
  }

  async function inTurn<T>(place: Place, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((resolve) => {
      line.add({
        place,
        start() {
          running++;
          resolve();
        },
      });
      serve();
    });
    let isOver = false;
    const end = (): void => {
      if (isOver) return;
      isOver = true;
      clearTimeout(timer);
      running--;
      serve();
    };
    const timer = setTimeout(end, LONGEST_TURN_MS);
    return work().finally(end);
  }

  return () => {
    let hurriesUntilMs = 0;
    const run = <T>(work: () => Promise<T>): Promise<T> =>
      performance.now() < hurriesUntilMs ? work() : inTurn(place, work);
    const place: Place = {
      database: {
        ...database,
        rows: (text, values) => run(() => database.rows(text, values)),
        transaction: (work) => run(() => database.transaction(work)),
      },
      hurry() {
        hurriesUntilMs = performance.now() + HURRY_MS;
        for (const waiter of line) if (waiter.place === place && line.delete(waiter)) waiter.start();
      },
    };
    return place;
  };
}
