import {
  feedOfSteps,
  hasVendorId,
  joinOrders,
  type OrderFeed,
  type Orders,
  ordersAfter,
  PAGE_ORDERS,
  type Step,
  type UnclearItem,
} from "@shelfsync/ports";
import { chunk, partition } from "es-toolkit";
import { z } from "zod";

import { type Api, forDbs } from "./api";
import { dbsNews, dbsSweep, heldToDbs } from "./dbs-steps";
import { MAX_ITEMS } from "./limits";
import { listing, SWEEP_INTERVAL_MS, sweeping, unpacked } from "./list-steps";
import { retrySchema } from "./task";
import { among, findTasks, newTasks, SURE_HISTORY_MS } from "./task-queries";
import { type Observation, observe, readListed, readStored } from "./task-reader";
import { labelOf } from "./task-states";

/** How far the two clocks may differ, or a task trail its own date, for the list to find it at once. */
const OVERLAP_MS = 60_000;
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
      dbs: dbsNews(forDbs(api), overlapMs),
      news: heldToDbs(listing(api, overlapMs)),
      open: rechecking(api, "open"),
      sweep: sweeping(api, overlapMs),
      dbsSweep: dbsSweep(forDbs(api), overlapMs),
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
    const [dbs, fbs] = partition(
      items.filter(({ id }) => ids.has(id)),
      ({ retry }) => retrySchema.safeParse(retry).data?.isDbs === true,
    );
    return joinOrders([checked, await findAgain(api, fbs, now), await findAgain(forDbs(api), dbs, now)]);
  };
}

async function findAgain(api: Api, items: readonly UnclearItem[], now: Date): Promise<Orders> {
  if (items.length === 0) return { orders: [] };
  const ids = new Set(items.map(({ id }) => id));
  const fresh = among(await newTasks(api), ids);
  for (const task of fresh.items) ids.delete(task.id);
  const dates = new Map<string, number>();
  for (const { id, retry } of items) {
    const createdMs = retrySchema.safeParse(retry).data?.createdMs ?? 0;
    if (ids.has(id) && createdMs > Number(now) - SURE_HISTORY_MS) dates.set(id, createdMs);
  }
  const dated = await findTasks(api, dates);
  return readListed(api, { items: [...fresh.items, ...dated.items], unreadable: dated.unreadable }, now);
}

/** There is no "changed since", so every stored task is asked about. Only changes are returned. */
function rechecking(api: Api, stage: "open" | "shipped"): Step {
  // An earlier release stored no handling.
  const isNews = ({ order, status }: Observation): boolean =>
    labelOf(status) !== order.vendorStatus || (stage === "open" && !order.handling?.deliveredBy);

  return async (state, { now, activeOrders }) => {
    const waiting = ordersAfter(await activeOrders(stage), z.string().parse(state ?? ""));
    const batches = chunk(waiting, MAX_ITEMS);
    const changed: Observation[] = [];
    let requests = 0;
    for (const batch of batches.slice(0, RECHECK_REQUESTS_PER_POLL)) {
      const present = await observe(api, batch);
      requests += 1;
      changed.push(...present.filter(isNews));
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
