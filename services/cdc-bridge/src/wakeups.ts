import { finishWakeups, readDueWakeups, tenantsWithDueWakeups, type Database } from "@shelfsync/catalog";
import type { Bus } from "@shelfsync/events";
import { repeat, type Alarm, type Service } from "@shelfsync/runtime";
import type { Ownership } from "@shelfsync/workers";

import { pauseAfterMs, SKUS_PER_BATCH, workOf, type Dispatcher } from "./dispatcher";

const POLL_MS = 200;

/** Serves due wakeups, giving each of this replica's tenants an equal part of every batch (G8). */
export function serveWakeups(
  {
    database,
    bus,
    dispatcher,
    ownership,
    alarm,
  }: { database: Database; bus: Bus; dispatcher: Dispatcher; ownership: Ownership; alarm: Alarm },
  { log, signal }: Service,
): Promise<void> {
  return repeat({ name: "serving wakeups", log, signal, alarm }, async () => {
    const startedMs = performance.now();
    let served = false;
    const due = (await tenantsWithDueWakeups(database)).filter((id) => !dispatcher.isIsolated(id));
    for (const [partition, tenantIds] of Map.groupBy(due, (id) => bus.partitionOf(id))) {
      const fence = ownership.fenceOf(partition);
      if (!fence) continue;
      const wakeups = await readDueWakeups(database, tenantIds, Math.ceil(SKUS_PER_BATCH / tenantIds.length));
      const { skus, accountsOf } = workOf(wakeups);
      const left = await dispatcher.dispatchDue(skus, fence, accountsOf);
      await finishWakeups(
        database,
        wakeups.filter(({ tenantId }) => !left.has(tenantId)).map(({ id }) => id),
      );
      served = true;
    }
    return served ? pauseAfterMs(performance.now() - startedMs) : POLL_MS;
  });
}
