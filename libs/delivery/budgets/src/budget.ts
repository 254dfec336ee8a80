import { isTestAccount, only, TEST_SELLER_PREFIX, type AccountIdentity, type Sql } from "@shelfsync/catalog";
import type { Limit } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";

import { charge, FRESH_BUDGET, HORIZON_MS, pause, queue, take, type BudgetState, type Purpose } from "./rule";
import { spareInMs, withoutLapsedWaiters } from "./spare";
import { takeIfFree } from "./queries";
import { RECENTLY_SPENT_MS } from "./usage";

/** Enough for two calls in a row under a limit of 15 a minute. */
const SPARE_WAIT_MS = 5000;

/** One account's view of its vendor limits. The state is in Postgres, so it is shared and survives restarts (G6). */
export interface Budget {
  /** Resolves when one request may go. Throws if the signal aborts first. */
  take(limits: readonly Limit[]): Promise<void>;
  /** Takes from all of the limits if each soon has a request to spare, and else from none. It joins no queue. */
  takeSpare(limits: readonly Limit[]): Promise<boolean>;
  pause(limit: Limit, forMs: number): Promise<void>;
  charge(limit: Limit, requests: number): Promise<void>;
}

interface BudgetName {
  readonly key: string;
  readonly limit: Limit;
  readonly account: AccountIdentity;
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
  const scale = (limit: Limit): Limit => ({ ...limit, perMs: limit.perMs / speedOf(limit) });
  const takeAllIfFree = (limits: readonly Limit[]): Promise<number | undefined> =>
    takeIfFree(
      sql,
      limits.map((limit) => ({ key: keyOf(limit), limit: scale(limit) })),
    );
  const change = <T extends { state: BudgetState }>(
    limit: Limit,
    rule: (state: BudgetState, limit: Limit, nowMs: number) => T,
  ): Promise<T> =>
    changeBudget(sql, { key: keyOf(limit), limit, account }, (state, nowMs) =>
      rule(state, scale(limit), nowMs),
    );

  async function wait(ms: number): Promise<void> {
    if (ms > 0) await sleep(ms, signal);
    signal.throwIfAborted();
  }

  /** Resolves to how long the request must still wait. */
  async function reserve(limits: readonly Limit[]): Promise<number> {
    signal.throwIfAborted();
    let waitMs = await takeAllIfFree(limits);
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
  async function lookForSpare(limit: Limit): Promise<number> {
    const { inMs } = await change(limit, (state, scaled, nowMs) => ({
      state: withoutLapsedWaiters(state, nowMs),
      inMs: spareInMs(state, scaled, speedOf(limit), nowMs),
    }));
    return inMs;
  }

  // Of the requests that wait for one limit, only the first asks the database.
  const lines = new Map<string, Promise<unknown>>();

  return {
    async take(limits) {
      const [first] = limits;
      if (!first) return;
      const run = (): Promise<number> => reserve(limits);
      const turn = (lines.get(first.name) ?? Promise.resolve()).then(run, run);
      lines.set(first.name, turn);
      await wait(await turn);
    },
    async takeSpare(limits) {
      if (limits.length === 0) return true;
      for (let waitedMs = 0; ;) {
        const inMs = Math.max(...(await Promise.all(limits.map(lookForSpare))));
        const slotInMs = inMs === 0 ? await takeAllIfFree(limits) : undefined;
        if (slotInMs !== undefined) return wait(slotInMs).then(() => true);
        const restMs = Math.max(inMs, HORIZON_MS);
        waitedMs += restMs;
        if (waitedMs > SPARE_WAIT_MS) return false;
        await wait(restMs);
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

// Compare and swap, so that no lock is held between statements by a process that might freeze.
async function changeBudget<T extends { state: BudgetState }>(
  sql: Sql,
  name: BudgetName,
  rule: (state: BudgetState, nowMs: number) => T,
): Promise<T> {
  for (;;) {
    const { state, revision, nowMs } = await readBudget(sql, name.key);
    const decision = rule(state ?? FRESH_BUDGET, nowMs);
    const spentMs = Math.max(0, decision.state.paidAtMs - Math.max(state?.paidAtMs ?? 0, nowMs));
    if (await swapBudget(sql, name, revision ?? 0, decision.state, spentMs)) return decision;
  }
}

async function readBudget(
  sql: Sql,
  key: string,
): Promise<{ state: BudgetState | null; revision: number | null; nowMs: number }> {
  return only(
    await sql.rows<{ state: BudgetState | null; revision: number | null; nowMs: number }>(
      `SELECT b.state, b.revision, (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS "nowMs"
       FROM (SELECT) always LEFT JOIN delivery.budgets b ON b.key = $1`,
      [key],
    ),
  );
}

async function swapBudget(
  sql: Sql,
  { key, limit, account }: BudgetName,
  revision: number,
  state: BudgetState,
  spentMs: number,
): Promise<boolean> {
  const owner = limit.sharedBy ? [null, null] : [account.tenantId, account.account];
  const swapped = await sql.rows(
    `INSERT INTO delivery.budgets AS b (key, state, revision, spent_ms, spent_at, limit_name, marketplace, tenant_id, account)
     VALUES ($1, $3, 1, $4, now(), $5, $6, $7, $8)
     ON CONFLICT (key) DO UPDATE SET state = excluded.state, revision = b.revision + 1,
       spent_ms = ${RECENTLY_SPENT_MS} + $4, spent_at = now(), tenant_id = $7, account = $8
     WHERE b.revision = $2
     RETURNING 1`,
    [key, revision, JSON.stringify(state), spentMs, limit.name, account.marketplace, ...owner],
  );
  return swapped.length > 0;
}
