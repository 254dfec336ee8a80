// The requests about tasks, one each.
import {
  clip,
  DAY_MS,
  hasKind,
  isNumericId,
  joinLists,
  jsonInteger,
  lenient,
  type List,
  listOf,
  PAGE_ORDERS,
  sizeOf,
  wireId,
} from "@shelfsync/ports";
import { chunk, uniq } from "es-toolkit";
import { z } from "zod";

import { type Api, failure, noNextPage, parseAnswer } from "./api";
import { MAX_ITEMS } from "./limits";
import { idOfUnreadable, type Task, taskSchema } from "./task";
import type { TaskStatus } from "./task-states";

const statusWord = z.string().transform(clip).catch("unknown");
const statusSchema = z.object({
  id: wireId,
  supplierStatus: statusWord,
  wbStatus: statusWord,
  isCancellable: lenient(z.boolean()),
});
const dbsStatusSchema = z.object({
  orderId: wireId,
  supplierStatus: statusWord,
  wbStatus: statusWord,
  errors: lenient(z.array(z.unknown())),
});

const tasksSchema = z.object({ orders: listOf(taskSchema) });
const pageSchema = tasksSchema.extend({ next: lenient(wireId) });
const statusesSchema = z.object({ orders: listOf(statusSchema) });
const dbsStatusesSchema = z.object({ orders: listOf(dbsStatusSchema) });
// Without the id, an empty reply would read as a supply that was not scanned.
const supplySchema = z.object({ id: z.string(), scanDt: z.string().nullish() });

export const FIRST_PAGE = "0";

/** The DBS list has only tasks that have ended, so a confirmed one is in neither it nor the list of new ones. */
export const LIST_PATHS = { fbs: "/api/v3/orders", dbs: "/api/v3/dbs/orders" };
export const DBS_PATH = "/api/marketplace/v3/dbs/orders";

export async function newTasks(api: Api): Promise<List<Task>> {
  return (await api.get(`${LIST_PATHS[api.scheme]}/new`, tasksSchema)).orders;
}

interface PageQuery {
  readonly fromMs: number;
  readonly toMs: number;
  /** An int64 that a float would round. */
  readonly next: string;
  readonly limit: number;
}

/** Tasks by creation time. `next` is undefined after the last page; a short page need not be the last. */
export async function taskPage(
  api: Api,
  { fromMs, toMs, next, limit }: PageQuery,
): Promise<{ tasks: List<Task>; next?: string }> {
  const query = { limit, next, dateFrom: Math.floor(fromMs / 1000), dateTo: Math.ceil(toMs / 1000) };
  const { orders: tasks, next: following } = await api.get(LIST_PATHS[api.scheme], pageSchema, query);
  const count = sizeOf(tasks);
  if (count === 0 || following === FIRST_PAGE) return { tasks };
  // A short page with no `next` is taken to be the last, which no live account has confirmed.
  if (following === next || (following === undefined && count >= limit)) throw noNextPage("orders");
  return { tasks, next: following };
}

/** By id. A task that the reply leaves out is left out. */
export async function statusesOf(
  api: Api,
  tasks: readonly { id: string }[],
): Promise<Map<string, TaskStatus>> {
  const statuses = new Map<string, TaskStatus>();
  for (const batch of chunk(uniq(tasks.map(({ id }) => id)).filter(isNumericId), MAX_ITEMS)) {
    const ids = batch.map(jsonInteger);
    if (api.scheme === "fbs") {
      const reply = await api.post("/api/v3/orders/status", { orders: ids }, statusesSchema);
      for (const status of reply.orders.items) statuses.set(status.id, status);
    } else {
      const reply = await api.post(`${DBS_PATH}/status/info`, { ordersIds: ids }, dbsStatusesSchema);
      for (const { orderId, errors, ...status } of reply.orders.items)
        if (!errors?.length) statuses.set(orderId, { ...status, isDbs: true });
    }
  }
  return statuses;
}

export async function isSupplyScanned(api: Api, supplyId: string): Promise<boolean> {
  const path = `/api/v3/supplies/${encodeURIComponent(supplyId)}`;
  const reply = await api.exchange({ method: "GET", path });
  // Only a supply that never went can be deleted.
  if (reply.status === 404 && failure(path, reply).code === "NotFound") return false;
  return Boolean(parseAnswer(path, supplySchema, reply).scanDt);
}

// Two ways through the list of tasks: everything since a time, and a search for some by their dates.

/** A call covers 30 days at most, and a longer range is cut short without a word. */
const WINDOW_MS = 29 * DAY_MS;
/** The list reaches back "3 months", somewhere between these two. Older tasks move to an archive that we do not read. */
export const HISTORY_MS = 93 * DAY_MS;
export const SURE_HISTORY_MS = 88 * DAY_MS;
/** Wildberries does not say how long a `next` lasts. */
const CURSOR_LIFE_MS = 300_000;

export const paginationSchema = z.object({
  /** Tasks created before this have been read. */
  fromMs: z.number(),
  window: z
    .object({ toMs: z.number(), startedAtMs: z.number(), savedAtMs: z.number(), next: wireId })
    .optional(),
});

type Pagination = z.infer<typeof paginationSchema>;

type Progress = { readonly tasks: List<Task> } & (
  { readonly remaining: Pagination; readonly readToMs?: undefined } | { readonly readToMs: number }
);

/**
 * Reads a page's worth of tasks by creation time, window after window, up to `aheadMs` past the present.
 * The end is fixed, since under a steady flow of orders an open range would never give an empty page.
 */
export async function advance(
  api: Api,
  saved: Pagination,
  nowMs: number,
  aheadMs: number,
): Promise<Progress> {
  const tasks = joinLists<Task>([]);
  let window = saved.window && nowMs - saved.window.savedAtMs < CURSOR_LIFE_MS ? saved.window : undefined;
  let fromMs = window ? saved.fromMs : Math.min(Math.max(saved.fromMs, nowMs - HISTORY_MS), nowMs - aheadMs);

  while (sizeOf(tasks) < PAGE_ORDERS) {
    const toMs = Math.min(fromMs + WINDOW_MS, nowMs + aheadMs);
    window ??= { toMs, startedAtMs: nowMs, savedAtMs: nowMs, next: FIRST_PAGE };
    let page;
    try {
      page = await taskPage(api, { ...window, fromMs, limit: PAGE_ORDERS - sizeOf(tasks) });
    } catch (error) {
      if (!hasKind(error, "refused")) throw error;
      // Either the window starts too long ago or a stored `next` has expired; both start it again.
      if (fromMs < nowMs - SURE_HISTORY_MS) fromMs = Math.min(fromMs + DAY_MS, nowMs - SURE_HISTORY_MS);
      else if (window !== saved.window) throw error;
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
  return { tasks, remaining: { fromMs, window } };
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
  const found = joinLists<Task>([]);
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
