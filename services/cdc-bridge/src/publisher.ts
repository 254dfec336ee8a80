// Reads the present state of changed SKUs, applies the rules, and publishes what each target should show.
// Next on a stock change's way: libs/catalog/src/snapshot.ts.

import {
  addWakeups,
  readSnapshot,
  setStatementTimeout,
  skuKey,
  wakeTenants,
  type CatalogSnapshot,
  type Database,
  type FullSnapshot,
  type Sql,
} from "@shelfsync/catalog";
import { topics, type Bus, type DesiredRecord } from "@shelfsync/events";
import {
  accountRecords,
  listingState,
  priceTargets,
  skuRecords,
  type Fence,
  type SkuChange,
  type SkuRecords,
} from "@shelfsync/ledger";
import { MARKETPLACES, MARKETPLACES_WITH_CONTENT } from "@shelfsync/registry";
import { inSpan, meter } from "@shelfsync/runtime";
import { fencesAreCurrent } from "@shelfsync/workers";

import { inChangeTraces } from "./change-traces";
import { splitStock } from "./shares/split";

const WITH_CONTENT = Object.keys(MARKETPLACES_WITH_CONTENT);

export interface ChangedSku extends SkuChange {
  /** False after a change that can only have moved stock. */
  readonly beyondStock: boolean;
  /** An order, or a likely sell-out. */
  readonly isUrgent?: boolean;
}

interface Work {
  readonly skus: readonly ChangedSku[];
  /** Tenants whose accounts are published too. */
  readonly accountsOf: readonly string[];
  readonly fences: readonly Fence[];
  /** For each statement. */
  readonly timeoutMs: number;
}

/** Publishes all of it from one snapshot, or throws. */
export type Publish = (work: Work) => Promise<void>;

const publishedSkus = meter().createCounter("shelfsync_bridged_skus", {
  description: "SKUs whose state the bridge published.",
});

export async function createPublisher(
  database: Database,
  bus: Pick<Bus, "encoder" | "send">,
): Promise<Publish> {
  const encodeInventory = await bus.encoder(topics.inventory);
  const encodeStock = await bus.encoder(topics.desiredStock);
  const encodePrices = await bus.encoder(topics.desiredPrices);
  const encodeListings = await bus.encoder(topics.desiredListings);
  const encodeAccounts = await bus.encoder(topics.accounts);
  publishedSkus.add(0);
  const latestByTenant = new Map<string, Promise<unknown>>();

  async function publish(
    tenantIds: readonly string[],
    { skus, accountsOf, fences, timeoutMs }: Work,
  ): Promise<void> {
    const { snapshot, inventory, stock } = await database.transaction(async (sql) => {
      await setStatementTimeout(sql, timeoutMs);
      return readState(sql, tenantIds, skus);
    });
    await inChangeTraces(async (trace) => {
      const batch = [encodeStock(trace(stock))];
      try {
        const prices = priceTargets(snapshot.prices, MARKETPLACES);
        batch.push(encodePrices(trace(stamped(snapshot, skus, prices, (target) => target.askedSku))));
        const listings = snapshot.listings.map(listingState);
        batch.push(encodeListings(trace(stamped(snapshot, skus, listings, (listing) => listing.sku))));
        const tenants = snapshot.tenants.filter((tenant) => accountsOf.includes(tenant.tenantId));
        batch.push(encodeInventory(inventory), encodeAccounts(tenants.flatMap(accountRecords)));
      } finally {
        // Stock goes even if a price or a listing is unfit.
        await bus.send(batch.flat());
      }
    });
    publishedSkus.add(inventory.length);
    // Our records may have landed after the new owner's, and compaction keeps the last, not the newest.
    if (!(await fencesAreCurrent(database, fences))) {
      await addWakeups(database, skus, "handover");
      await wakeTenants(database, "handover", accountsOf);
    }
  }

  // One at a time per tenant, for the same reason: its records must be produced in version order.
  return (work) => {
    const tenantIds = [...new Set([...work.skus.map((change) => change.tenantId), ...work.accountsOf])];
    const run = (): Promise<void> =>
      inSpan("bridge", { skus: work.skus.length }, () => publish(tenantIds, work));
    const published = Promise.allSettled(tenantIds.flatMap((id) => latestByTenant.get(id) ?? [])).then(run);
    for (const id of tenantIds) latestByTenant.set(id, published);
    return published;
  };
}

async function readState(
  sql: Sql,
  tenantIds: readonly string[],
  skus: readonly ChangedSku[],
): Promise<SkuRecords & { snapshot: FullSnapshot }> {
  const snapshot = await readSnapshot(
    sql,
    tenantIds,
    skus,
    skus.filter((change) => change.beyondStock),
    WITH_CONTENT,
  );
  const { inventory, stock } = skuRecords(snapshot, skus);
  // So far each target has the whole stock. Where a seller splits, scarce stock is shared out, and the rest comes back unchanged.
  const splitting = new Set(
    snapshot.tenants.filter((tenant) => tenant.splitSafety !== null).map((tenant) => tenant.tenantId),
  );
  const toSplit = skus.filter((change) => splitting.has(change.tenantId));
  if (toSplit.length === 0) return { snapshot, inventory, stock };
  const split = await splitStock(sql, snapshot, toSplit);
  return {
    snapshot,
    inventory,
    stock: [...stock.filter((record) => !splitting.has(record.tenantId)), ...split],
  };
}

/** Gives each target its snapshot's version, and the cause of its SKU's change. */
function stamped<Target extends { tenantId: string }>(
  snapshot: CatalogSnapshot,
  skus: readonly SkuChange[],
  targets: readonly Target[],
  skuOf: (target: Target) => string,
): (Target & Pick<DesiredRecord, "version" | "cause" | "changedAt">)[] {
  const versions = new Map(snapshot.tenants.map(({ tenantId, version }) => [tenantId, version]));
  const changesBySku = new Map(skus.map((change) => [skuKey(change), change]));
  return targets.flatMap((target) => {
    const [version, change] = [
      versions.get(target.tenantId),
      changesBySku.get(`${target.tenantId}/${skuOf(target)}`),
    ];
    return version !== undefined && change
      ? [{ ...target, version, cause: change.cause, changedAt: change.changedAtMs }]
      : [];
  });
}
