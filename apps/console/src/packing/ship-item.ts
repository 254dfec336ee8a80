// Reads one order's part of the form for shipping.

import type { Body } from "../api";
import { t } from "../language/text";
import type { Entries } from "../ui/entries";
import type { Order } from "./standing";

type Line = Order["lines"][number];
type ShipItem = Body<"POST /tenants/:tenant/orders/ship">["items"][number];

export const fieldOf = ({ key }: Order, ...field: string[]): string => JSON.stringify([key, ...field]);
export const openLines = ({ lines }: Order): Line[] => lines.filter((line) => line.openQuantity > 0);
export const lineName = ({ sku, offerId }: Line): string => sku ?? t("offer {offerId}", { offerId });

export function shipItemOf(order: Order, entries: Entries): ShipItem {
  const { account, orderId } = order;
  const text = (field: string): string | undefined => entries.text(fieldOf(order, field)) || undefined;
  const lines = openLines(order).map((line) => {
    const { lineId, openQuantity } = line;
    const quantity = text("part") ? entries.whole(fieldOf(order, "units", lineId)) : openQuantity;
    const codes = entries.lines(fieldOf(order, "codes", lineId));
    const what = { line: lineName(line), orderId };
    if (quantity < 0 || quantity > openQuantity)
      throw new Error(
        t("{line} in order {orderId} has {openQuantity} left to ship.", { ...what, openQuantity }),
      );
    if (new Set(codes).size < codes.length)
      throw new Error(t("{line} in order {orderId} has the same marking code twice.", what));
    if (codes.length > 0 && codes.length !== quantity)
      throw new Error(
        t(
          "{line} in order {orderId} has {n, plural, one {# marking code} other {# marking codes}} for {units, plural, one {# unit} other {# units}}.",
          { ...what, n: codes.length, units: quantity },
        ),
      );
    return { lineId, quantity, codes, isWhole: quantity === openQuantity };
  });
  const part = lines
    .filter(({ quantity }) => quantity > 0)
    .map(({ lineId, quantity }) => ({ lineId, quantity }));
  if (part.length === 0) throw new Error(t("Order {orderId} would ship nothing.", { orderId }));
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
