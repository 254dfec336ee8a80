// Where an order stands, as every step reads it first.
import {
  clip,
  isRefusal,
  refusedError,
  type RequestStep,
  unknownError,
  unlessMissing,
} from "@shelfsync/ports";
import { sumBy } from "es-toolkit";

import type { Api } from "../api";
import { getOrder, type Item, type WireOrder } from "../order";
import { flawOf } from "../order-reading";
import { strangeState, unitsOf } from "../order-units";
import { STATES, whereIs } from "../states";
import { stockOfferId } from "../stores";

export interface StandingItem {
  readonly wire: Item;
  readonly orderItemId: string;
  /** Several items of one SKU share it. */
  readonly lineId: string;
  readonly open: number;
  readonly shipped: number;
}

export interface Standing {
  readonly order: WireOrder;
  readonly storeId: string;
  readonly items: readonly StandingItem[];
  readonly openItems: readonly StandingItem[];
  /** Set once no unit is left to ship. */
  readonly end?: "shipped" | "cancelled";
}

export const refused = (code: string, message: string): RequestStep => ({ status: "refused", code, message });

/** For `catch`. Amazon has answered valid readings with 400 for half a day, which says nothing of a write of ours. */
export function asUnread(error: unknown): never {
  throw isRefusal(error) ? unknownError(error.code, error.message) : error;
}

/** Throws for an order that must not be acted on, as it is not the seller's to ship or is not understood. */
export async function readStanding(api: Api, orderId: string): Promise<Standing> {
  const order = await getOrder(api, orderId).catch(unlessMissing).catch(asUnread);
  if (!order) throw refusedError("order-not-found", "Amazon does not know this order");
  const { fulfilledBy, fulfillmentStatus } = order.fulfillment;
  if (whereIs(STATES.fulfilledBy, fulfilledBy) === "not-ours")
    throw refusedError("fulfilled-by-amazon", "Amazon ships this order itself");
  // These two are tried again, since a write of ours may be what changed the order.
  const flaw = flawOf(order);
  if (flaw) throw unknownError("unreadable-order", `The order cannot be read (${flaw.problem})`);
  const strange = strangeState(order);
  const stage = whereIs(STATES.order, fulfillmentStatus);
  if (strange !== undefined || !stage)
    throw unknownError("unknown-state", `Shelfsync does not know the state ${clip(strange ?? "")}`);

  const items = order.orderItems.items.map((wire) => {
    const { orderItemId, product } = wire;
    if (orderItemId === undefined) throw unknownError("unreadable-order", "An item has no orderItemId");
    const lineId = stockOfferId(product.sellerSku, api.home);
    return { wire, orderItemId, lineId, ...unitsOf(wire, order, stage) };
  });
  const openItems = stage === "open" ? items.filter(({ open }) => open > 0) : [];
  const hasLeft = stage === "left" || (stage === "open" && sumBy(items, ({ shipped }) => shipped) > 0);
  const end = openItems.length > 0 ? undefined : hasLeft ? "shipped" : "cancelled";
  return { order, storeId: order.salesChannel?.marketplaceId ?? api.home.id, items, openItems, end };
}
