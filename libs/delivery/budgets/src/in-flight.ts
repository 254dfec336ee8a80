import { randomUUID } from "node:crypto";

import type { Sql } from "@shelfsync/catalog";
import { backoffMs, sleep } from "@shelfsync/runtime";

export interface Places {
  readonly key: string;
  readonly count: number;
  /** After this long a place is free again, though its holder has died. */
  readonly holdMs: number;
}

/** Runs `work` in one of a number of places that all services and replicas share. */
export async function inPlace<T>(
  sql: Sql,
  places: Places,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const holder = randomUUID();
  for (let tries = 1; !(await takePlace(sql, places, holder)); tries++) {
    await sleep(backoffMs(tries, 5, 100), signal);
    signal.throwIfAborted();
  }
  try {
    return await work();
  } finally {
    // The reply matters more than the place, which frees itself.
    await sql
      .rows("DELETE FROM delivery.in_flight WHERE (key, holder) = ($1, $2)", [places.key, holder])
      .catch(() => undefined);
  }
}

async function takePlace(sql: Sql, { key, count, holdMs }: Places, holder: string): Promise<boolean> {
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
