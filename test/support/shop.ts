import { randomBytes } from "node:crypto";

import { openDatabase } from "@shelfsync/catalog";

import { stackEnvironment, waitFor } from "../stack";
import { api } from "./api";
import { Channel, sandbox } from "./sandbox";

export const MARKETPLACES = ["ozon", "wildberries"];

export const IN_EUROS = ["bol", "amazon", "marktplaats"];
export const ALL_SIX = [...MARKETPLACES, "yandex-market", ...IN_EUROS];

export const database = openDatabase("test", stackEnvironment());

const shops = new Set();

// By SQL, as all tests share one key's rate limit.
const UNDONE_JOBS =
  "SELECT account, error FROM api.account_jobs WHERE tenant_id = $1 AND (finished_at IS NULL OR error IS NOT NULL)";

/** Without credentials nothing is polled, so finished tests cost later ones nothing. */
async function disconnect(isFinished) {
  const ids = [...shops].filter((shop) => isFinished(shop) && shops.delete(shop)).map(({ id }) => id);
  if (ids.length > 0)
    await database.rows("DELETE FROM catalog.account_credentials WHERE tenant_id = ANY($1)", [ids]);
}

let disconnecting = Promise.resolve();
const disconnectFinished = () =>
  (disconnecting = disconnecting.then(() => disconnect(({ test }) => test?.status === "done")));

// By a timer, because jest runs no afterEach for a concurrent test.
const timer = setInterval(disconnectFinished, 250).unref();

afterAll(async () => {
  clearInterval(timer);
  await disconnecting;
  await disconnect(() => true);
  await database.close();
});

/** A tenant of its own that mirrors its stock, with the warehouse `main`. In its SQL, $1 is its id. */
class Shop {
  id = `shop-${randomBytes(4).toString("hex")}`;
  test = expect.getState().currentTestIdentity();
  channels = [];

  sql(text, ...values) {
    return database.rows(text, [this.id, ...values]);
  }

  /** Waits until the query gives exactly these rows. */
  has(text, rows, timeoutMs?, intervalMs?) {
    return waitFor(async () => expect(await this.sql(text)).toEqual(rows), timeoutMs, intervalMs);
  }

  async addProducts(stock, listPriceMinor = null, countedAgo = "1 hour") {
    await this.sql(
      `WITH added AS (INSERT INTO catalog.products (tenant_id, sku, list_price_minor) SELECT $1, jsonb_object_keys($2), $3)
       INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand, counted_at)
       SELECT $1, key, 'main', value::int, now() - $4::interval FROM jsonb_each_text($2) WHERE value IS NOT NULL`,
      stock,
      listPriceMinor,
      countedAgo,
    );
  }

  /** One transaction. */
  setStock(stock) {
    return this.sql(
      `UPDATE catalog.stock_levels SET on_hand = value::int, counted_at = clock_timestamp() FROM jsonb_each_text($2)
       WHERE (tenant_id, sku, warehouse) = ($1, key, 'main')`,
      stock,
    );
  }

  async level(sku) {
    const [level] = await this.sql(
      `SELECT sum(on_hand) AS "onHand", sum(reserved)::int AS reserved FROM catalog.inventory WHERE tenant_id = $1 AND sku = $2`,
      sku,
    );
    return level;
  }

  holds(sku, level) {
    return waitFor(async () => expect(await this.level(sku)).toEqual(level));
  }

  async ledger(channel, sku, kind = "stock") {
    const [row] = await this.sql(
      "SELECT *, dirty_since IS NOT NULL AS dirty FROM delivery.ledger WHERE (tenant_id, account, sku, kind) = ($1, $2, $3, $4)",
      channel.name,
      sku,
      kind,
    );
    return row;
  }

  ledgerHas(channel, sku, fields, kind = "stock", timeoutMs?) {
    return waitFor(
      async () => expect(await this.ledger(channel, sku, kind)).toMatchObject(fields),
      timeoutMs,
    );
  }

  /** Waits until nothing is owed, and every channel shows these quantities. */
  async shows(quantities, timeoutMs?) {
    for (const channel of this.channels) await channel.shows(quantities, timeoutMs);
    await this.has(
      "SELECT sku FROM delivery.ledger WHERE tenant_id = $1 AND kind = 'stock' AND dirty_since IS NOT NULL",
      [],
      timeoutMs,
    );
  }

