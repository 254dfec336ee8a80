// bol shows an order as one item for each offer, with counts. The core's parts are summed into those.
import { buyerOf } from "../core/buyer";
import { ControlError } from "../core/control-error";
import type { Offer } from "../core/offers";
import type { Part } from "../core/order-book";
import type { Table } from "../core/store";
import { iso } from "../core/time";
import type { Listings } from "./listings";
import type { BolAccount } from "./settings";
import { euros, uuidOf } from "./wire";

export interface Item {
  readonly id: string;
  readonly offer: Offer;
  readonly method: "FBR" | "FBB";
  readonly priceMinor: number;
  readonly cancellationRequest: boolean;
  quantity: number;
  shipped: number;
  cancelled: number;
  changedMs: number;
}

interface Order {
  readonly first: Part;
  readonly items: Item[];
}

export const isOpen = (item: Item): boolean => item.shipped + item.cancelled < item.quantity;

const countsOf = (item: Item): object => ({
  orderItemId: item.id,
  quantity: item.quantity,
  quantityShipped: item.shipped,
  quantityCancelled: item.cancelled,
  cancellationRequest: item.cancellationRequest,
  latestChangedDateTime: iso(item.changedMs),
});

export class OrderView {
  /** By order: when its buyer asked to cancel. */
  private readonly requests: Table<number>;

  constructor(
    private readonly account: BolAccount,
    private readonly listings: Listings,
  ) {
    this.requests = account.table("cancellation-requests");
  }

  /** Undefined for an order that is not listed yet. */
  find(orderId: string): Order | undefined {
    const parts = this.account.orders.byOrder.get(orderId) ?? [];
    const [first] = parts;
    if (!first || first.listedMs > this.account.now()) return undefined;
    const requestedMs = this.requests.rows.get(orderId);
    const items = new Map<string, Item>();
    for (const part of parts) {
      for (const { sku, quantity, priceMinor } of part.lines) {
        const offer = this.account.offers.require(sku);
        const item = items.get(sku) ?? {
          id: `${first.orderKey}${offer.key}`,
          offer,
          method: this.listings.of(offer).fulfilment,
          priceMinor,
          cancellationRequest: requestedMs !== undefined,
          quantity: 0,
          shipped: 0,
          cancelled: 0,
          changedMs: requestedMs ?? first.placedMs,
        };
        item.quantity += quantity;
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

  requestCancellation(orderId: string): void {
    const { orders, now } = this.account;
    const part = orders.byOrder.get(orderId)?.find(({ state }) => state === "new" || state === "packed");
    if (!part) throw new ControlError(409, `there is no open order ${orderId}`);
    this.requests.put(orderId, now());
    orders.save(Object.assign(part, { statusChangedMs: now() }));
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
        fulfilment: { method: item.method, timeFrameType: "REGULAR" },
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
