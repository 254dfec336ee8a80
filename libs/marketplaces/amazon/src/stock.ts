import {
  clip,
  type LiveStock,
  MINUTE_MS,
  type StockReader,
  type StockTarget,
  type StockWrite,
  type StockWriter,
  type Verdict,
} from "@shelfsync/ports";

import type { Api } from "./api";
import {
  AVAILABILITY,
  isAlwaysAvailable,
  lacksOurChannel,
  liveQuantity,
  obstacle,
  quantityPatch,
  sentQuantity,
} from "./channels";
import { ceiling, LIMITS } from "./limits";
import { createListingWriter, sendingMs } from "./listing-writer";
import { errorsOn, lookUpListings } from "./listings";
import { type SkuRef, skuRefOf } from "./stores";

const OFF_SALE_ACTIONS = ["LISTING_SUPPRESSED", "CATALOG_ITEM_REMOVED"];

const SOLD_MEANWHILE: Verdict = {
  status: "deferred",
  code: "sold-meanwhile",
  message: "Amazon shows less than at the last read, so the write waits for those orders",
  retryInMs: MINUTE_MS,
};

/** The quantity belongs to the SKU, so any store that lists it will do. */
const anywhere = ({ offerId }: StockTarget): SkuRef => ({ sku: skuRefOf(offerId).sku });

export function createStockWriter(api: Api): StockWriter {
  const writer = createListingWriter<StockWrite>(api, {
    name: "stock",
    limits: [LIMITS.patch, ceiling("patch", api.clientId)],
    mayGoByFeed: (write) => !write.urgent,
    skuRefOf: anywhere,
    plan({ quantity, previousQuantity = 0 }, listing) {
      const verdict = obstacle(listing, quantity);
      if (verdict) return verdict;
      if ((liveQuantity(listing) ?? Infinity) < Math.min(quantity, previousQuantity)) return SOLD_MEANWHILE;
      return { productType: "PRODUCT", patches: [quantityPatch(listing, quantity)] };
    },
    observe(write, listing) {
      const quantity = liveQuantity(listing);
      const lower = quantity !== undefined && quantity < write.quantity;
      return {
        recorded: sentQuantity(listing) === write.quantity,
        live: quantity === write.quantity ? "right" : lower ? "lower" : "wrong",
        quantity,
        errors: errorsOn(listing, [AVAILABILITY]),
      };
    },
  });
  return { ...writer, sendingMs, maxQuantity: 99_999 };
}

export function createStockReader(api: Api): StockReader {
  return {
    async read(targets) {
      const stocks = new Map<string, LiveStock>();
      for (const [{ target }, listing] of await lookUpListings(api, targets, anywhere)) {
        if (listing && lacksOurChannel(listing)) continue;
        const ban = listing?.issues.find((issue) =>
          issue.enforcements?.actions.some(({ action = "" }) => OFF_SALE_ACTIONS.includes(action)),
        );
        stocks.set(target, {
          quantity: (listing && liveQuantity(listing)) ?? null,
          ...(listing &&
            isAlwaysAvailable(listing) && {
              wrongSetting: '"Always available" is on, which rules a quantity out',
            }),
          ...(ban && { offSale: { code: clip(ban.code), message: clip(ban.message) } }),
        });
      }
      return stocks;
    },
  };
}
