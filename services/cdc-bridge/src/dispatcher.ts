// Sellers share the bridge's batches, as that is far cheaper. One whose work is wide, slow or failing is taken out of
// them and isolated: a worker of its own serves its wakeups, and nobody waits for it (G8).

import {
  clearFailingSkus,
  finishWakeups,
  noteFailingSku,
  readDueWakeups,
  scaledToPool,
  storableText,
  tenantsToIsolate,
  type Database,
  type Wakeup,
} from "@shelfsync/catalog";
import { isKafkaFault, isolateFaults } from "@shelfsync/events";
import type { Fence } from "@shelfsync/ledger";
import { repeat, type Service } from "@shelfsync/runtime";
import pLimit from "p-limit";

import { deferToWakeups, onePerSku, STOCK_ONLY_REASON, type Dispatch } from "./changes";
import type { ChangedSku, Publish } from "./publisher";

export interface Dispatcher {
  /** For changes from the stream, and for hints. */
  readonly dispatch: Dispatch;
  /** For wakeups. Gives the tenants that are isolated instead, and whose wakeups must stay. */
  dispatchDue(
    skus: readonly ChangedSku[],
    fences: readonly Fence[],
    accountsOf: readonly string[],
  ): Promise<Set<string>>;
  isIsolated(tenantId: string): boolean;
}

const MAX_LINKED_SKUS = 300;
/** The longest that a statement may keep a shared batch waiting. */
const SHARED_TIMEOUT_MS = 2000;
/** Under the pool's own timeout, which would leave the statement running. */
const ISOLATED_TIMEOUT_MS = 50_000;
/** How long a tenant that took too long stays out of shared batches. */
const SLOW_FOR_MS = 600_000;
/** Leaves connections for the shared batches. */
const ISOLATED_AT_ONCE = 4;
const MAX_PAUSE_MS = 1000;
/** Small, because a live change waits for one batch to end. */
export const SKUS_PER_BATCH = 250;
/** A long stretch of the stream is cut up too, so that a hint gets its turn in between. */
const STREAMED_PER_BATCH = 1000;

/** As long as the work took, so that bulk leaves the database and the bridge to live changes half the time. */
export const pauseAfterMs = (tookMs: number): number => Math.min(MAX_PAUSE_MS, tookMs);

export function workOf(wakeups: readonly Wakeup[]): { skus: ChangedSku[]; accountsOf: string[] } {
  return {
    skus: wakeups.flatMap(({ tenantId, sku, reason: cause, dueAt }) =>
      sku === null
        ? []
        : [{ tenantId, sku, cause, changedAtMs: dueAt.getTime(), beyondStock: cause !== STOCK_ONLY_REASON }],
    ),
    accountsOf: wakeups.filter(({ sku }) => sku === null).map(({ tenantId }) => tenantId),
  };
}

/** Undefined for a tenant that is another replica's. */
export type FenceOf = (tenantId: string) => Fence | undefined;

export const fencesOf = (tenantIds: readonly string[], fenceOf: FenceOf): Fence[] => [
  ...new Set(tenantIds.flatMap((id) => fenceOf(id) ?? [])),
];

