// Creates products from offers, with the price and stock that the marketplace shows.
//
// That stock is net of orders, and order-ingest subtracts those same orders once the offer is linked. So they are
// added back (G5). That is right only if we know exactly which orders the figure is net of, so an offer whose orders
// change while its stock is being read is left for the next batch.

import * as catalog from "@shelfsync/catalog";
import { openAccount } from "@shelfsync/context";
import { stockTargetKey } from "@shelfsync/domain";
import type { LivePrice, LiveStock } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { found } from "@shelfsync/runtime";
import { chunk, partition, uniq, uniqBy } from "es-toolkit";

import { awaitOrders, type JobHandler } from "../jobs/runner";
import { requireMappings } from "../map-warehouses/locations";
import { linkFurtherStores, linkOffers, lockUndecided, sendToTriage } from "../pull/queries";
import { listPriceOf, type ListPrice } from "./list-price";
import { readPlannedProducts, type PlannedProduct } from "./queries";

const OFFERS_PER_BATCH = 5000;
const OFFERS_PER_TRANSACTION = 250;

/** What the marketplace showed for a batch. */
interface Observation {
  readonly readAt: Date;
  /** The warehouse that takes each location's stock. */
  readonly warehouses: ReadonlyMap<string, string>;
  readonly stock: ReadonlyMap<string, LiveStock>;
  readonly prices: ReadonlyMap<string, LivePrice>;
  /** From just before the stock was read. */
  readonly sales: ReadonlyMap<string, catalog.UnlinkedSales>;
}

export const createProducts: JobHandler = async (job) => {
  const planned = await readPlannedProducts(job.db, OFFERS_PER_BATCH);
  if (planned.length === 0) return "done";
  const warehouses = await readWarehousesByLocation(job.db);
  const { account, link } = await openAccount(job, job);
  const marketplace = marketplaceNamed(account.marketplace);

  const offerIds = planned.map(({ offerId }) => offerId);
  const priceTargets = planned.flatMap((offer) => [offer.priceTarget ?? [], offer.furtherTargets].flat());
  const stockTargets = [...warehouses.keys()].flatMap((location) =>
    offerIds.map((offerId) => ({ target: stockTargetKey(location, offerId), offerId, location })),
  );
  const prices = await marketplace.priceReader(link).read(uniq(priceTargets));
  const sales = await catalog.readUnlinkedSales(job.db, offerIds);
  const stock = await marketplace.stockReader(link).read(stockTargets);
  const observation = { warehouses, prices, sales, stock, readAt: await catalog.databaseNow(job.database) };
  if (marketplace.orderFeed) await awaitOrders(job, observation.readAt);

  const { accounts } = await catalog.readPriceState(job.database, [{ tenantId: job.tenantId, sku: "" }]);
  const pricing = found(
    accounts.find((each) => each.account === job.account),
    `account ${job.account}`,
  );
  let { progress } = job;
  for (const offers of chunk(planned, OFFERS_PER_TRANSACTION)) {
    const priced = offers.map((offer) => ({
      ...offer,
      ...listPriceOf(prices.get(offer.priceTarget ?? ""), pricing, marketplace),
    }));
    progress += offers.length;
    await job.commit({ progress }, (tx) => createAndLink(tx, priced, observation, pricing.currency));
  }
  return 0;
};

/** Leaves out warehouses whose count an ERP keeps, as only the ERP may give their figures. */
async function readWarehousesByLocation(db: catalog.AccountSql): Promise<Map<string, string>> {
  const mappings = uniqBy(await requireMappings(db), ({ location }) => location);
  const keepers = await catalog.readWarehouseKeepers(db.sql, db.tenantId);
  const ours = mappings.filter(({ warehouse }) => keepers.get(warehouse) === "shelfsync");
  return new Map(ours.map(({ location, warehouse }) => [location, warehouse]));
}

async function createAndLink(
  tx: catalog.AccountSql,
  offers: readonly (PlannedProduct & ListPrice)[],
  observation: Observation,
  currency: string,
): Promise<void> {
  const offerIds = offers.map(({ offerId }) => offerId);
  const plannedSkus = await lockUndecided(tx, offers);
  const sales = await catalog.readUnlinkedSales(tx, offerIds);
  const unchanged = offers.filter(
    ({ offerId, sku }) =>
      plannedSkus.get(offerId) === sku &&
      sales.get(offerId)?.fingerprint === observation.sales.get(offerId)?.fingerprint,
  );
  const priced = unchanged.filter(({ reason }) => !reason);
  const newSkus = await catalog.addProductsIfFree(tx, priced);
  const [created, refused] = partition(unchanged, ({ sku }) => newSkus.has(sku));

  const doubts = refused.map(({ offerId, reason = "sku-taken" }) => ({ offerId, reason, candidates: [] }));
  await sendToTriage(tx, doubts);
  const counts = created.flatMap((offer) => openingCounts(offer, { ...observation, sales }));
  await catalog.saveCounts(tx.sql, tx.tenantId, counts);
  await linkOffers(tx, created);
  await linkFurtherStores(tx, created);
  await catalog.pinPrices(tx, differingStorePrices(created, observation, currency));
}

function openingCounts({ offerId, sku }: PlannedProduct, observation: Observation): catalog.Count[] {
  const { readAt, warehouses, stock } = observation;
  const sales = observation.sales.get(offerId);
  // The count is dated before the orders that are added back, so that those which have shipped come off it again.
  const countedAt = sales && sales.since < readAt ? sales.since : readAt;
  return [...warehouses].flatMap(([location, warehouse]) => {
    const shown = stock.get(stockTargetKey(location, offerId));
    const soldUnits = sales?.unitsByLocation[location] ?? 0;
    const isKnown = shown ? shown.quantity !== null : soldUnits > 0;
    return isKnown ? [{ sku, warehouse, onHand: (shown?.quantity ?? 0) + soldUnits, countedAt }] : [];
  });
}

/** One list price cannot give two stores different prices, so a further store keeps its own as a fixed price. */
function differingStorePrices(offers: PlannedProduct[], { prices }: Observation, currency: string) {
  const entries = offers.flatMap(({ priceTarget, furtherTargets }) =>
    furtherTargets.flatMap((target) => {
      const live = prices.get(target);
      const differs = live?.priceMinor !== prices.get(priceTarget ?? "")?.priceMinor;
      return differs && live?.currency === currency ? [[target, live.priceMinor] as const] : [];
    }),
  );
  return Object.fromEntries(entries);
}
