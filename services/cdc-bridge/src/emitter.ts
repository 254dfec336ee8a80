import {
  addWakeups,
  readSnapshot,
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

export interface BridgeLook extends SkuChange {
  /** False after a change that can only have moved stock. */
  readonly beyondStock: boolean;
}

/** Sees to it that the present state of these SKUs is published. All are on the fences' partitions. */
export type Emit = (looks: readonly BridgeLook[], fences: readonly Fence[]) => Promise<void>;

interface Work {
  readonly looks: readonly BridgeLook[];
  /** Tenants whose accounts are published too. */
  readonly accountsOf: readonly string[];
  readonly fences: readonly Fence[];
  /** For each statement. */
  readonly timeoutMs: number;
}

/** Publishes all of it from one snapshot, or throws. */
export type Publish = (work: Work) => Promise<void>;

const lookedAt = meter().createCounter("shelfsync_bridged_skus", {
  description: "SKUs whose state the bridge published.",
});

export async function createPublisher(database: Database, bus: Pick<Bus, "publisher">): Promise<Publish> {
  const publishInventory = await bus.publisher(topics.inventory);
  const publishStock = await bus.publisher(topics.desiredStock);
  const publishPrices = await bus.publisher(topics.desiredPrices);
  const publishListings = await bus.publisher(topics.desiredListings);
  const publishAccounts = await bus.publisher(topics.accounts);
  lookedAt.add(0);
  const turns = new Map<string, Promise<unknown>>();

  async function emit(
    tenantIds: readonly string[],
    { looks, accountsOf, fences, timeoutMs }: Work,
  ): Promise<void> {
    const { snapshot, inventory, stock } = await database.transaction(async (sql) => {
      await sql.rows("SELECT set_config('statement_timeout', $1, true)", [timeoutMs]);
      return readState(sql, tenantIds, looks);
    });
    await inChangeTraces(async (trace) => {
      await publishStock(trace(stock));
      await publishPrices(
        trace(
          stamped(snapshot, looks, priceTargets(snapshot.prices, MARKETPLACES), (target) => target.askedSku),
        ),
      );
      await publishListings(
        trace(stamped(snapshot, looks, snapshot.listings.map(listingState), (listing) => listing.sku)),
      );
    });
    await publishInventory(inventory);
    await publishAccounts(
      snapshot.tenants.filter((tenant) => accountsOf.includes(tenant.tenantId)).flatMap(accountRecords),
    );
    lookedAt.add(inventory.length);
    // Our records may have landed after the new owner's, and compaction keeps the last, not the newest.
    if (!(await fencesAreCurrent(database, fences))) {
      await addWakeups(database, looks, "handover");
      await wakeTenants(database, "handover", accountsOf);
    }
  }

  // One at a time per tenant, for the same reason: its records must be produced in version order.
  return (work) => {
    const tenantIds = [...new Set([...work.looks.map((look) => look.tenantId), ...work.accountsOf])];
    const run = (): Promise<void> =>
      inSpan("bridge", { skus: work.looks.length }, () => emit(tenantIds, work));
    const turn = Promise.allSettled(tenantIds.flatMap((id) => turns.get(id) ?? [])).then(run);
    for (const id of tenantIds) turns.set(id, turn);
    return turn;
  };
}

async function readState(
  sql: Sql,
  tenantIds: readonly string[],
  looks: readonly BridgeLook[],
): Promise<SkuRecords & { snapshot: FullSnapshot }> {
  const snapshot = await readSnapshot(
    sql,
    tenantIds,
    looks,
    looks.filter((look) => look.beyondStock),
    WITH_CONTENT,
  );
  const { inventory, stock } = skuRecords(snapshot, looks);
  const splitting = new Set(
    snapshot.tenants.filter((tenant) => tenant.splitSafety !== null).map((tenant) => tenant.tenantId),
  );
  const toSplit = looks.filter((look) => splitting.has(look.tenantId));
  if (toSplit.length === 0) return { snapshot, inventory, stock };
  const split = await splitStock(sql, toSplit, (name) => MARKETPLACES[name]?.orderFeed !== undefined);
  return {
    snapshot,
    inventory,
    stock: [...stock.filter((record) => !splitting.has(record.tenantId)), ...split],
  };
}

/** Gives each target its snapshot's version, and the cause of the look at the SKU that it was read for. */
function stamped<Target extends { tenantId: string }>(
  snapshot: CatalogSnapshot,
  looks: readonly SkuChange[],
  targets: readonly Target[],
  skuOf: (target: Target) => string,
): (Target & Pick<DesiredRecord, "version" | "cause" | "changedAt">)[] {
  const versions = new Map(snapshot.tenants.map(({ tenantId, version }) => [tenantId, version]));
  const looksBySku = new Map(looks.map((look) => [`${look.tenantId}/${look.sku}`, look]));
  return targets.flatMap((target) => {
    const [version, look] = [
      versions.get(target.tenantId),
      looksBySku.get(`${target.tenantId}/${skuOf(target)}`),
    ];
    return version !== undefined && look
      ? [{ ...target, version, cause: look.cause, changedAt: look.changedAtMs }]
      : [];
  });
}
