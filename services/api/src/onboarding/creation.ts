// Makes products of offers, with the price and stock that the marketplace shows.
//
// That stock is net of orders, and order-ingest subtracts those same orders once the offer is linked. So they are
// added back (G5). It holds only if we know exactly the orders that the figure is net of: an offer whose orders
// differ between before the reading and a poll after it is read again.

import {
  type AccountKey,
  databaseNow,
  type PricedAccount,
  readPriceState,
  readWarehouseKeepers,
  type Sql,
} from "@shelfsync/catalog";
import { openAccount } from "@shelfsync/context";
import { stockTargetKey } from "@shelfsync/domain";
import { priceOn } from "@shelfsync/ledger";
import type { HasPrices, LivePrice, LiveStock } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { found, Refusal } from "@shelfsync/runtime";
import { chunk } from "es-toolkit";

import {
  insertFigures,
  insertProducts,
  type Parked,
  pinPrices,
  type Planned,
  readParked,
  readPlanned,
} from "./creation-queries";
import { awaitOrders, type Work } from "@shelfsync/onboarding";
import { listPriceFor } from "./list-price";
import { readMappings } from "./locations";
import { linkFurtherStores, linkOffers, lockUndecided, sendToTriage } from "./offers";

export const CREATION_REASONS = ["sku-taken", "other-currency", "no-exchange-rate", "mixed-prices"] as const;
type Reason = (typeof CREATION_REASONS)[number];

const ROUND = 5000;
const CHUNK = 250;

/** What one round saw. */
interface Sighting {
  readonly readAt: Date;
  /** The warehouse that takes each location's stock. */
  readonly warehouses: ReadonlyMap<string, string>;
  readonly stock: ReadonlyMap<string, LiveStock>;
  readonly prices: ReadonlyMap<string, LivePrice>;
  readonly parkedBefore: ReadonlyMap<string, Parked>;
}

export async function requireMappings(sql: Sql, key: AccountKey): Promise<void> {
  if ((await readMappings(sql, key)).length === 0)
    throw new Refusal("conflict", "no-mapping", "Map a warehouse first, as the offers' stock goes there.");
}

export const createProducts: Work = async (job) => {
  const { database } = job;
  const planned = await readPlanned(database, job, ROUND);
  if (planned.length === 0) return "done";
  await requireMappings(database, job);
  const { account, link } = await openAccount(job, job);
  const marketplace = marketplaceNamed(account.marketplace);
  const warehouses = await readOwnWarehouses(database, job);
  const offerIds = planned.map(({ offerId }) => offerId);

  const prices = await marketplace
    .priceReader(link)
    .read([...new Set(planned.flatMap((offer) => [offer.priceTarget ?? [], offer.furtherTargets].flat()))]);
  const parkedBefore = await readParked(database, job, offerIds);
  const stock = await marketplace
    .stockReader(link)
    .read(
      [...warehouses.keys()].flatMap((location) =>
        offerIds.map((offerId) => ({ target: stockTargetKey(location, offerId), offerId, location })),
      ),
    );
  const readAt = await databaseNow(database);
  if (marketplace.orderFeed) await awaitOrders(job, readAt);

  const { accounts } = await readPriceState(database, [{ tenantId: job.tenantId, sku: "" }]);
  const pricing = found(
    accounts.find((each) => each.account === job.account),
    `account ${job.account}`,
  );
  let { progress } = job;
  for (const some of chunk(planned, CHUNK)) {
    const priced = some.map((offer) => ({
      ...offer,
      ...listPriceOf(prices.get(offer.priceTarget ?? ""), pricing, marketplace),
    }));
    await job.commit({ progress: (progress += some.length) }, (sql) =>
      createAll(sql, job, priced, { readAt, warehouses, stock, prices, parkedBefore }, pricing.currency),
    );
  }
  return 0;
};

