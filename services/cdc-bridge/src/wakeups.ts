import {
  finishWakeups,
  readDueWakeups,
  tenantsWithDueWakeups,
  type Database,
  type Wakeup,
} from "@shelfsync/catalog";
import type { Bus } from "@shelfsync/events";
import { repeat, type Alarm, type Service } from "@shelfsync/runtime";
import type { Ownership } from "@shelfsync/workers";

import type { Dispatcher } from "./apart";
import { STOCK_ONLY_REASON } from "./changes";
import type { BridgeLook } from "./emitter";

const POLL_MS = 200;
const LONGEST_REST_MS = 1000;
/** Small, because a live change waits for one turn to end. */
export const SKUS_PER_TURN = 250;

/** As long as the work took, so that bulk leaves the database and the bridge to live changes half the time. */
export const restAfterMs = (tookMs: number): number => Math.min(LONGEST_REST_MS, tookMs);

export function workOf(wakeups: readonly Wakeup[]): { looks: BridgeLook[]; accountsOf: string[] } {
  return {
    looks: wakeups.flatMap(({ tenantId, sku, reason: cause, dueAt }) =>
      sku === null
        ? []
        : [{ tenantId, sku, cause, changedAtMs: dueAt.getTime(), beyondStock: cause !== STOCK_ONLY_REASON }],
    ),
    accountsOf: wakeups.filter(({ sku }) => sku === null).map(({ tenantId }) => tenantId),
  };
}

/** Serves due wakeups, giving each of this replica's tenants an equal part of every turn (G8). */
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
    const due = (await tenantsWithDueWakeups(database)).filter((id) => !dispatcher.isApart(id));
    for (const [partition, tenantIds] of Map.groupBy(due, (id) => bus.partitionOf(id))) {
      const fence = ownership.fenceOf(partition);
      if (!fence) continue;
      const wakeups = await readDueWakeups(database, tenantIds, Math.ceil(SKUS_PER_TURN / tenantIds.length));
      const { looks, accountsOf } = workOf(wakeups);
      const left = await dispatcher.emitDue(looks, fence, accountsOf);
      await finishWakeups(
        database,
        wakeups.filter(({ tenantId }) => !left.has(tenantId)).map(({ id }) => id),
      );
      served = true;
    }
    return served ? restAfterMs(performance.now() - startedMs) : POLL_MS;
  });
}
