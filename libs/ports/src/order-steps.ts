// Builds an order feed from steps: one that finds new orders, and slower ones that tidy up after it.
// A round runs the steps that are due, one page each. A step that fails goes to the back, so that an
// outage of one of a vendor's methods does not stop the others.
import type { OrderSnapshot } from "@shelfsync/domain";
import { z } from "zod";

import type { OrderFeed, OrderQuery, Orders } from "./orders";

/** About how many orders a step returns at once. */
export const PAGE_ORDERS = 1000;

export interface StepPage extends Orders {
  /** JSON, handed back to this step once the page is committed. */
  readonly state: unknown;
  readonly coveredUntil?: Date;
  /** When to run again: at once, in this round after a look for new orders, or after a rest in vendor time. */
  readonly next: "at-once" | "after-news" | { readonly restMs: number };
}

/** `state` is undefined the first time. */
export type Step = (state: unknown, query: OrderQuery) => Promise<StepPage>;

export interface RoundsOptions {
  /** In running order. The names are stored in cursors. `news` is the one that reports coverage. */
  readonly steps: Readonly<Record<string, Step>> & { readonly news: Step };
  readonly reread: OrderFeed["reread"];
  readonly minIntervalMs: number;
  /** The rest of the step that finds late orders, in vendor time. */
  readonly sweepRestMs?: number;
  readonly speed: number;
}

const cursorSchema = z.object({
  savedAtMs: z.number(),
  /** What is left of this round. */
  queue: z.array(z.string()),
  states: z.record(z.string(), z.unknown()),
  dueAtMs: z.record(z.string(), z.number()),
});

/** A round left for longer than this starts over, as new orders then matter more than its chores. */
const ABANDONED_MS = 30_000;

export function feedOfSteps({
  steps,
  reread,
  minIntervalMs,
  sweepRestMs = 0,
  speed,
}: RoundsOptions): OrderFeed {
  /** Steps whose last run threw, the latest last. */
  const failing = new Set<string>();
  let interrupted = false;

  return {
    minIntervalMs,
    sweepMs: sweepRestMs / speed,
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
        dueAtMs: { ...dueAtMs, [name]: typeof next === "string" ? 0 : nowMs + next.restMs / speed },
      };
      return { ...page, cursor, more: queue.length > 0 };
    },
  };
}

/** The orders that come after `afterId`, in a fixed order, so that a pass over them can span rounds. */
export function ordersAfter(orders: readonly OrderSnapshot[], afterId: string): OrderSnapshot[] {
  return orders.filter((order) => order.orderId > afterId).sort((a, b) => (a.orderId < b.orderId ? -1 : 1));
}
