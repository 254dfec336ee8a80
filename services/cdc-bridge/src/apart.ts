// Sellers share the bridge's batches, as that is far cheaper. One whose work is wide, slow or failing is taken out of
// them and served apart, from its wakeups, so that nobody waits for it (G8).

import {
  addWakeups,
  clearFailingSkus,
  finishWakeups,
  noteFailingSku,
  readDueWakeups,
  storableText,
  troublesomeTenants,
  type Database,
} from "@shelfsync/catalog";
import { isKafkaFault, isolateFaults } from "@shelfsync/events";
import { ORDER_CAUSES, type Fence } from "@shelfsync/ledger";
import { repeat, type Service } from "@shelfsync/runtime";
import pLimit from "p-limit";

import { reasonToWake } from "./changes";
import type { BridgeLook, Emit, Publish } from "./emitter";
import { restAfterMs, SKUS_PER_TURN, workOf } from "./wakeups";

export interface Dispatcher {
  /** For changes from the stream. Resolves once each is published, or stored as a wakeup. */
  readonly emit: Emit;
  /** For wakeups. Gives the tenants that are served apart instead, and whose wakeups must stay. */
  emitDue(looks: readonly BridgeLook[], fence: Fence, accountsOf: readonly string[]): Promise<Set<string>>;
  isApart(tenantId: string): boolean;
}

const MOST_LINKED_SKUS = 300;
/** The longest that a statement may keep a shared batch waiting. */
const SHARED_TIMEOUT_MS = 2000;
/** Under the pool's own timeout, which would leave the statement running. */
const APART_TIMEOUT_MS = 50_000;
/** How long a tenant that took too long stays out of shared batches. */
const SLOW_FOR_MS = 600_000;
/** Leaves connections for the shared batches. */
const APART_AT_ONCE = 4;

export function createDispatcher(
  {
    database,
    publish,
    fenceOf,
  }: { database: Database; publish: Publish; fenceOf: (tenantId: string) => Fence | undefined },
  service: Pick<Service, "log" | "signal" | "onStop">,
): Dispatcher {
  const { log } = service;
  /** The tenants that are being served apart, each with the looks that go ahead of its wakeups. */
  const apart = new Map<string, BridgeLook[]>();
  const slowUntilMs = new Map<string, number>();
  const workers = new Set<Promise<void>>();
  const inSlot = pLimit(APART_AT_ONCE);
  service.onStop(() => Promise.all(workers));

  /** Gives the tenants that it left out. */
  async function publishTogether(
    looks: readonly BridgeLook[],
    fences: readonly Fence[],
    accountsOf: readonly string[],
  ): Promise<Set<string>> {
    const tenantIds = new Set([...looks.map((look) => look.tenantId), ...accountsOf]);
    const left = new Set(await troublesomeTenants(database, looks, MOST_LINKED_SKUS));
    // With no wait from here until `publish` takes its turn, so that it never queues behind work that is apart.
    for (const id of tenantIds)
      if (apart.has(id) || (slowUntilMs.get(id) ?? 0) > performance.now()) left.add(id);
    if (left.size === tenantIds.size) return left;
    try {
      await publish({
        looks: looks.filter((look) => !left.has(look.tenantId)),
        accountsOf: accountsOf.filter((id) => !left.has(id)),
        fences,
        timeoutMs: SHARED_TIMEOUT_MS,
      });
      return left;
    } catch (error) {
      if (isKafkaFault(error)) throw error;
      log.warn({ err: error }, "a shared batch failed, so its sellers are served apart");
      return tenantIds;
    }
  }

  function serveApart(tenantId: string, first: readonly BridgeLook[]): void {
    const isServed = apart.has(tenantId);
    // Any beyond these have their wakeups.
    apart.set(tenantId, [...(apart.get(tenantId) ?? []), ...first].slice(0, SKUS_PER_TURN));
    if (isServed) return;
    const done = new AbortController();
    const signal = AbortSignal.any([service.signal, done.signal]);
    const worker = repeat(
      { name: "serving a seller apart", log: log.child({ tenant: tenantId }), signal },
      async () => {
        const restMs = await inSlot(() => takeTurn(tenantId));
        if (restMs !== undefined || apart.get(tenantId)?.length) return restMs ?? 0;
        apart.delete(tenantId);
        done.abort();
        return 0;
      },
    ).finally(() => workers.delete(worker));
    workers.add(worker);
  }

  /** Gives how long to rest, or undefined if there was nothing to do. */
  async function takeTurn(tenantId: string): Promise<number | undefined> {
    const first = apart.get(tenantId)?.splice(0) ?? [];
    const fence = fenceOf(tenantId);
    const wakeups = fence ? await readDueWakeups(database, [tenantId], SKUS_PER_TURN) : [];
    if (!fence || first.length + wakeups.length === 0) return undefined;
    const { looks, accountsOf } = workOf(wakeups);
    const startedMs = performance.now();
    const work = { looks: [], accountsOf: [], fences: [fence], timeoutMs: APART_TIMEOUT_MS };
    if (accountsOf.length > 0) await publish({ ...work, accountsOf });
    await isolateFaults(
      onePerSku([...first, ...looks]),
      async (some) => {
        if (some.length > 0) await publish({ ...work, looks: some });
        await clearFailingSkus(
          database,
          some.filter((look) => look.beyondStock),
        );
      },
      (error) => !isKafkaFault(error),
      async (look, error) => {
        await noteFailingSku(database, look, storableText(error.message));
        log.error(
          { err: error, tenant: tenantId, sku: look.sku },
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
    return restAfterMs(tookMs);
  }

  return {
    isApart: (tenantId) => apart.has(tenantId),
    async emit(looks, fences) {
      const left = await publishTogether(looks, fences, []);
      const handed = looks.filter((look) => left.has(look.tenantId));
      for (const [reason, some] of Map.groupBy(handed, reasonToWake))
        await addWakeups(database, some, reason);
      for (const [tenantId, first] of Map.groupBy(handed, (look) => look.tenantId))
        serveApart(tenantId, first);
    },
    async emitDue(looks, fence, accountsOf) {
      const left = await publishTogether(looks, [fence], accountsOf);
      for (const tenantId of left) serveApart(tenantId, []);
      return left;
    },
  };
}

/** Of one tenant's looks. As in a batch of changes, the first gives the time, and an order's gives the cause. */
function onePerSku(looks: readonly BridgeLook[]): BridgeLook[] {
  return [...Map.groupBy(looks, (look) => look.sku).values()].map((ofSku) =>
    ofSku.reduce((earlier, later) => ({
      ...earlier,
      cause: ORDER_CAUSES.has(later.cause) ? later.cause : earlier.cause,
      beyondStock: earlier.beyondStock || later.beyondStock,
    })),
  );
}
