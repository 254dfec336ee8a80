// Keeps the activities of this replica's accounts in one work queue. Memory says where to look, and Postgres says
// what is true: events add keys, and as events can be lost, two queries for all accounts add what they missed.

import { setMaxListeners } from "node:events";

import {
  ACCOUNT_CHANGED_CHANNEL,
  type AccountKey,
  type AccountRevision,
  type ConnectedAccount,
  type Database,
} from "@shelfsync/catalog";
import { accountKey } from "@shelfsync/events";
import type { Fence } from "@shelfsync/ledger";
import { VendorError } from "@shelfsync/ports";
import { backoffMs, type Clock, type Log } from "@shelfsync/runtime";

import { AccountFaults, asAccountFault } from "./account-faults";
import { URGENT_RECORD, type AccountContext, type Activity } from "./activity";
import { WorkQueue } from "./work-queue";

export interface DueActivity extends AccountKey {
  readonly activity: string;
}

export interface SchedulerOptions {
  /** Names the fault of an account whose work cannot even start, as with credentials that do not open. */
  readonly name: string;
  /** One pool. An account shares batches with the routine work, with other urgent work, or with nobody. */
  readonly databases: Readonly<Record<"routine" | "urgent" | "apart", Database>>;
  readonly clock: Clock;
  readonly log: Log;
  /** How many more routine steps the database has room for. */
  readonly room?: () => number;
  /** Undefined for an account that is another replica's. */
  fenceOf(key: string): Fence | undefined;
  listAccounts(): Promise<readonly AccountRevision[]>;
  readAccount(key: AccountKey): Promise<(ConnectedAccount & AccountRevision) | undefined>;
  findDue(): Promise<readonly DueActivity[]>;
  open(context: Omit<AccountContext, "link">): readonly Activity[];
}

export interface Scheduler {
  readonly tell: (key: string, event: string, detail?: string) => void;
  /** After a rebalance. */
  readonly reviewAccounts: () => void;
  stop(): Promise<void>;
}

interface Worker {
  readonly context: Omit<AccountContext, "link">;
  readonly stop: AbortController;
  readonly activities: Map<string, { activity: Activity; faults: AccountFaults }>;
  readonly skipsWaves: () => boolean;
  revision: string;
}

export const REVIEW_INTERVAL_MS = 15_000;
export const REFILL_INTERVAL_MS = 2000;

// The replica's own keys. All others are `tenant/account/activity`, and an account's LOAD starts, replaces or stops its worker.
const [REVIEW, REFILL, LOAD] = ["review", "refill", "load"];

