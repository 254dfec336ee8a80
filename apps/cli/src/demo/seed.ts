import {
  addTenant,
  addWarehouses,
  databaseNow,
  readTenantCurrency,
  saveCounts,
  saveProducts,
  type Database,
  type Sql,
} from "@shelfsync/catalog";

import { api } from "../api";
import { pullOffers } from "../onboarding";
import type { Sandbox } from "./sandbox";
import {
  accountName,
  DEMO_MARKETPLACES,
  ROUBLES_PER_EURO,
  type DemoMarketplace,
  type DemoSeller,
} from "./sellers";

/** Sets up what is missing, and leaves alone whatever an earlier run or a person has done. */
export async function seedSeller(database: Database, sandbox: Sandbox, seller: DemoSeller): Promise<void> {
  if ((await readTenantCurrency(database, seller.id)) === undefined)
    await database.transaction((sql) => addCatalog(sql, seller));
  await Promise.all(
    seller.marketplaces.map((marketplace) => seedAccount(database, sandbox, seller, marketplace)),
  );
}

async function addCatalog(sql: Sql, { id, name, currency, mirrors, products }: DemoSeller): Promise<void> {
  await addTenant(sql, id, name, currency);
  if (mirrors) await sql.rows("UPDATE catalog.tenants SET stock_policy = 'mirror' WHERE id = $1", [id]);
  await sql.rows("INSERT INTO catalog.exchange_rates SELECT $1, 'RUB', 'EUR', 1.0 / $2 WHERE $3 = 'RUB'", [
    id,
    ROUBLES_PER_EURO,
    currency,
  ]);
  await addWarehouses(sql, id, ["main"]);
  await saveProducts(
    sql,
    id,
    products.map(({ sku, title, price }) => ({ sku, title, listPriceMinor: price * 100 })),
  );
  const countedAt = await databaseNow(sql);
  const figures = products.flatMap(({ sku, onHand }) =>
    onHand === undefined ? [] : [{ sku, warehouse: "main", onHand, countedAt }],
  );
  await saveCounts(sql, id, figures);
  for (const { sku, parts } of products) {
    await sql.rows(
      "INSERT INTO catalog.bundle_parts SELECT $1, $2, key, value::int FROM jsonb_each_text($3)",
      [id, sku, parts ?? {}],
    );
  }
}

async function seedAccount(
  database: Database,
  sandbox: Sandbox,
  seller: DemoSeller,
  marketplace: DemoMarketplace,
): Promise<void> {
  const key = { tenantId: seller.id, account: accountName(seller, marketplace) };
  if (await wasSetUp(database, key.tenantId, key.account)) return;
  const { currency, speed } = DEMO_MARKETPLACES[marketplace];
  const { credentials } = await sandbox.ensureAccount(marketplace, key.account, speed);
  await sandbox.addOffers(
    key.account,
    seller.products.map(({ sku, price }) => ({
      sku,
      priceMinor: (price * 100) / (currency === seller.currency ? 1 : ROUBLES_PER_EURO),
    })),
  );
  const params = { tenant: seller.id, account: key.account };
  const { locations } = await api("PUT /tenants/:tenant/accounts/:account/credentials", {
    params,
    body: { marketplace, sandbox: true, sandboxSpeed: speed, credentials },
  });
  await api("PUT /tenants/:tenant/accounts/:account/warehouse-mappings", {
    params,
    body: { items: locations.slice(0, 1).map(({ id }) => ({ warehouse: "main", location: id })) },
  });
  await pullOffers(params);
  // By SQL, as a visitor should not wait for the checks of accounts that were made a moment ago.
  await database.rows(
    `UPDATE catalog.accounts SET stock_mode = 'live', price_mode = 'live', content_mode = 'live', stock_buffer = $3, currency = $4,
       reconcile_every = '30 seconds', settle_time = '5 seconds'
     WHERE (tenant_id, id) = ($1, $2)`,
    [key.tenantId, key.account, seller.buffer, currency],
  );
}

// Going live is the last step. The history remembers it even if someone has since switched the account off.
async function wasSetUp(sql: Sql, tenantId: string, account: string): Promise<boolean> {
  const wentLive = await sql.rows(
    `SELECT FROM catalog.history WHERE tenant_id = $1 AND sku IS NULL AND table_name = 'accounts'
       AND new_row ->> 'id' = $2 AND new_row ->> 'stock_mode' = 'live'`,
    [tenantId, account],
  );
  return wentLive.length > 0;
}
