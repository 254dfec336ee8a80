// What should be so, from the seller's journal and the marketplaces' orders alone.
import type { Entry, Journal, Outcome, Product, Sale } from "./evidence.ts";
import { sum } from "./history.ts";
import { distinct, orderOf } from "./wishes.ts";

export const isOpen = ({ state }: Sale): boolean => state === "new" || state === "packed";
export const hasLeft = ({ state }: Sale): boolean => state === "shipped" || state === "delivered";

export const lastOf = <Value>(entries: readonly Entry<Value>[], sku: string): Value | undefined =>
  entries.findLast((entry) => entry.sku === sku)?.value;

export function trueStock(
  { journal, end }: Outcome,
  { sku, role }: Product,
): { onHand: number; reserved: number } {
  if (role !== "traded") return { onHand: lastOf(journal.figures, sku) ?? 0, reserved: 0 };
  const units = (counts: (sale: Sale) => boolean): number =>
    sum(end.sales.filter((sale) => sale.sku === sku && counts(sale)).map((sale) => sale.units));
  // What could not be found stays off sale until a count that follows the news of its cancellation.
  const counted = journal.recounts.findLast((count) => count.sku === sku)?.after ?? [];
  const isMissing = (sale: Sale): boolean =>
    sale.state === "cancelled" && isOutOfStock(journal, orderOf(sale)) && !counted.includes(orderOf(sale));
  const received = sum(journal.receipts.filter((entry) => entry.sku === sku).map(({ value }) => value));
  return { onHand: received - units(hasLeft), reserved: units(isOpen) + units(isMissing) };
}

export const isOutOfStock = ({ asks }: Journal, order: string): boolean =>
  asks.some((ask) => ask.reason === "out-of-stock" && orderOf(ask) === order);

/** With no marketplace to ask, each wish is carried out once, in the order in which they came. */
export function salesElsewhere({ ownSales, asks }: Journal): Sale[] {
  return ownSales.flatMap((sale) => {
    let open = sale.units;
    const ended = distinct(asks.filter((ask) => orderOf(ask) === orderOf(sale))).map(
      ({ action, part }): Sale => {
        const units = part?.units ?? open;
        open -= units;
        return { ...sale, units, state: action === "ship" ? "shipped" : "cancelled" };
      },
    );
    return open > 0 ? [...ended, { ...sale, units: open, state: "new" }] : ended;
  });
}

const MAX_STEP = 0.3;

export const isWildStep = (fromMinor: number, toMinor: number): boolean =>
  Math.min(fromMinor, toMinor) < Math.max(fromMinor, toMinor) * (1 - MAX_STEP);
