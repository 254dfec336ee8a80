// Small sellers that have been live for a while, with stock on Ozon and Wildberries. They are written in bulk, as
// connecting thousands of accounts would take minutes.
import { openKeyring } from "@shelfsync/catalog";

import { seeded } from "../support/random.ts";
import {
  insertListings,
  listingOf,
  ON_HAND,
  PRICE_MINOR,
  skuOf,
  staggerPasses,
  withoutTriggers,
} from "../support/sellers.ts";

import { waitUntil } from "../support/wait.ts";

const SKUS_PER_SELLER = 20;
/** How often each one's returns are read, and its older orders searched again. */
const SLOW_POLL_MS = { ozon: 300_000, wildberries: 900_000 };
const MARKETPLACES = Object.keys(SLOW_POLL_MS);
export const ACCOUNTS_PER_SELLER = MARKETPLACES.length;
const CALLS_AT_ONCE = 4;
/**
 * Its returns have just been read, and are not due again within a run. Older commits ask at a path that the sandbox no longer
 * has, and their retries would count against them.
 */
const RETURNS_NOT_DUE = "wildberries";
/** Older commits cannot read a cursor of 19 digits. */
const BEHAVIOUR = { wildberries: { longCursors: false } };

export const accountsOf = (seller) => MARKETPLACES.map((marketplace) => `${seller}-${marketplace}`);

async function openAccounts(stack, sellers) {
  const keyring = openKeyring(stack.environment);
  const offers = Array.from({ length: SKUS_PER_SELLER }, (_, index) => ({
    sku: skuOf(index),
    quantity: ON_HAND,
    priceMinor: PRICE_MINOR,
  }));
  const [accounts, listings] = [[], []];
  const waiting = sellers.values();
  async function openWaiting() {
    for (const tenant of waiting) {
      for (const [index, account] of accountsOf(tenant).entries()) {
        const marketplace = MARKETPLACES[index];
        const { sellerId, credentials, locations } = await stack.sandbox("POST", "accounts", {
          marketplace,
          name: account,
          behaviour: BEHAVIOUR[marketplace],
        });
        const sealed = keyring.seal({ tenantId: tenant, account }, credentials).toString("hex");
        accounts.push({ tenant, account, marketplace, sellerId, sealed, location: locations[0].id });
        const added = await stack.sandbox("POST", "offers", { account, offers });
        listings.push(...added.map((offer) => listingOf(tenant, offer)));
      }
    }
  }
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, openWaiting));
  return { accounts, listings };
}

async function insertSellers(stack, sellers, stockPolicy) {
  const { database } = stack;
  const { accounts, listings } = await openAccounts(stack, sellers);
  const ACCOUNTS = `json_to_recordset($1) AS n(tenant text, account text, marketplace text, "sellerId" text, sealed text, location text)`;
  await database.rows(
    "INSERT INTO catalog.tenants (id, name, currency) SELECT id, id, 'RUB' FROM unnest($1::text[]) id",
    [sellers],
  );
  if (stockPolicy)
    await database.rows("UPDATE catalog.tenants SET stock_policy = $2 WHERE id = ANY($1)", [
      sellers,
      stockPolicy,
    ]);
  await database.rows("INSERT INTO catalog.warehouses (tenant_id, id) SELECT unnest($1::text[]), 'main'", [
    sellers,
  ]);
  for (const statement of [
    `INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, stock_mode, price_mode, content_mode)
     SELECT tenant, account, marketplace, "sellerId", true, 'live', 'unmanaged', 'unmanaged'`,
    "INSERT INTO catalog.account_credentials (tenant_id, account, sealed) SELECT tenant, account, decode(sealed, 'hex')",
    "INSERT INTO catalog.warehouse_mappings (tenant_id, account, warehouse, location) SELECT tenant, account, 'main', location",
  ])
    await database.rows(`${statement} FROM ${ACCOUNTS}`, [JSON.stringify(accounts)]);
  await withoutTriggers(database, (sql) =>
    insertListings(sql, { currency: "RUB", shown: ON_HAND, priced: false }, listings),
  );
  await database.rows("DELETE FROM catalog.wakeups WHERE tenant_id = ANY($1)", [sellers]);
  return accounts;
}

