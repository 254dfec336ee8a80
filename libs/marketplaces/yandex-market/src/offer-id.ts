import type { Verdict } from "@shelfsync/ports";

export const rejected = (code: string, message: string): Verdict => ({ status: "rejected", code, message });

export const OFFER_NOT_FOUND = rejected("offer-not-found", "Yandex Market has no offer with this id");

/** Yandex trims an id, so one with spaces around it would reach another offer. */
export function rejectOfferId(offerId: string): Verdict | undefined {
  // eslint-disable-next-line no-control-regex -- Yandex forbids these characters, all but the tab
  const fits = /^[^\x00-\x08\x0a-\x1f\x7f]{1,255}$/.test(offerId);
  return fits && offerId === offerId.trim() && offerId.isWellFormed()
    ? undefined
    : rejected(
        "invalid-offer-id",
        "A Yandex Market offerId is 1 to 255 characters, with no space at either end",
      );
}
