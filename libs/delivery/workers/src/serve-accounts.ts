// Connects a service's scheduler to Kafka, to Postgres and to the marketplaces.

import {
  ACCOUNT_CHANGED_CHANNEL,
  awaitDatabase,
  listAccountRevisions,
  listen,
  openKeyring,
  openPreparedDatabase,
  readConnectedAccount,
  shareDatabase,
  type Database,
  type Sql,
} from "@shelfsync/catalog";
import { accountKey, openBus, type Topic } from "@shelfsync/events";
import { openPriceMemory } from "@shelfsync/ledger";
import type { HasCredentials } from "@shelfsync/ports";
import { coalesce, systemClock, type Service } from "@shelfsync/runtime";
import { openVendorLink, readVendorSettings, type LinkOptions, type VendorLink } from "@shelfsync/transport";

import { RECORD, URGENT_RECORD, type AccountContext, type Activity } from "./activity";
import { consumeAsOwner, type Ownership } from "./ownership";
import { openScheduler, type DueActivity } from "./scheduler";

interface AccountService<Value, Marketplace> {
  readonly name: string;
  /** Whoever owns an account's partition of this topic works on the account. */
  readonly topic: Topic<Value>;
  readonly marketplaces: Readonly<Record<string, Marketplace>>;
  /** Postgres channels whose payloads name an account, and may add a detail after a space. Each notification is an event. */
  readonly channels?: readonly string[];
  /** Must not wait on a marketplace. */
  consume?(database: Database, records: readonly Value[]): Promise<void>;
  isUrgent?(record: Value): boolean;
  /** One indexed query for the activities of all accounts that have work, though no event may have said so. */
  findDue?(sql: Sql): Promise<readonly DueActivity[]>;
  activities(context: AccountContext, marketplace: Marketplace): readonly Activity[];
}

const LONGEST_GATHER_MS = 50;
/** More would only make every step slower, until permits ran out before their requests left (G11). */
const MOST_OPEN_CALLS = 200;

export async function serveAccounts<
  Value extends { tenantId: string; account: string },
  Marketplace extends HasCredentials,
>(service: Service, definition: AccountService<Value, Marketplace>): Promise<Database> {
  const { name, topic, marketplaces, channels = [] } = definition;
  const [keyring, settings] = [openKeyring(), readVendorSettings()];
  const database = openPreparedDatabase(name);
  service.onStop(() => database.close());
  const [bus] = await Promise.all([openBus(name, service), awaitDatabase(database, service)]);
  const routine = shareDatabase(database, systemClock, LONGEST_GATHER_MS);
  let ownership: Ownership | undefined;

  const scheduler = openScheduler({
    name,
    databases: { routine, urgent: shareDatabase(database, systemClock, 0), apart: database },
    room: () => MOST_OPEN_CALLS - routine.openCalls(),
    clock: systemClock,
    log: service.log,
    fenceOf: (key) => ownership?.fenceOf(bus.partitionOf(key)),
    listAccounts: () => listAccountRevisions(database),
    readAccount: (key) => readConnectedAccount(routine, key),
    findDue: async () => definition.findDue?.(database) ?? [],
    open(context) {
      const { database: sql, account, signal } = context;
      const marketplace = marketplaces[account.marketplace];
      if (!marketplace) return [];
      const credentials = keyring.open(account, account.sealedCredentials);
      const link: AccountContext["link"] = (purpose) =>
        openAccountLink({ sql, settings, keyring, account, credentials, marketplace, purpose, signal });
      return definition.activities({ ...context, link }, marketplace);
    },
  });

  const consume = coalesce<readonly Value[]>(async (batches) => {
    const records = batches.flat();
    await definition.consume?.(database, records);
    for (const record of records)
      scheduler.tell(accountKey(record), definition.isUrgent?.(record) ? URGENT_RECORD : RECORD);
  });
  await consumeAsOwner<Value>(
    { sql: database, bus, service },
    (given) => {
      ownership = given;
      return { group: `shelfsync.${name}`, topic: topic.name, decode: bus.decoder(topic), handle: consume };
    },
    scheduler.reviewAccounts,
  );
  const hear = (payload: string, channel: string): void => {
    const [key = ""] = payload.split(" ", 1);
    scheduler.tell(key, channel, payload.slice(key.length + 1));
  };
  const listening = listen(database, [ACCOUNT_CHANGED_CHANNEL, ...channels], hear, service);

  // Before the consumer leaves its group, so that writes in flight are settled by their own sender.
  service.onStop(() => Promise.all([listening, scheduler.stop()]));
  return database;
}

/** A connection to the account's marketplace, with the price memory that the ledger keeps for it. */
export function openAccountLink(options: Omit<LinkOptions, "priceMemory">): VendorLink {
  return openVendorLink({ ...options, priceMemory: openPriceMemory(options.sql, options.account) });
}
