import type { OrderSnapshot } from "@shelfsync/domain";
import {
  feedOfSteps,
  hasVendorId,
  lenient,
  type OrderFeed,
  type OrderQuery,
  ordersAfter,
  PAGE_ORDERS,
  type Step,
  type StepPage,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { takeIn } from "./order-intake";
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
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./quotas";

/** How far Yandex's clock may trail ours, or an order its own dates, for every round to find it. */
const OVERLAP_MS = 2 * MINUTE_MS;
const SWEEP_OVERLAP_MS = 6 * HOUR_MS;
const SWEEP_REST_MS = 10 * MINUTE_MS;
/** Keeps each chore to a quarter of the quota, however many orders there are. */
const SLICE_REST_MS = 30_000;
const RECHECK_REST_MS = { open: 2 * MINUTE_MS, shipped: HOUR_MS };
/** An unfinished reading is planned again after this, as its dates and its token grow old. */
const WALK_LIFE_MS = 5 * MINUTE_MS;
/** How far back a first connection looks for orders that have not shipped. */
const HISTORY_MS = 3 * 365 * DAY_MS;

export function createOrderFeed(api: Api): OrderFeed {
  const overlapMs = Math.max(1000, OVERLAP_MS / api.speed);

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

  return feedOfSteps({
    speed: api.speed,
    sweepRestMs: SWEEP_REST_MS,
    minIntervalMs: 2000,
    async reread(items, { now }) {
      const wanted = items.filter(hasVendorId).map(({ id, retry }) => ({
        orderId: id,
        range: rangeSchema.safeParse(retry).data ?? rangeUpTo(now.getTime()),
      }));
      return takeIn(api, await ordersWithIds(api, wanted), now);
    },
    steps: {
      async news(state, query) {
        const { readTo, ...page } = await news(state, query);
        return { ...page, coveredUntil: readTo, next: readTo ? { restMs: 0 } : "at-once" };
      },
      open: rechecking(api, "open"),
      async sweep(state, query) {
        const { readTo, ...page } = await sweep(state, query);
        return { ...page, next: { restMs: readTo ? SWEEP_REST_MS : SLICE_REST_MS } };
      },
      shipped: rechecking(api, "shipped"),
    },
  });
}

const searchStateSchema = z.object({
  /** When the last finished reading began, or else the first attempt at one. */
  sinceMs: z.number(),
  isFirst: z.boolean(),
  /** One whose searches lack creation dates is planned again. */
  walk: lenient(
    z.object({
      startedAtMs: z.number(),
      savedAtMs: z.number(),
      searches: z.array(searchSchema),
      token: z.string().optional(),
    }),
  ),
});

type SearchPage = Omit<StepPage, "next"> & { readonly readTo?: Date };

/** Works through the searches that `plan` gives, a page at a time. `readTo` comes with the last page. */
function searching(
  api: Api,
  plan: (sinceMs: number, nowMs: number, isFirst: boolean) => Search[],
): (state: unknown, query: OrderQuery) => Promise<SearchPage> {
  return async (state, query) => {
    const nowMs = query.now.getTime();
    const saved = searchStateSchema.parse(state ?? { sinceMs: nowMs, isFirst: true });
    const walk =
      saved.walk && nowMs - saved.walk.savedAtMs < WALK_LIFE_MS
        ? saved.walk
        : { startedAtMs: nowMs, searches: plan(Math.min(saved.sinceMs, nowMs), nowMs, saved.isFirst) };

    const { found, rest } = await advance(api, walk);
    const { orders: seen, unclear } = await takeIn(api, found, query.now);
    const orders = seen.length === 0 ? [] : changed(seen, await query.activeOrders("open"));
    const startedAtMs = Math.min(walk.startedAtMs, nowMs);
    return rest.searches.length === 0
      ? { orders, unclear, state: { sinceMs: startedAtMs, isFirst: false }, readTo: new Date(startedAtMs) }
      : { orders, unclear, state: { ...saved, walk: { ...rest, startedAtMs, savedAtMs: nowMs } } };
  };
}

/** Reads stored orders by id. A search may miss changes to old orders, and units that were taken out of any. */
function rechecking(api: Api, stage: "open" | "shipped"): Step {
  return async (state, query) => {
    const rest = { restMs: RECHECK_REST_MS[stage] };
    if (state === undefined) return { orders: [], state: "", next: rest };

    const isOld = ({ placedAt }: OrderSnapshot): boolean =>
      query.now.getTime() - placedAt.getTime() > RECENT_MS;
    const stored = (await query.activeOrders(stage)).filter((order) => stage === "open" || isOld(order));
    const waiting = ordersAfter(stored, z.string().parse(state));
    const slice = waiting.slice(0, PAGE_ORDERS);
    const { orders: seen, unclear } = await takeIn(
      api,
      await ordersWithIds(api, withRanges(slice)),
      query.now,
    );
    const orders = changed(seen, stored);
    return waiting.length > slice.length
      ? { orders, unclear, state: slice.at(-1)?.orderId, next: { restMs: SLICE_REST_MS } }
      : { orders, unclear, state: "", next: rest };
  };
}

function changed(orders: readonly OrderSnapshot[], stored: readonly OrderSnapshot[]): OrderSnapshot[] {
  const held = new Map(stored.map((order) => [order.orderId, order]));
  return orders.filter((order) => {
    const before = held.get(order.orderId);
    return !before || fingerprint(before) !== fingerprint(order);
  });
}

function fingerprint({ vendorStatus, lines }: OrderSnapshot): string {
  const units = lines
    .filter((line) => line.openQuantity + line.shippedQuantity > 0)
    .map((line) => `${line.lineId} ${line.openQuantity} ${line.shippedQuantity}`);
  return JSON.stringify([vendorStatus, units.sort()]);
}
