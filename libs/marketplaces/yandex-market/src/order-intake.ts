// Sorts the entries of the order list into the seller's orders, those that are unclear, and those that are not ours.
import { MAY_HAVE_LEFT, type OrderSnapshot } from "@shelfsync/domain";
import {
  clip,
  DAY_MS,
  lenient,
  type Orders,
  type UnclearItem,
  unknownState,
  Unreadable,
  unreadableItem,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "./api";
import { isFulfilledByYandex, type Layout, layoutOf, locationOfOrder, type Shop } from "./layout";
import { fateOf, stateOf, toSnapshot } from "./order";
import { type Order, ownerSchema } from "./order-schema";
import type { Found, Range } from "./order-queries";

/** No later state will tell, so the notice ends by itself. */
const DOUBT_SHOWN_MS = 7 * DAY_MS;

const salvageSchema = ownerSchema.extend({
  orderId: lenient(numericId),
  items: lenient(z.array(z.object({ offerId: z.string() })).min(1)),
});

/** What can be told of an entry, whether or not it is readable as a whole. */
const knownOf = (order: Found["order"]): Partial<z.infer<typeof salvageSchema>> =>
  order instanceof Unreadable ? (salvageSchema.safeParse(order.raw).data ?? {}) : order;

function unclearAbout(order: Order, retry: Range, now: Date): UnclearItem | undefined {
  const fate = fateOf(order);
  if (fate === "unknown") return unknownState(order.orderId, clip(stateOf(order)), retry);
  const cancelledAt = order.updateDate ?? order.creationDate ?? now;
  if (fate !== "cancelled-in-doubt" || now.getTime() - cancelledAt.getTime() > DOUBT_SHOWN_MS)
    return undefined;
  return {
    id: order.orderId,
    offerIds: [],
    retry,
    code: MAY_HAVE_LEFT,
    message: `${clip(stateOf(order))} does not say whether the goods had left. They count as shipped: if they are on the shelf, correct the count`,
  };
}

/** An order that fits no warehouse is kept under its shop's name, where it matches no mapping and shows. */
function locationOf(layout: Layout, { campaignId = "unknown", delivery }: Order): string {
  const only = layout.places.length === 1 ? layout.places[0] : undefined;
  return (locationOfOrder(layout, campaignId, delivery?.warehouseId) ?? only)?.id ?? `campaign-${campaignId}`;
}

const shopOf = ({ shops }: Layout, campaignId: string | undefined): Shop | undefined =>
  shops.find(({ id }) => id === campaignId);

/** An order keeps the location that it was first given, so a new shop is looked up before that. */
async function layoutFor(api: Api, campaignIds: readonly string[]): Promise<Layout> {
  const layouts = layoutOf(api);
  let layout = await layouts.get();
  for (const campaignId of new Set(campaignIds)) {
    if (!shopOf(layout, campaignId)) layout = await layouts.refreshOrThrow(`shop-${campaignId}`);
  }
  return layout;
}

/** Test orders and those that Yandex fulfils move none of the seller's stock. */
export async function classifyOrders(
  api: Api,
  found: readonly Found[],
  now: Date,
): Promise<Required<Orders>> {
  const all = found.map((entry) => ({ ...entry, known: knownOf(entry.order) }));
  const latest = [...new Map(all.map((entry) => [entry.known.orderId ?? entry, entry])).values()];
  const real = latest.filter(({ known }) => !known.fake && !isFulfilledByYandex(known.programType));
  const orders: OrderSnapshot[] = [];
  const unclear: UnclearItem[] = [];
  const foreignIds = new Set(latest.flatMap(({ known }) => known.orderId ?? []));
  if (real.length === 0) return { orders, unclear, settledIds: [...foreignIds] };

  const campaignIds = real.flatMap(({ known }) => known.campaignId ?? []);
  const layout = await layoutFor(api, campaignIds);
  for (const { order, range, known } of real) {
    if (isFulfilledByYandex(shopOf(layout, known.campaignId)?.placementType)) continue;
    if (known.orderId !== undefined) foreignIds.delete(known.orderId);
    if (order instanceof Unreadable) {
      const offerIds = known.items?.map((item) => item.offerId);
      unclear.push(unreadableItem(order, { id: known.orderId, offerIds, retry: range }));
    } else {
      orders.push(toSnapshot(order, locationOf(layout, order), now));
      const item = unclearAbout(order, range, now);
      if (item) unclear.push(item);
    }
  }
  return { orders, unclear, settledIds: [...foreignIds] };
}
