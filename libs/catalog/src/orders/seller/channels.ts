// Where a seller's orders come from: its accounts, and channels of its own such as its shop.

import type { AccountKey, Sql } from "../../database";
import { IS_STOPPED } from "../requests";

export interface Channel {
  readonly id: string;
  readonly isAccount: boolean;
  readonly isStopped: boolean;
}

export async function readChannels(sql: Sql, tenantId: string): Promise<Map<string, Channel>> {
  const channels = await sql.rows<Channel>(
    `SELECT account AS id, is_account AS "isAccount", ${IS_STOPPED} AS "isStopped"
     FROM (SELECT tenant_id, id AS account, is_account FROM catalog.channels WHERE tenant_id = $1) r`,
    [tenantId],
  );
  return new Map(channels.map((channel) => [channel.id, channel]));
}

export async function isStopped(sql: Sql, { tenantId, account }: AccountKey): Promise<boolean> {
  return (await readChannels(sql, tenantId)).get(account)?.isStopped ?? false;
}

/** Fails, rather than share a name with an account that is being added. */
export async function addChannels(sql: Sql, tenantId: string, ids: readonly string[]): Promise<void> {
  await sql.rows("INSERT INTO catalog.channels (tenant_id, id) SELECT $1, unnest($2::text[])", [
    tenantId,
    ids,
  ]);
}

/** The present SKU of each of these that is a product's, or was before a rename. */
export async function findProducts(
  sql: Sql,
  tenantId: string,
  skus: readonly string[],
): Promise<Map<string, string>> {
  const rows = await sql.rows<{ given: string; sku: string }>(
    `SELECT given, p.sku FROM unnest($2::text[]) given
     JOIN catalog.products p ON (p.tenant_id, p.sku) = ($1, catalog.present_sku($1, given))`,
    [tenantId, skus],
  );
  return new Map(rows.map(({ given, sku }) => [given, sku]));
}
