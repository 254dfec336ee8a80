import { randomUUID } from "node:crypto";

import { assertFence, takePartitions } from "@shelfsync/workers";

import { database } from "../support/shop";

test("a former owner is fenced out, and an owner that keeps its partition is not", async () => {
  const [group, first, second] = [randomUUID(), randomUUID(), randomUUID()];
  const [fence] = await takePartitions(database, group, first, [0]);
  expect(await takePartitions(database, group, first, [0])).toEqual([fence]);
  await assertFence(database, fence);
  await takePartitions(database, group, second, [0]);
  await expect(assertFence(database, fence)).rejects.toThrow("taken over");
});

test.concurrent(
  "a frozen replica's transactions do not pass a lock on from one idle transaction to the next",
  async () => {
    const key = randomUUID();
    const lock = (sql) => sql.rows("SELECT pg_advisory_xact_lock(hashtext($1))", [key]);
    const [held, thawed] = [Promise.withResolvers(), Promise.withResolvers()];
    // Postgres ends it after 15 seconds.
    const first = database.transaction(async (sql) => {
      held.resolve(await lock(sql));
      await thawed.promise;
    });
    await held.promise;
    try {
      await expect(database.transaction(lock)).rejects.toThrow("lock timeout");
    } finally {
      thawed.resolve();
      await first.catch(() => undefined);
    }
  },
);
