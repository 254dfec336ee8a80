// The order feed's steps for DBS. Until an account has a DBS warehouse, they only look for one now and then.
import { DAY_MS, MINUTE_MS, type OrderQuery, PAGE_ORDERS, type Step } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { isDbsWarehouse, warehouses } from "./directory";
import { listing, SWEEP_INTERVAL_MS, sweeping, UnseenTasks } from "./list-steps";

const WAREHOUSE_CHECK_MS = 5 * MINUTE_MS;
/** A task that was confirmed before we saw it shows only when it ends, and then under the date of its creation. */
const SWEEP_BACK_MS = 28 * DAY_MS;

/** Null while the account has never had a DBS warehouse. */
const stateSchema = z
  .object({
    coveredMs: z.number().optional(),
    /** The reading under way. It is at the new tasks that come after `afterId`, or without one at those that ended. */
    round: z.object({ startedMs: z.number(), afterId: z.string().optional() }).optional(),
    ended: z.unknown().optional(),
  })
  .nullable();

const cursorSchema = z.object({ states: z.object({ dbs: stateSchema.optional() }) }).nullish();

/** What the step `dbs` last committed, or undefined if it has never run. */
const committedState = ({ cursor }: OrderQuery): z.infer<typeof stateSchema> | undefined =>
  cursorSchema.parse(cursor)?.states.dbs;

/** New tasks first and ended ones second, so a task that ends meanwhile is not missed by both. */
export function dbsNews(api: Api, overlapMs: number): Step {
  const unseen = new UnseenTasks(api);
  const readEnded = listing(api, overlapMs);

  return async (saved, query) => {
    const state = stateSchema.parse(saved ?? null);
    if (!state) {
      return (await warehouses(api)).some(isDbsWarehouse)
        ? { orders: [], state: {}, next: "at-once" }
        : { orders: [], state: null, next: { delayMs: WAREHOUSE_CHECK_MS } };
    }
    const { startedMs, afterId } = state.round ?? { startedMs: Number(query.now), afterId: "" };
    if (afterId !== undefined) {
      const { items, unreadable } = await unseen.list(query);
      const waiting = items.filter(({ id }) => id > afterId).sort((a, b) => (a.id < b.id ? -1 : 1));
      const page = waiting.slice(0, PAGE_ORDERS);
      const round = { startedMs, afterId: waiting.length > page.length ? page.at(-1)?.id : undefined };
      const read = await unseen.read({ items: page, unreadable }, query.now);
      return { ...read, state: { ...state, round }, next: "at-once" };
    }
    const { coveredUntil, state: ended, ...page } = await readEnded(state.ended, query);
    if (!coveredUntil) return { ...page, state: { ...state, ended } };
    return { ...page, state: { ended, coveredMs: Math.min(startedMs, Number(coveredUntil)) } };
  };
}

/** The account is covered only as far as both kinds of task are (G4). */
export function heldToDbs(fbsNews: Step): Step {
  return async (state, query) => {
    const { coveredUntil, ...page } = await fbsNews(state, query);
    const dbs = committedState(query);
    const dbsMs = dbs === null ? Infinity : dbs?.coveredMs;
    if (!coveredUntil || dbsMs === undefined) return page;
    return { ...page, coveredUntil: new Date(Math.min(Number(coveredUntil), dbsMs)) };
  };
}

export function dbsSweep(api: Api, overlapMs: number): Step {
  const sweep = sweeping(api, overlapMs, SWEEP_BACK_MS);
  return async (state, query) =>
    committedState(query)
      ? sweep(state ?? undefined, query)
      : { orders: [], state: null, next: { delayMs: SWEEP_INTERVAL_MS } };
}
