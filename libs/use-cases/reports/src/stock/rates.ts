// How fast a SKU sells. Time in which it could not be bought says nothing about that, and is left out.

import { sumBy } from "es-toolkit";

import { DAY_MS } from "../period";

export const RECENT_MS = 30 * DAY_MS;
/** A launch that sold out in an hour would otherwise promise thousands a week. */
const LEAST_BASIS_MS = DAY_MS;

/** A null start lies before the time that was looked at, and a null end has not come. */
export interface Out {
  readonly startMs: number | null;
  readonly endMs: number | null;
}

export interface Availability {
  readonly sku: string;
  readonly available: number;
  /** When its first figure came. Null if that was before the time that was looked at. */
  readonly knownFromMs: number | null;
  readonly outs: readonly Out[];
}

/** One SKU's sales in one currency. Lines with no price have none. */
export interface Demand {
  readonly currency: string | null;
  readonly units: number;
  readonly revenueMinor: number | null;
}

export interface Span {
  readonly fromMs: number;
  readonly untilMs: number;
}

export function overlapMs({ startMs, endMs }: Out, { fromMs, untilMs }: Span): number {
  return Math.max(0, Math.min(endMs ?? Infinity, untilMs) - Math.max(startMs ?? -Infinity, fromMs));
}

/** The part of `span` in which the SKU had a figure. */
export function knownPart({ knownFromMs }: Availability, { fromMs, untilMs }: Span): Span {
  return { fromMs: Math.max(fromMs, knownFromMs ?? fromMs), untilMs };
}

/** Null if they are too few to give a rate. */
export function daysInStock(availability: Availability, span: Span): number | null {
  const known = knownPart(availability, span);
  const inStockMs = known.untilMs - known.fromMs - sumBy(availability.outs, (out) => overlapMs(out, known));
  return inStockMs >= LEAST_BASIS_MS ? inStockMs / DAY_MS : null;
}
