// The rules that lead to a desired value, in words. The figures come from the same functions that the bridge uses. Pure.

import type { PricedAccount, StoredShare } from "@shelfsync/catalog";
import {
  applyStockRules,
  formatMoney,
  markupOf,
  type ListingPricing,
  type StockRules,
} from "@shelfsync/domain";
import type { DesiredStockRecord } from "@shelfsync/events";
import type { PricedTarget } from "@shelfsync/ledger";

export interface Step {
  readonly rule: string;
  readonly result: string;
}

const OVERRULED: Readonly<Record<string, string>> = {
  "zero-accepted": "It has no figure, and zero was accepted",
  paused: "The listing is paused",
  "off-sale": "The account is taken off sale",
  unlinked: "The listing was removed",
  unmapped: "No warehouse feeds this location",
  detached: "The account is detached",
};

export function stockSteps(
  { available, quantity, reason }: DesiredStockRecord,
  warehouses: readonly string[],
  rules: StockRules,
): Step[] {
  if (reason === "no-figure")
    return [
      {
        rule: `No stock figure in ${warehouses.join(", ")}, so the offer is left as it is, or zeroed if it showed an earlier figure of ours`,
        result: "unknown",
      },
    ];
  const after = (upTo: Partial<StockRules>): string =>
    String(applyStockRules(available, { ...rules, ...upTo }));
  const overruled = OVERRULED[reason];
  return [
    {
      rule: `On hand less reserved in ${warehouses.join(", ") || "no warehouse"}`,
      result: String(available),
    },
    ...(rules.buffer > 0
      ? [{ rule: `Less a buffer of ${rules.buffer}`, result: after({ percent: 100, cap: null }) }]
      : []),
    ...(rules.percent < 100 ? [{ rule: `${rules.percent}% of that`, result: after({ cap: null }) }] : []),
    ...(rules.cap === null ? [] : [{ rule: `At most ${rules.cap}`, result: after({}) }]),
    ...(overruled ? [{ rule: overruled, result: String(quantity) }] : []),
  ];
}

export function shareStep(own: StoredShare, all: readonly StoredShare[]): Step {
  const others = all.filter((share) => share !== own);
  const holders = others
    .filter(({ quantity }) => quantity > 0)
    .map(({ account, quantity }) => `${account} has ${quantity}`);
  const unsettled = all
    .filter(({ lingering }) => lingering !== 0)
    .map(
      ({ account, lingering }) =>
        `${account} may still show ${lingering === null ? "its earlier figure" : `${lingering} more`}`,
    );
  const waiting =
    unsettled.length > 0
      ? `. A hand-over waits for lower figures to be confirmed and their delay to pass: ${unsettled.join(", ")}`
      : "";
  return {
    rule: `Its share of scarce stock${holders.length > 0 ? ` (${holders.join(", ")})` : ""}${waiting}`,
    result: String(own.quantity),
  };
}

export function priceSteps(
  target: PricedTarget,
  listing: ListingPricing,
  account: PricedAccount,
  priceWith: (account: PricedAccount, listing: ListingPricing) => number,
): Step[] {
  const money = (minor: number | null, currency = account.currency): string =>
    minor ? formatMoney(minor, currency) : "none";
  const { tenantCurrency, ending } = account;
  const regular = { ...listing, promotions: [] };
  const plain = { ...account, ending: null };
  const steps: Step[] = [];
  if (listing.fixedPriceMinor === null) {
    steps.push({ rule: "List price", result: money(listing.listPriceMinor, tenantCurrency) });
    const markup = markupOf(listing.listPriceMinor ?? 0, listing, account.bands);
    if (markup) {
      const plus = markup.plusMinor > 0 ? ` and ${money(markup.plusMinor, tenantCurrency)}` : "";
      const result = money(
        priceWith({ ...plain, currency: tenantCurrency, rate: "1" }, regular),
        tenantCurrency,
      );
      steps.push({ rule: `Markup of ${Number(markup.percent)}%${plus}`, result });
    }
    if (account.currency !== tenantCurrency)
      steps.push({
        rule: account.rate === null ? "No exchange rate" : `At a rate of ${account.rate}`,
        result: money(priceWith(plain, regular)),
      });
    if (ending)
      steps.push({
        rule: `Ending in ${formatMoney(ending.endingMinor, account.currency)}`,
        result: money(priceWith(account, regular)),
      });
  } else steps.push({ rule: "The listing's own price", result: money(listing.fixedPriceMinor) });
  if (target.promotion !== null)
    steps.push({ rule: `Promotion ${target.promotion}`, result: money(priceWith(account, listing)) });
  if (target.priceMinor > 0 && target.priceMinor !== priceWith(account, listing))
    steps.push({ rule: "The marketplace's rounding", result: money(target.priceMinor) });
  if (target.hold) steps.push({ rule: target.hold.message, result: "held" });
  return steps;
}
