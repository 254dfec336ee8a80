import type { OrderSnapshot } from "@shelfsync/domain";
import {
  asNewsStep,
  asSweepStep,
  byOrderId,
  changedOrders,
  DAY_MS,
  feedOfSteps,
  hasVendorId,
  HOUR_MS,
  isNumericId,
  lenient,
  MINUTE_MS,
  type OrderFeed,
  ordersAfter,
  PAGE_ORDERS,
  type SearchStep,
  type Step,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { isNews } from "./handling";
import { classifyOrders } from "./order-intake";
import {
  advance,
  changedSince,
  olderSince,
  ordersWithIds,
  rangeSchema,
  rangeUpTo,
  RECENT_MS,
  type Search,
  searchSchema,
  UNSHIPPED,
  withRanges,
} from "./order-queries";

/** How far Yandex's clock may trail ours, or an order its own dates, for every poll to find it. */
const OVERLAP_MS = 2 * MINUTE_MS;
const SWEEP_OVERLAP_MS = 6 * HOUR_MS;
const SWEEP_INTERVAL_MS = 10 * MINUTE_MS;
/** Keeps each slower step to a quarter of the quota, however many orders there are. */
const SLICE_DELAY_MS = 30_000;
const RECHECK_INTERVAL_MS = { open: 2 * MINUTE_MS, shipped: HOUR_MS };
/** An unfinished reading is planned again after this, as its dates and its token grow old. */
const PAGINATION_LIFE_MS = 5 * MINUTE_MS;
/** How far back a first connection looks for orders that have not shipped. */
const HISTORY_MS = 3 * 365 * DAY_MS;

export function createOrderFeed(api: Api): OrderFeed {
  const overlapMs = Math.max(1000, OVERLAP_MS / api.connection.speed);

  const news = searching(api, (sinceMs, nowMs, isFirst) =>
    isFirst
      ? [
          ...changedSince(Math.min(sinceMs, nowMs - RECENT_MS), nowMs),
          ...olderSince(nowMs - HISTORY_MS, nowMs, UNSHIPPED),
        ]
      : changedSince(sinceMs - overlapMs, nowMs),
  );
  // Finds orders that appeared later than their dates say.
  const sweep = searching(api, (sinceMs, nowMs, isFirst) =>
    isFirst
      ? []
      : [
          { statuses: UNSHIPPED, dates: rangeUpTo(nowMs) },
          ...changedSince(sinceMs - SWEEP_OVERLAP_MS, nowMs),
        ],
  );

  const feed = feedOfSteps({
    speed: api.connection.speed,
    sweepIntervalMs: SWEEP_INTERVAL_MS,
    minIntervalMs: 2000,
    async reread(items, { now }) {
      const wanted = items.filter(hasVendorId).map(({ id, retry }) => ({
        orderId: id,
        range: rangeSchema.safeParse(retry).data ?? rangeUpTo(now.getTime()),
      }));
      return classifyOrders(api, await ordersWithIds(api, wanted), now);
    },
    steps: {
      news: asNewsStep(news),
      open: rechecking(api, "open"),
      sweep: asSweepStep(sweep, SLICE_DELAY_MS, SWEEP_INTERVAL_MS),
      shipped: rechecking(api, "shipped"),
    },
  });
  return {
    ...feed,
    async lookUp(orderIds, { now }) {
      const range = rangeUpTo(now.getTime());
      const wanted = [...new Set(orderIds)].filter(isNumericId).map((orderId) => ({ orderId, range }));
      const { orders, unclear } = await classifyOrders(api, await ordersWithIds(api, wanted), now);
      return orders.filter(({ orderId }) => !unclear.some(({ id }) => id === orderId));
    },
  };
}

const searchStateSchema = z.object({
  /** When the last finished reading began, or else the first attempt at one. */
  sinceMs: z.number(),
  isFirst: z.boolean(),
  /** The pagination that is under way. One that cannot be read is planned again. */
  walk: lenient(
    z.object({
      startedAtMs: z.number(),
      savedAtMs: z.number(),
      searches: z.array(searchSchema),
      token: z.string().optional(),
    }),
  ),
});

/** Works through the searches that `plan` gives. */
function searching(
  api: Api,
  plan: (sinceMs: number, nowMs: number, isFirst: boolean) => Search[],
): SearchStep {
  return async (state, query) => {
    const nowMs = query.now.getTime();
    const saved = searchStateSchema.parse(state ?? { sinceMs: nowMs, isFirst: true });
    const pagination =
      saved.walk && nowMs - saved.walk.savedAtMs < PAGINATION_LIFE_MS
        ? saved.walk
        : { startedAtMs: nowMs, searches: plan(Math.min(saved.sinceMs, nowMs), nowMs, saved.isFirst) };

    const { found, remaining } = await advance(api, pagination);
    const { orders: seen, unclear } = await classifyOrders(api, found, query.now);
    const orders = seen.length === 0 ? [] : changed(seen, await query.activeOrders("open"));
    const startedAtMs = Math.min(pagination.startedAtMs, nowMs);
    return remaining.searches.length === 0
      ? { orders, unclear, state: { sinceMs: startedAtMs, isFirst: false }, readTo: new Date(startedAtMs) }
      : { orders, unclear, state: { ...saved, walk: { ...remaining, startedAtMs, savedAtMs: nowMs } } };
  };
}

/**
 * Reads stored orders by id. A search may miss changes to old orders, units that were taken out of any, and a buyer's
 * request to cancel one that the seller is delivering.
 */
function rechecking(api: Api, stage: "open" | "shipped"): Step {
  return async (state, query) => {
    const later = { delayMs: RECHECK_INTERVAL_MS[stage] };
    if (state === undefined) return { orders: [], state: "", next: later };

    const isOld = ({ placedAt }: OrderSnapshot): boolean =>
      query.now.getTime() - placedAt.getTime() > RECENT_MS;
    const stored = (await query.activeOrders(stage)).filter(
      (order) => stage === "open" || isOld(order) || order.handling?.deliveredBy === "seller",
    );
    const waiting = ordersAfter(stored, z.string().parse(state));
    const slice = waiting.slice(0, PAGE_ORDERS);
    const found = await ordersWithIds(api, withRanges(slice));
    const { orders: seen, unclear } = await classifyOrders(api, found, query.now);
    const orders = changed(seen, stored);
    return waiting.length > slice.length
      ? { orders, unclear, state: slice.at(-1)?.orderId, next: { delayMs: SLICE_DELAY_MS } }
      : { orders, unclear, state: "", next: later };
  };
}

function changed(orders: readonly OrderSnapshot[], stored: readonly OrderSnapshot[]): OrderSnapshot[] {
  const before = byOrderId(stored);
  const moved = new Set(changedOrders(orders, before, ["vendorStatus"]));
  return orders.filter(
    (order) => moved.has(order) || isNews(order.handling, before.get(order.orderId)?.handling),
  );
}
