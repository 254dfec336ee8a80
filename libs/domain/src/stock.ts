// The stock rule: from what is on the shelves to the quantity that one target should show.
// The bridge publishes that to Kafka. Next on a stock change's way: services/stock-sync/src/service.ts.

import type { Detachment, Mode } from "./modes";

export interface StockLevel {
  readonly warehouse: string;
  readonly onHand: number;
  readonly reserved: number;
  /** Where the warehouse has no figure: someone has accepted zero, the figure was deleted, or nobody knows. */
  readonly missing?: "accepted" | "deleted" | "unknown" | null;
}

export const isKnown = (level: StockLevel | undefined): boolean =>
  level !== undefined && level.missing !== "unknown";

/** What one item takes from the shelf. A plain product is its own only part. */
export interface Part {
  readonly sku: string;
  readonly unitsPerItem: number;
}

export interface StockedPart extends Part {
  readonly levels: readonly StockLevel[];
}

export interface StockRules {
  readonly buffer: number;
  readonly percent: number;
  readonly cap: number | null;
}

/** Items that can be sold from these warehouses together. A bundle follows its scarcest part. */
export function availableItems(parts: readonly StockedPart[], warehouses: readonly string[]): number {
  const itemsByPart = parts.map(({ levels, unitsPerItem }) => {
    // Not floored per warehouse: what one owes its buyers has to come out of another.
    const freeUnits = levels
      .filter((level) => warehouses.includes(level.warehouse))
      .reduce((sum, level) => sum + level.onHand - level.reserved, 0);
    return Math.floor(freeUnits / unitsPerItem);
  });
  return Math.max(0, Math.min(...itemsByPart));
}

/** Buffer, then percentage (rounded down), then cap. */
export function applyStockRules(available: number, { buffer, percent, cap }: StockRules): number {
  return Math.min(cap ?? Infinity, Math.floor((Math.max(0, available - buffer) * percent) / 100));
}

export interface StockTargetState {
  readonly parts: readonly StockedPart[];
  /** Ours that feed the target's location. None means that the location is no longer mapped. */
  readonly warehouses: readonly string[];
  readonly rules: StockRules;
  readonly mode: Mode;
  readonly listing: "active" | "paused" | "removed";
  /** Nobody has accepted the link, so the quantity is only a ceiling. */
  readonly provisional?: boolean;
  readonly offSale: boolean;
  readonly detached: Detachment | null;
}

export interface DesiredStock {
  readonly quantity: number;
  /** Before the rules. */
  readonly available: number;
  readonly mode: Mode;
  /** The target is no longer ours. It gets one last zero, unless its mode forbids writes. */
  readonly retired: boolean;
  readonly reason:
    | "in-stock"
    | "falls-only"
    | "sold-out"
    | "reserved"
    | "held-back"
    | "no-figure"
    | "zero-accepted"
    | "paused"
    | "off-sale"
    | "unlinked"
    | "unmapped"
    | "detached";
}

export function desiredStock(state: StockTargetState): DesiredStock {
  const available = availableItems(state.parts, state.warehouses);
  const zero = { quantity: 0, available, mode: state.mode, retired: false };
  if (state.detached) {
    return {
      ...zero,
      retired: true,
      reason: "detached",
      mode: state.detached === "leave" ? "unmanaged" : state.mode,
    };
  }
  if (state.listing === "removed") return { ...zero, retired: true, reason: "unlinked" };
  if (state.warehouses.length === 0) return { ...zero, retired: true, reason: "unmapped" };
  if (state.offSale) return { ...zero, reason: "off-sale" };
  if (state.listing === "paused") return { ...zero, reason: "paused" };
  const quantity = applyStockRules(available, state.rules);
  if (quantity > 0) return { ...zero, quantity, reason: state.provisional ? "falls-only" : "in-stock" };

  const feeding = ({ levels }: StockedPart): StockLevel[] =>
    levels.filter((level) => isKnown(level) && state.warehouses.includes(level.warehouse));
  const shown = (parts: readonly StockedPart[]): number =>
    applyStockRules(availableItems(parts, state.warehouses), state.rules);
  // A missing figure is unknown, not zero. But one part that has run out is enough to sell a bundle out.
  const known = state.parts.filter((part) => feeding(part).length > 0);
  if (known.length === 0 || shown(known) > 0) return { ...zero, mode: "unmanaged", reason: "no-figure" };
  if (known.some((part) => feeding(part).every(({ missing }) => missing === "accepted")))
    return { ...zero, reason: "zero-accepted" };
  const unreserved = known.map((part) => ({
    ...part,
    levels: part.levels.map((level) => ({ ...level, reserved: 0 })),
  }));
  if (shown(unreserved) > 0) return { ...zero, reason: "reserved" };
  return { ...zero, reason: available === 0 ? "sold-out" : "held-back" };
}

/** A location never holds a slash, so the key is unambiguous. */
export function stockTargetKey(location: string, offerId: string): string {
  return `${location}/${offerId}`;
}

/** A marketplace's ceiling stands for any figure above it. */
export function shownStock(quantity: number, wanted: number, maxQuantity: number): number {
  return quantity === maxQuantity ? Math.max(wanted, quantity) : quantity;
}
