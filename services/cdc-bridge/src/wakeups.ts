import { finishWakeups, readDueWakeups, tenantsWithDueWakeups, type Database } from "@shelfsync/catalog";
import { repeat, type Alarm, type Service } from "@shelfsync/runtime";

import { fencesOf, pauseAfterMs, SKUS_PER_BATCH, workOf, type Dispatcher, type FenceOf } from "./dispatcher";

const POLL_MS = 200;
/** A batch that fails isolates all of its tenants. */
const TENANTS_PER_BATCH = 100;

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
  /** Those that are still to have their turn before any has another. */
  let round: string[] = [];
  return repeat({ name: "serving wakeups", log, signal, alarm }, async () => {
    const startedMs = performance.now();
    if (round.length === 0) round = await tenantsWithDueWakeups(database);
    const due = round.splice(0, TENANTS_PER_BATCH).filter((id) => fenceOf(id) && !dispatcher.isIsolated(id));
    if (due.length === 0) return round.length > 0 ? 0 : POLL_MS;
    const fences = fencesOf(due, fenceOf);
    const perTenant = Math.ceil(SKUS_PER_BATCH / due.length);
    const wakeups = await readDueWakeups(database, due, perTenant);
    const { skus, accountsOf } = workOf(wakeups);
    const left = await dispatcher.dispatchDue(skus, fences, accountsOf);
    await finishWakeups(
      database,
      wakeups.filter(({ tenantId }) => !left.has(tenantId)).map(({ id }) => id),
    );
    const mayHaveMore = round.length > 0 || accountsOf.length > 0 || wakeups.length >= perTenant;
    return mayHaveMore ? pauseAfterMs(performance.now() - startedMs) : POLL_MS;
  });
}
