// Reads one order's part of the form for shipping.

import type { Body } from "../api";
import { plural } from "../format";
import type { Entries } from "../ui/entries";
import type { Order } from "./standing";

type Line = Order["lines"][number];
type ShipItem = Body<"POST /tenants/:tenant/orders/ship">["items"][number];

export const fieldOf = ({ key }: Order, ...field: string[]): string => JSON.stringify([key, ...field]);
export const openLines = ({ lines }: Order): Line[] => lines.filter((line) => line.openQuantity > 0);
export const lineName = ({ sku, offerId }: Line): string => sku ?? `offer ${offerId}`;

export function shipItemOf(order: Order, entries: Entries): ShipItem {
  const { account, orderId } = order;
  const text = (field: string): string | undefined => entries.text(fieldOf(order, field)) || undefined;
  const lines = openLines(order).map((line) => {
    const { lineId, openQuantity } = line;
    const quantity = text("part") ? entries.whole(fieldOf(order, "units", lineId)) : openQuantity;
    const codes = entries.lines(fieldOf(order, "codes", lineId));
    const what = `${lineName(line)} in order ${orderId}`;
    if (quantity < 0 || quantity > openQuantity) throw new Error(`${what} has ${openQuantity} left to ship.`);
    if (new Set(codes).size < codes.length) throw new Error(`${what} has the same marking code twice.`);
    if (codes.length > 0 && codes.length !== quantity)
      throw new Error(`${what} has ${plural(codes.length, "marking code")} for ${plural(quantity, "unit")}.`);
    return { lineId, quantity, codes, isWhole: quantity === openQuantity };
  });
  const part = lines
    .filter(({ quantity }) => quantity > 0)
    .map(({ lineId, quantity }) => ({ lineId, quantity }));
  if (part.length === 0) throw new Error(`Order ${orderId} would ship nothing.`);
  const marked = lines.filter(({ codes }) => codes.length > 0);
  return {
    account,
    orderId,
    ...(order.deliveredBy !== "marketplace" && {
      carrier: text("carrier") ?? (entries.text("carrier") || undefined),
      trackingNumber: text("tracking"),
    }),
    ...(lines.some(({ isWhole }) => !isWhole) && { lines: part, parcel: text("parcel") }),
    ...(marked.length > 0 && {
      markingCodes: Object.fromEntries(marked.map(({ lineId, codes }) => [lineId, codes])),
    }),
  };
}
