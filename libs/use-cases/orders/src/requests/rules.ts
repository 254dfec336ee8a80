// Whether a request is new, a repeat or impossible, by what is stored. The marketplace has the last word. Pure.

import { createHash } from "node:crypto";

import type { StandingRequest } from "@shelfsync/catalog";
import type { Order, OrderAction, ShipTerms, TermsByAction } from "@shelfsync/domain";
import { isEqual, mapKeys, sumBy } from "es-toolkit";

import { lineNamed, reject } from "../stored-orders";
import type { ShipItem } from "./items";

/** By then the feed shows a packed order as packed. If it is to be packed again, shipping it is a new request. */
const FEED_LAG_MS = 600_000;

interface WishTo<Action extends OrderAction> {
  readonly account: string;
  /** Empty for a hand-over. */
  readonly orderId: string;
  readonly action: Action;
  readonly terms: TermsByAction[Action];
  /** Tells it from the order's other requests of this action. */
  readonly identity?: unknown;
}

export type Wish = { [Action in OrderAction]: WishTo<Action> }[OrderAction];

export interface Notice {
  readonly code: string;
  readonly detail: string;
}

/** It follows from the request alone, so that a marketplace which keeps it knows a repeat even after our restore. */
export function referenceOf({ account, orderId, action, identity }: Wish): string {
  const hash = createHash("sha256")
    .update(JSON.stringify([account, orderId, action, identity]))
    .digest();
  return String(1e11 + (hash.readUIntBE(0, 6) % 9e11));
}

export function shipWish({ account, parcel, lines, markingCodes, ...item }: ShipItem, order: Order): Wish {
  const part = lines
    ?.map((given) => ({ line: lineNamed(order, given), quantity: given.quantity }))
    .sort((a, b) => (a.line.lineId < b.line.lineId ? -1 : 1));
  if (part && new Set(part.map(({ line }) => line)).size < part.length)
    throw reject("repeated-line", "A line is named twice.");
  const lineIdOf = (name: string): string =>
    order.lines.some(({ lineId }) => lineId === name) ? name : lineNamed(order, { sku: name }).lineId;
  const terms: ShipTerms = {
    ...item,
    lines: part?.map(({ line, quantity }) => ({
      lineId: line.lineId,
      quantity: quantity ?? line.openQuantity,
    })),
    markingCodes: markingCodes && mapKeys(markingCodes, (_codes, name) => lineIdOf(name)),
  };
  const identity = part && [
    part.map(({ line, quantity }) => [line.lineId, quantity]),
    item.trackingNumber,
    parcel,
  ];
  return { account, orderId: item.orderId, action: "ship", terms, identity };
}

/** The earlier request that this one repeats. It throws if the two differ, as the new terms would have no effect. */
export function findRepeated(
  wish: Wish,
  order: Order | undefined,
  standing: readonly StandingRequest[],
  now: Date,
): StandingRequest | undefined {
  const reference = referenceOf(wish);
  const earlier = standing.findLast(
    (request) => request.reference === reference && request.state !== "refused",
  );
  if (!earlier) return undefined;
  const isLongDone = now.getTime() - (earlier.endedAt ?? now).getTime() > FEED_LAG_MS;
  if (isLongDone && wish.identity === undefined && order && isWantedAgain(wish.action, order))
    return undefined;
  // A line's open quantity has changed since.
  const comparable = (terms: object): unknown => JSON.parse(JSON.stringify({ ...terms, lines: undefined }));
  if (isEqual(comparable(earlier.terms), comparable(wish.terms))) return earlier;
  throw reject(
    "already-requested",
    `It was asked for before with other details, and that request is ${earlier.state}.`,
  );
}

function isWantedAgain(action: OrderAction, order: Order): boolean {
  if (action === "ship") return order.handling?.stage === "to-pack" && openItems(order) > 0;
  return action === "answer-cancellation" && order.handling?.cancellationRequested === true;
}

const openItems = (order: Order): number => sumBy(order.lines, (line) => line.openQuantity);

/** Throws if the order cannot take it, and gives a notice if there is nothing left to do. */
export function checkAgainstOrder(
  { action, terms }: Wish,
  order: Order,
  standing: readonly StandingRequest[],
): Notice | undefined {
  if (action !== "ship" && action !== "cancel") return undefined;
  if (order.status === "split")
    throw reject("split", `Order ${order.orderId} was split. Act on the orders that it became.`);
  if (openItems(order) === 0) {
    const hasShipped = order.status !== "cancelled" && order.lines.some((line) => line.shippedQuantity > 0);
    const code = hasShipped ? "already-shipped" : "already-cancelled";
    const detail = `Order ${order.orderId} ${hasShipped ? "has shipped" : "is cancelled"} already, so nothing changed.`;
    if (hasShipped === (action === "ship")) return { code, detail };
    throw reject(code, detail);
  }
  if (action === "cancel") return undefined;
  if (standing.some((request) => request.action === "cancel"))
    throw reject("being-cancelled", `Order ${order.orderId} is being cancelled.`);
  const halfDone = terms.lines && standing.find((request) => request.state === "refused");
  if (halfDone)
    throw reject(
      "check-earlier-part",
      `Request ${halfDone.id ?? ""} was refused after it had begun, and its part may now be an order of its own. Look, and dismiss that request to ship another part.`,
    );
  for (const { lineId, quantity } of terms.lines ?? []) {
    const { openQuantity } = lineNamed(order, { lineId });
    if (quantity === 0 || quantity > openQuantity)
      throw reject("too-few-open", `Line ${lineId} has ${openQuantity} left to ship.`);
  }
  return undefined;
}

/** What a sale from elsewhere becomes, as there is no marketplace to ask. */
export function carriedOut({ action, terms }: Wish, order: Order): Order {
  if (action === "cancel")
    return {
      ...order,
      status: "cancelled",
      vendorStatus: "cancelled",
      lines: order.lines.map((line) => ({ ...line, openQuantity: 0 })),
    };
  if (action !== "ship") return order;
  const part = terms.lines;
  const lines = order.lines.map((line) => {
    const items = part
      ? (part.find(({ lineId }) => lineId === line.lineId)?.quantity ?? 0)
      : line.openQuantity;
    return {
      ...line,
      openQuantity: line.openQuantity - items,
      shippedQuantity: line.shippedQuantity + items,
    };
  });
  const vendorStatus = lines.some((line) => line.openQuantity > 0) ? "partly-shipped" : "shipped";
  return { ...order, lines, vendorStatus, shippedBy: undefined };
}
