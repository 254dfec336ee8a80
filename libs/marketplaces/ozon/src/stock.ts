// Reading stock back, and then writing it. A write starts at createStockWriter, at the end.
// Next: its `send`, which the lane has bound to the lease, is in libs/delivery/transport/src/connection.ts.
import {
  byTarget,
  CONFIRMED,
  DAY_MS,
  deferred,
  isNumericId,
  isQuantity,
  jsonInteger,
  lenient,
  listOf,
  type LiveStock,
  rejected,
  screen,
  type StockReader,
  type StockTarget,
  type StockWrite,
  type StockWriter,
  unknownOutcome,
  type Verdict,
  type Verdicts,
  wireId,
} from "@shelfsync/ports";
import { chunk, sum, uniq } from "es-toolkit";
import { z } from "zod";

import { type Api, pagedSchema, pages } from "./api";
import { combined, type ItemResult, type Outcome, rejectOfferId, resultsSchema } from "./items";
import { limitsOf, MAX_ITEMS, MAX_QUANTITY, PAIR_INTERVAL_MS, STOCK_PATH, STOCK_WRITE_ITEMS } from "./limits";

function rejectMalformed({ offerId, location }: StockTarget): Verdict | undefined {
  if (isNumericId(location)) return rejectOfferId(offerId);
  return rejectOfferId(offerId) ?? rejected("invalid-location", "An Ozon warehouse id is a whole number");
}

const PATH = "/v2/product/info/stocks-by-warehouse/fbs";

const rowSchema = z.object({
  offer_id: z.string(),
  warehouse_id: lenient(wireId),
  free_stock: lenient(z.int()),
  present: lenient(z.int()),
  reserved: lenient(z.int()),
});
const stocksSchema = pagedSchema.extend({ products: listOf(rowSchema) });

type Row = z.infer<typeof rowSchema>;

export function stockPages(
  api: Api,
  offerIds: readonly string[],
): AsyncGenerator<z.infer<typeof stocksSchema>, undefined> {
  return pages(api, PATH, { offer_id: offerIds, limit: MAX_ITEMS }, stocksSchema);
}

/** `present` counts reserved units too, so it never compares with what we wrote. Undefined if the row does not say. */
export function freeUnits({ warehouse_id, free_stock, present, reserved }: Row): number | undefined {
  const free =
    free_stock ?? (present === undefined || reserved === undefined ? undefined : present - reserved);
  return warehouse_id === undefined || free === undefined ? undefined : Math.max(0, free);
}

/** An offer has a row for each of its SKUs in a warehouse. A row that names no warehouse may be this one's. */
function stockAt(location: string, ofOffer: readonly Row[]): LiveStock | undefined {
  const counts = ofOffer.filter((row) => (row.warehouse_id ?? location) === location).map(freeUnits);
  if (counts.length === 0) return undefined;
  return { quantity: counts.every((count) => count !== undefined) ? sum(counts) : null };
}

export function createStockReader(api: Api): StockReader {
  return {
    async read(targets) {
      const wellFormed = targets.filter((target) => !rejectMalformed(target));
      const rows: Row[] = [];
      for (const offerIds of chunk(uniq(wellFormed.map((target) => target.offerId)), MAX_ITEMS)) {
        for await (const { products } of stockPages(api, offerIds)) rows.push(...products.items);
      }
      const byOffer = Map.groupBy(rows, (row) => row.offer_id);
      return byTarget(wellFormed, ({ offerId, location }) => stockAt(location, byOffer.get(offerId) ?? []));
    },
  };
}

const MUCH_LATER_MS = 600_000;
const UNFAMILIAR_RETRY_MS = 120_000;
/** A new product is not on sale meanwhile, so the wait risks nothing. */
const MODERATION_MS = DAY_MS;

