import type { OrderSnapshot } from "@shelfsync/domain";
import {
  feedOfSteps,
  hasVendorId,
  type OrderFeed,
  type OrderQuery,
  type Orders,
  ordersAfter,
  PAGE_ORDERS,
  type Step,
  type StepPage,
  type UnclearItem,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { readPosting, unreadablePosting } from "./posting";
import {
  advance,
  changedSince,
  DAY_MS,
  getPosting,
  joined,
  orderNumberOf,
  placedSince,
  type Postings,
  postingsOfOrders,
  type Search,
  searchSchema,
  unfulfilledSince,
} from "./posting-queries";
import { type HeldOrders, needsRelatives, settleSplits } from "./splits";

/** How far Ozon's clock may trail ours, or a posting its own dates, for every round to find it. */
const OVERLAP_MS = 120_000;
const SWEEP_OVERLAP_MS = 6 * 3_600_000;
const SWEEP_REST_MS = 300_000;
const SLICE_REST_MS = 30_000;
const RECHECK_REST_MS = { open: 60_000, shipped: 6 * 3_600_000 };
/** Ozon does not say how long its page cursors last. */
const CURSOR_LIFE_MS = 300_000;
/** Before any seller shipped an Ozon order from their own warehouse. */
const DAWN_MS = Date.UTC(2018, 0);

const AWAITING = ["awaiting_approve", "awaiting_deliver", "awaiting_packaging", "awaiting_registration"];

export function createOrderFeed(api: Api, speed: number): OrderFeed {
  const overlapMs = Math.max(1000, OVERLAP_MS / speed);

  // Nothing says that being created counts as a change of status, so a round asks for both.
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

  return feedOfSteps({
    speed,
    sweepRestMs: SWEEP_REST_MS,
    minIntervalMs: 2000,
    reread: (items, query) => reread(api, items, query),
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
  /** When the last finished reading began. */
  readToMs: z.number().optional(),
  walk: z
    .object({
      startedAtMs: z.number(),
      savedAtMs: z.number(),
      searches: z.array(searchSchema),
      cursor: z.string().optional(),
    })
    .optional(),
});

type SearchPage = Pick<StepPage, "orders" | "unclear" | "state"> & { readonly readTo?: Date };

/** Works through the searches that `plan` gives, a page at a time. `readTo` comes with the last page. */
function searching(
  api: Api,
  plan: (readToMs: number | undefined, nowMs: number) => Search[],
): (state: unknown, query: OrderQuery) => Promise<SearchPage> {
  return async (state, query) => {
    const nowMs = query.now.getTime();
    const saved = searchStateSchema.parse(state ?? {});
    // An unfinished first reading counts from its start: orders may come and go before it resumes.
    const missed = saved.readToMs === undefined && saved.walk ? plan(saved.walk.startedAtMs, nowMs) : [];
    const readToMs = saved.readToMs === undefined ? undefined : Math.min(saved.readToMs, nowMs);
    const walk =
      saved.walk && nowMs - saved.walk.savedAtMs < CURSOR_LIFE_MS
        ? saved.walk
        : { startedAtMs: nowMs, searches: [...plan(readToMs, nowMs), ...missed] };

    const { postings, rest } = await advance(api, walk);
    const isEmpty = postings.items.length + postings.unreadable.length === 0;
    const found = isEmpty
      ? { orders: [] }
      : await changesIn(api, postings, await query.activeOrders("open"), query.now);
    const { startedAtMs } = walk;
    return rest.searches.length === 0
      ? { ...found, state: { readToMs: startedAtMs }, readTo: new Date(Math.min(startedAtMs, nowMs)) }
      : { ...found, state: { readToMs, walk: { ...rest, startedAtMs, savedAtMs: nowMs } } };
  };
}

/** Reads stored orders again, since a partial cancellation or a split need not change any date. */
function rechecking(api: Api, stage: "open" | "shipped"): Step {
  // Ozon cuts off sellers who keep repeating a failing request.
  const askAgainAtMs = new Map<string, number>();

  return async (state, query) => {
    const nowMs = query.now.getTime();
    const rest = { restMs: RECHECK_REST_MS[stage] };
    if (state === undefined) return { orders: [], state: "", next: rest };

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
    const found = await changesIn(api, postings, [...stored, ...open], query.now);
    return waiting.length > slice.length
      ? { ...found, state: slice.at(-1), next: { restMs: SLICE_REST_MS / 6 } }
      : { ...found, state: "", next: rest };
  };
}

async function reread(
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
  return { ...(await withRelatives(api, joined(lists), byId(await activeOrders("open")), now)), settledIds };
}

const byId = (orders: readonly OrderSnapshot[]): HeldOrders =>
  new Map(orders.map((order) => [order.orderId, order]));

/** Leaves out the orders that we hold as they are. */
async function changesIn(
  api: Api,
  postings: Postings,
  stored: readonly OrderSnapshot[],
  now: Date,
): Promise<Orders> {
  const held = byId(stored);
  const { orders, unclear } = await withRelatives(api, postings, held, now);
  const changed = orders.filter((order) => {
    const before = held.get(order.orderId);
    return !before || fingerprint(before) !== fingerprint(order);
  });
  return { orders: changed, unclear };
}

/** What these postings mean, with the other ends of their splits. */
async function withRelatives(api: Api, postings: Postings, held: HeldOrders, now: Date): Promise<Orders> {
  const orderNumbers = postings.items
    .filter((posting) => needsRelatives(posting, held, now))
    .map((posting) => posting.order_number ?? orderNumberOf(posting.posting_number));
  const all = joined([await postingsOfOrders(api, orderNumbers, now.getTime()), postings]);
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

function fingerprint({ status, vendorStatus, location, lines }: OrderSnapshot): string {
  const units = lines
    .filter((line) => line.openQuantity + line.shippedQuantity > 0)
    .map((line) => `${line.lineId} ${line.openQuantity} ${line.shippedQuantity}`);
  return JSON.stringify([status, vendorStatus, location, units.sort()]);
}
