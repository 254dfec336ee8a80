// What the person who packs needs to know of an order. Pure.
import type { Handling, OrderLineSnapshot } from "@shelfsync/domain";
import { HOUR_MS } from "@shelfsync/ports";

import { type Item, openUnits, showsRequest } from "./order";

/** From the start of the delivery date: 17:00 the day before, or for a later order midnight, or else that day's end. */
const SHIP_BY_HOURS = [-7, 0, 24];

const dutchHour = new Intl.DateTimeFormat("en-GB", { timeZone: "Europe/Amsterdam", hour: "numeric" });

/** bol names only the date on which the buyer must have it. */
export function estimateShipBy(deliveryDate: string, placedAt: Date): Date {
  const utcMidnightMs = Date.parse(deliveryDate);
  const startMs = utcMidnightMs - Number(dutchHour.format(utcMidnightMs)) * HOUR_MS;
  const timesMs = SHIP_BY_HOURS.map((hours) => startMs + hours * HOUR_MS);
  return new Date(timesMs.find((timeMs) => timeMs > placedAt.getTime()) ?? placedAt);
}

export function handlingOf(
  lines: readonly OrderLineSnapshot[],
  items: readonly Item[],
  placedAt: Date,
): Handling {
  const [date] = items.flatMap((item) => (openUnits(item) > 0 ? (item.deliveryDate ?? []) : [])).sort();
  const cancellationRequested = showsRequest(lines, items);
  return {
    stage: "to-pack",
    deliveredBy: "seller",
    ...(date !== undefined && { shipBy: { at: estimateShipBy(date, placedAt), isEstimate: true } }),
    ...(cancellationRequested !== undefined && { cancellationRequested }),
  };
}
