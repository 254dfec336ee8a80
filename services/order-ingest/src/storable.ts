// Postgres refuses a whole page for one value that it cannot hold, so such an item is set apart first. Pure.

import { storableText, type Clarity } from "@shelfsync/catalog";
import type { Handling, OrderSnapshot, ReturnSnapshot, UnclearItem } from "@shelfsync/domain";
import type { Orders, ReturnPage } from "@shelfsync/ports";

/** Far beyond any real line, and far enough under 2^31 for a bundle's parts. */
const MOST_UNITS = 100_000;

const isId = (text: string): boolean => text === storableText(text);
const isDate = (time: Date): boolean => time.getUTCFullYear() >= 1 && time.getUTCFullYear() <= 9999;
const isCount = (units: number): boolean => Number.isInteger(units) && units >= 0 && units <= MOST_UNITS;

export function storableOrders(page: Orders): Clarity & { readonly orders: readonly OrderSnapshot[] } {
  const orders: OrderSnapshot[] = [];
  const unclear = [...(page.unclear ?? [])];
  for (const order of page.orders) {
    const fault = faultOfOrder(order);
    if (fault)
      unclear.push(
        unstorable(
          order.orderId,
          fault,
          order.lines.map(({ offerId }) => offerId),
        ),
      );
    else orders.push(withStorableExtras(order));
  }
  const understoodIds = [...orders.map(({ orderId }) => orderId), ...(page.settledIds ?? []).filter(isId)];
  return { orders, understoodIds, unclear: unclear.map(withStorableText) };
}

export function storableReturns(page: ReturnPage): Clarity & { readonly returns: readonly ReturnSnapshot[] } {
  const isSound = ({ returnId, orderId, lineId, quantity }: ReturnSnapshot): boolean =>
    [returnId, orderId, lineId].every(isId) && isCount(quantity) && quantity > 0;
  const returns = page.returns.filter(isSound);
  const unsound = page.returns
    .filter((each) => !isSound(each))
    .map(({ returnId }) => unstorable(returnId, "an impossible id or quantity", []));
  return {
    returns,
    understoodIds: [...returns.map(({ returnId }) => returnId), ...(page.settledIds ?? []).filter(isId)],
    // A return sells nothing, so it holds no stock back.
    unclear: [...(page.unclear ?? []), ...unsound].map((item) => withStorableText({ ...item, offerIds: [] })),
  };
}

function faultOfOrder({
  orderId,
  parentOrderId = "",
  location,
  placedAt,
  lines,
}: OrderSnapshot): string | undefined {
  const lineIds = lines.map(({ lineId }) => lineId);
  if (![orderId, parentOrderId, location, ...lineIds, ...lines.map(({ offerId }) => offerId)].every(isId))
    return "an impossible id";
  if (new Set(lineIds).size < lines.length) return "two lines with one id";
  if (!lines.every((line) => isCount(line.openQuantity) && isCount(line.shippedQuantity)))
    return "an impossible quantity";
  return isDate(placedAt) ? undefined : "an impossible date";
}

/** Stock-keeping needs none of these, so they never keep an order out. */
function withStorableExtras(order: OrderSnapshot): OrderSnapshot {
  return {
    ...order,
    vendorStatus: storableText(order.vendorStatus),
    ...(order.handling && { handling: storableHandling(order.handling) }),
    lines: order.lines.map(({ unitPrice, ...line }) =>
      unitPrice && Number.isSafeInteger(unitPrice.amountMinor) && isId(unitPrice.currency)
        ? { ...line, unitPrice }
        : line,
    ),
  };
}

function storableHandling({ shipBy, barcodes, ...handling }: Handling): Handling {
  return {
    ...handling,
    ...(shipBy && isDate(shipBy.at) && { shipBy }),
    ...(barcodes && { barcodes: barcodes.filter(isId) }),
  };
}

function unstorable(id: string, fault: string, offerIds: readonly string[]): UnclearItem {
  return { id, offerIds, code: "unreadable", message: `It has ${fault}` };
}

function withStorableText({ id, code, message, offerIds, retry }: UnclearItem): UnclearItem {
  return {
    id: storableText(id),
    code: storableText(code),
    message: storableText(message),
    offerIds: offerIds !== "any" && offerIds.every(isId) ? offerIds : "any",
    retry: JSON.parse(
      JSON.stringify(retry ?? null, (_key, value: unknown) =>
        typeof value === "string" ? value.replaceAll("\0", "").toWellFormed() : value,
      ),
    ),
  };
}
