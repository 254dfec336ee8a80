// bol shows an order as one item for each offer, with counts. The core's parts are summed into those.
import { z } from "zod";

import { type Call, ok, type Reply } from "../core/call";
import type { Offer } from "../core/offers";
import { buyerOf, type Part } from "../core/order-book";
import { DAY_MS, HOUR_MS, iso, MINUTE_MS, SECOND_MS } from "../core/time";
import type { Listings } from "./listings";
import type { BolAccount } from "./settings";
import { euros, invalid, listReply, notFound, pageNumber, pageOf, parse, type Route, uuidOf } from "./wire";

interface Item {
  readonly id: string;
  readonly offer: Offer;
  readonly method: "FBR" | "FBB";
  readonly priceMinor: number;
  cancellationRequest: boolean;
  quantity: number;
  shipped: number;
  cancelled: number;
  changedMs: number;
}

interface Order {
  readonly first: Part;
  readonly items: Item[];
}

export const ORDER_PREFIX = "C00";
const DELIVERY_MS = 2 * DAY_MS;
const EXPIRY_MS = DELIVERY_MS + 3 * DAY_MS;

export const openUnits = (item: Item): number => item.quantity - item.shipped - item.cancelled;
const isOpen = (item: Item): boolean => openUnits(item) > 0;

const countsOf = (item: Item): object => ({
  orderItemId: item.id,
  quantity: item.quantity,
  quantityShipped: item.shipped,
  quantityCancelled: item.cancelled,
  cancellationRequest: item.cancellationRequest,
  latestChangedDateTime: iso(item.changedMs),
});

export class OrderView {
  /** Orders up to this key keep the short item ids that they were listed with, which two orders can share. */
  private readonly shortIdsUpTo: number;

  constructor(
    private readonly account: BolAccount,
    private readonly listings: Listings,
  ) {
    const marks = account.table<number>("item-ids");
    this.shortIdsUpTo =
      marks.rows.get("short-up-to") ??
      [...account.orders.byPlaced.range()].reduce((last, part) => Math.max(last, part.orderKey), 0);
    marks.put("short-up-to", this.shortIdsUpTo);
  }

  /** Undefined for an order that is not listed yet. */
  find(orderId: string): Order | undefined {
    const parts = this.account.orders.partsOf(orderId);
    const [first] = parts;
    if (!first || first.listedMs > this.account.now()) return undefined;
    const digits = first.orderKey > this.shortIdsUpTo ? 9 : 0;
    const items = new Map<string, Item>();
    for (const part of parts) {
      for (const { sku, quantity, priceMinor } of part.lines) {
        const offer = this.account.offers.require(sku);
        const item = items.get(sku) ?? {
          id: `${first.orderKey}${String(offer.key).padStart(digits, "0")}`,
          offer,
          method: this.listings.of(offer).fulfilment,
          priceMinor,
          cancellationRequest: false,
          quantity: 0,
          shipped: 0,
          cancelled: 0,
          changedMs: first.placedMs,
        };
        item.quantity += quantity;
        item.cancellationRequest ||= part.cancellationRequestedMs !== undefined;
        item.changedMs = Math.max(item.changedMs, part.cancellationRequestedMs ?? 0);
        // Packing and delivery are no change to bol, and what has shipped can only come back as a return.
        if (part.shippedMs !== undefined) {
          item.shipped += quantity;
          item.changedMs = Math.max(item.changedMs, part.shippedMs);
        } else if (part.state === "cancelled") {
          item.cancelled += quantity;
          item.changedMs = Math.max(item.changedMs, part.statusChangedMs);
        }
        items.set(sku, item);
      }
    }
    return { first, items: [...items.values()] };
  }

  /** An item's id begins with its order's key. */
  findItem(itemId: string): { orderId: string; sku: string } | undefined {
    for (let length = itemId.length - 1; length > 0; length--) {
      const orderId = ORDER_PREFIX + itemId.slice(0, length);
      const item = this.find(orderId)?.items.find(({ id }) => id === itemId);
      if (item) return { orderId, sku: item.offer.sku };
    }
    return undefined;
  }

  summary({ first, items }: Order): object {
    return {
      orderId: first.orderId,
      orderPlacedDateTime: iso(first.placedMs),
      orderItems: items.map((item) => ({
        ...countsOf(item),
        ean: item.offer.barcode,
        fulfilmentMethod: item.method,
        fulfilmentStatus: isOpen(item) ? "OPEN" : "HANDLED",
      })),
    };
  }

