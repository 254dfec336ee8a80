import { jsonInteger, type StockWrite, type StockWriter, type Verdict } from "@shelfsync/ports";

import { type Api, limitsOf, STOCK_PATH } from "./api";
import { combined, type ItemResult, type Outcome, resultsSchema } from "./item-result";
import { rejectMalformed } from "./stock-target";

const MAX_ITEMS = 100;
const MAX_QUANTITY = 999_999;
/** Ozon's 30 s run from when it applies a write, which is later than when we send it. */
const PAIR_INTERVAL_MS = 31_000;
const MUCH_LATER_MS = 600_000;
const UNFAMILIAR_RETRY_MS = 120_000;
/** A new product is not on sale meanwhile, so the wait risks nothing. */
const MODERATION_MS = 24 * 3_600_000;

/** Ozon already has this figure. */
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
    return updated
      ? { status: "confirmed" }
      : { status: "unknown", code: "not-updated", message: "Ozon neither took the item nor said why" };
  }
  if (updated) return { status: "unknown", ...error };
  if (lasting) return { status: "rejected", ...error };
  const words = `${error.code} ${error.message}`;
  if (TOO_SOON.test(words)) return { status: "deferred", ...error, retryInMs: PAIR_INTERVAL_MS };
  if (NOT_READY.test(words))
    return { status: "deferred", ...error, retryInMs: MUCH_LATER_MS, overdueAfterMs: MODERATION_MS };
  // Giving up on a code that we do not know could leave sold-out goods on sale.
  return { status: "deferred", ...error, retryInMs: UNFAMILIAR_RETRY_MS };
}

function rejectUnsendable(write: StockWrite): Verdict | undefined {
  if (Number.isInteger(write.quantity) && write.quantity >= 0 && write.quantity <= MAX_QUANTITY) {
    return rejectMalformed(write);
  }
  const message = `Ozon takes a whole quantity from 0 to ${MAX_QUANTITY}`;
  return { status: "rejected", code: "invalid-quantity", message };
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
    maxItems: MAX_ITEMS,
    maxQuantity: MAX_QUANTITY,
    itemIntervalMs: PAIR_INTERVAL_MS,
    lateApplyMs: 120_000,
    overdueAfterMs: 600_000,
    pick: (candidates) => candidates.slice(0, MAX_ITEMS),

    async write(batch, send) {
      const verdicts = new Map<string, Verdict>();
      for (const write of batch) {
        const rejection = rejectUnsendable(write);
        if (rejection) verdicts.set(write.target, rejection);
      }
      const sent = batch.filter((write) => !verdicts.has(write.target));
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
