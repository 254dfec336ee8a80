// A seller on real Postgres, with the steps of the bridge and the lanes taken by hand.
import { runBreaker } from "@shelfsync/breaker";
import { labelChanges, openKeyring, readSnapshot, saveAccount } from "@shelfsync/catalog";
import { PERMISSIONS } from "@shelfsync/context";
import {
  decideRows,
  foldDesired,
  priceTargets,
  priceValue,
  selectUncheckedPrices,
  skuRecords,
  stockValue,
} from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { readVendorSettings } from "@shelfsync/transport";

import { rulesFile } from "../../../libs/use-cases/config/src/file/schema";
import { load } from "../../../libs/use-cases/config/src/load";
import { within, writeSeller } from "../../../libs/use-cases/config/src/write";
import { guardPrice } from "../../../services/price-sync/src/guards";
import { stackEnvironment } from "../../stack";
import { database, emptyShop } from "../../support/shop";
import { ACCOUNTS, ALL_SKUS, BUNDLES } from "./cases";

const HOUR_MS = 3_600_000;
const log = { debug() {}, info() {}, warn() {}, error() {}, isLevelEnabled: () => false };
const keyring = openKeyring(stackEnvironment());

export const context = {
  database,
  keyring,
  log,
  vendorSettings: readVendorSettings(stackEnvironment()),
  signal: new AbortController().signal,
  onProgress() {},
};

const CATALOG = `
  WITH given AS (
    SELECT * FROM json_to_recordset($2) AS n(sku text, "listPriceMinor" bigint, "costMinor" bigint, tags text[], brand text,
      stock jsonb, parts jsonb, card text)),
  warehouses AS (INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'shed'), ($1, 'yard')),
  rates AS (INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'EUR', 0.0125, '2020-01-01')),
  products AS (
    INSERT INTO catalog.products (tenant_id, sku, list_price_minor, cost_minor, tags, brand)
    SELECT $1, sku, "listPriceMinor", "costMinor", tags, brand FROM given),
  parts AS (INSERT INTO catalog.bundle_parts SELECT $1, sku, key, value::int FROM given, jsonb_each_text(parts)),
  levels AS (
    INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand)
    SELECT $1, sku, key, value::int FROM given, jsonb_each_text(stock) WHERE parts IS NULL),
  accounts AS (
    UPDATE catalog.accounts SET stock_mode = 'live', price_mode = 'live', breaker_min_targets = 2 WHERE tenant_id = $1 RETURNING id),
  mappings AS (INSERT INTO catalog.warehouse_mappings SELECT $1, id, 'main', '1' FROM accounts)
  INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target)
  SELECT $1, id, sku, sku, coalesce(CASE id WHEN 'wildberries' THEN card END, sku) FROM accounts, given`;

const PROMOTIONS = `
  INSERT INTO catalog.promotions (tenant_id, id, sku, starts_at, ends_at, percent_off, list_price_minor, checked, checked_prices)
  SELECT $1, 'sale', sku, now(), now() + interval '1 day', "percentOff", "listPriceMinor", true,
    catalog.promotion_prices($1, sku, "listPriceMinor", now())
  FROM json_to_recordset($2) AS n(sku text, "percentOff" numeric, "listPriceMinor" bigint)`;

/** The marketplace showed 1,000 of the account's currency before any write of ours. */
const READ_BACK = `
  UPDATE delivery.ledger SET observed_at = now(), observed_value = 100000, observed_detail = coalesce(observed_detail,
    jsonb_build_object('priceMinor', 100000, 'crossedOutMinor', NULL, 'currency', detail -> 'currency', 'mixed', false))
  WHERE (kind, tenant_id) = ('price', $1) AND observed_at IS NULL`;

const CONFIRM = `
  UPDATE delivery.ledger SET dirty_since = NULL, stage = 'send', status = 'confirmed', confirmed_version = version,
    confirmed_value = value, confirmed_detail = detail, confirmed_at = now(), shown_at_most = value
  WHERE tenant_id = $1 AND mode = 'live' AND dirty_since IS NOT NULL AND stage <> 'held'`;