  async addChannel(marketplace, offers, options = {}) {
    const channel = new Channel(
      await sandbox("POST", "accounts", { marketplace, name: `${this.id}-${marketplace}`, ...options }),
    );
    await channel.addOffers(offers);
    this.channels.push(channel);
    return (this[marketplace] = channel);
  }

  /** Connects and links the account, and lets the doctor finish, so that its calls meet none of a test's faults. */
  async connect(channel, speed = FAST) {
    await this.link(channel, speed);
    await this.examined();
  }

  /** Waits for the doctor's runs that connecting has started. */
  examined() {
    return this.has(`${UNDONE_JOBS} AND kind = 'doctor'`, []);
  }

  /** Connects the account, and links it unless that was done before. */
  async link(channel, speed = FAST) {
    const path = `/tenants/${this.id}/accounts/${channel.name}`;
    const { marketplace, credentials } = channel;
    const { locations } = await api("PUT", `${path}/credentials`, {
      marketplace,
      sandbox: true,
      sandboxSpeed: speed,
      credentials,
    });
    // One to one, so that a test's figures mean the same everywhere.
    if (IN_EUROS.includes(channel.marketplace)) {
      await this.sql(
        "INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'EUR', 1, '2020-01-01') ON CONFLICT DO NOTHING",
      );
      await this.sql(
        "UPDATE catalog.accounts SET currency = 'EUR' WHERE (tenant_id, id) = ($1, $2)",
        channel.name,
      );
    }
    await api("PUT", `${path}/warehouse-mappings`, {
      items: [{ warehouse: "main", location: locations[0].id }],
    });
    await api("POST", `${path}/pull`);
    await this.has(`${UNDONE_JOBS} AND kind <> 'doctor'`, []);
  }

  setAccounts(assignment) {
    return this.sql(`UPDATE catalog.accounts SET ${assignment} WHERE tenant_id = $1`);
  }

  /** Waits for a poll that began after this call, so that every order placed so far is stored. */
  async polled(channel, timeoutMs?) {
    const [{ now }] = await database.rows("SELECT clock_timestamp() AS now");
    await waitFor(async () => {
      const feeds = await this.sql(
        "SELECT FROM catalog.order_feeds WHERE (tenant_id, account) = ($1, $2) AND covered_until > $3",
        channel.name,
        now,
      );
      expect(feeds).toHaveLength(1);
    }, timeoutMs);
  }
}

/** The sandbox's limits run this many times faster than life. */
export const FAST = 50;

export async function emptyShop() {
  await disconnectFinished();
  const shop = new Shop();
  shops.add(shop);
  await shop.sql(
    "INSERT INTO catalog.tenants (id, name, currency, stock_policy) VALUES ($1, $1, 'RUB', 'mirror')",
  );
  await shop.sql("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'main')");
  return shop;
}

/** A shop whose stock, given by SKU, is live and already shown on each marketplace. */
export async function liveShop(
  stock,
  { marketplaces = MARKETPLACES, speed = FAST, shop, countedAgo, ...options } = {},
) {
  shop ??= await emptyShop();
  await shop.addProducts(stock, null, countedAgo);
  for (const marketplace of marketplaces) {
    const offers = Object.keys(stock).map((sku) => ({ sku }));
    await shop.connect(await shop.addChannel(marketplace, offers, { speed, ...options }), speed);
  }
  await shop.setAccounts("stock_mode = 'live', price_mode = 'unmanaged'");
  await shop.has(
    "SELECT count(*) FROM delivery.ledger WHERE tenant_id = $1 AND kind = 'stock' AND status = 'confirmed'",
    [{ count: Object.keys(stock).length * marketplaces.length }],
  );
  for (const channel of shop.channels) if (channel.paths.orders) await shop.polled(channel);
  return shop;
}

/** The same on one marketplace. */
export async function liveChannel(marketplace, stock, options = {}) {
  const shop = await liveShop(stock, { ...options, marketplaces: [marketplace] });
  return { shop, channel: shop[marketplace] };
}

export const manySkus = (count, quantity) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`SKU-${index}`, quantity]));
