import type { PriceVerdict } from "@shelfsync/ports";

import type { ItemError, Outcome } from "./item-result";

export const TOO_OFTEN = /acquire limit per item/i;

const RETRY_MS = 600_000;
const QUARANTINE = /quarantin|карантин/i;
// The documents spell one code with a space in it, and give none for a wrong currency.
const NEEDS_A_PERSON =
  /^discount_|^old_price_|price_(is_)?negative|price_out_of_range|min_(auto_)?price|not_found|invalid_cat ?egory_price|is_archived|currency/i;

/** Ozon does not say when a product's hour began, so the wait can be all of it. */
export function tooOften({ code, message }: ItemError): PriceVerdict {
  return { status: "deferred", code, message, retryInMs: RETRY_MS, overdueAfterMs: 3_600_000 + 2 * RETRY_MS };
}

export function verdictOf({ updated, errors }: Outcome): PriceVerdict {
  const saying = (words: RegExp): ItemError | undefined =>
    errors.find(({ code, message }) => words.test(`${code} ${message}`));
  const held = saying(QUARANTINE);
  const lasting = errors.find(({ code }) => NEEDS_A_PERSON.test(code));
  const limited = saying(TOO_OFTEN);
  const error = held ?? lasting ?? limited ?? errors[0];
  if (!error) {
    return updated
      ? { status: "confirmed" }
      : { status: "unknown", code: "not-updated", message: "Ozon neither took the price nor said why" };
  }
  if (held) return { status: "quarantined", ...error };
  if (updated) return { status: "unknown", ...error };
  if (lasting) return { status: "rejected", ...error };
  // Giving up on a code that we do not know could leave a promotion's price on sale.
  return limited ? tooOften(error) : { status: "deferred", ...error, retryInMs: RETRY_MS };
}
