// Amazon's European stores, and the ids that name a SKU in one of them.
import { minorDigits } from "@shelfsync/domain";

export interface Store {
  readonly id: string;
  readonly currency: string;
  /** Its own language and its country, as in `nl_NL`. */
  readonly locale: string;
}

export const STORES: readonly Store[] = [
  { id: "A1805IZSGTT6HS", currency: "EUR", locale: "nl_NL" },
  { id: "AMEN7PMS3EDWL", currency: "EUR", locale: "fr_BE" },
  { id: "A1PA6795UKMFR9", currency: "EUR", locale: "de_DE" },
  { id: "A13V1IB3VIYZZH", currency: "EUR", locale: "fr_FR" },
  { id: "APJ6JRA9NG5V4", currency: "EUR", locale: "it_IT" },
  { id: "A1RKKUPIHCS9HS", currency: "EUR", locale: "es_ES" },
  { id: "A28R8C7NBKEWEA", currency: "EUR", locale: "en_IE" },
  { id: "A2NODRKZP88ZB9", currency: "SEK", locale: "sv_SE" },
  { id: "A1C3SOZRARQ6R3", currency: "PLN", locale: "pl_PL" },
  { id: "A1F83G8C2ARO7P", currency: "GBP", locale: "en_GB" },
];

export const countryOf = ({ locale }: Store): string => locale.slice(-2);

export const storeWithId = (id: string): Store | undefined => STORES.find((store) => store.id === id);

/** A SKU in one store, or without one in the first store that lists it. */
export interface SkuRef {
  readonly sku: string;
  readonly store?: Store;
}

export const storeOfferId = (sku: string, store: Store): string => `${sku}@${store.id}`;

export function skuRefOf(id: string): SkuRef {
  const at = id.lastIndexOf("@");
  const store = at > 0 ? storeWithId(id.slice(at + 1)) : undefined;
  return store ? { sku: id.slice(0, at), store } : { sku: id };
}

/** The id of the offer that carries the stock: the SKU, unless that would read as another SKU in some store. */
export const stockOfferId = (sku: string, home: Store): string =>
  skuRefOf(sku).store ? storeOfferId(sku, home) : sku;

export const skuRefInStore = (id: string, home: Store): Required<SkuRef> => ({
  store: home,
  ...skuRefOf(id),
});

/** Undefined unless the amount is a whole number of minor units of a currency. */
export function toMinor(amount: string | number, currency: string): number | undefined {
  if (!/^[A-Z]{3}$/.test(currency)) return undefined;
  const digits = minorDigits(currency);
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d*?)0*)?$/.exec(String(amount)) ?? [];
  if (whole === undefined || fraction.length > digits) return undefined;
  const amountMinor = Number(whole + fraction.padEnd(digits, "0"));
  return Number.isSafeInteger(amountMinor) ? amountMinor : undefined;
}
