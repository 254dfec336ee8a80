import type { ShipTerms } from "@shelfsync/domain";
import { isNumericId, jsonInteger, refusedError, unknownError } from "@shelfsync/ports";

import { lineIdOf, type Posting } from "../posting";

/** By line, which is Ozon's SKU. */
export type Units = ReadonlyMap<string, number>;

export function sumUnits(lines: NonNullable<ShipTerms["lines"]>): Units {
  const units = new Map<string, number>();
  for (const { lineId, quantity } of lines)
    if (quantity > 0) units.set(lineId, (units.get(lineId) ?? 0) + quantity);
  return units;
}

export function unitsIn({ products: { items, unreadable } }: Posting): Units {
  if (unreadable[0]) throw unknownError("unreadable-reply", `Unreadable product (${unreadable[0].problem})`);
  return sumUnits(
    items.map((item) => ({ lineId: lineIdOf(item) ?? item.offer_id, quantity: item.quantity })),
  );
}

export function productId(lineId: string): unknown {
  if (isNumericId(lineId)) return jsonInteger(lineId);
  throw refusedError(
    "no-ozon-sku",
    `Ozon gives no SKU for the line ${lineId}, so pack the order in the portal`,
  );
}
