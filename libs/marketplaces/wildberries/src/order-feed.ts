import {
  DAY_MS,
  feedOfSteps,
  hasVendorId,
  joinLists,
  joinOrders,
  type OrderFeed,
  ordersAfter,
  PAGE_ORDERS,
  type Step,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import type { Api } from "./api";
import { MAX_ITEMS } from "./limits";
import { retrySchema, type Task } from "./task";
import {
  advance,
  among,
  findTasks,
  HISTORY_MS,
  newTasks,
  paginationSchema,
  SURE_HISTORY_MS,
} from "./task-queries";
import { type Observation, observe, readListed, readStored } from "./task-reader";
import { labelOf } from "./task-states";

/** How far the two clocks may differ, or a task trail its own date, for the list to find it at once. */
const OVERLAP_MS = 60_000;
const SWEEP_OVERLAP_MS = DAY_MS;
const SWEEP_INTERVAL_MS = 900_000;
const SWEEP_SLICE_DELAY_MS = 30_000;
/** The list of new tasks has no pages, so a long one is read less often. */
const UNPACKED_DELAY_PER_PAGE_MS = 30_000;
const RECHECK_INTERVAL_MS = { open: 5000, shipped: 1_800_000 };
const RECHECK_REQUESTS_PER_POLL = 10;
/** Leaves most of even a base token's budget to stock writes. */
const RECHECK_DELAY_PER_REQUEST_MS = 1000;

export function createOrderFeed(api: Api): OrderFeed {
  const { speed } = api.connection;
  const overlapMs = Math.max(1000, OVERLAP_MS / speed);
  const { requests, perMs } = api.limits.marketplace;
  const feed = feedOfSteps({
    speed,
    sweepIntervalMs: SWEEP_INTERVAL_MS,
    // Ten requests' worth of the budget, of which a quiet poll takes two.
    minIntervalMs: Math.ceil((10 * perMs) / requests),
    reread: rereading(api),
    steps: {
      unpacked: unpacked(api),
      news: listing(api, overlapMs),
      open: rechecking(api, "open"),
      sweep: sweeping(api, overlapMs),
      shipped: rechecking(api, "shipped"),
    },
  });
  // A task stays open until Wildberries scans it, hours after it left the shelf.
  return { ...feed, openMayHaveLeft: true };
}

function rereading(api: Api): OrderFeed["reread"] {
  return async (items, { now, activeOrders }) => {
    const ids = new Set(items.filter(hasVendorId).map(({ id }) => id));
    if (ids.size === 0) return { orders: [] };
    const active = [...(await activeOrders("open")), ...(await activeOrders("shipped"))];
    const stored = active.filter((order) => ids.has(order.orderId));
    const checked = await readStored(api, await observe(api, stored), now);
    for (const order of stored) ids.delete(order.orderId);
    if (ids.size === 0) return checked;

    const fresh = among(await newTasks(api), ids);
    for (const task of fresh.items) ids.delete(task.id);
    const dates = new Map<string, number>();
    for (const { id, retry } of items) {
      const createdMs = retrySchema.safeParse(retry).data?.createdMs ?? 0;
      if (ids.has(id) && createdMs > Number(now) - SURE_HISTORY_MS) dates.set(id, createdMs);
    }
    const dated = await findTasks(api, dates);
    const tasks = { items: [...fresh.items, ...dated.items], unreadable: dated.unreadable };
    return joinOrders([checked, await readListed(api, tasks, now)]);
  };
}

/** Finds new tasks whatever their date says, and while the main list is down. It loses those already packed. */
function unpacked(api: Api): Step {
  /** Spares a quiet poll from loading the stored orders. Only ever holds ids that were committed. */
  let stored = new Set<string>();
  /** A declined task may stay on the list, and must not be fetched again every poll. */
  let declined = new Set<string>();

  return async (_state, { now, activeOrders }) => {
    const { items: tasks, unreadable } = await newTasks(api);
    declined = declined.intersection(new Set(tasks.map((task) => task.id)));
    const isUnseen = (task: Task): boolean => !stored.has(task.id) && !declined.has(task.id);
    if (tasks.some(isUnseen)) stored = new Set((await activeOrders("open")).map((order) => order.orderId));
    // Oldest first: what does not fit is then recent enough for the main list.
    const unseen = tasks.filter(isUnseen).sort((a, b) => Number(a.createdAt ?? 0) - Number(b.createdAt ?? 0));
    const read = await readListed(api, { items: unseen.slice(0, PAGE_ORDERS), unreadable }, now);
    for (const order of read.orders) if (order.status === "cancelled") declined.add(order.orderId);
    const delayMs = Math.floor(tasks.length / PAGE_ORDERS) * UNPACKED_DELAY_PER_PAGE_MS;
    return { ...read, state: null, next: { delayMs } };
  };
}

/** Every task created since the last poll. */
function listing(api: Api, overlapMs: number): Step {
  return async (state, { now }) => {
    const nowMs = now.getTime();
    const saved = paginationSchema.parse(state ?? { fromMs: nowMs - HISTORY_MS });
    const progress = await advance(api, saved, nowMs, overlapMs);
    const read = await readListed(api, progress.tasks, now);
    if (progress.readToMs === undefined) return { ...read, state: progress.remaining, next: "at-once" };
    const coveredUntil = new Date(progress.readToMs);
    return { ...read, state: { fromMs: progress.readToMs - overlapMs }, coveredUntil, next: { delayMs: 0 } };
  };
}

/** Finds tasks that appeared long after their date and were packed before we saw them as new. */
function sweeping(api: Api, overlapMs: number): Step {
  return async (state, { now }) => {
    const nowMs = now.getTime();
    const progress =
      state === undefined
        ? { tasks: joinLists<Task>([]), readToMs: nowMs }
        : await advance(api, paginationSchema.parse(state), nowMs, overlapMs);
    const read = await readListed(api, progress.tasks, now, true);
    return progress.readToMs === undefined
      ? { ...read, state: progress.remaining, next: { delayMs: SWEEP_SLICE_DELAY_MS } }
      : {
          ...read,
          state: { fromMs: progress.readToMs - SWEEP_OVERLAP_MS },
          next: { delayMs: SWEEP_INTERVAL_MS },
        };
  };
}

/** There is no "changed since", so every stored task is asked about. Only changes are returned. */
function rechecking(api: Api, stage: "open" | "shipped"): Step {
  return async (state, { now, activeOrders }) => {
    const waiting = ordersAfter(await activeOrders(stage), z.string().parse(state ?? ""));
    const batches = chunk(waiting, MAX_ITEMS);
    const changed: Observation[] = [];
    let requests = 0;
    for (const batch of batches.slice(0, RECHECK_REQUESTS_PER_POLL)) {
      const present = await observe(api, batch);
      requests += 1;
      changed.push(...present.filter(({ order, status }) => labelOf(status) !== order.vendorStatus));
      if (changed.length >= PAGE_ORDERS && (changed.length > PAGE_ORDERS || requests < batches.length)) {
        const page = changed.slice(0, PAGE_ORDERS);
        const state = page.at(-1)?.order.orderId;
        return { ...(await readStored(api, page, now)), state, next: "after-news" };
      }
    }
    const read = await readStored(api, changed, now);
    const delayMs = requests * RECHECK_DELAY_PER_REQUEST_MS;
    return requests < batches.length
      ? { ...read, state: batches[requests - 1]?.at(-1)?.orderId, next: { delayMs } }
      : { ...read, state: "", next: { delayMs: Math.max(delayMs, RECHECK_INTERVAL_MS[stage]) } };
  };
}
