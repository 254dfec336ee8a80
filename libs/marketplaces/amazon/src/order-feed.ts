// Amazon allows one search in three minutes. Most of them go by creation time, because a search by last update
// cannot claim coverage: it leaves out an order that was placed before its end and changed after it.
// Changes come from reading open orders one by one, and from a search by last update now and then.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  byOrderId,
  DAY_MS,
  feedOfSteps,
  hasStatus,
  hasVendorId,
  HOUR_MS,
  ignore,
  MINUTE_MS,
  type OrderFeed,
  type OrderQuery,
  type Orders,
  ordersAfter,
  type Step,
  type VendorError,
} from "@shelfsync/ports";
import { uniq } from "es-toolkit";
import { z } from "zod";

import { type Api, concernsOneItem } from "./api";
import { getOrder, searchOrders, type WireOrder } from "./order";
import { flawOf, type Reading, readOrder, salvageOrder } from "./order-reading";
import { STATES } from "./states";

const INTERVAL_MS = 3 * MINUTE_MS;
export const LAG_MS = 2 * MINUTE_MS;
/** For orders that Amazon lists late. */
const OVERLAP_MS = 10 * MINUTE_MS;
const HISTORY_MS = 720 * DAY_MS;
/** Within the burst for single orders, so that they never hold up a poll. */
const READS_PER_POLL = 25;
/** Amazon does not learn of every delivery. */
const PRESUMED_DELIVERED_MS = 60 * DAY_MS;
/** No budget is spent on a name that cannot be an order's. */
const ORDER_ID = /^\w{3}-\d{1,20}-\d{7}$/;
const OPEN_STATUSES = Object.entries(STATES.order)
  .flatMap(([status, stage]) => (stage === "open" || stage === "unclear" ? status : []))
  .join(",");

const scanSchema = z.object({
  fromMs: z.number(),
  openOnly: z.boolean().optional(),
  /** Set between pages. `untilMs` is the first page's bound, which holds for all. */
  paging: z.object({ token: z.string(), untilMs: z.number() }).optional(),
});
type Scan = z.infer<typeof scanSchema>;

const stateSchema = z.object({ created: scanSchema, updated: scanSchema, updatesNext: z.boolean() });

type Query = Omit<OrderQuery, "cursor">;

async function readAll(api: Api, orders: readonly WireOrder[], query: Query): Promise<Reading[]> {
  const open = orders.some(flawOf) ? await query.activeOrders("open") : [];
  const stored = byOrderId(open);
  return orders.map((order) => readOrder(order, api.home, query.now, stored.get(order.orderId)));
}

function ordersOf(readings: readonly Reading[]): Orders {
  return {
    orders: readings.flatMap(({ snapshot }) => snapshot ?? []),
    unclear: readings.flatMap(({ unclear }) => unclear ?? []),
    settledIds: readings.flatMap(({ orderId, snapshot, unclear }) => ((snapshot ?? unclear) ? [] : orderId)),
  };
}

/** An order that Amazon refuses or garbles does not keep the others from being read. */
async function readSingly(api: Api, orderIds: readonly string[], query: Query): Promise<Orders> {
  const orders: WireOrder[] = [];
  let failure: VendorError | undefined;
  for (const orderId of orderIds) {
    try {
      orders.push(await getOrder(api, orderId));
    } catch (error) {
      if (!concernsOneItem(error)) throw error;
      if (!hasStatus(error, 404)) failure = error;
    }
  }
  if (failure && orders.length === 0) throw failure;
  return ordersOf(await readAll(api, orders, query));
}

