import {
  MAY_HAVE_LEFT,
  type Handling,
  type OrderLineSnapshot,
  type OrderSnapshot,
  type UnclearItem,
} from "./order-snapshot";
import type { Reservation } from "./reservations";

export interface Order extends Omit<OrderSnapshot, "lines" | "shippingInDoubt"> {
  readonly lines: readonly OrderLine[];
  /** When we last saw units of it ship. */
  readonly shippedAt: Date | null;
}

/** `shippedQuantity` never falls, and `openQuantity` never rises. */
export interface OrderLine extends OrderLineSnapshot {
  readonly orderedQuantity: number;
  /** Shipped before the account was connected, so already gone from every count that we were given. */
  readonly untrackedQuantity: number;
  /** Null while the line is parked, for want of a listing or a warehouse mapping. */
  readonly sku: string | null;
  /** Items for which there was no free stock when the order came. */
  readonly oversoldQuantity: number;
  readonly reservations: readonly Reservation[];
}

export const ORDER_EVENT_TYPES = [
  "placed",
  "matched",
  "packed",
  "handed-over",
  "shipped",
  "cancellation-requested",
  "partly-cancelled",
  "cancelled",
  "split",
  "delivered",
  "returned",
] as const;
export type OrderEventType = (typeof ORDER_EVENT_TYPES)[number];

/** Items that are sold and not cancelled. */
export function soldQuantity(line: OrderLineSnapshot): number {
  return line.openQuantity + line.shippedQuantity;
}

/** `tracked` is false where the order predates the connection: what it has shipped moves no stock. */
export function newOrder(seen: OrderSnapshot, tracked: boolean, now: Date): Order {
  const lines = seen.lines.map((line) => newLine(line, seen.status === "active", tracked));
  return {
    ...seen,
    lines,
    ...(total(lines, shipped) > 0 ? shippingTimes(seen, now) : { shippedAt: null, shippedBy: undefined }),
  };
}

/** Folds in a snapshot of any age: an order's state never moves back (G5). */
export function mergeOrder(order: Order, seen: OrderSnapshot, now: Date): Order {
  if (order.status === "cancelled" && seen.shippingInDoubt) return order;
  const status = order.status === "active" ? seen.status : order.status;
  const seenLines = new Map(seen.lines.map((line) => [line.lineId, line]));
  const knownLineIds = new Set(order.lines.map((line) => line.lineId));
  const lines = [
    ...order.lines.map((line) => mergeLine(line, seenLines.get(line.lineId), status === "active")),
    ...seen.lines
      .filter((line) => !knownLineIds.has(line.lineId))
      .map((line) => newLine(line, status === "active", true)),
  ];
  const stale = seen.status !== status || total(seen.lines, shipped) < total(order.lines, shipped);
  return {
    ...order,
    status,
    vendorStatus: stale && status === order.status ? order.vendorStatus : seen.vendorStatus,
    lines,
    ...(!stale && seen.handling && { handling: mergeHandling(order.handling, seen.handling) }),
    ...(total(lines, shipped) > total(order.lines, shipped) &&
      shippingTimes({ ...seen, placedAt: order.placedAt }, now)),
  };
}

function mergeHandling(stored: Handling | undefined, seen: Handling): Handling {
  const given = Object.entries<unknown>({ ...seen }).filter(([, value]) => value !== undefined);
  return { ...stored, ...Object.fromEntries(given) };
}

/** A feed cannot know whether its doubt took units off the count. Where it took none, there is nothing to correct. */
export function withoutIdleNotices(
  unclear: readonly UnclearItem[],
  orders: ReadonlyMap<string, Order>,
): UnclearItem[] {
  const isDeducted = (line: OrderLine): boolean => line.shippedQuantity > line.untrackedQuantity;
  return unclear.filter(({ id, code }) => code !== MAY_HAVE_LEFT || orders.get(id)?.lines.some(isDeducted));
}

function shippingTimes(
  { placedAt, shippedBy }: OrderSnapshot,
  now: Date,
): Pick<Order, "shippedAt" | "shippedBy"> {
  const statedMs = shippedBy?.getTime() ?? NaN;
  // A time in whole seconds stands for any moment of that second.
  const latestMs = statedMs % 1000 === 0 ? statedMs + 999 : statedMs;
  const isSound = latestMs >= placedAt.getTime() && latestMs < now.getTime();
  return { shippedAt: now, shippedBy: isSound ? new Date(latestMs) : now };
}

/** What happened between two states of an order. `hasChildren` tells a split from a partial cancellation. */
export function orderEvents(before: Order | undefined, after: Order, hasChildren: boolean): OrderEventType[] {
  const earlier = before?.lines ?? [];
  const ended = after.status !== "active" && after.status !== before?.status ? after.status : undefined;
  const shrank = total(after.lines, soldQuantity) < total(earlier, soldQuantity);
  const events: OrderEventType[] = [];
  if (!before) events.push("placed");
  else if (total(after.lines, matched) > total(earlier, matched)) events.push("matched");
  if (shrank && ended !== "cancelled" && ended !== "split")
    events.push(hasChildren ? "split" : "partly-cancelled");
  if (after.status === "active") events.push(...handlingEvents(before, after));
  if (total(after.lines, shipped) > total(earlier, shipped)) events.push("shipped");
  if (ended) events.push(ended);
  return events;
}

function handlingEvents(before: Order | undefined, { handling, lines }: Order): OrderEventType[] {
  const events: OrderEventType[] = [];
  const stage = lines.some((line) => line.openQuantity > 0) ? handling?.stage : undefined;
  if ((stage === "packed" || stage === "handed-over") && stage !== before?.handling?.stage)
    events.push(stage);
  if (handling?.cancellationRequested && !before?.handling?.cancellationRequested)
    events.push("cancellation-requested");
  return events;
}

function newLine(seen: OrderLineSnapshot, active: boolean, tracked: boolean): OrderLine {
  return {
    ...seen,
    openQuantity: active ? seen.openQuantity : 0,
    orderedQuantity: soldQuantity(seen),
    untrackedQuantity: tracked ? 0 : seen.shippedQuantity,
    sku: null,
    oversoldQuantity: 0,
    reservations: [],
  };
}

function mergeLine(line: OrderLine, seen: OrderLineSnapshot | undefined, active: boolean): OrderLine {
  const seenSold = seen ? soldQuantity(seen) : 0;
  const shippedQuantity = Math.max(line.shippedQuantity, seen?.shippedQuantity ?? 0);
  const stillSold = Math.min(soldQuantity(line), seenSold);
  return {
    ...line,
    orderedQuantity: Math.max(line.orderedQuantity, seenSold),
    shippedQuantity,
    openQuantity: active ? Math.max(0, stillSold - shippedQuantity) : 0,
  };
}

const shipped = (line: OrderLineSnapshot): number => line.shippedQuantity;
const matched = (line: OrderLine): number => (line.sku === null ? 0 : 1);

function total<Line>(lines: readonly Line[], count: (line: Line) => number): number {
  return lines.reduce((sum, line) => sum + count(line), 0);
}
