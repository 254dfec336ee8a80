import { finishWakeups, readDueWakeups, tenantsWithDueWakeups, type Database } from "@shelfsync/catalog";
import { repeat, type Alarm, type Service } from "@shelfsync/runtime";

import { fencesOf, pauseAfterMs, SKUS_PER_BATCH, workOf, type Dispatcher, type FenceOf } from "./dispatcher";

const POLL_MS = 200;

/** Serves due wakeups, giving each of this replica's tenants an equal part of every batch (G8). */
export function serveWakeups(
  {
    database,
    dispatcher,
    fenceOf,
    alarm,
  }: { database: Database; dispatcher: Dispatcher; fenceOf: FenceOf; alarm: Alarm },
  { log, signal }: Service,
): Promise<void> {
  return repeat({ name: "serving wakeups", log, signal, alarm }, async () => {
    const startedMs = performance.now();
    const due = (await tenantsWithDueWakeups(database)).filter(
      (id) => fenceOf(id) && !dispatcher.isIsolated(id),
    );
    if (due.length === 0) return POLL_MS;
    const fences = fencesOf(due, fenceOf);
    const perTenant = Math.ceil(SKUS_PER_BATCH / due.length);
    const wakeups = await readDueWakeups(database, due, perTenant);
    const { skus, accountsOf } = workOf(wakeups);
    const left = await dispatcher.dispatchDue(skus, fences, accountsOf);
    await finishWakeups(
      database,
      wakeups.filter(({ tenantId }) => !left.has(tenantId)).map(({ id }) => id),
    );
    const mayHaveMore = accountsOf.length > 0 || wakeups.length >= perTenant;
    return mayHaveMore ? pauseAfterMs(performance.now() - startedMs) : POLL_MS;
  });
}
