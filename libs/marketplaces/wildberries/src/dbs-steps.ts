// The order feed's steps for DBS. Until an account has a DBS warehouse, they only look for one now and then.
import {
  DAY_MS,
  HOUR_MS,
  ignore,
  MINUTE_MS,
  type OrderQuery,
  PAGE_ORDERS,
  SECOND_MS,
  type Step,
  VendorError,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { isDbsWarehouse, warehouses } from "./directory";
import { listing, SWEEP_INTERVAL_MS, sweeping, UnseenTasks } from "./list-steps";

const WAREHOUSE_CHECK_MS = 5 * MINUTE_MS;
const DELETION_CHECK_MS = HOUR_MS;
/** A task that was confirmed before we saw it shows only when it ends, and then under the date of its creation. */
const SWEEP_BACK_MS = 28 * DAY_MS;

/** Null while the account has no DBS warehouse. */
const stateSchema = z
  .object({
    /** When these steps began. An older task that is no longer new may have left long ago, and is not read. */
    sinceMs: z.number(),
    warehouseCheckedMs: z.number(),
    wasWarehouseMissing: z.boolean().optional(),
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

type State = z.infer<typeof stateSchema>;

const hasDbsWarehouse = async (api: Api): Promise<boolean> => (await warehouses(api)).some(isDbsWarehouse);

/** Null once two checks in a row have found no DBS warehouse, so that one short list cannot hide sales. */
async function unlessDeleted(api: Api, state: NonNullable<State>, nowMs: number): Promise<State> {
  if (nowMs < state.warehouseCheckedMs + DELETION_CHECK_MS / api.connection.speed) return state;
  const isMissing =
    (await hasDbsWarehouse(api).catch(ignore((error) => error instanceof VendorError))) === false;
  if (isMissing && state.wasWarehouseMissing) return null;
  return { ...state, warehouseCheckedMs: nowMs, wasWarehouseMissing: isMissing };
}

/** New tasks first and ended ones second, so a task that ends meanwhile is not missed by both. */
export function dbsNews(api: Api, overlapMs: number): Step {
  const unseen = new UnseenTasks(api);

  return async (saved, query) => {
    const state = stateSchema.parse(saved ?? null);
    const nowMs = query.now.getTime();
    if (!state) {
      // A task's date has whole seconds.
      const sinceMs = nowMs - (nowMs % SECOND_MS);
      return (await hasDbsWarehouse(api))
        ? { orders: [], state: { sinceMs, warehouseCheckedMs: nowMs }, next: "at-once" }
        : { orders: [], state: null, next: { delayMs: WAREHOUSE_CHECK_MS } };
    }
    const { startedMs, afterId } = state.round ?? { startedMs: nowMs, afterId: "" };
    if (afterId !== undefined) {
      const { items, unreadable } = await unseen.list(query);
      const waiting = items.filter(({ id }) => id > afterId).sort((a, b) => (a.id < b.id ? -1 : 1));
      const page = waiting.slice(0, PAGE_ORDERS);
      const round = { startedMs, afterId: waiting.length > page.length ? page.at(-1)?.id : undefined };
      const read = await unseen.read({ items: page, unreadable }, query.now);
      return { ...read, state: { ...state, round }, next: "at-once" };
    }
    const readEnded = listing(api, overlapMs, state.sinceMs);
    const { coveredUntil, state: ended, ...page } = await readEnded(state.ended, query);
    if (!coveredUntil) return { ...page, state: { ...state, ended } };
    const coveredMs = Math.min(startedMs, Number(coveredUntil));
    return {
      ...page,
      state: await unlessDeleted(api, { ...state, round: undefined, ended, coveredMs }, nowMs),
    };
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
  return async (state, query) => {
    const dbs = committedState(query);
    return dbs
      ? sweeping(api, overlapMs, SWEEP_BACK_MS, dbs.sinceMs)(state ?? undefined, query)
      : { orders: [], state: null, next: { delayMs: SWEEP_INTERVAL_MS } };
  };
}
