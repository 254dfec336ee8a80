// What should be so, from the seller's journal and the marketplaces' orders alone.
import type { Entry, Outcome, Product, Sale } from "./evidence.ts";
import { sum } from "./history.ts";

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
  const received = sum(journal.receipts.filter((entry) => entry.sku === sku).map(({ value }) => value));
  return { onHand: received - units(hasLeft), reserved: units(isOpen) };
}

const MAX_STEP = 0.3;

export const isWildStep = (fromMinor: number, toMinor: number): boolean =>
  Math.min(fromMinor, toMinor) < Math.max(fromMinor, toMinor) * (1 - MAX_STEP);