  detail({ first, items }: Order): object {
    const buyer = buyerOf(first.orderKey);
    return {
      orderId: first.orderId,
      pickupPoint: false,
      orderPlacedDateTime: iso(first.placedMs),
      shipmentDetails: {
        salutation: "UNKNOWN",
        firstName: buyer.name,
        surname: buyer.name,
        streetName: buyer.address,
        houseNumber: "1",
        zipCode: "0000ZZ",
        city: buyer.city,
        countryCode: "NL",
        email: buyer.email,
      },
      orderItems: items.map((item) => ({
        ...countsOf(item),
        fulfilment: {
          method: item.method,
          distributionParty: item.method === "FBR" ? "RETAILER" : "BOL",
          latestDeliveryDate: calendars["Europe/Amsterdam"].format(first.placedMs + DELIVERY_MS),
          expiryDate: calendars["Europe/Amsterdam"].format(first.placedMs + EXPIRY_MS),
          timeFrameType: "REGULAR",
        },
        offer: this.account.behaviour.orderLinesNameOffer
          ? {
              offerId: uuidOf(item.offer.key),
              reference: this.listings.of(item.offer).reference || undefined,
            }
          : undefined,
        product: this.account.behaviour.orderLinesNameProduct
          ? { ean: item.offer.barcode, title: item.offer.sku }
          : undefined,
        unitPrice: euros(item.priceMinor),
        totalPrice: euros(item.priceMinor * item.quantity),
        discounts: [],
        commission: 0,
      })),
    };
  }
}

// The windows of the order list are measured on the clock and the calendar, so `speed` leaves them alone.

const HANDLED_LISTED_MS = 48 * HOUR_MS;
const HISTORY_MS = 90 * DAY_MS;

const listQuery = z.object({
  page: pageNumber,
  "fulfilment-method": z.enum(["FBR", "FBB", "ALL"]).default("FBR"),
  status: z.enum(["OPEN", "SHIPPED", "ALL"]).default("OPEN"),
  "change-interval-minute": z.coerce.number().int().min(1).max(60).optional(),
  "latest-change-date": z.iso.date().optional(),
});

const calendars = {
  UTC: new Intl.DateTimeFormat("sv-SE", { timeZone: "UTC" }),
  "Europe/Amsterdam": new Intl.DateTimeFormat("sv-SE", { timeZone: "Europe/Amsterdam" }),
};

interface Window {
  /** No handled item that changed before this is in it. */
  readonly fromMs: number;
  readonly hasAllOpen: boolean;
  holds(item: Item): boolean;
}

function windowOf({ now, behaviour }: BolAccount, query: z.infer<typeof listQuery>): Window {
  const { "change-interval-minute": minutes, "latest-change-date": date } = query;
  if (date !== undefined) {
    const calendar = calendars[behaviour.changeDateZone];
    if (minutes !== undefined) throw invalid("latest-change-date", "Give a date or an interval, not both");
    if (date > calendar.format(now()) || date < calendar.format(now() - HISTORY_MS))
      throw invalid("latest-change-date", "The date must lie within the last 3 months");
    const holds = (item: Item): boolean => calendar.format(item.changedMs) === date;
    return { fromMs: Date.parse(date) - DAY_MS, hasAllOpen: false, holds };
  }
  const hasAllOpen = minutes === undefined;
  const fromMs = now() - (hasAllOpen ? HANDLED_LISTED_MS : minutes * MINUTE_MS);
  return { fromMs, hasAllOpen, holds: (item) => item.changedMs >= fromMs || (hasAllOpen && isOpen(item)) };
}

export function orderRoutes(account: BolAccount, view: OrderView): Route[] {
  function list(call: Call): Reply {
    const query = parse(listQuery, call.query);
    const { status, "fulfilment-method": method } = query;
    const window = windowOf(account, query);
    const matches = (item: Item): boolean =>
      (method === "ALL" || method === item.method) &&
      (status === "ALL" || (status === "OPEN" ? isOpen(item) : item.shipped > 0)) &&
      window.holds(item);

    const { byStatusChange, unfinished } = account.orders;
    const parts = [
      ...byStatusChange.range({ from: window.fromMs }),
      ...(window.hasAllOpen ? unfinished.range() : []),
    ];
    const orders = [...new Set(parts.map((part) => part.orderId))]
      .flatMap((orderId) => view.find(orderId) ?? [])
      .filter((order) => order.items.some(matches))
      .sort((a, b) => b.first.placedMs - a.first.placedMs || b.first.key - a.first.key);
    const page = call.surviving(pageOf(account, orders, query.page), ({ items }) => items[0]?.offer.sku);
    const summaries = page.map(({ first, items }) =>
      view.summary({ first, items: account.behaviour.listsWholeOrders ? items : items.filter(matches) }),
    );
    return listReply(account, "orders", summaries);
  }

  return [
    {
      route: "GET /retailer/orders",
      rule: { name: "order-list", count: 25, perMs: MINUTE_MS },
      run: list,
    },
    {
      route: "GET /retailer/orders/*",
      rule: { name: "order", count: 25, perMs: SECOND_MS },
      run(_call, orderId) {
        const order = view.find(orderId);
        if (!order) throw notFound(`Order ${orderId}`);
        account.logOrderAct({ order: orderId, step: "read" });
        return ok(view.detail(order));
      },
    },
  ];
}
