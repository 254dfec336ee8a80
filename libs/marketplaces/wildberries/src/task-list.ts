// Two ways through the list of tasks: everything since a time, and a search for some by their dates.
import { type List, PAGE_ORDERS, VendorError, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, sizeOf } from "./api";
import { idOfUnreadable, type Task } from "./task";
import { FIRST_PAGE, taskPage } from "./task-queries";

export const DAY_MS = 86_400_000;
/** A call covers 30 days at most, and a longer range is cut short without a word. */
const WINDOW_MS = 29 * DAY_MS;
/** The list reaches back "3 months", which is somewhere between these two. */
export const HISTORY_MS = 93 * DAY_MS;
export const SURE_HISTORY_MS = 88 * DAY_MS;
/** Wildberries does not say how long a `next` lasts. */
const CURSOR_LIFE_MS = 300_000;

export const walkSchema = z.object({
  /** Tasks created before this have been read. */
  fromMs: z.number(),
  window: z
    .object({ toMs: z.number(), startedAtMs: z.number(), savedAtMs: z.number(), next: wireId })
    .optional(),
});

type Walk = z.infer<typeof walkSchema>;

export type Progress = { readonly tasks: List<Task> } & (
  { readonly rest: Walk; readonly readToMs?: undefined } | { readonly readToMs: number }
);

export const noTasks = (): List<Task> => ({ items: [], unreadable: [] });

/**
 * Reads a page's worth of tasks by creation time, window after window, up to `aheadMs` past the present.
 * The end is fixed, since under a steady flow of orders an open range would never give an empty page.
 */
export async function advance(api: Api, walk: Walk, nowMs: number, aheadMs: number): Promise<Progress> {
  const tasks = noTasks();
  let window = walk.window && nowMs - walk.window.savedAtMs < CURSOR_LIFE_MS ? walk.window : undefined;
  let fromMs = window ? walk.fromMs : Math.min(Math.max(walk.fromMs, nowMs - HISTORY_MS), nowMs - aheadMs);

  while (sizeOf(tasks) < PAGE_ORDERS) {
    const toMs = Math.min(fromMs + WINDOW_MS, nowMs + aheadMs);
    window ??= { toMs, startedAtMs: nowMs, savedAtMs: nowMs, next: FIRST_PAGE };
    let page;
    try {
      page = await taskPage(api, { ...window, fromMs, limit: PAGE_ORDERS - sizeOf(tasks) });
    } catch (error) {
      if (!(error instanceof VendorError) || error.kind !== "refused") throw error;
      // Either the window starts too long ago or a stored `next` has expired; both start it again.
      if (fromMs < nowMs - SURE_HISTORY_MS) fromMs = Math.min(fromMs + DAY_MS, nowMs - SURE_HISTORY_MS);
      else if (window !== walk.window) throw error;
      window = undefined;
      continue;
    }

    tasks.items.push(...page.tasks.items);
    tasks.unreadable.push(...page.tasks.unreadable);
    if (page.next !== undefined) {
      window = { ...window, next: page.next, savedAtMs: nowMs };
    } else if (window.toMs >= window.startedAtMs + aheadMs) {
      return { tasks, readToMs: Math.min(window.startedAtMs, nowMs) };
    } else {
      // An empty window ends nothing.
      fromMs = Math.min(window.toMs, window.startedAtMs - aheadMs);
      window = undefined;
    }
  }
  return { tasks, rest: { fromMs, window } };
}

/** Those of a list that have one of these ids. */
export function among({ items, unreadable }: List<Task>, ids: Pick<Set<string>, "has">): List<Task> {
  return {
    items: items.filter((task) => ids.has(task.id)),
    unreadable: unreadable.filter((task) => ids.has(idOfUnreadable(task) ?? "")),
  };
}

/** No call gives one task, so this jumps through the list from one wanted date to the next. */
export async function findTasks(api: Api, createdMsById: ReadonlyMap<string, number>): Promise<List<Task>> {
  const found = noTasks();
  const wanted = new Map([...createdMsById].sort(([, a], [, b]) => a - b));
  const earliestMs = (): number | undefined => wanted.values().next().value;

  for (let fromMs = earliestMs(); fromMs !== undefined; fromMs = earliestMs()) {
    const inWindow = [...wanted].filter(([, createdMs]) => createdMs <= fromMs + WINDOW_MS);
    const toMs = (inWindow.at(-1)?.[1] ?? fromMs) + 1000;
    let next: string | undefined = FIRST_PAGE;
    while (next !== undefined && earliestMs() === fromMs) {
      const page = await taskPage(api, { fromMs: fromMs - 1000, toMs, next, limit: PAGE_ORDERS });
      const { items, unreadable } = among(page.tasks, wanted);
      found.items.push(...items);
      found.unreadable.push(...unreadable);
      for (const task of items) wanted.delete(task.id);
      for (const task of unreadable) wanted.delete(idOfUnreadable(task) ?? "");
      next = page.next;
    }
    if (next === undefined) for (const [id] of inWindow) wanted.delete(id);
  }
  return found;
}
