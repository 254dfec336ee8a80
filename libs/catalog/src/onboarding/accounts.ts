import { randomBytes } from "node:crypto";

import { found } from "@shelfsync/runtime";
import { z } from "zod";

import type { Sql } from "../database";
import { code, minor, percent } from "../fields";
import { account, readAccount, type Account } from "../rows/account";
import type { AccountDatabase, AccountSql } from "../sql/account-sql";
import { pagedList } from "../sql/paged-list";
import { pageQuery } from "../sql/paging";
import { columnOf, columnsOf, saveRows, updateRows, type Fields } from "../sql/tables";

export const accountList = pagedList(pageQuery, account, () => ({
  from: "catalog.accounts",
  match: {},
  order: ["id"],
}));

export const accountOf = (db: AccountSql): Promise<Account> =>
  readAccount(db.sql, { tenant: db.tenantId, account: db.account });

export async function updateAccount(db: AccountSql, changes: Fields): Promise<Account> {
  const key = { tenant: db.tenantId, id: db.account };
  const [row] = await updateRows(db.sql, "catalog.accounts", account, key, changes);
  return found(row, `account ${db.account}`);
}

export async function leaveLiveIfDetached(db: AccountSql): Promise<void> {
  await db.query(
    `UPDATE catalog.accounts SET stock_mode = replace(stock_mode, 'live', 'dry-run'),
       price_mode = replace(price_mode, 'live', 'dry-run'), content_mode = replace(content_mode, 'live', 'dry-run')
     WHERE (tenant_id, id) = ($1, $2) AND detached IS NOT NULL`,
  );
}

/** Gives the rest of this transaction a `change_id` of its own in the history, which starts with `label`. */
export async function labelChanges(transaction: Sql, label: string): Promise<string> {
  const change = `${label}-${randomBytes(5).toString("hex")}`;
  await transaction.rows("SELECT set_config('shelfsync.change_id', $1, true)", [change]);
  return change;
}

/** Undefined for a new account. The id stays after the credentials are erased. */
export async function readSellerId(db: AccountSql): Promise<string | undefined> {
  const [row] = await db.query<{ id: string }>(
    "SELECT seller_id AS id FROM catalog.accounts WHERE (tenant_id, id) = ($1, $2)",
  );
  return row?.id;
}

interface StoredCredentials {
  readonly sealed: Buffer;
  readonly expiresAt: Date | null;
  /** The newest that the marketplace has issued for them. */
  readonly sealedTokens: Buffer | null;
}

export async function readStoredCredentials(db: AccountSql): Promise<StoredCredentials | undefined> {
  const [stored] = await db.query<StoredCredentials>(
    `SELECT c.sealed, c.expires_at AS "expiresAt", t.sealed AS "sealedTokens"
     FROM catalog.account_credentials c LEFT JOIN delivery.tokens t USING (tenant_id, account)
     WHERE (c.tenant_id, c.account) = ($1, $2) ORDER BY t.renew_at DESC LIMIT 1`,
  );
  return stored;
}

/** Whether every order placed up to `until` is stored. */
export async function hasOrdersUntil(db: AccountSql, until: Date): Promise<boolean> {
  const text =
    "SELECT FROM catalog.order_feeds WHERE (tenant_id, account) = ($1, $2) AND covered_until >= $3";
  return (await db.query(text, until)).length > 0;
}

export const markupBand = z.strictObject({ fromMinor: minor, percent, plusMinor: minor.default(0) });
type MarkupBand = z.output<typeof markupBand>;

export const readMarkupBands = (db: AccountSql): Promise<MarkupBand[]> =>
  db.query(
    `SELECT ${columnsOf(markupBand)} FROM catalog.markup_bands WHERE (tenant_id, account) = ($1, $2) ORDER BY from_minor`,
  );

export const replaceMarkupBands = (db: AccountDatabase, bands: readonly MarkupBand[]): Promise<void> =>
  replaceRows(db, "catalog.markup_bands", "fromMinor", bands);

export const warehouseMapping = z.strictObject({
  warehouse: code,
  location: code,
  priority: z.int32().default(0).describe("Orders reserve from the lowest number first"),
});
export type WarehouseMapping = z.output<typeof warehouseMapping>;

export const readMappings = (db: AccountSql): Promise<WarehouseMapping[]> =>
  db.query(
    "SELECT warehouse, location, priority FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2) ORDER BY priority, warehouse",
  );

export const replaceMappings = (db: AccountDatabase, mappings: readonly WarehouseMapping[]): Promise<void> =>
  replaceRows(db, "catalog.warehouse_mappings", "warehouse", mappings);

/** Makes `items` the account's only rows in the table, as one change. */
function replaceRows(
  db: AccountDatabase,
  table: string,
  key: string,
  items: readonly Fields[],
): Promise<void> {
  const kept = items.map((item) => item[key]);
  const rows = items.map((item) => ({ ...item, account: db.account }));
  return db.transaction(async (tx) => {
    await tx.query(
      `DELETE FROM ${table} WHERE (tenant_id, account) = ($1, $2) AND ${columnOf(key)} <> ALL($3)`,
      kept,
    );
    await saveRows(tx.sql, { name: table, key: ["account", key] }, db.tenantId, rows);
  });
}
