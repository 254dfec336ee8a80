// Builds an order feed from steps: one that finds new orders, and slower ones that tidy up after it.
// A poll runs the steps that are due, one page each. A step that fails goes to the back, so that an
// outage of one of a vendor's methods does not stop the others.
import type { OrderSnapshot } from "@shelfsync/domain";
import { z } from "zod";

import type { OrderFeed, OrderQuery, Orders } from "../orders";

/** About how many orders a step returns at once. */
export const PAGE_ORDERS = 1000;

export interface StepPage extends Orders {
  /** JSON, handed back to this step once the page is committed. */
  readonly state: unknown;
  readonly coveredUntil?: Date;
  /** When to run again: at once, in this poll after a check for new orders, or after a delay in vendor time. */
  readonly next: "at-once" | "after-news" | { readonly delayMs: number };
}

/** `state` is undefined the first time. */
export type Step = (state: unknown, query: OrderQuery) => Promise<StepPage>;

interface FeedSteps {
  /** In running order. The names are stored in cursors. `news` is the one that reports coverage. */
  readonly steps: Readonly<Record<string, Step>> & { readonly news: Step };
  readonly reread: OrderFeed["reread"];
  readonly minIntervalMs: number;
  /** The interval of the step that finds late orders, in vendor time. */
  readonly sweepIntervalMs?: number;
  readonly speed: number;
}

const cursorSchema = z.object({
  savedAtMs: z.number(),
  /** What is left of this poll. */
  queue: z.array(z.string()),
  states: z.record(z.string(), z.unknown()),
  dueAtMs: z.record(z.string(), z.number()),
});

/** A poll left for longer than this starts over, as new orders then matter more than its other steps. */
const ABANDONED_MS = 30_000;

export function feedOfSteps({
  steps,
  reread,
  minIntervalMs,
  sweepIntervalMs = 0,
  speed,
}: FeedSteps): OrderFeed {
  /** Steps whose last run threw, the latest last. */
  const failing = new Set<string>();
  let interrupted = false;

  return {
    minIntervalMs,
    sweepMs: sweepIntervalMs / speed,
    reread,
    async read(query) {
      const nowMs = query.now.getTime();
      const saved = cursorSchema.parse(query.cursor ?? { savedAtMs: 0, queue: [], states: {}, dueAtMs: {} });
      const clockWentBack = nowMs < saved.savedAtMs;
      const dueAtMs = clockWentBack ? {} : saved.dueAtMs;
      const resumes = saved.queue.length > 0 && !interrupted && nowMs - saved.savedAtMs < ABANDONED_MS;
      const healthy = Object.keys(steps).filter((name) => !failing.has(name));
      const due = [...healthy, ...failing].filter((name) => (dueAtMs[name] ?? 0) <= nowMs);
      const [name = "news", ...rest] = resumes ? saved.queue : due;

      failing.delete(name);
      interrupted = false;
      const step = steps[name] ?? steps.news;
      const { state, next, ...page } = await step(saved.states[name], query).catch((error: unknown) => {
        failing.add(name);
        interrupted = true;
        throw error;
      });

      let queue = rest;
      if (next === "at-once") queue = [name, ...rest];
      if (next === "after-news") queue = [...new Set([...rest, "news", name])];
      const cursor: z.infer<typeof cursorSchema> = {
        savedAtMs: nowMs,
        queue,
        states: { ...saved.states, [name]: state },
        dueAtMs: { ...dueAtMs, [name]: typeof next === "string" ? 0 : nowMs + next.delayMs / speed },
      };
      return { ...page, cursor, more: queue.length > 0 };
    },
  };
}

/** The orders that come after `afterId`, in a fixed order, so that a pass over them can span polls. */
export function ordersAfter(orders: readonly OrderSnapshot[], afterId: string): OrderSnapshot[] {
  return orders.filter((order) => order.orderId > afterId).sort((a, b) => (a.orderId < b.orderId ? -1 : 1));
}

/** A step that works through searches a page at a time. `readTo`, their start, comes with the last page. */
export type SearchStep = (
  state: unknown,
  query: OrderQuery,
) => Promise<Omit<StepPage, "next"> & { readonly readTo?: Date }>;

/** Reads all pages at once, and reports coverage with the last. */
export function asNewsStep(search: SearchStep): Step {
  return async (state, query) => {
    const { readTo, ...page } = await search(state, query);
    return { ...page, coveredUntil: readTo, next: readTo ? { delayMs: 0 } : "at-once" };
  };
}

/** Waits between pages, which leaves the budget to new orders. */
export function asSweepStep(search: SearchStep, pageDelayMs: number, intervalMs: number): Step {
  return async (state, query) => {
    const { readTo, ...page } = await search(state, query);
    return { ...page, next: { delayMs: readTo ? intervalMs : pageDelayMs } };
  };
}

export const byOrderId = (orders: readonly OrderSnapshot[]): Map<string, OrderSnapshot> =>
  new Map(orders.map((order) => [order.orderId, order]));

export const joinOrders = (all: readonly Orders[]): Orders => ({
  orders: all.flatMap((each) => each.orders),
  unclear: all.flatMap((each) => each.unclear ?? []),
  settledIds: all.flatMap((each) => each.settledIds ?? []),
});

/** Leaves out the orders that are stored with the same units and the same values in these fields. */
export function changedOrders(
  orders: readonly OrderSnapshot[],
  stored: ReadonlyMap<string, OrderSnapshot>,
  fields: readonly (keyof OrderSnapshot)[],
): OrderSnapshot[] {
  function fingerprint(order: OrderSnapshot): string {
    const units = order.lines
      .filter((line) => line.openQuantity + line.shippedQuantity > 0)
      .map((line) => `${line.lineId} ${line.openQuantity} ${line.shippedQuantity}`);
    return JSON.stringify([fields.map((field) => order[field]), units.sort()]);
  }
  return orders.filter((order) => {
    const before = stored.get(order.orderId);
    return !before || fingerprint(before) !== fingerprint(order);
  });
}
