import { randomUUID } from "node:crypto";

import type { Sql } from "@shelfsync/catalog";
import { backoffMs, sleep } from "@shelfsync/runtime";

interface Slots {
  readonly key: string;
  readonly count: number;
  /** After this long a slot is free again, though its holder has died. */
  readonly holdMs: number;
}

/** A semaphore: runs `work` in one of a number of slots that all services and replicas share. */
export async function withInFlightSlot<T>(
  sql: Sql,
  slots: Slots,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const holder = randomUUID();
  for (let tries = 1; !(await takeSlot(sql, slots, holder)); tries++) {
    await sleep(backoffMs(tries, 5, 100), signal);
    signal.throwIfAborted();
  }
  try {
    return await work();
  } finally {
    // The reply matters more than the slot, which frees itself.
    await sql
      .rows("DELETE FROM delivery.in_flight WHERE (key, holder) = ($1, $2)", [slots.key, holder])
      .catch(() => undefined);
  }
}

async function takeSlot(sql: Sql, { key, count, holdMs }: Slots, holder: string): Promise<boolean> {
  const taken = await sql.rows(
    `INSERT INTO delivery.in_flight AS f (key, place, holder, held_until)
     SELECT $1, n, $3, now() + $4 * interval '1 ms' FROM generate_series(1, $2::int) n
     WHERE NOT EXISTS (SELECT FROM delivery.in_flight WHERE (key, place) = ($1, n) AND held_until > now())
     ORDER BY random() LIMIT 1
     ON CONFLICT (key, place) DO UPDATE SET holder = excluded.holder, held_until = excluded.held_until WHERE f.held_until <= now()
     RETURNING 1`,
    [key, count, holder, holdMs],
  );
  return taken.length > 0;
}
