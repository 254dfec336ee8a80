import {
  asNewsStep,
  asSweepStep,
  DAY_MS,
  feedOfSteps,
  type OrderFeed,
  ordersAfter,
  PAGE_ORDERS,
  type SearchStep,
  sizeOf,
  type Step,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { requestNoter } from "./cancellation-requests";
import {
  advance,
  changedSince,
  getPosting,
  orderNumberOf,
  placedSince,
  postingsOfOrders,
  type Search,
  searchSchema,
  unfulfilledSince,
} from "./posting-queries";
import { changesIn, lookUp, reread } from "./posting-readings";

/** How far Ozon's clock may trail ours, or a posting its own dates, for every poll to find it. */
const OVERLAP_MS = 120_000;
const SWEEP_OVERLAP_MS = 6 * 3_600_000;
const SWEEP_INTERVAL_MS = 300_000;
const SLICE_DELAY_MS = 30_000;
const RECHECK_INTERVAL_MS = { open: 60_000, shipped: 6 * 3_600_000 };
/** Ozon does not say how long its page cursors last. */
const CURSOR_LIFE_MS = 300_000;
/** Before any seller shipped an Ozon order from their own warehouse. */
const DAWN_MS = Date.UTC(2018, 0);

const AWAITING = ["awaiting_approve", "awaiting_deliver", "awaiting_packaging", "awaiting_registration"];

export function createOrderFeed(api: Api): OrderFeed {
  const { speed } = api.connection;
  const overlapMs = Math.max(1000, OVERLAP_MS / speed);

  // Nothing says that being created counts as a change of status, so a poll asks for both.
  const news = searching(api, (readToMs, nowMs) =>
    readToMs === undefined
      ? [...unfulfilledSince(DAWN_MS, nowMs), ...placedSince(nowMs - 30 * DAY_MS, nowMs)]
      : [...placedSince(readToMs - overlapMs, nowMs), ...changedSince(readToMs - overlapMs, nowMs)],
  );
  // Finds postings that appeared later than their dates say.
  const sweep = searching(api, (readToMs, nowMs) =>
    readToMs === undefined
      ? []
      : [
          ...unfulfilledSince(nowMs - 360 * DAY_MS, nowMs, AWAITING),
          ...changedSince(readToMs - SWEEP_OVERLAP_MS, nowMs),
        ],
  );

  const feed = feedOfSteps({
    speed,
    sweepIntervalMs: SWEEP_INTERVAL_MS,
    minIntervalMs: 2000,
    reread: (items, query) => reread(api, items, query),
    steps: {
      news: asNewsStep(news),
      open: rechecking(api, "open"),
      sweep: asSweepStep(sweep, SLICE_DELAY_MS, SWEEP_INTERVAL_MS),
      shipped: rechecking(api, "shipped"),
    },
  });
  return { ...feed, lookUp: (orderIds, query) => lookUp(api, orderIds, query) };
}

const searchStateSchema = z.object({
  /** When the last finished reading began. */
  readToMs: z.number().optional(),
  /** The pagination that is under way. */
  walk: z
    .object({
      startedAtMs: z.number(),
      savedAtMs: z.number(),
      searches: z.array(searchSchema),
      cursor: z.string().optional(),
    })
    .optional(),
});

/** Works through the searches that `plan` gives. */
function searching(api: Api, plan: (readToMs: number | undefined, nowMs: number) => Search[]): SearchStep {
  return async (state, query) => {
    const nowMs = query.now.getTime();
    const saved = searchStateSchema.parse(state ?? {});
    // An unfinished first reading counts from its start: orders may come and go before it resumes.
    const missed = saved.readToMs === undefined && saved.walk ? plan(saved.walk.startedAtMs, nowMs) : [];
    const readToMs = saved.readToMs === undefined ? undefined : Math.min(saved.readToMs, nowMs);
    const pagination =
      saved.walk && nowMs - saved.walk.savedAtMs < CURSOR_LIFE_MS
        ? saved.walk
        : { startedAtMs: nowMs, searches: [...plan(readToMs, nowMs), ...missed] };

    const { postings, remaining } = await advance(api, pagination);
    const found =
      sizeOf(postings) === 0
        ? { orders: [] }
        : await changesIn(api, postings, await query.activeOrders("open"), query.now);
    const { startedAtMs } = pagination;
    return remaining.searches.length === 0
      ? { ...found, state: { readToMs: startedAtMs }, readTo: new Date(Math.min(startedAtMs, nowMs)) }
      : { ...found, state: { readToMs, walk: { ...remaining, startedAtMs, savedAtMs: nowMs } } };
  };
}

/** Reads stored orders again, since a partial cancellation, a split or a request to cancel need not change any date. */
function rechecking(api: Api, stage: "open" | "shipped"): Step {
  // Ozon cuts off sellers who keep repeating a failing request.
  const askAgainAtMs = new Map<string, number>();
  const noteRequests = requestNoter(api);

  return async (state, query) => {
    const nowMs = query.now.getTime();
    const later = { delayMs: RECHECK_INTERVAL_MS[stage] };
    if (state === undefined) return { orders: [], state: "", next: later };

    const stored = await query.activeOrders(stage);
    const waiting = ordersAfter(stored, z.string().parse(state)).map((order) => order.orderId);
    const slice = waiting.slice(0, PAGE_ORDERS);
    const postings = await postingsOfOrders(api, slice.map(orderNumberOf), nowMs);
    const listed = new Set(postings.items.map((posting) => posting.posting_number));
    for (const orderId of slice) {
      if (listed.has(orderId) || (askAgainAtMs.get(orderId) ?? 0) > nowMs) continue;
      const posting = await getPosting(api, orderId);
      if (posting) postings.items.push(posting);
      else askAgainAtMs.set(orderId, nowMs + DAY_MS);
    }

    // An order's open postings come with its shipped ones, and need their stored lines as much.
    const open = stage === "shipped" && slice.length > 0 ? await query.activeOrders("open") : [];
    const found = await changesIn(api, postings, [...stored, ...open], query.now, (orders) =>
      noteRequests(orders, postings.items, nowMs),
    );
    return waiting.length > slice.length
      ? { ...found, state: slice.at(-1), next: { delayMs: SLICE_DELAY_MS / 6 } }
      : { ...found, state: "", next: later };
  };
}
