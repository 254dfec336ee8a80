// The rules that lead to a desired value, in words, each with the figure after it. Pure.

import type { AccountState, OfferState, PricedAccount, PricedListing, StoredShare } from "@shelfsync/catalog";
import {
  applyStockRules,
  formatMoney,
  markupOf,
  productOverrides,
  type ListingPricing,
  type ProductLabels,
  type ProductRule,
  type StockRules,
} from "@shelfsync/domain";
import type { DesiredStockRecord } from "@shelfsync/events";
import { priceOn, withRuleMarkup, type PricedTarget } from "@shelfsync/ledger";
import { z } from "zod";

export const step = z.object({ rule: z.string(), result: z.string() });
type Step = z.infer<typeof step>;

/**
 * Every field of a stock rule, in the order in which applyStockRules uses them. `off` is the value that changes
 * nothing. A new field needs one line here, and the compiler asks for it.
 */
const STOCK_RULE_FIELDS: Record<keyof StockRules, { off: unknown; words: (rules: StockRules) => string }> = {
  buffer: { off: 0, words: ({ buffer }) => `Less a buffer of ${buffer}` },
  percent: { off: 100, words: ({ percent }) => `${percent}% of that` },
  cap: { off: null, words: ({ cap }) => `At most ${String(cap)}` },
};

/** The reasons of a desired quantity that overrule the stock rule. */
const OVERRULED: Readonly<Record<string, string>> = {
  "zero-accepted": "It has no figure, and zero was accepted",
  "falls-only": "The listing is not accepted yet, so this is sent only over a higher figure",
  paused: "The listing is paused",
  "off-sale": "The account is taken off sale",
  unlinked: "The listing was removed",
  unmapped: "No warehouse feeds this location",
  detached: "The account is detached",
};

export const onHoliday = (until: Date): string =>
  `The seller is on holiday until ${until.toISOString().slice(0, 16).replace("T", " ")} UTC`;

type StockOrigins = Readonly<Record<string, ProductRule | undefined>>;

/** The rule for a tag or a brand, if any, from which each field of an offer's stock rule comes. */
export function stockOrigins(account: AccountState, product: ProductLabels, offer: OfferState): StockOrigins {
  const { stockBuffer, stockPercent, stockCap } = productOverrides(product, account.productRules);
  const origins = { buffer: stockBuffer, percent: stockPercent, cap: stockCap };
  return Object.fromEntries(Object.entries(origins).filter(([field]) => !(field in offer.stockRules)));
}

const byRule = (rule: ProductRule | undefined): string =>
  rule ? `, by the rule for ${rule.kind} ${rule.name}` : "";

export function stockSteps(
  { available, quantity, reason }: DesiredStockRecord,
  warehouses: readonly string[],
  rules: StockRules,
  origins: StockOrigins = {},
  holidayUntil?: Date,
): Step[] {
  const where = warehouses.join(", ");
  if (reason === "no-figure") {
    const rule = `No stock figure in ${where}, so the offer is left as it is, or zeroed if it showed an earlier figure of ours`;
    return [{ rule, result: "unknown" }];
  }
  const steps = [{ rule: `On hand less reserved in ${where || "no warehouse"}`, result: String(available) }];
  const fields = Object.entries(STOCK_RULE_FIELDS);
  for (const [index, [field, { off, words }]] of fields.entries()) {
    if (rules[field as keyof StockRules] === off && !origins[field]) continue;
    const laterOff = Object.fromEntries(fields.slice(index + 1).map(([name, later]) => [name, later.off]));
    steps.push({
      rule: words(rules) + byRule(origins[field]),
      result: String(applyStockRules(available, { ...rules, ...laterOff })),
    });
  }
  const overruled = reason === "off-sale" && holidayUntil ? onHoliday(holidayUntil) : OVERRULED[reason];
  if (overruled) steps.push({ rule: overruled, result: String(quantity) });
  return steps;
}

export function shareStep(own: StoredShare, all: readonly StoredShare[]): Step {
  if (own.overlapping)
    return { rule: "Less what is left for orders on other accounts", result: String(own.quantity) };
  const holders = all
    .filter((share) => share !== own && share.quantity > 0)
    .map(({ account, quantity }) => `${account} has ${quantity}`);
  const unsettled = all
    .filter(({ lingering }) => lingering !== 0)
    .map(
      ({ account, lingering }) =>
        `${account} may still show ${lingering === null ? "its earlier figure" : `${lingering} more`}`,
    );
  let rule = "Its share of scarce stock";
  if (holders.length > 0) rule += ` (${holders.join(", ")})`;
  if (unsettled.length > 0)
    rule += `. A hand-over waits for lower figures to be confirmed and their delay to pass: ${unsettled.join(", ")}`;
  return { rule, result: String(own.quantity) };
}

export const withoutTrailingZeros = (decimal: string): string =>
  decimal.replace(/\.0*$|(\.\d*[1-9])0+$/, "$1");

export function priceSteps(target: PricedTarget, listing: PricedListing, account: PricedAccount): Step[] {
  const { currency, tenantCurrency, rate, whyNoRate, ending } = account;
  const steps: Step[] = [];
  const add = (rule: string, minor: number | null, inCurrency = currency): void => {
    steps.push({ rule, result: minor ? formatMoney(minor, inCurrency) : "none" });
  };
  // The price before the marketplace's rounding, with the later rules switched off.
  const price = (laterOff: Partial<PricedAccount>, promotions: ListingPricing["promotions"] = []): number =>
    priceOn({ ...account, ...laterOff }, [{ ...listing, promotions }], {
      priceRules: { round: (same) => same },
    }).priceMinor;

  if (listing.fixedPriceMinor === null) {
    add("List price", listing.listPriceMinor, tenantCurrency);
    const markup = markupOf(listing.listPriceMinor ?? 0, withRuleMarkup(listing, account), account.bands);
    if (markup) {
      const plus = markup.plusMinor > 0 ? ` and ${formatMoney(markup.plusMinor, tenantCurrency)}` : "";
      const markedUp = price({ ending: null, currency: tenantCurrency, rate: "1" });
      const origin =
        listing.markupPercent === null
          ? productOverrides(listing, account.productRules).markupPercent
          : undefined;
      add(`Markup of ${Number(markup.percent)}%${plus}${byRule(origin)}`, markedUp, tenantCurrency);
    }
    if (currency !== tenantCurrency)
      add(
        rate === null
          ? `No exchange rate${whyNoRate ? `. ${whyNoRate}` : ""}`
          : `At a rate of ${withoutTrailingZeros(rate)}`,
        price({ ending: null }),
      );
    if (ending) add(`Ending in ${formatMoney(ending.endingMinor, currency)}`, price({}));
  } else add("The listing's own price", listing.fixedPriceMinor);
  const unrounded = price({}, listing.promotions);
  if (target.promotion !== null) add(`Promotion ${target.promotion}`, unrounded);
  if (target.priceMinor > 0 && target.priceMinor !== unrounded)
    add("The marketplace's rounding", target.priceMinor);
  if (target.hold) steps.push({ rule: target.hold.message, result: "held" });
  return steps;
}