/** By marketplace. A cursor's form is the commit's own, so its order-ingest makes them, for the only seller so far. */
async function firstCursors(stack) {
  const read = () =>
    stack.database.rows(
      `SELECT marketplace, order_cursor AS orders, return_cursor AS returns, returns_polled_at AS at
       FROM catalog.order_feeds f JOIN catalog.accounts a ON (a.tenant_id, a.id) = (f.tenant_id, f.account)
       WHERE returns_polled_at IS NOT NULL AND order_cursor -> 'queue' = '[]'`,
    );
  await stack.database.rows(
    `INSERT INTO catalog.order_feeds (tenant_id, account, returns_polled_at)
     SELECT tenant_id, id, now() FROM catalog.accounts WHERE marketplace = $1`,
    [RETURNS_NOT_DUE],
  );
  await stack.startServices({}, ["order-ingest"]);
  const isRead = async () => (await read()).length === ACCOUNTS_PER_SELLER;
  await waitUntil("the first seller's orders and returns have been read", isRead, { timeoutMs: 60_000 });
  await stack.stopServices();
  return Object.fromEntries((await read()).map((row) => [row.marketplace, row]));
}

/** These cursors hold nothing of the account, and their times are milliseconds since 1970. */
const movedBy = (cursor, ms) =>
  JSON.parse(JSON.stringify(cursor), (_key, value) =>
    typeof value === "number" && value > 1e12 ? value + ms : value,
  );

/** Each account was last read at a time of its own, so that a run meets its share of the slow polls. */
function insertFeeds(database, accounts, cursors) {
  const random = seeded(accounts.length);
  const feeds = accounts.map(({ tenant, account, marketplace }) => {
    const { orders, returns, at } = cursors[marketplace];
    const atMs = Date.now() - Math.round(random() * SLOW_POLL_MS[marketplace]);
    return {
      tenant,
      account,
      at: new Date(marketplace === RETURNS_NOT_DUE ? Date.now() : atMs),
      orders: movedBy(orders, atMs - at),
      returns: movedBy(returns, atMs - at),
    };
  });
  return database.rows(
    `INSERT INTO catalog.order_feeds (tenant_id, account, connected_at, order_cursor, return_cursor, returns_polled_at)
     SELECT tenant, account, now() - interval '1 day', orders, returns, at
     FROM json_to_recordset($1) AS n(tenant text, account text, orders jsonb, returns jsonb, at timestamptz)`,
    [JSON.stringify(feeds)],
  );
}

export class Fleet {
  /** By seller, the SKUs that have neither changed nor been sold. Each is used once, so that no change hides behind another. */
  #untouched = new Map();
  #cursors;
  #random = seeded(1);

  constructor(stack, stockPolicy) {
    Object.assign(this, { stack, stockPolicy });
  }

  /** The services must not be running. */
  async growTo(accountCount) {
    const { stack, stockPolicy } = this;
    const sellers = Array.from(
      { length: accountCount / ACCOUNTS_PER_SELLER },
      (_, index) => `seller-${index}`,
    ).slice(this.#untouched.size);
    for (const seller of sellers)
      this.#untouched.set(
        seller,
        Array.from({ length: SKUS_PER_SELLER }, (_, index) => skuOf(index)),
      );
    await stack.unpublished(async () => {
      if (!this.#cursors) {
        await insertSellers(stack, sellers.splice(0, 1), stockPolicy);
        this.#cursors = await firstCursors(stack);
      }
      await insertFeeds(stack.database, await insertSellers(stack, sellers, stockPolicy), this.#cursors);
      await staggerPasses(stack.database);
    });
    await stack.database.rows("VACUUM ANALYZE");
    await stack.database.rows("CHECKPOINT");
  }

  /** Gives out untouched SKUs by `pop`. Every seller that has one left is as likely as any other. */
  get untouched() {
    const sellers = [...this.#untouched].filter(([, skus]) => skus.length > 0);
    return {
      get length() {
        return sellers.length;
      },
      pop: () => {
        const index = Math.floor(this.#random() * sellers.length);
        const [seller, skus] = sellers[index];
        if (skus.length === 1) sellers.splice(index, 1);
        return { seller, sku: skus.pop() };
      },
    };
  }
}