/** Where an ERP keeps the count, the figure is its to give. */
async function readOwnWarehouses(sql: Sql, key: AccountKey): Promise<Map<string, string>> {
  const keepers = await readWarehouseKeepers(sql, key.tenantId);
  const byLocation = Map.groupBy(await readMappings(sql, key), ({ location }) => location);
  return new Map(
    [...byLocation].flatMap(([location, [first]]) =>
      first && keepers.get(first.warehouse) === "shelfsync" ? [[location, first.warehouse] as const] : [],
    ),
  );
}

function listPriceOf(
  live: LivePrice | undefined,
  account: PricedAccount,
  marketplace: HasPrices,
): { listPriceMinor?: number; reason?: Reason } {
  if (!live) return {};
  if (live.currency !== account.currency) return { reason: "other-currency" };
  if (account.rate === null) return { reason: "no-exchange-rate" };
  if (live.mixed) return { reason: "mixed-prices" };
  const plain = {
    sku: "",
    costMinor: null,
    maxListPriceMinor: null,
    fixedPriceMinor: null,
    minPriceMinor: null,
    maxPriceMinor: null,
    markupPercent: null,
    promotions: [],
  };
  // The rules give 0 for a price beyond all limits.
  const priceOf = (listPriceMinor: number): number => {
    const { priceMinor, unroundedMinor } = priceOn(account, [{ ...plain, listPriceMinor }], marketplace);
    return (unroundedMinor ?? priceMinor) || Infinity;
  };
  return {
    listPriceMinor: listPriceFor(
      live.priceMinor,
      account.bands.map(({ fromMinor }) => fromMinor),
      priceOf,
    ),
  };
}

async function createAll(
  sql: Sql,
  key: AccountKey,
  offers: readonly (Planned & ReturnType<typeof listPriceOf>)[],
  { readAt, warehouses, stock, prices, parkedBefore }: Sighting,
  currency: string,
): Promise<void> {
  const offerIds = offers.map(({ offerId }) => offerId);
  const wanted = await lockUndecided(sql, key, offerIds);
  const parked = await readParked(sql, key, offerIds);
  const settled = offers.filter(
    ({ offerId, sku }) =>
      wanted.get(offerId) === sku && parked.get(offerId)?.lines === parkedBefore.get(offerId)?.lines,
  );
  const newSkus = await insertProducts(
    sql,
    key.tenantId,
    settled.filter(({ reason }) => !reason),
  );
  const made = settled.filter(({ sku }) => newSkus.has(sku));
  await sendToTriage(
    sql,
    key,
    settled
      .filter(({ sku }) => !newSkus.has(sku))
      .map(({ offerId, reason = "sku-taken" }) => ({ offerId, reason, candidates: [] })),
  );

  const figures = made.flatMap(({ offerId, sku }) =>
    [...warehouses].flatMap(([location, warehouse]) => {
      const [shown, orders] = [stock.get(stockTargetKey(location, offerId)), parked.get(offerId)];
      if (shown?.quantity === null) return [];
      const soldUnits = orders?.unitsByLocation[location] ?? 0;
      // Dated before the orders added back, so that those which have shipped come off it again.
      const countedAt = new Date(Math.min(readAt.getTime(), orders?.since.getTime() ?? Infinity));
      return shown || soldUnits > 0
        ? [{ sku, warehouse, onHand: (shown?.quantity ?? 0) + soldUnits, countedAt }]
        : [];
    }),
  );
  await insertFigures(sql, key.tenantId, figures);
  await linkOffers(sql, key, made);
  await linkFurtherStores(
    sql,
    key,
    made.map(({ offerId }) => offerId),
  );

  // One list price cannot give two stores different prices.
  const ownPrices = made.flatMap(({ priceTarget, furtherTargets }) =>
    furtherTargets.flatMap((target) => {
      const live = prices.get(target);
      return live?.currency === currency && live.priceMinor !== prices.get(priceTarget ?? "")?.priceMinor
        ? [[target, live.priceMinor] as const]
        : [];
    }),
  );
  await pinPrices(sql, key, new Map(ownPrices));
}
