import {
  mergeOrder,
  newOrder,
  orderEvents,
  soldQuantity,
  type Order,
  type OrderEventType,
  type OrderLine,
} from "./order";
import type { Handling, OrderSnapshot } from "./order-snapshot";
import { Shelves, type CountedLevel, type CountKeeper, type Departure, type Shipment } from "./reservations";
import type { Part } from "./stock";

/** The part of one account's catalog that a page of orders touches. */
export interface OrderBook {
  /** The page's orders and their parents, as far as they are stored. */
  readonly orders: ReadonlyMap<string, Order>;
  readonly listings: ReadonlyMap<string, { readonly sku: string; readonly parts: readonly Part[] }>;
  /** Our warehouses by the marketplace's location, preferred first. */
  readonly warehouses: ReadonlyMap<string, readonly string[]>;
  readonly keepers: ReadonlyMap<string, CountKeeper>;
  readonly levels: readonly CountedLevel[];
  /** The orders that the seller has asked to cancel for lack of stock. Few feeds give a reason. */
  readonly outOfStockIds: ReadonlySet<string>;
  /** When the account's orders were first read. */
  readonly connectedAt: Date;
}

export interface OrderChange {
  readonly order: Order;
  readonly events: readonly OrderEventType[];
}

export interface OrderPlan {
  readonly changes: readonly OrderChange[];
  readonly shipments: readonly Shipment[];
  /** Offers whose number the marketplace may have moved itself, so that they need a write in any case (G3). */
  readonly movedOfferIds: readonly string[];
}

/**
 * A vendor dates an order by its own clock, often in whole seconds, so one placed after the connection can look older.
 * An order that really is this much older cannot have shipped by then either.
 */
const CLOCK_DOUBT_MS = 120_000;

/**
 * What a page of snapshots does to orders, reservations and stock. Planning it twice changes nothing more.
 * `now` is no earlier than the reading of the page. Units that are stored as open had not shipped by `openAt`.
 */
export function planOrders(
  book: OrderBook,
  page: readonly OrderSnapshot[],
  now: Date,
  openAt?: Date,
): OrderPlan {
  const shelves = new Shelves(book.levels, book.keepers);
  const orders = mergePage(book, page, now);
  const parentIds = new Set(page.map((seen) => seen.parentOrderId));
  const missingItems = shortagesIn(book, page);

  // Units are freed before any are taken, or a new order could be called oversold beside a cancelled one.
  const moved = orders.map((order) =>
    followMatchedLines(
      book.orders.get(order.orderId),
      order,
      shelves,
      departureOf(order, now, openAt),
      missingItems,
    ),
  );
  const matched = moved.map((order) => matchParkedLines(order, book, shelves, now));

  const changes = matched.flatMap((order) => {
    const before = book.orders.get(order.orderId);
    const events = orderEvents(before, order, parentIds.has(order.orderId));
    return events.length > 0 || differs(before, order) ? [{ order, events }] : [];
  });
  const movedOfferIds = changes.flatMap(({ order }) => movedOffers(book.orders.get(order.orderId), order));
  return { changes, shipments: shelves.shipments, movedOfferIds: [...new Set(movedOfferIds)] };
}

function mergePage(book: OrderBook, page: readonly OrderSnapshot[], now: Date): Order[] {
  const orders = new Map<string, Order>();
  for (const seen of page) {
    const known = orders.get(seen.orderId) ?? book.orders.get(seen.orderId);
    const parent = seen.parentOrderId === undefined ? undefined : book.orders.get(seen.parentOrderId);
    const tracked =
      seen.placedAt.getTime() >= book.connectedAt.getTime() - CLOCK_DOUBT_MS ||
      !!parent?.lines.some((line) => line.orderedQuantity > line.untrackedQuantity);
    orders.set(seen.orderId, known ? mergeOrder(known, seen, now) : newOrder(seen, tracked, now));
  }
  return [...orders.values()].sort((a, b) => a.placedAt.getTime() - b.placedAt.getTime());
}

type MissingItems = (orderId: string, line: OrderLine, lostItems: number) => number;

