// Every search names its creation dates. By default Yandex may leave out today's orders and those over 30 days
// old, even from a search by id.
import { DAY_MS, isoDate, jsonInteger, type List, PAGE_ORDERS, type Unreadable } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { allOf, type Api, atPage, nextToken, type PagedRead, pageOf, Refusal } from "./api";
import { LIMITS } from "./limits";
import { type Order, orderSchema } from "./order-schema";
import { STATES } from "./states";

const PAGE_SIZE = 50;
const CALLS_PER_STEP = PAGE_ORDERS / PAGE_SIZE;
const RANGE_MS = 30 * DAY_MS;

/** How far back the newest range reaches, in whichever time zone Yandex reads its dates. */
export const RECENT_MS = 27 * DAY_MS;

export const UNSHIPPED = [...STATES.status].flatMap(([status, meaning]) =>
  meaning === "open" || meaning === "unknown" ? status : [],
);

/** The last day is left out. */
export const rangeSchema = z.object({ creationDateFrom: z.string(), creationDateTo: z.string() });
export type Range = z.infer<typeof rangeSchema>;

/** A request's body. */
export const searchSchema = z.object({
  statuses: z.array(z.string()).optional(),
  dates: rangeSchema.extend({ updateDateFrom: z.string().optional() }),
});
export type Search = z.infer<typeof searchSchema>;

interface Pagination {
  readonly searches: readonly Search[];
  /** Within the first search. */
  readonly token?: string;
}

/** An entry of the order list, and the dates under which it can be asked for again. */
export interface Found {
  readonly order: Order | Unreadable;
  readonly range: Range;
}

const pageSchema = pageOf("orders", orderSchema);

/** The longest range that ends with this time's day. It has a day more, as Moscow's date can be ahead of UTC's. */
export function rangeUpTo(timeMs: number): Range {
  const endMs = timeMs + 2 * DAY_MS;
  return { creationDateFrom: isoDate(endMs - RANGE_MS), creationDateTo: isoDate(endMs) };
}

export function ordersRead(api: Api, search: Search, orderIds?: readonly string[]): PagedRead<Order> {
  return {
    path: `/v1/${api.business}/orders`,
    query: { limit: PAGE_SIZE },
    body: { ...search, orderIds: orderIds?.map(jsonInteger), fake: false },
    limit: LIMITS.orders,
    schema: pageSchema,
  };
}

/** Orders placed from then until the newest range begins. */
export function olderSince(fromMs: number, nowMs: number, statuses?: string[]): Search[] {
  const searches: Search[] = [];
  for (let lastMs = nowMs; lastMs - RECENT_MS > fromMs; lastMs -= RANGE_MS)
    searches.push({ statuses, dates: rangeUpTo(lastMs - RANGE_MS) });
  return searches;
}

/** Updates have no end, or an order that changes again during the reading would drop out of it. */
export function recentlyChanged(fromMs: number, nowMs: number): Search {
  return { dates: { ...rangeUpTo(nowMs), updateDateFrom: new Date(fromMs).toISOString() } };
}

export function changedSince(fromMs: number, nowMs: number): Search[] {
  if (nowMs - fromMs < RECENT_MS) return [recentlyChanged(fromMs, nowMs)];
  return [{ dates: rangeUpTo(nowMs) }, ...olderSince(fromMs, nowMs)];
}

function foundIn({ items, unreadable }: List<Order>, { creationDateFrom, creationDateTo }: Range): Found[] {
  return [...items, ...unreadable].map((order) => ({ order, range: { creationDateFrom, creationDateTo } }));
}

/** Reads about one page of our own, and says what is left. */
export async function advance(
  api: Api,
  pagination: Pagination,
): Promise<{ found: Found[]; remaining: Pagination }> {
  const found: Found[] = [];
  let { searches, token } = pagination;
  for (let calls = 0; searches[0] && calls < CALLS_PER_STEP; calls += 1) {
    try {
      const page = await api.call(atPage(ordersRead(api, searches[0]), token));
      found.push(...foundIn(page.list, searches[0].dates));
      token = nextToken(page, token);
      if (token === undefined) searches = searches.slice(1);
    } catch (error) {
      // A stored token may have expired, and then its search starts again.
      if (!(error instanceof Refusal) || token === undefined || calls > 0) throw error;
      token = undefined;
    }
  }
  return { found, remaining: { searches, token } };
}

interface Wanted {
  readonly orderId: string;
  readonly range: Range;
}

/** Gives orders of about the same age the same range, so that they share requests. */
export function withRanges(orders: readonly { orderId: string; placedAt: Date }[]): Wanted[] {
  let lastMs = Infinity;
  return orders
    .toSorted((a, b) => b.placedAt.getTime() - a.placedAt.getTime())
    .map(({ orderId, placedAt }) => {
      if (lastMs - placedAt.getTime() > RECENT_MS) lastMs = placedAt.getTime();
      return { orderId, range: rangeUpTo(lastMs) };
    });
}

export async function ordersWithIds(api: Api, wanted: readonly Wanted[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const [first, ...others] of Map.groupBy(wanted, ({ range }) => range.creationDateTo).values()) {
    if (!first) continue;
    const ids = [first, ...others].map(({ orderId }) => orderId);
    for (const orderIds of chunk(ids, PAGE_SIZE)) {
      const orders = await allOf(api, ordersRead(api, { dates: first.range }, orderIds));
      found.push(...foundIn(orders, first.range));
    }
  }
  return found;
}
