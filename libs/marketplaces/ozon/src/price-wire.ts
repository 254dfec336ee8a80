// A price goes out as decimal strings in major units, and comes back as JSON numbers.
import { isSamePrice, type ShownPrice, withExtras } from "@shelfsync/domain";
import { lenient, type LivePrice, type Price } from "@shelfsync/ports";
import { z } from "zod";

import { priceRules } from "./price-rules";

export interface WirePrice {
  readonly price: string;
  readonly old_price?: string;
  readonly min_price?: string;
  readonly currency_code: string;
}

/** Positive and rounded, so that nothing is sent but what the guards have judged. */
export function isSendable(price: Price): boolean {
  const { priceMinor, currency } = price;
  // Ozon would read a blank currency as roubles.
  if (!Number.isSafeInteger(priceMinor) || priceMinor <= 0 || !/^[A-Z]{3}$/.test(currency)) return false;
  return isSamePrice(priceRules.round(price), price);
}

export function toWire({ priceMinor, crossedOutMinor, currency, extras }: ShownPrice): WirePrice {
  return {
    price: String(priceMinor / 100),
    // Zero is what clears a former one.
    old_price: String((crossedOutMinor ?? 0) / 100),
    ...(extras?.minimumMinor && { min_price: String(extras.minimumMinor / 100) }),
    currency_code: currency,
  };
}

export const amountMinor = z
  .union([z.number().nonnegative(), z.string().regex(/^(\d+(\.\d+)?)?$/)])
  .nullish()
  .transform((major) => Math.round(Number(major ?? 0) * 100));

export const shownSchema = z.object({
  price: amountMinor,
  old_price: amountMinor,
  min_price: lenient(amountMinor),
  currency_code: lenient(z.string().min(1)),
});

/** Undefined for a product that has no price yet. */
export function fromWire(shown: z.infer<typeof shownSchema>): LivePrice | undefined {
  if (shown.price === 0) return undefined;
  return {
    priceMinor: shown.price,
    crossedOutMinor: shown.old_price > shown.price ? shown.old_price : null,
    // ISO 4217's "no currency", which matches no price of ours.
    currency: shown.currency_code ?? "XXX",
    mixed: false,
    ...withExtras({ minimumMinor: shown.min_price }),
  };
}
