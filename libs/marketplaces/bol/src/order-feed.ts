import {
  DAY_MS,
  feedOfSteps,
  MINUTE_MS,
  type OrderFeed,
  PAGE_ORDERS,
  sizeOf,
  type Step,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { newsStep } from "./order-news";
import { OrderPages } from "./order-pages";

const SWEEP_INTERVAL_MS = 15 * MINUTE_MS;
/** The list allows 25 calls a minute, and new orders need most of them. */
const SWEEP_PAGE_DELAY_MS = 15_000;
const DELIVERED_AFTER_MS = 30 * DAY_MS;

const sweepSchema = z.object({ page: z.int(), startedAtMs: z.number() }).nullable();

/** Reads the whole list, for orders that were listed late and changes that a shifting page hid. */
function sweepStep(pages: OrderPages): Step {
  return async (state, query) => {
    const done = { state: null, next: { delayMs: SWEEP_INTERVAL_MS } };
    // A first connection has just read the same list.
    if (state === undefined) return { orders: [], ...done };
    const { page, startedAtMs } = sweepSchema.parse(state) ?? { page: 1, startedAtMs: query.now.getTime() };
    const listed = await pages.list(undefined, page);
    if (sizeOf(listed) === 0) return { ...(await pages.readUnlisted(startedAtMs, query)), ...done };
    const { found } = await pages.examine(listed, query);
    return { ...found, state: { page: page + 1, startedAtMs }, next: { delayMs: SWEEP_PAGE_DELAY_MS } };
  };
}

/** A bol order ends at shipping and tells nothing of delivery, so it would otherwise stay active for ever. */
const closeStep: Step = async (_state, { now, activeOrders }) => {
  const due = (await activeOrders("shipped")).filter(
    ({ placedAt }) => now.getTime() - placedAt.getTime() > DELIVERED_AFTER_MS,
  );
  return {
    orders: due.slice(0, PAGE_ORDERS).map((order) => ({ ...order, status: "delivered" })),
    state: null,
    next: { delayMs: due.length > PAGE_ORDERS ? MINUTE_MS : DAY_MS },
  };
};

export function createOrderFeed(api: Api): OrderFeed {
  const { speed } = api.connection;
  const pages = new OrderPages(api);
  const feed = feedOfSteps({
    speed,
    sweepIntervalMs: SWEEP_INTERVAL_MS,
    // Under the time for which a poll lets writes through. A poll that finds anything takes two list calls, and waits for their budget.
    minIntervalMs: 4000,
    reread: (items, query) => pages.reread(items, query),
    steps: { news: newsStep(pages, speed), sweep: sweepStep(pages), close: closeStep },
  });
  return { ...feed, lookUp: (orderIds, query) => pages.lookUp(orderIds, query) };
}
