// A change in the catalog arrives here from Debezium. It only says which SKUs to publish again.
// Next on a stock change's way: publisher.ts.

import { addWakeups, awaitVisibility, skuKey, type Database, type Sql } from "@shelfsync/catalog";
import { ORDER_CAUSES, type Fence } from "@shelfsync/ledger";

import { NEW_SNAPSHOT, type Risk, type RowChange } from "./debezium";
import type { ChangedSku } from "./publisher";

/** More than this of one tenant in a batch is bulk. It is left to wakeups, so that the stream moves on (G8). */
const SKUS_PER_TENANT = 300;
const CAUSES_BEYOND_STOCK = new Set(["products", "listings", NEW_SNAPSHOT]);

/** A wakeup for this reason needs no read of prices or content. */
export const STOCK_ONLY_REASON = "stock_levels";

/** What one fetch gave of one partition. Just after a rebalance the fence is not in place yet. */
export interface PartitionChanges {
  readonly changes: readonly RowChange[];
  readonly fence: Fence | undefined;
}

/** Resolves once each SKU is published, or stored as a wakeup. All are on the fences' partitions. */
export type Dispatch = (skus: readonly ChangedSku[], fences: readonly Fence[]) => Promise<void>;

/** Takes all partitions together, as a small batch costs almost as much as a large one. */
export async function handleChanges(
  { database, dispatch, signal }: { database: Database; dispatch: Dispatch; signal: AbortSignal },
  batches: readonly PartitionChanges[],
): Promise<void> {
  const all = batches.flatMap(({ changes }) => changes);
  if (all.every(({ skus }) => skus.length === 0)) return;
  await awaitVisibility(
    database,
    all.flatMap(({ transactionId }) => transactionId ?? []),
    signal,
  );

  const parts = batches.map(({ changes, fence }) => ({ ...prioritize(changes), fence }));
  const fences = parts.flatMap(({ fence }) => fence ?? []);
  await dispatch(
    parts.flatMap(({ now, fence }) => (fence ? now : [])),
    fences,
  );
  await deferToWakeups(
    database,
    parts.flatMap(({ now, later, fence }) => (fence ? later : [...now, ...later])),
  );
}

/** Defers a tenant's bulk. What orders changed always goes now, and so do the first SKUs at risk of selling out (G7). */
export function prioritize(changes: readonly RowChange[]): { now: ChangedSku[]; later: ChangedSku[] } {
  const skus = onePerSku(
    changes.flatMap(({ skus: keys, cause, risk, committedAtMs: changedAtMs }) =>
      keys.map((key) => ({
        ...key,
        cause,
        changedAtMs,
        beyondStock: CAUSES_BEYOND_STOCK.has(cause),
        isUrgent: risk === "likely" || ORDER_CAUSES.has(cause),
      })),
    ),
  );
  const keysAt = (risk: Risk): Set<string> =>
    new Set(changes.filter((change) => change.risk === risk).flatMap((change) => change.skus.map(skuKey)));
  const [likely, possible] = [keysAt("likely"), keysAt("possible")];
  const riskOf = (key: string): Risk =>
    likely.has(key) ? "likely" : possible.has(key) ? "possible" : "none";

  const notFromOrders = skus.filter(({ cause }) => !ORDER_CAUSES.has(cause));
  const later = [...Map.groupBy(notFromOrders, ({ tenantId }) => tenantId).values()]
    .filter((ofTenant) => ofTenant.length > SKUS_PER_TENANT)
    .flatMap((bulk) => {
      const byRisk = Object.groupBy(bulk, (sku) => riskOf(skuKey(sku)));
      const risky = [...(byRisk.likely ?? []), ...(byRisk.possible ?? [])];
      return [...risky.slice(SKUS_PER_TENANT), ...(byRisk.none ?? [])];
    });
  const deferred = new Set(later);
  return { now: skus.filter((sku) => !deferred.has(sku)), later };
}

/** The first change of a SKU gives the time, and an order's change gives the cause. */
export function onePerSku(skus: readonly ChangedSku[]): ChangedSku[] {
  return [...Map.groupBy(skus, skuKey).values()].map((ofSku) =>
    ofSku.reduce((earlier, later) => ({
      ...earlier,
      cause: ORDER_CAUSES.has(later.cause) ? later.cause : earlier.cause,
      beyondStock: earlier.beyondStock || later.beyondStock,
      isUrgent: !!earlier.isUrgent || later.isUrgent,
    })),
  );
}

export async function deferToWakeups(sql: Sql, skus: readonly ChangedSku[]): Promise<void> {
  const reasonOf = ({ cause, beyondStock }: ChangedSku): string =>
    beyondStock && cause === STOCK_ONLY_REASON ? "products" : cause;
  for (const [reason, alike] of Map.groupBy(skus, reasonOf)) await addWakeups(sql, alike, reason);
}
