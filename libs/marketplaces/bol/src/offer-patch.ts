// What stock and price writes share: one PATCH for one offer.
import {
  CONFIRMED,
  deferred,
  isRefusal,
  rejected,
  type Send,
  unknownError,
  VendorError,
  type Verdict,
} from "@shelfsync/ports";

import type { Api } from "./api";
import { isForbidden, unlessMissing } from "./faults";
import { LIMITS } from "./limits";
import { getOffer, isFulfilledByBol, OFFERS_PATH } from "./offers";

/** The cap of v10. v11 states none, but integrators still keep to it. */
export const MAX_QUANTITY = 999;
const MAX_ITEMS = 10;
const CONFLICT_RETRY_MS = 5000;
const FORBIDDEN_RETRY_MS = 30_000;
/** When bol forbids this many offers in a row, the fault is the account's. */
const FORBIDDEN_OFFERS = 3;

/** Forty calls under way fill the budget even when a reply takes most of a second. */
export const OFFER_WRITER = {
  limits: [LIMITS.offerBatch],
  maxItems: MAX_ITEMS,
  concurrency: 4,
  itemIntervalMs: 0,
  lateApplyMs: 120_000,
  overdueAfterMs: 600_000,
  pick: <W>(candidates: readonly W[]): readonly W[] => candidates.slice(0, MAX_ITEMS),
};

export const MALFORMED_ID = rejected("invalid-offer-id", "A bol offer id is a UUID in lower case");
export const GONE = rejected("404", "bol has no such offer");
export const FULFILLED_BY_BOL = rejected("fulfilled-by-bol", "bol keeps this offer's stock itself");
export const BAD_QUANTITY = rejected("invalid-quantity", "bol takes a whole quantity of 0 or more");

/** It has no `onHoldByRetailer`: a hold is the seller's, and any value sent would overrule it. */
export interface Patch {
  readonly stock?: { readonly amount: number; readonly managedByRetailer: true };
  readonly pricing?: { readonly bundlePrices: readonly { quantity: number; unitPrice: number }[] };
}

/** Without the flag, bol would take the open orders off a figure that is already net of them. */
export const netStock = (quantity: number): NonNullable<Patch["stock"]> => ({
  amount: Math.min(quantity, MAX_QUANTITY),
  managedByRetailer: true,
});

type PatchOffer = (offerId: string, body: Patch, send: Send) => Promise<Verdict>;

/** bol gives no cause for a conflict. Unless the offer shows one, it is taken to pass. */
async function verdictOfConflict(
  api: Api,
  offerId: string,
  body: Patch,
  conflict: VendorError,
): Promise<Verdict> {
  try {
    const live = await getOffer(api, offerId).catch(unlessMissing);
    if (!live) return GONE;
    if (body.stock && isFulfilledByBol(live)) return FULFILLED_BY_BOL;
  } catch (error) {
    if (!(error instanceof VendorError)) throw error;
  }
  return deferred(conflict, CONFLICT_RETRY_MS);
}

export function createPatchOffer(api: Api): PatchOffer {
  /** Since the last write that bol took. One such offer must not make the lane back off while others sell out. */
  const forbidden = new Set<string>();

  return async (offerId, body, send) => {
    const path = `${OFFERS_PATH}/${offerId}`;
    try {
      const { status } = await api.write({ method: "PATCH", path, body, limit: LIMITS.offer }, send);
      if (status !== 204)
        throw unknownError("unreadable-reply", `bol answered an update with ${status}, not 204`);
      forbidden.clear();
      return CONFIRMED;
    } catch (error) {
      if (isRefusal(error, 409)) return verdictOfConflict(api, offerId, body, error);
      if (isForbidden(error) && forbidden.add(offerId).size < FORBIDDEN_OFFERS)
        return deferred(error, FORBIDDEN_RETRY_MS);
      throw error;
    }
  };
}
