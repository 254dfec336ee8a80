import { finishWakeups, readDueWakeups, tenantsWithDueWakeups, type Database } from "@shelfsync/catalog";
import type { Ownership } from "@shelfsync/delivery";
import type { Bus } from "@shelfsync/events";
import { repeat, type Alarm, type Service } from "@shelfsync/runtime";

import { STOCK_ONLY_REASON } from "./changes";
import type { Emit } from "./emitter";

const POLL_MS = 200;
const LONGEST_REST_MS = 1000;
/** Small, because a live change waits for one turn to end. */
const SKUS_PER_TURN = 250;

/** Serves due wakeups, giving each of this replica's tenants an equal part of every turn (G8). */
export function serveWakeups(
  {
    database,
    bus,
    emit,
    ownership,
    alarm,
  }: { database: Database; bus: Bus; emit: Emit; ownership: Ownership; alarm: Alarm },
  { log, signal }: Service,
): Promise<void> {
  return repeat({ name: "serving wakeups", log, signal, alarm }, async () => {
    const startedMs = performance.now();
    let served = false;
    for (const [partition, tenantIds] of Map.groupBy(await tenantsWithDueWakeups(database), (id) =>
      bus.partitionOf(id),
    )) {
      const fence = ownership.fenceOf(partition);
      if (!fence) continue;
      const wakeups = await readDueWakeups(database, tenantIds, Math.ceil(SKUS_PER_TURN / tenantIds.length));
      const looks = wakeups.flatMap(({ tenantId, sku, reason, dueAt }) =>
        sku === null
          ? []
          : [
              {
                tenantId,
                sku,
                cause: reason,
                changedAtMs: dueAt.getTime(),
                beyondStock: reason !== STOCK_ONLY_REASON,
              },
            ],
      );
      await emit(
        looks,
        [fence],
        wakeups.filter(({ sku }) => sku === null).map(({ tenantId }) => tenantId),
      );
      await finishWakeups(
        database,
        wakeups.map(({ id }) => id),
      );
      served = true;
    }
    // As long as it took, so that bulk leaves the database and the bridge to live changes half the time.
    return served ? Math.min(LONGEST_REST_MS, performance.now() - startedMs) : POLL_MS;
  });
}
