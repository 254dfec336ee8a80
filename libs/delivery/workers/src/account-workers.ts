import { setMaxListeners } from "node:events";

import type { Purpose } from "@shelfsync/budgets";
import {
  listen,
  openKeyring,
  openPreparedDatabase,
  ORDERS_POLLED_CHANNEL,
  readConnectedAccounts,
  type ConnectedAccount,
  type Database,
} from "@shelfsync/catalog";
import { accountKey, openBus, type Topic } from "@shelfsync/events";
import { openPriceMemory, type Fence } from "@shelfsync/ledger";
import type { HasCredentials } from "@shelfsync/ports";
import { Alarm, coalesce, repeat, sleep, type Log, type Service } from "@shelfsync/runtime";
import { openVendorLink, readVendorSettings, type LinkOptions, type VendorLink } from "@shelfsync/transport";

import { AccountFaults, asAccountFault } from "./account-faults";
import { openFairQueue, type QueueMember } from "./fair-queue";
import { consumeAsOwner } from "./ownership";

/** What the work on one account gets. It must return soon after `signal` aborts. */
export interface AccountContext {
  readonly database: Database;
  /** Bypasses the fair queue. For a check of the kill switch, which a long wait would leave too old to use (G11). */
  readonly directDatabase: Database;
  readonly account: ConnectedAccount;
  readonly fence: Fence;
  readonly log: Log;
  readonly signal: AbortSignal;
  /** Wakes the worker when the account has a new record or a notification. */
  readonly alarm: Alarm;
  /** The same, but not for a record that can wait a moment. */
  readonly urgentAlarm: Alarm;
  /** Set by work that may be waiting for orders. Only then does each poll wake it. */
  readonly interest: { inPolls: boolean };
  link(purpose: Purpose): VendorLink;
}

interface AccountService<Value, Marketplace> {
  readonly name: string;
  /** Whoever owns an account's partition of this topic works on the account. */
  readonly topic: Topic<Value>;
  readonly marketplaces: Readonly<Record<string, Marketplace>>;
  /** Postgres channels whose payloads name accounts to wake. */
  readonly wakeChannels?: readonly string[];
  /** Must not wait on a marketplace. */
  consume?(database: Database, records: readonly Value[]): Promise<void>;
  isUrgent?(record: Value): boolean;
  work(context: AccountContext, marketplace: Marketplace): Promise<void>;
}

interface Worker {
  /** Changes when the worker has to start afresh. */
  readonly identity: string;
  readonly context: AccountContext;
  readonly queue: QueueMember;
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

const REFRESH_INTERVAL_MS = 2000;

/** Runs one independent worker for each account that this replica owns (G8). */
export async function serveAccounts<
  Value extends { tenantId: string; account: string },
  Marketplace extends HasCredentials,
>(service: Service, definition: AccountService<Value, Marketplace>): Promise<Database> {
  const { log, signal } = service;
  const [keyring, settings] = [openKeyring(), readVendorSettings()];
  const database = openPreparedDatabase(definition.name);
  service.onStop(() => database.close());
  const bus = await openBus(definition.name, service);
  const workers = new Map<string, Worker>();
  const joinQueue = openFairQueue(database);
  const refresh = new Alarm();
  const consume = coalesce<readonly Value[]>(async (batches) => {
    const records = batches.flat();
    await definition.consume?.(database, records);
    for (const record of records) {
      const worker = workers.get(accountKey(record));
      if (worker && definition.isUrgent?.(record)) {
        worker.queue.prioritize();
        worker.context.urgentAlarm.ring();
      } else (worker?.context.alarm ?? refresh).ring();
    }
  });

  const ownership = await consumeAsOwner<Value>(
    { sql: database, bus, service },
    () => ({
      group: `shelfsync.${definition.name}`,
      topic: definition.topic.name,
      decode: bus.decoder(definition.topic),
      handle: consume,
    }),
    () => refresh.ring(),
  );

  function start(
    account: ConnectedAccount,
    fence: Fence,
    marketplace: Marketplace,
    identity: string,
    former?: Worker,
  ): Worker {
    const [urgentAlarm, stop] = [new Alarm(), new AbortController()];
    setMaxListeners(0, stop.signal);
    const queue = joinQueue();
    const context: AccountContext = {
      database: queue.database,
      directDatabase: database,
      account,
      fence,
      alarm: urgentAlarm.fork(),
      urgentAlarm,
      interest: { inPolls: false },
      signal: stop.signal,
      log: log.child({
        tenant: account.tenantId,
        marketplace: account.marketplace,
        account: account.account,
      }),
      link: (purpose) => {
        const credentials = keyring.open(account, account.sealedCredentials);
        const options = { sql: queue.database, settings, keyring, account, credentials, marketplace };
        return openAccountLink({ ...options, purpose, signal: stop.signal });
      },
    };
    const run = async (): Promise<void> => {
      await former?.done;
      await keepWorking(context, definition.name, () => definition.work(context, marketplace));
    };
    return { identity, context, queue, stop, done: run() };
  }

  const refreshing = repeat({ name: "refreshing accounts", log, signal, alarm: refresh }, async () => {
    const owned = new Set<string>();
    for (const account of await readConnectedAccounts(database)) {
      const key = accountKey(account);
      const fence = ownership.fenceOf(bus.partitionOf(key));
      const marketplace = definition.marketplaces[account.marketplace];
      if (!fence || !marketplace) continue;
      owned.add(key);
      const identity = `${fence.epoch}/${account.speed}/${account.sealedCredentials.toString("base64")}`;
      const former = workers.get(key);
      if (former?.identity === identity && !former.stop.signal.aborted) continue;
      former?.stop.abort();
      workers.set(key, start(account, fence, marketplace, identity, former));
    }
    for (const [key, worker] of workers) {
      if (owned.has(key) || worker.stop.signal.aborted) continue;
      worker.stop.abort();
      void worker.done.then(() => workers.get(key) === worker && workers.delete(key));
    }
    return REFRESH_INTERVAL_MS;
  });
  const onNotification = (key: string, channel: string): void => {
    const worker = workers.get(key);
    if (worker && (channel !== ORDERS_POLLED_CHANNEL || worker.context.interest.inPolls))
      worker.context.urgentAlarm.ring();
  };
  const listening =
    definition.wakeChannels && listen(database, definition.wakeChannels, onNotification, service);

  // Before the consumer leaves its group, so that writes in flight are settled by their own sender.
  service.onStop(async () => {
    await Promise.all([refreshing, listening]);
    for (const worker of workers.values()) worker.stop.abort();
    await Promise.all([...workers.values()].map((worker) => worker.done));
  });
  return database;
}

/** A connection to the account's marketplace, with the price memory that the ledger keeps for it. */
export function openAccountLink(options: Omit<LinkOptions, "priceMemory">): VendorLink {
  return openVendorLink({ ...options, priceMemory: openPriceMemory(options.sql, options.account) });
}

// Work that cannot even start, as with credentials that do not open, shows as the account's fault.
function keepWorking(
  { database, account, log, signal }: AccountContext,
  name: string,
  work: () => Promise<void>,
): Promise<void> {
  const faults = new AccountFaults(database, log, account, name);
  return repeat({ name, log, signal }, async () => {
    await faults.succeeded();
    await work().catch(async (error: unknown) => sleep(await faults.failed(asAccountFault(error)), signal));
    return 0;
  });
}
