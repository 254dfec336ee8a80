// The order feed's steps that read the lists of tasks, FBS or DBS.
import {
  byOrderId,
  DAY_MS,
  joinLists,
  type List,
  type OrderQuery,
  type Orders,
  PAGE_ORDERS,
  type Step,
} from "@shelfsync/ports";

import type { Api } from "./api";
import { addsToHandling } from "./handling";
import type { Task } from "./task";
import { advance, HISTORY_MS, newTasks, paginationSchema } from "./task-queries";
import { readListed } from "./task-reader";

export const SWEEP_INTERVAL_MS = 900_000;
const SWEEP_SLICE_DELAY_MS = 30_000;
/** The list of new tasks has no pages, so a long one is read less often. */
const UNPACKED_DELAY_PER_PAGE_MS = 30_000;

/** The list of new tasks, less those that are stored already. */
export class UnseenTasks {
  /** Spares a quiet poll from loading the stored orders. Only ever holds ids that were committed. */
  private stored = new Set<string>();
  /** A declined task may stay on the list, and must not be fetched again every poll. */
  private declined = new Set<string>();

  constructor(private readonly api: Api) {}

  async list({ activeOrders }: OrderQuery): Promise<List<Task> & { listed: number }> {
    const { items: tasks, unreadable } = await newTasks(this.api);
    this.declined = this.declined.intersection(new Set(tasks.map((task) => task.id)));
    const isUnseen = ({ id }: Task): boolean => !this.stored.has(id) && !this.declined.has(id);
    if (tasks.some(isUnseen)) {
      const open = byOrderId(await activeOrders("open"));
      const known = tasks.filter(
        (task) => open.has(task.id) && !addsToHandling(task, this.api.scheme, open.get(task.id)?.handling),
      );
      this.stored = new Set(known.map(({ id }) => id));
    }
    return { items: tasks.filter(isUnseen), unreadable, listed: tasks.length };
  }

  async read(tasks: List<Task>, now: Date): Promise<Orders> {
    const read = await readListed(this.api, tasks, now);
    for (const order of read.orders) if (order.status === "cancelled") this.declined.add(order.orderId);
    return read;
  }
}

/** Finds new tasks whatever their date says, and while the main list is down. It loses those already packed. */
export function unpacked(api: Api): Step {
  const unseen = new UnseenTasks(api);
  return async (_state, query) => {
    const { items, unreadable, listed } = await unseen.list(query);
    // Oldest first: what does not fit is then recent enough for the main list.
    items.sort((a, b) => Number(a.createdAt ?? 0) - Number(b.createdAt ?? 0));
    const read = await unseen.read({ items: items.slice(0, PAGE_ORDERS), unreadable }, query.now);
    const delayMs = Math.floor(listed / PAGE_ORDERS) * UNPACKED_DELAY_PER_PAGE_MS;
    return { ...read, state: null, next: { delayMs } };
  };
}

const createdSince = (tasks: List<Task>, sinceMs: number): List<Task> => ({
  ...tasks,
  items: tasks.items.filter(({ createdAt }) => Number(createdAt ?? sinceMs) >= sinceMs),
});

/** Every task created since the last poll, and none from before `sinceMs`. */
export function listing(api: Api, overlapMs: number, sinceMs = 0): Step {
  return async (state, { now }) => {
    const nowMs = now.getTime();
    const saved = paginationSchema.parse(state ?? { fromMs: Math.max(sinceMs, nowMs - HISTORY_MS) });
    const progress = await advance(api, saved, nowMs, overlapMs);
    const read = await readListed(api, createdSince(progress.tasks, sinceMs), now);
    if (progress.readToMs === undefined) return { ...read, state: progress.remaining, next: "at-once" };
    const coveredUntil = new Date(progress.readToMs);
    return { ...read, state: { fromMs: progress.readToMs - overlapMs }, coveredUntil, next: { delayMs: 0 } };
  };
}

/** Finds tasks that appeared long after their date and were packed before we saw them as new. */
export function sweeping(api: Api, overlapMs: number, backMs = DAY_MS, sinceMs = 0): Step {
  return async (state, { now }) => {
    const nowMs = now.getTime();
    const progress =
      state === undefined
        ? { tasks: joinLists<Task>([]), readToMs: nowMs }
        : await advance(api, paginationSchema.parse(state), nowMs, overlapMs);
    const read = await readListed(api, createdSince(progress.tasks, sinceMs), now, true);
    return progress.readToMs === undefined
      ? { ...read, state: progress.remaining, next: { delayMs: SWEEP_SLICE_DELAY_MS } }
      : {
          ...read,
          state: { fromMs: Math.max(sinceMs, progress.readToMs - backMs) },
          next: { delayMs: SWEEP_INTERVAL_MS },
        };
  };
}