/** How many of the items that a line lost were cancelled for lack of stock, and did not just move to another order. */
function shortagesIn(book: OrderBook, page: readonly OrderSnapshot[]): MissingItems {
  // A marketplace may cancel a part by splitting it off.
  const short = page.filter((seen) => seen.cancelledForLackOfStock);
  const shortIds = new Set(
    short.flatMap((seen) => [seen.orderId, book.orders.has(seen.orderId) ? undefined : seen.parentOrderId]),
  );
  const children = Map.groupBy(page, (seen) => seen.parentOrderId);
  return (orderId, { offerId }, lostItems) => {
    if (!shortIds.has(orderId) && !book.outOfStockIds.has(orderId)) return 0;
    const moved = (children.get(orderId) ?? [])
      .filter((child) => !book.orders.has(child.orderId))
      .flatMap((child) => child.lines.filter((line) => line.offerId === offerId));
    return Math.max(
      0,
      moved.reduce((items, line) => items - soldQuantity(line), lostItems),
    );
  };
}

function departureOf(order: Order, now: Date, openAt?: Date): Departure {
  const { orderId, placedAt } = order;
  const latestAt = order.shippedBy ?? order.shippedAt ?? now;
  const earliestAt = openAt && openAt > placedAt && openAt <= latestAt ? openAt : placedAt;
  return { orderId, earliestAt: earliestAt < latestAt ? earliestAt : latestAt, latestAt };
}

function followMatchedLines(
  before: Order | undefined,
  order: Order,
  shelves: Shelves,
  departure: Departure,
  missingItems: MissingItems,
): Order {
  const lines = order.lines.map((line) => {
    const earlier = sameLine(before, line);
    if (!earlier || earlier.reservations.length === 0) return line;
    const growth = soldQuantity(line) - soldQuantity(earlier);
    const missing = missingItems(order.orderId, line, -growth);
    const kept =
      growth > 0
        ? shelves.reopen(line.reservations, growth)
        : shelves.cancel(shelves.cancel(line.reservations, -growth - missing), missing, true);
    return {
      ...line,
      reservations: shelves.ship(kept, line.shippedQuantity - earlier.shippedQuantity, departure),
    };
  });
  return { ...order, lines };
}

function matchParkedLines(order: Order, book: OrderBook, shelves: Shelves, now: Date): Order {
  const warehouses = book.warehouses.get(order.location);
  const parent = order.parentOrderId === undefined ? undefined : book.orders.get(order.parentOrderId);
  const lines = order.lines.map((line) => {
    const listing = book.listings.get(line.offerId);
    if (line.reservations.length > 0 || !listing || !warehouses) return line;
    const items = soldQuantity(line) - line.untrackedQuantity;
    const { reservations, oversoldItems } = shelves.reserve(listing.parts, items, warehouses);
    // A split sells nothing new, even while its parent still holds the same units.
    const inherited = parent?.lines.find((other) => other.offerId === line.offerId && other.sku !== null);
    return {
      ...line,
      sku: listing.sku,
      oversoldQuantity: Math.min(oversoldItems, inherited?.oversoldQuantity ?? Infinity),
      reservations: shelves.ship(
        reservations,
        line.shippedQuantity - line.untrackedQuantity,
        departureOf(order, now),
      ),
    };
  });
  return { ...order, lines };
}

function movedOffers(before: Order | undefined, order: Order): string[] {
  const justCancelled = order.status === "cancelled" && before?.status !== "cancelled";
  return order.lines
    .filter((line) => {
      const earlier = sameLine(before, line);
      return (
        !earlier || justCancelled || earlier.sku !== line.sku || soldQuantity(earlier) !== soldQuantity(line)
      );
    })
    .map((line) => line.offerId);
}

function differs(before: Order | undefined, order: Order): boolean {
  return (
    before?.vendorStatus !== order.vendorStatus ||
    handlingText(before.handling) !== handlingText(order.handling) ||
    order.lines.some((line) => sameLine(before, line)?.openQuantity !== line.openQuantity)
  );
}

const handlingText = (handling: Handling = {}): string =>
  JSON.stringify(handling, [...Object.keys(handling).sort(), "at", "isEstimate"]);

function sameLine(order: Order | undefined, { lineId }: OrderLine): OrderLine | undefined {
  return order?.lines.find((line) => line.lineId === lineId);
}
