import { isTestAccount, TEST_SELLER_PREFIX, type AccountIdentity, type Sql } from "@shelfsync/catalog";
import type { Limit } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";

import { changeBudget, takeIfFree, type NamedBudget } from "./queries";
import {
  charge,
  HORIZON_MS,
  pause,
  queue,
  take,
  withoutLapsedWaiters,
  type BudgetState,
  type Purpose,
} from "./rule";
import { spareInMs } from "./spare";

/** Enough for two calls in a row under a limit of 15 a minute. */
const SPARE_WAIT_MS = 5000;

/** One account's view of its vendor limits. */
export interface Budget {
  /** Resolves when one request may go. Throws if the signal aborts first. */
  take(limits: readonly Limit[]): Promise<void>;
  /** Takes from all of the limits if each soon has a request to spare, and else from none. It joins no queue. */
  takeSpare(limits: readonly Limit[]): Promise<boolean>;
  pause(limit: Limit, forMs: number): Promise<void>;
  charge(limit: Limit, requests: number): Promise<void>;
}

export function sellerKey({ sandbox, marketplace, sellerId }: AccountIdentity): string {
  return `${sandbox ? "sandbox/" : ""}${marketplace}/${sellerId}`;
}

export function openBudget(
  sql: Sql,
  account: AccountIdentity,
  purpose: Purpose,
  signal: AbortSignal,
): Budget {
  const application = `${isTestAccount(account) ? TEST_SELLER_PREFIX : ""}application`;
  const keyOf = ({ name, sharedBy }: Limit): string =>
    `${sellerKey(sharedBy ? { ...account, sellerId: `${application}:${sharedBy}` } : account)}/${name}`;
  const speedOf = ({ sharedBy }: Limit): number => (sharedBy ? 1 : account.speed);
  // A sandbox account may run faster than life.
  const scale = (limit: Limit): Limit => ({ ...limit, perMs: limit.perMs / speedOf(limit) });
  const budgetOf = (limit: Limit): NamedBudget => ({ key: keyOf(limit), limit: scale(limit) });
  const change = <T extends { state: BudgetState }>(
    limit: Limit,
    rule: (state: BudgetState, limit: Limit, nowMs: number) => T,
  ): Promise<T> => changeBudget(sql, account, budgetOf(limit), rule);

  async function wait(ms: number): Promise<void> {
    if (ms > 0) await sleep(ms, signal);
    signal.throwIfAborted();
  }

  /** Resolves to how long the request must still wait. */
  async function reserve(limits: readonly Limit[]): Promise<number> {
    signal.throwIfAborted();
    let waitMs = await takeIfFree(sql, limits.map(budgetOf));
    if (waitMs !== undefined) return waitMs;
    waitMs = 0;
    for (const limit of limits) {
      for (let granted = false; !granted;) {
        await wait(waitMs);
        ({ granted, waitMs } = await change(limit, (state, scaled, nowMs) =>
          limit.sharedBy ? queue(state, scaled, nowMs) : take(state, scaled, purpose, nowMs),
        ));
      }
    }
    return waitMs;
  }

  /** Also leaves a row with no lapsed waiter in it, which `takeIfFree` needs. */
  async function checkSpare(limit: Limit): Promise<number> {
    const { inMs } = await change(limit, (state, scaled, nowMs) => ({
      state: withoutLapsedWaiters(state, nowMs),
      inMs: spareInMs(state, scaled, speedOf(limit), nowMs),
    }));
    return inMs;
  }

  // Of the requests that wait for one limit, only the first asks the database.
  const queues = new Map<string, Promise<unknown>>();

  return {
    async take(limits) {
      const [first] = limits;
      if (!first) return;
      const run = (): Promise<number> => reserve(limits);
      const reserved = (queues.get(first.name) ?? Promise.resolve()).then(run, run);
      queues.set(first.name, reserved);
      await wait(await reserved);
    },
    async takeSpare(limits) {
      if (limits.length === 0) return true;
      for (let waitedMs = 0; ;) {
        const inMs = Math.max(...(await Promise.all(limits.map(checkSpare))));
        const slotInMs = inMs === 0 ? await takeIfFree(sql, limits.map(budgetOf)) : undefined;
        if (slotInMs !== undefined) return wait(slotInMs).then(() => true);
        const delayMs = Math.max(inMs, HORIZON_MS);
        waitedMs += delayMs;
        if (waitedMs > SPARE_WAIT_MS) return false;
        await wait(delayMs);
      }
    },
    async pause(limit, forMs) {
      await change(limit, (state, scaled, nowMs) => ({ state: pause(state, scaled, forMs, nowMs) }));
    },
    async charge(limit, requests) {
      await change(limit, (state, scaled, nowMs) => ({ state: charge(state, scaled, requests, nowMs) }));
    },
  };
}