export function openScheduler(options: SchedulerOptions): Scheduler {
  const { name, databases, clock, log } = options;
  const workers = new Map<string, Worker>();
  const runningOn = new Set<Promise<void>>();
  /** Of keys whose step threw through no fault of a marketplace, as when Postgres is down. */
  const setbacks = new Map<string, { failures: number; untilMs: number }>();
  let isStopping = false;

  async function stepOrBackOff(key: string): Promise<number> {
    const { failures = 0, untilMs = -Infinity } = setbacks.get(key) ?? {};
    if (untilMs > clock.nowMs()) return untilMs - clock.nowMs();
    try {
      const nextInMs = await step(key);
      setbacks.delete(key);
      return nextInMs;
    } catch (error) {
      log.error({ err: error, key }, "a step failed and will be retried");
      const waitMs = backoffMs(failures + 1, 200, 10_000);
      setbacks.set(key, { failures: failures + 1, untilMs: clock.nowMs() + waitMs });
      return waitMs;
    }
  }

  const queue = new WorkQueue(clock, stepOrBackOff, {
    room: options.room,
    isUrgent: (key) => !!workers.get(key.slice(0, key.lastIndexOf("/")))?.skipsWaves(),
  });

  async function step(key: string): Promise<number> {
    if (key === REVIEW) return review();
    if (key === REFILL) return refill();
    const [tenantId = "", account = "", activityName = ""] = key.split("/");
    if (activityName === LOAD) return load({ tenantId, account });

    const worker = workers.get(accountKey({ tenantId, account }));
    const { activity, faults } = worker?.activities.get(activityName) ?? {};
    if (!worker || !activity || !faults) return Infinity;
    if (faults.backoffLeftMs > 0) return faults.backoffLeftMs;
    try {
      return await activity.step(faults);
    } catch (error) {
      if (worker.stop.signal.aborted) return Infinity;
      if (!(error instanceof VendorError)) throw error;
      await faults.record(error);
      return faults.backoffLeftMs;
    }
  }

  /** Loads every account that has come, gone, changed or moved between replicas. */
  async function review(): Promise<number> {
    const stored = new Map((await options.listAccounts()).map((row) => [accountKey(row), row.revision]));
    for (const key of new Set([...stored.keys(), ...workers.keys()])) {
      const [fence, worker] = [options.fenceOf(key), workers.get(key)];
      if (fence?.epoch !== worker?.context.fence.epoch || (fence && stored.get(key) !== worker?.revision))
        queue.add(`${key}/${LOAD}`);
    }
    return REVIEW_INTERVAL_MS;
  }

  async function refill(): Promise<number> {
    for (const due of await options.findDue())
      if (workers.has(accountKey(due))) queue.addIfForgotten(`${accountKey(due)}/${due.activity}`);
    return REFILL_INTERVAL_MS;
  }

  async function load(named: AccountKey): Promise<number> {
    const key = accountKey(named);
    const account = options.fenceOf(key) && (await options.readAccount(named));
    const fence = options.fenceOf(key);
    let worker = workers.get(key);
    if (!worker || !account || !fence || !canGoOn(worker.context, account, fence)) {
      worker?.stop.abort();
      workers.delete(key);
      if (!account || !fence || isStopping) return Infinity;
      workers.set(key, (worker = createWorker(key, account, fence)));
    }
    worker.revision = account.revision;
    for (const [activityName, { faults }] of worker.activities) {
      // Whoever changed the account may have cured it.
      faults.endBackoff();
      queue.add(`${key}/${activityName}`);
    }
    return Infinity;
  }

  function createWorker(key: string, account: ConnectedAccount, fence: Fence): Worker {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    let [apartUntilMs, isUrgent] = [-Infinity, false];
    const isApart = (): boolean => clock.nowMs() < apartUntilMs;
    const way = (): Database => databases[isApart() ? "apart" : isUrgent ? "urgent" : "routine"];
    const context: Worker["context"] = {
      database: {
        ...databases.routine,
        rows: (text, values) => way().rows(text, values),
        transaction: (work) => way().transaction(work),
        get batch() {
          return way().batch;
        },
      },
      account,
      fence,
      clock,
      log: log.child({
        tenant: account.tenantId,
        marketplace: account.marketplace,
        account: account.account,
      }),
      signal: stop.signal,
      wake: (activity) => queue.add(`${key}/${activity}`),
      setUrgent: (urgent) => void (isUrgent = urgent),
      standApart: (forMs) => void (apartUntilMs = Math.max(apartUntilMs, clock.nowMs() + forMs)),
      runOn(work) {
        runningOn.add(work);
        void work.then(() => runningOn.delete(work));
      },
    };
    const activities: Worker["activities"] = new Map();
    const begin = (activity: Activity): void => {
      activities.set(activity.name, { activity, faults: new AccountFaults(context, activity.name) });
      context.wake(activity.name);
    };
    let isOpen = false;
    begin({
      name,
      async step(faults) {
        try {
          if (!isOpen) options.open(context).forEach(begin);
          isOpen = true;
        } catch (error) {
          throw asAccountFault(error);
        }
        await faults.clear();
        return Infinity;
      },
    });
    return { context, stop, activities, skipsWaves: () => isUrgent || isApart(), revision: "" };
  }

  queue.add(REVIEW);
  queue.add(REFILL);
  return {
    tell(key, event, detail = "") {
      const worker = workers.get(key);
      if (event === ACCOUNT_CHANGED_CHANNEL || (!worker && options.fenceOf(key))) queue.add(`${key}/${LOAD}`);
      if (event === URGENT_RECORD) worker?.context.setUrgent(true);
      for (const { activity } of worker?.activities.values() ?? []) {
        const inMs = activity.hears?.(event, detail) ?? Infinity;
        if (inMs < Infinity) queue.addAfter(`${key}/${activity.name}`, inMs);
      }
    },
    reviewAccounts: () => queue.add(REVIEW),
    async stop() {
      isStopping = true;
      for (const worker of workers.values()) worker.stop.abort();
      await queue.stop();
      await Promise.all(runningOn);
    },
  };
}

function canGoOn(running: Worker["context"], account: ConnectedAccount, fence: Fence): boolean {
  return (
    running.fence.epoch === fence.epoch &&
    running.account.speed === account.speed &&
    running.account.sealedCredentials.equals(account.sealedCredentials)
  );
}