export function createOrderFeed(api: Api): OrderFeed {
  const { speed } = api.connection;
  const scaled = (vendorMs: number): number => Math.ceil(vendorMs / speed);

  /** `untilMs` is set on the last page. */
  async function readPage(
    filter: "createdAfter" | "lastUpdatedAfter",
    scan: Scan,
    query: Query,
  ): Promise<{ found: Orders; next: Scan; untilMs?: number }> {
    const nowMs = query.now.getTime();
    const page = await searchOrders(api, {
      [filter]: new Date(scan.fromMs).toISOString(),
      ...(scan.openOnly && { fulfillmentStatuses: OPEN_STATUSES }),
      ...(scan.paging && { paginationToken: scan.paging.token }),
    }).catch(ignore((error) => scan.paging !== undefined && hasStatus(error, 400)));
    // The token has expired.
    if (!page) return { found: { orders: [] }, next: { ...scan, paging: undefined } };

    const readings = [
      ...(await readAll(api, page.orders.items, query)),
      ...page.orders.unreadable.map((order) => salvageOrder(order, api.home)),
    ];
    const found = ordersOf(readings);
    const boundMs = (page.createdBefore ?? page.lastUpdatedBefore)?.getTime() ?? nowMs - scaled(LAG_MS);
    const untilMs = Math.min(scan.paging?.untilMs ?? boundMs, nowMs);
    const token = page.pagination.nextToken;
    if (token) return { found, next: { ...scan, paging: { token, untilMs } } };
    return { found, next: { fromMs: untilMs - scaled(OVERLAP_MS) }, untilMs };
  }

  const news: Step = async (saved, query) => {
    const { now, activeOrders } = query;
    const nowMs = now.getTime();
    const state = stateSchema.optional().parse(saved) ?? {
      created: { fromMs: nowMs - HISTORY_MS, openOnly: true },
      updated: { fromMs: nowMs - scaled(LAG_MS + OVERLAP_MS) },
      updatesNext: false,
    };
    if (state.updatesNext) {
      // One page a poll, so that a long search by update does not starve coverage.
      const { found, next } = await readPage("lastUpdatedAfter", state.updated, query);
      return { ...found, state: { ...state, updated: next, updatesNext: false }, next: { delayMs: 0 } };
    }
    const { found, next: created, untilMs } = await readPage("createdAfter", state.created, query);
    if (untilMs === undefined) return { ...found, state: { ...state, created }, next: "at-once" };
    const intervalMs = (await activeOrders("open")).length > READS_PER_POLL ? 15 * MINUTE_MS : HOUR_MS;
    const updatesNext = untilMs - state.updated.fromMs >= scaled(OVERLAP_MS + intervalMs);
    const coveredUntil = new Date(untilMs);
    return { ...found, state: { ...state, created, updatesNext }, coveredUntil, next: { delayMs: 0 } };
  };

  const open: Step = async (saved, query) => {
    const all = await query.activeOrders("open");
    const waiting = ordersAfter(all, typeof saved === "string" ? saved : "");
    const due = uniq([...waiting, ...ordersAfter(all, "")]).slice(0, READS_PER_POLL);
    const orderIds = due.map(({ orderId }) => orderId);
    return {
      ...(await readSingly(api, orderIds, query)),
      state: orderIds.at(-1) ?? "",
      next: { delayMs: 0 },
    };
  };

  const overdue: Step = async (_saved, { now, activeOrders }) => ({
    orders: (await activeOrders("shipped"))
      .filter((order) => now.getTime() - order.placedAt.getTime() > scaled(PRESUMED_DELIVERED_MS))
      .slice(0, 1000)
      .map((order) => ({ ...order, status: "delivered" })),
    state: null,
    next: { delayMs: HOUR_MS },
  });

  const reread: OrderFeed["reread"] = (items, query) => {
    const orderIds = items.filter(hasVendorId).map(({ id }) => id);
    return readSingly(api, orderIds, query);
  };

  const lookUp: OrderFeed["lookUp"] = async (orderIds, { now }) => {
    const snapshots: OrderSnapshot[] = [];
    for (const orderId of uniq(orderIds).filter((id) => ORDER_ID.test(id))) {
      const order = await getOrder(api, orderId).catch(ignore(concernsOneItem));
      // A search gives only the seller's own orders, but a cue may name one that Amazon ships.
      if (order?.orderId !== orderId || order.fulfillment.fulfilledBy !== "MERCHANT" || flawOf(order))
        continue;
      const { snapshot, unclear } = readOrder(order, api.home, now);
      if (snapshot && !unclear) snapshots.push(snapshot);
    }
    return snapshots;
  };

  return {
    ...feedOfSteps({ steps: { news, open, overdue }, reread, minIntervalMs: INTERVAL_MS, speed }),
    lookUp,
  };
}
