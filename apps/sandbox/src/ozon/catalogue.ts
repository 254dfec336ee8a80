import { z } from "zod";

import { decimal } from "../core/call";
import { type Offer, totalOf } from "../core/offers";
import { type Position, takePage } from "../core/sorted-index";
import { isRfbs } from "./progress";
import type { OzonAccount } from "./settings";
import {
  badRequest,
  CURRENCY,
  cursor,
  cursorAfter,
  cursorAt,
  int64,
  keyOf,
  limitUpTo,
  offerWithSku,
  type Operations,
  parseBody,
  skuOf,
  wireIdOf,
} from "./wire";

export const idLists = z.object({
  offer_id: z.array(z.string()).max(1000).default([]),
  product_id: z.array(int64).max(1000).default([]),
  sku: z.array(int64).max(1000).default([]),
});

export const offerFilter = idLists.omit({ sku: true }).extend({ visibility: z.string().default("ALL") });

const onSale = (offer: Offer): boolean => !offer.archived && totalOf(offer, "quantity") > 0;
const soldOut = (offer: Offer): boolean => !offer.archived && !onSale(offer);

const VISIBILITIES: Record<string, (offer: Offer) => boolean> = {
  ALL: (offer) => !offer.archived,
  ARCHIVED: (offer) => offer.archived,
  QUARANTINE: (offer) => offer.quarantinedPriceMinor !== undefined,
  VISIBLE: onSale,
  IN_SALE: onSale,
  INVISIBLE: soldOut,
  EMPTY_STOCK: soldOut,
};

/** The offers that the lists name, in key order, or nothing if they are all empty. */
export function offersNamed(
  account: OzonAccount,
  lists: Partial<z.infer<typeof idLists>>,
): Offer[] | undefined {
  const [found, ...others] = [
    lists.offer_id?.map((id) => account.offers.bySku.get(id)),
    lists.product_id?.map((id) => account.offers.byKey(keyOf(account, id))),
    lists.sku?.map((id) => offerWithSku(account, id)),
  ].filter((list) => list?.length);
  if (others.length > 0) throw badRequest("Request validation error: give ids of one kind only");
  return found && [...new Set(found)].filter((offer) => offer !== undefined).sort((a, b) => a.key - b.key);
}

export function pageOfOffers(
  account: OzonAccount,
  filter: z.infer<typeof offerFilter>,
  after: Position | undefined,
  limit: number,
): Offer[] {
  const isVisible = VISIBILITIES[filter.visibility];
  if (!isVisible) return [];
  const { active, archived, quarantined } = account.offers;
  const index = { ARCHIVED: archived, QUARANTINE: quarantined }[filter.visibility] ?? active;
  const named = offersNamed(account, filter)?.filter((offer) => offer.key > (after?.[0] ?? 0));
  return takePage(Iterator.from(named ?? index.range({ after })).filter(isVisible), limit).items;
}

const warehouseRequest = z.object({
  limit: limitUpTo(200),
  cursor,
  warehouse_ids: z.array(int64).default([]),
});
const listRequest = z.object({ filter: offerFilter, limit: limitUpTo(1000), last_id: cursor });

export const catalogueOperations = (account: OzonAccount): Operations => ({
  "/v1/seller/info": {
    role: "Company",
    run: () => ({
      company: {
        name: account.row.name,
        legal_name: account.row.name,
        country: "RUS",
        currency: CURRENCY,
        inn: "0000000000",
      },
      ratings: [],
    }),
  },

  "/v2/warehouse/list": {
    role: "Warehouse",
    run(call) {
      const { limit, cursor: after, warehouse_ids: ids } = parseBody(warehouseRequest, call);
      const wanted = account.row.locations.filter(
        ({ id }) => id > (after?.[0] ?? 0) && (ids.length === 0 || ids.includes(id)),
      );
      const { items, hasNext } = takePage(wanted, limit);
      const last = items.at(-1);
      return {
        warehouses: items.map(({ id, name }) => ({
          warehouse_id: id,
          name,
          status: "created",
          is_rfbs: isRfbs(account, id),
          is_kgt: false,
        })),
        cursor: cursorAt(last && [last.id, 0]),
        has_next: hasNext,
      };
    },
  },

  "/v3/product/list": {
    role: "Product",
    run(call) {
      const request = parseBody(listRequest, call);
      const offers = pageOfOffers(account, request.filter, request.last_id, request.limit);
      const items = call.surviving(offers).map((offer) => ({
        offer_id: offer.sku,
        product_id: wireIdOf(account, offer.key),
        archived: offer.archived,
        has_fbs_stocks: totalOf(offer, "quantity") > 0,
        has_fbo_stocks: false,
        is_discounted: false,
        quants: [],
      }));
      return { result: { items, last_id: cursorAfter(offers) } };
    },
  },

  "/v3/product/info/list": {
    role: "Product",
    run(call) {
      const offers = offersNamed(account, parseBody(idLists, call));
      if (!offers) throw badRequest("Request validation error: give offer_id, product_id or sku");
      const items = call.surviving(offers).map((offer) => {
        const isCreated = offer.refuseStock?.toLowerCase() !== "product_is_not_created";
        return {
          id: wireIdOf(account, offer.key),
          offer_id: offer.sku,
          sku: skuOf(account, offer),
          name: offer.sku,
          barcodes: [offer.barcode],
          is_archived: offer.archived,
          is_kgt: false,
          price: decimal(offer.priceMinor),
          currency_code: CURRENCY,
          statuses: { is_created: isCreated, status: isCreated ? "price_sent" : "new" },
        };
      });
      return { items };
    },
  },
});
