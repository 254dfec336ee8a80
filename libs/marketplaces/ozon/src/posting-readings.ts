// Turns postings into orders, fetching the other ends of their splits.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  byOrderId,
  changedOrders,
  hasVendorId,
  joinLists,
  type OrderQuery,
  type Orders,
  type UnclearItem,
} from "@shelfsync/ports";

import type { Api } from "./api";
import { changesHandling } from "./handling";
import { readPosting, unreadablePosting } from "./posting";
import { getPosting, orderNumberOf, type Postings, postingsOfOrders } from "./posting-queries";
import { type HeldOrders, needsRelatives, settleSplits } from "./splits";

export async function reread(
  api: Api,
  items: readonly UnclearItem[],
  { now, activeOrders }: Omit<OrderQuery, "cursor">,
): Promise<Orders> {
  const lists: Postings[] = [];
  const settledIds: string[] = [];
  for (const item of items) {
    if (hasVendorId(item)) {
      const posting = await getPosting(api, item.id);
      if (posting) lists.push({ items: [posting], unreadable: [] });
    } else if (typeof item.retry === "string") {
      const ofOrder = await postingsOfOrders(api, [item.retry], now.getTime());
      lists.push(ofOrder);
      if (ofOrder.items.length > 0 && ofOrder.unreadable.length === 0) settledIds.push(item.id);
    }
  }
  return {
    ...(await withRelatives(api, joinLists(lists), byOrderId(await activeOrders("open")), now)),
    settledIds,
  };
}

export async function lookUp(
  api: Api,
  orderIds: readonly string[],
  { now, activeOrders }: Omit<OrderQuery, "cursor">,
): Promise<readonly OrderSnapshot[]> {
  const postings: Postings = joinLists([]);
  for (const orderId of orderIds) {
    const posting = await getPosting(api, orderId);
    if (posting) postings.items.push(posting);
  }
  const { orders, unclear = [] } = await withRelatives(
    api,
    postings,
    byOrderId(await activeOrders("open")),
    now,
  );
  // What is unclear may be the other end of a split, so all of it is left to the poll.
  return unclear.length === 0 ? orders : [];
}

/** Leaves out the orders that we hold as they are. */
export async function changesIn(
  api: Api,
  postings: Postings,
  stored: readonly OrderSnapshot[],
  now: Date,
  complete?: (orders: readonly OrderSnapshot[]) => Promise<readonly OrderSnapshot[]>,
): Promise<Orders> {
  const held = byOrderId(stored);
  const { orders: read, unclear } = await withRelatives(api, postings, held, now);
  const orders = complete ? await complete(read) : read;
  const moved = new Set(changedOrders(orders, held, ["status", "vendorStatus", "location"]));
  return {
    orders: orders.filter((order) => moved.has(order) || changesHandling(order, held.get(order.orderId))),
    unclear,
  };
}

/** What these postings mean, with the other ends of their splits. */
async function withRelatives(api: Api, postings: Postings, held: HeldOrders, now: Date): Promise<Orders> {
  const orderNumbers = postings.items
    .filter((posting) => needsRelatives(posting, held, now))
    .map((posting) => posting.order_number ?? orderNumberOf(posting.posting_number));
  const all = joinLists([await postingsOfOrders(api, orderNumbers, now.getTime()), postings]);
  // The earlier reading wins: only for a loss that it shows are the children sure to be among the relatives.
  const distinct = new Map(all.items.map((posting) => [posting.posting_number, posting]));
  const readings = [...distinct].map(([id, posting]) => readPosting(posting, now, held.get(id)));
  const unclear = new Map(
    [...all.unreadable.map(unreadablePosting), ...readings.flatMap((reading) => reading.unclear ?? [])].map(
      (item) => [item.id, item],
    ),
  );
  const orders = readings.flatMap((reading) => reading.order ?? []);
  return { orders: settleSplits(orders, new Set(unclear.keys())), unclear: [...unclear.values()] };
}
