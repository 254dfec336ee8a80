import { z } from "zod";

import type { Call } from "../core/call";
import { levelOf, type Offer, totalOf } from "../core/offers";
import { takePage } from "../core/sorted-index";
import { iso, SECOND_MS } from "../core/time";
import { idLists, offerFilter, offersNamed, pageOfOffers } from "./catalogue";
import type { OzonAccount } from "./settings";
import {
  badRequest,
  cursor,
  cursorAfter,
  cursorAt,
  int64,
  type ItemError,
  itemError,
  limitUpTo,
  type Operations,
  parseBody,
  skuOf,
  wireIdOf,
  writeItems,
} from "./wire";

const PAIR_RATE = { count: 1, perMs: 30 * SECOND_MS };
const MAX_STOCK = 999_999;

const stockItem = z.object({
  offer_id: z.string().optional(),
  product_id: int64.optional(),
  warehouse_id: int64.default(0),
  stock: int64.refine((stock) => stock >= 0).default(0),
});
type StockItem = z.infer<typeof stockItem>;
const writeRequest = z.object({ stocks: z.array(stockItem).min(1).max(100) });
const warehouseRequest = z.object({ warehouse_id: int64.transform(Number), limit: limitUpTo(1000), cursor });
const offersRequest = idLists.omit({ product_id: true }).extend({ limit: limitUpTo(1000), cursor });
const totalsRequest = z.object({ filter: offerFilter, limit: limitUpTo(1000), cursor });

function write(account: OzonAccount, call: Call, item: StockItem, offer: Offer): ItemError | undefined {
  const [locationId, quantity] = [Number(item.warehouse_id), Number(item.stock)];
  if (!account.locationById(locationId)) return itemError("WAREHOUSE_NOT_FOUND");
  if (offer.archived) return itemError("PRODUCT_IS_ARCHIVED");
  if (offer.refuseStock !== undefined) return itemError(offer.refuseStock);
  if (quantity > MAX_STOCK) return itemError("STOCK_TOO_BIG");
  if (account.limits.takeFromWindow(`stock/${offer.key}/${locationId}`, PAIR_RATE).waitMs > 0) {
    account.logs.counters.itemThrottles++;
    return itemError("TOO_MANY_REQUESTS", "Stock is updated too frequently");
  }
  const { stockWrite, unchangedStock } = account.behaviour;
  const includesReserved = stockWrite === "present";
  const level = offer.levels[locationId];
  const isUnchanged = level && quantity === level.quantity + (includesReserved ? level.reserved : 0);
  if (isUnchanged && unchangedStock !== "updated") return itemError(unchangedStock);
  account.offers.acceptStock(call, { sku: offer.sku, locationId, quantity, includesReserved });
  return undefined;
}

/** One for each of the offer's SKUs, which share its units. */
function stockRows(account: OzonAccount, offer: Offer, locationId: number): object[] {
  const level = levelOf(offer, locationId);
  const second = Math.floor(level.quantity / 2);
  const shares =
    account.behaviour.skusPerOffer === 1
      ? [level]
      : [
          { quantity: level.quantity - second, reserved: level.reserved },
          { quantity: second, reserved: 0 },
        ];
  return shares.map(({ quantity, reserved }, index) => ({
    offer_id: offer.sku,
    product_id: wireIdOf(account, offer.key),
    sku: skuOf(account, offer, index + 1),
    warehouse_id: locationId,
    present: quantity + reserved,
    reserved,
    free_stock: quantity,
  }));
}

function totalsRow(account: OzonAccount, offer: Offer): object {
  const reserved = totalOf(offer, "reserved");
  const warehouseIds = Object.keys(offer.levels).map(Number);
  const fbs = {
    type: "fbs",
    sku: skuOf(account, offer),
    present: totalOf(offer, "quantity") + reserved,
    reserved,
    warehouse_ids: warehouseIds,
  };
  return {
    offer_id: offer.sku,
    product_id: wireIdOf(account, offer.key),
    stocks: warehouseIds.length > 0 ? [fbs] : [],
  };
}

// A product that never had stock in a warehouse has no row there.
export const stockOperations = (account: OzonAccount): Operations => ({
  "/v2/products/stocks": {
    role: "Product",
    run(call) {
      const { stocks } = parseBody(writeRequest, call);
      const apply = (item: StockItem, offer: Offer): ItemError | undefined =>
        write(account, call, item, offer);
      return { result: writeItems(account, call, stocks, apply, ({ warehouse_id }) => ({ warehouse_id })) };
    },
  },

  "/v1/product/info/warehouse/stocks": {
    role: "Product",
    run(call) {
      const { warehouse_id: locationId, limit, cursor: after } = parseBody(warehouseRequest, call);
      if (!account.locationById(locationId)) throw badRequest("WAREHOUSE_NOT_FOUND");
      const stocked = account.offers.active.range({ after }).filter((offer) => locationId in offer.levels);
      const { items, hasNext } = takePage(stocked, limit);
      const stocks = call.surviving(items).flatMap((offer) => {
        const updated = { updated_at: iso(levelOf(offer, locationId).updatedMs) };
        return stockRows(account, offer, locationId).map((row) => ({ ...row, ...updated }));
      });
      return { stocks, cursor: cursorAfter(items), has_next: hasNext };
    },
  },

  "/v2/product/info/stocks-by-warehouse/fbs": {
    role: "Product",
    run(call) {
      const { limit, cursor: after = [0, 0], ...ids } = parseBody(offersRequest, call);
      const offers = offersNamed(account, ids);
      if (!offers) throw badRequest("Request validation error: give offer_id or sku");
      const rows = offers.flatMap((offer) =>
        account.row.locations
          .filter(({ id }) => id in offer.levels)
          .flatMap(({ id, name }) =>
            stockRows(account, offer, id).map((row) => ({ ...row, warehouse_name: name })),
          )
          .map((row, index) => ({ offer, index, row })),
      );
      const { items, hasNext } = takePage(
        rows.filter(({ offer, index }) => (offer.key - after[0] || index - after[1]) > 0),
        limit,
      );
      const last = items.at(-1);
      const products = call.surviving(items, ({ offer }) => offer.sku).map(({ row }) => row);
      return { products, cursor: cursorAt(last && [last.offer.key, last.index]), has_next: hasNext };
    },
  },

  "/v4/product/info/stocks": {
    role: "Product",
    run(call) {
      const request = parseBody(totalsRequest, call);
      const offers = pageOfOffers(account, request.filter, request.cursor, request.limit);
      return {
        items: call.surviving(offers).map((offer) => totalsRow(account, offer)),
        cursor: cursorAfter(offers),
      };
    },
  },
});