/** Ozon already has this figure. The code, in both spellings, is known only from integrators. */
const UNCHANGED = /^sku_stock_not_changed?$/i;
const TOO_SOON = /too_many_requests|updated too frequently/i;
const NOT_READY = /product_is_not_created|product_has_not_been_tagged_yet/i;
const NEEDS_A_PERSON = new Set([
  "CB_DELIVERY_ONLY_FBP",
  "FLAMMABLE_ONLY_ON_SELF_OR_PROVIDER_DELIVERY",
  "MP_DELIVERY_ONLY_3PL_ERROR",
  "MULTIBOX_NOT_ALLOWED_FOR_FBS",
  "NON_KGT_ON_KGT_WAREHOUSE",
  "NOT_FOUND",
  "NOT_FOUND_ERROR",
  "OFFER_ID_NOT_FOUND",
  "OVER_MAX_OVH_KGT",
  "OVER_MAX_OVH_NON_KGT",
  "PRODUCT_IS_ARCHIVED",
  "SIZE_REQUIRED_FOR_NOT_UNIQUE_OFFER_ID",
  "SOURCE_TYPE_NOT_FOUND",
  "STOCK_TOO_BIG",
  "WAREHOUSE_NOT_FOUND",
]);

export function verdictOf({ updated, errors }: Outcome): Verdict {
  const refusals = errors.filter(({ code }) => !UNCHANGED.test(code));
  const lasting = refusals.find(({ code }) => NEEDS_A_PERSON.has(code.toUpperCase()));
  const error = lasting ?? refusals[0];
  if (!error) {
    if (errors[0]) return { status: "confirmed", code: errors[0].code };
    return updated ? CONFIRMED : unknownOutcome("not-updated", "Ozon neither took the item nor said why");
  }
  if (updated) return { status: "unknown", ...error };
  if (lasting) return { status: "rejected", ...error };
  const words = `${error.code} ${error.message}`;
  if (TOO_SOON.test(words)) return deferred(error, PAIR_INTERVAL_MS);
  if (NOT_READY.test(words)) return deferred(error, MUCH_LATER_MS, MODERATION_MS);
  // Giving up on a code that we do not know could leave sold-out goods on sale.
  return deferred(error, UNFAMILIAR_RETRY_MS);
}

function rejectUnsendable(write: StockWrite): Verdict | undefined {
  if (isQuantity(write.quantity, MAX_QUANTITY)) return rejectMalformed(write);
  return rejected("invalid-quantity", `Ozon takes a whole quantity from 0 to ${MAX_QUANTITY}`);
}

/** Results come in any order, and a failed one may leave its warehouse blank. */
function resultsFor(
  write: StockWrite,
  sent: readonly StockWrite[],
  results: readonly ItemResult[],
): ItemResult[] {
  const ofOffer = results.filter((result) => result.offer_id === write.offerId);
  const exact = ofOffer.filter((result) => result.warehouse_id === write.location);
  if (exact.length > 0 || sent.some((other) => other !== write && other.offerId === write.offerId))
    return exact;
  return ofOffer.filter((result) => !result.updated && (result.warehouse_id ?? "0") === "0");
}

export function createStockWriter(api: Api): StockWriter {
  return {
    limits: limitsOf(STOCK_PATH),
    maxItems: STOCK_WRITE_ITEMS,
    maxQuantity: MAX_QUANTITY,
    itemIntervalMs: PAIR_INTERVAL_MS,
    lateApplyMs: 120_000,
    overdueAfterMs: 600_000,
    pick: (candidates) => candidates.slice(0, STOCK_WRITE_ITEMS),

    async write(batch, send) {
      const verdicts: Verdicts = new Map();
      const sent = screen(verdicts, batch, rejectUnsendable);
      if (sent.length === 0) return verdicts;

      const stocks = sent.map((write) => ({
        offer_id: write.offerId,
        warehouse_id: jsonInteger(write.location),
        stock: write.quantity,
      }));
      const { result: results } = await api.post(STOCK_PATH, { stocks }, resultsSchema, send);
      for (const write of sent) {
        const own = resultsFor(write, sent, results.items);
        if (own.length > 0) verdicts.set(write.target, verdictOf(combined(own)));
      }
      return verdicts;
    },
  };
}
