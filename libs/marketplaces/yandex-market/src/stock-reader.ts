import {
  joinLists,
  jsonInteger,
  lenient,
  listOf,
  mapDefined,
  type StockReader,
  type StockTarget,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { allOf, type Api, isShopClosed, type PagedRead, pageOf, Refusal, resultOf } from "./api";
import { type Layout, layoutOf, layoutWith, type StockRoute, stockRoute } from "./layout";
import { LIMITS, ROWS_PER_OFFER, STOCK_READ_ITEMS } from "./limits";
import { rejectOfferId } from "./refusals";

const rowSchema = z.object({
  offerId: z.string(),
  // Without one of its entries the rest would read as another figure, so it is all or nothing.
  stocks: lenient(z.array(z.object({ type: z.string(), count: z.int() }))),
  updatedAt: lenient(wireTime),
});
type Row = z.infer<typeof rowSchema>;

const businessSchema = resultOf(pageOf("offers", rowSchema));
const campaignSchema = resultOf(
  pageOf("warehouses", z.object({ warehouseId: wireId, offers: listOf(rowSchema) })),
);

export interface StockObservation {
  /** Null if Yandex gave a figure that cannot be read. */
  readonly quantity: number | null;
  readonly updatedAt?: Date;
}

/** `no-record`: a reply that was read whole has no row for the offer. */
type StockFinding = StockObservation | "no-record";

/** `FIT` counts reserved units too. A type may be left out, at zero or altogether. */
function availableIn(stocks: Row["stocks"]): number | null {
  if (!stocks) return null;
  const count = (type: string): number | undefined => stocks.find((stock) => stock.type === type)?.count;
  return Math.max(0, count("AVAILABLE") ?? (count("FIT") ?? 0) - (count("FREEZE") ?? 0));
}

// A read by ids must not have a `limit`.
export function stockRead(
  api: Api,
  { warehouseId, campaignId }: StockRoute,
  offerIds: readonly string[],
): PagedRead<Row> {
  if (campaignId === undefined) {
    const body = { partnerWarehouseId: jsonInteger(warehouseId), offerIds };
    const path = `/v3/${api.business}/offers/stocks`;
    return { path, body, limit: LIMITS.stockReads, schema: businessSchema };
  }
  return {
    path: `/v2/campaigns/${campaignId}/offers/stocks`,
    body: { offerIds },
    limit: LIMITS.stockReadItems,
    items: offerIds.length * ROWS_PER_OFFER,
    schema: campaignSchema.transform(({ paging, list: warehouses }) => {
      // The reply can include Yandex's returns warehouse.
      const ours = warehouses.items.filter((each) => each.warehouseId === warehouseId);
      return { paging, list: joinLists([{ ...warehouses, items: [] }, ...ours.map((each) => each.offers)]) };
    }),
  };
}

/** By offer. */
async function findAt(
  api: Api,
  layout: Layout,
  location: string,
  offerIds: readonly string[],
  mayRetry = true,
): Promise<Map<string, StockFinding>> {
  const route = stockRoute(layout, location);
  if (!route) return new Map();
  try {
    const { items, unreadable } = await allOf(api, stockRead(api, route, offerIds));
    const found = new Map<string, StockFinding>(
      unreadable.length > 0 ? [] : offerIds.map((id) => [id, "no-record"]),
    );
    for (const { offerId, stocks, updatedAt } of items)
      found.set(offerId, { quantity: availableIn(stocks), updatedAt });
    return found;
  } catch (error) {
    // The warehouses may have been rearranged.
    if (error instanceof Refusal && mayRetry)
      return findAt(api, await layoutOf(api).refresh(`refused-${error.status}`), location, offerIds, false);
    // One closed shop must not hide the other locations.
    if (isShopClosed(error)) return new Map();
    throw error;
  }
}

/** By target. One that could not be looked up is left out. */
export async function findStock(
  api: Api,
  targets: readonly StockTarget[],
): Promise<Map<string, StockFinding>> {
  const wellFormed = targets.filter(({ offerId }) => !rejectOfferId(offerId));
  const findings = new Map<string, StockFinding>();
  for (const [location, here] of Map.groupBy(wellFormed, (target) => target.location)) {
    const byOffer = Map.groupBy(here, (target) => target.offerId);
    for (const offerIds of chunk([...byOffer.keys()], STOCK_READ_ITEMS)) {
      const layout = await layoutWith(layoutOf(api), [location]);
      for (const [offerId, finding] of await findAt(api, layout, location, offerIds)) {
        for (const { target } of byOffer.get(offerId) ?? []) findings.set(target, finding);
      }
    }
  }
  return findings;
}

export function createStockReader(api: Api): StockReader {
  return {
    read: async (targets) =>
      mapDefined(await findStock(api, targets), (found) =>
        found === "no-record" ? undefined : { quantity: found.quantity },
      ),
  };
}