/** `credentials` are by marketplace. No call is made with them. */
export async function addSeller(products, credentials) {
  const shop = await emptyShop();
  const rows = Object.entries(products).map(([sku, product]) => ({ sku, ...product, parts: BUNDLES[sku] }));
  const promotions = rows.flatMap(({ sku, promotion }) => (promotion ? [{ sku, ...promotion }] : []));
  await database.transaction(async (sql) => {
    for (const account of ACCOUNTS) {
      const identity = {
        tenantId: shop.id,
        account,
        marketplace: account,
        sellerId: shop.id,
        sandbox: true,
        speed: 1,
      };
      const sealedCredentials = keyring.seal(identity, credentials[account]);
      await saveAccount(sql, { ...identity, sealedCredentials }, undefined);
    }
    await sql.rows(CATALOG, [shop.id, JSON.stringify(rows)]);
    await sql.rows(PROMOTIONS, [shop.id, JSON.stringify(promotions)]);
  });
  return new Seller(shop);
}

class Seller {
  constructor(shop) {
    this.shop = shop;
  }

  async propose(entry) {
    const file = rulesFile.parse({ sellers: { [this.shop.id]: entry } });
    return (
      await load(
        database,
        { scope: "operator", tenantId: null, permissions: PERMISSIONS },
        { file },
        undefined,
      )
    ).sellers[0];
  }

  /** The writes of `applyRules`, without its checks, which would refuse a random file's locations and modes. */
  apply(proposal) {
    return database.transaction(async (sql) => {
      const change = await labelChanges(sql, "rules");
      await writeSeller(within(context, sql), proposal, (_path, write) => write());
      const [rule] = await sql.rows(
        `SELECT table_name FROM catalog.history WHERE (tenant_id, change_id) = ($1, $2) AND sku IS NULL AND table_name <> 'holidays'`,
        [this.shop.id, change],
      );
      return rule?.table_name ?? "listings";
    });
  }

  /** Takes the catalog as far as the guards, and gives the bridge's records. */
  async publish(cause) {
    const { id } = this.shop;
    const changes = ALL_SKUS.map((sku) => ({ tenantId: id, sku, cause, changedAtMs: Date.now() }));
    const snapshot = await database.transaction((sql) => readSnapshot(sql, [id], changes, changes));
    const stamp = { version: snapshot.tenants[0].version, cause, changedAt: Date.now() };
    const { stock } = skuRecords(snapshot, changes);
    const price = priceTargets(snapshot.prices, MARKETPLACES).map((record) => ({ ...record, ...stamp }));
    await foldDesired(database, "stock", stock, stockValue);
    await foldDesired(database, "price", price, priceValue);
    await this.shop.sql(READ_BACK);
    for (const lane of this.lanes()) {
      const rows = await selectUncheckedPrices(database, { ...lane.account, kind: "price" }, HOUR_MS, 100);
      await decideRows(
        lane,
        "price",
        rows.map((row) => guardPrice(row, { writes: null, hourMs: HOUR_MS })),
      );
    }
    return { stock, price, listings: snapshot.prices.targets };
  }

  confirm() {
    return this.shop.sql(CONFIRM);
  }

  async runBreaker() {
    for (const lane of this.lanes()) for (const kind of ["stock", "price"]) await runBreaker(lane, kind);
  }

  /** The live rows that are owed a write. */
  owed() {
    return this.shop.sql(
      `SELECT kind, account, target, stage, CASE WHEN stage = 'held' THEN vendor_code END AS code FROM delivery.ledger
       WHERE tenant_id = $1 AND mode = 'live' AND dirty_since IS NOT NULL`,
    );
  }

  lanes() {
    return ACCOUNTS.map((account) => ({
      database,
      log,
      account: { tenantId: this.shop.id, account, marketplace: account },
    }));
  }
}