export function createDispatcher(
  { database, publish, fenceOf }: { database: Database; publish: Publish; fenceOf: FenceOf },
  service: Pick<Service, "log" | "signal" | "onStop">,
): Dispatcher {
  const { log } = service;
  /** The tenants that are isolated now, each with the changes that go ahead of its wakeups. */
  const isolated = new Map<string, ChangedSku[]>();
  const slowUntilMs = new Map<string, number>();
  const workers = new Set<Promise<void>>();
  const inSlot = pLimit(scaledToPool(ISOLATED_AT_ONCE, database));
  service.onStop(() => Promise.all(workers));

  /** Gives the tenants that it left out. */
  async function publishTogether(
    skus: readonly ChangedSku[],
    fences: readonly Fence[],
    accountsOf: readonly string[],
  ): Promise<Set<string>> {
    const tenantIds = new Set([...skus.map((change) => change.tenantId), ...accountsOf]);
    const left = new Set(await tenantsToIsolate(database, skus, MAX_LINKED_SKUS));
    // With no wait from here until `publish` has queued, so that a shared batch never queues behind an isolated tenant.
    for (const id of tenantIds)
      if (isolated.has(id) || (slowUntilMs.get(id) ?? 0) > performance.now()) left.add(id);
    if (left.size === tenantIds.size) return left;
    try {
      await publish({
        skus: skus.filter((change) => !left.has(change.tenantId)),
        accountsOf: accountsOf.filter((id) => !left.has(id)),
        fences,
        timeoutMs: SHARED_TIMEOUT_MS,
      });
      return left;
    } catch (error) {
      if (isKafkaFault(error)) throw error;
      log.warn({ err: error }, "a shared batch failed, so its sellers are isolated");
      return tenantIds;
    }
  }

  function isolate(tenantId: string, first: readonly ChangedSku[]): void {
    const isServed = isolated.has(tenantId);
    // Any beyond these have their wakeups.
    const waiting = [...first, ...(isolated.get(tenantId) ?? [])].sort(
      (a, b) => Number(!a.isUrgent) - Number(!b.isUrgent),
    );
    isolated.set(tenantId, waiting.slice(0, SKUS_PER_BATCH));
    if (isServed) return;
    const done = new AbortController();
    const signal = AbortSignal.any([service.signal, done.signal]);
    const worker = repeat(
      { name: "serving an isolated seller", log: log.child({ tenant: tenantId }), signal },
      async () => {
        const pauseMs = await inSlot(() => serveBatch(tenantId));
        if (pauseMs !== undefined || isolated.get(tenantId)?.length) return pauseMs ?? 0;
        isolated.delete(tenantId);
        done.abort();
        return 0;
      },
    ).finally(() => workers.delete(worker));
    workers.add(worker);
  }

  /** Gives how long to pause, or undefined if there was nothing to do. */
  async function serveBatch(tenantId: string): Promise<number | undefined> {
    const first = isolated.get(tenantId)?.splice(0) ?? [];
    const fence = fenceOf(tenantId);
    const wakeups = fence ? await readDueWakeups(database, [tenantId], SKUS_PER_BATCH) : [];
    if (!fence || first.length + wakeups.length === 0) return undefined;
    const { skus, accountsOf } = workOf(wakeups);
    const startedMs = performance.now();
    const work = { skus: [], accountsOf: [], fences: [fence], timeoutMs: ISOLATED_TIMEOUT_MS };
    if (accountsOf.length > 0) await publish({ ...work, accountsOf });
    await isolateFaults(
      onePerSku([...first, ...skus]),
      async (some) => {
        if (some.length > 0) await publish({ ...work, skus: some });
        await clearFailingSkus(
          database,
          some.filter((change) => change.beyondStock),
        );
      },
      (error) => !isKafkaFault(error),
      async (change, error) => {
        await noteFailingSku(database, change, storableText(error.message));
        log.error(
          { err: error, tenant: tenantId, sku: change.sku },
          "a SKU cannot be published and will be retried",
        );
      },
    );
    await finishWakeups(
      database,
      wakeups.map(({ id }) => id),
    );
    const tookMs = performance.now() - startedMs;
    if (tookMs > SHARED_TIMEOUT_MS) slowUntilMs.set(tenantId, performance.now() + SLOW_FOR_MS);
    return pauseAfterMs(tookMs);
  }

  return {
    isIsolated: (tenantId) => isolated.has(tenantId),
    async dispatch(skus, fences) {
      for (let start = 0; start < skus.length; start += STREAMED_PER_BATCH) {
        const some = skus.slice(start, start + STREAMED_PER_BATCH);
        const left = await publishTogether(some, fences, []);
        const handed = some.filter((change) => left.has(change.tenantId));
        await deferToWakeups(database, handed);
        for (const [tenantId, first] of Map.groupBy(handed, (change) => change.tenantId))
          isolate(tenantId, first);
      }
    },
    async dispatchDue(skus, fences, accountsOf) {
      const left = await publishTogether(skus, fences, accountsOf);
      for (const tenantId of left) isolate(tenantId, []);
      return left;
    },
  };
}
