import { only, type AccountKey, type AccountSql, type Sql } from "@shelfsync/catalog";

const OF_ACCOUNT = "(tenant_id, account) = ($1, $2)";
const KEY = `h.tenant_id AS "tenantId", h.account`;
const UNCONFIRMED_KEPT = 5;

/** It works at once, as a marketplace tries a URL before it accepts it. */
export async function addHook(db: AccountSql, hash: Buffer): Promise<void> {
  await db.query(
    `WITH dropped AS (
       DELETE FROM api.notification_hooks WHERE id IN (
         SELECT id FROM api.notification_hooks WHERE ${OF_ACCOUNT} AND confirmed_at IS NULL
         ORDER BY id DESC OFFSET ${UNCONFIRMED_KEPT - 1}))
     INSERT INTO api.notification_hooks (tenant_id, account, hash) VALUES ($1, $2, $3)`,
    hash,
  );
}

/** Drops the account's earlier ones. False if this one was itself dropped meanwhile. */
export async function confirmHook(db: AccountSql, hash: Buffer): Promise<boolean> {
  const confirmed = await db.query(
    `WITH confirmed AS (UPDATE api.notification_hooks SET confirmed_at = now() WHERE ${OF_ACCOUNT} AND hash = $3 RETURNING id),
       dropped AS (DELETE FROM api.notification_hooks WHERE ${OF_ACCOUNT} AND id < (SELECT id FROM confirmed))
     SELECT FROM confirmed`,
    hash,
  );
  return confirmed.length > 0;
}

export async function deleteHooks(db: AccountSql): Promise<boolean> {
  return (await db.query(`DELETE FROM api.notification_hooks WHERE ${OF_ACCOUNT} RETURNING 1`)).length > 0;
}

export async function readHookTimes(db: AccountSql): Promise<{ since: Date | null; lastAt: Date | null }> {
  return only(
    await db.query<{ since: Date | null; lastAt: Date | null }>(
      `SELECT max(confirmed_at) AS since, max(notified_at) AS "lastAt" FROM api.notification_hooks WHERE ${OF_ACCOUNT}`,
    ),
  );
}

export async function findHook(sql: Sql, hash: Buffer): Promise<AccountKey | undefined> {
  const select = `SELECT ${KEY} FROM api.notification_hooks h WHERE hash = $1`;
  return (await sql.rows<AccountKey>(select, [hash]))[0];
}

export interface HookedSeller extends AccountKey {
  readonly sellerId: string;
  readonly hash: Buffer;
}

/** The accounts of these sellers that have notifications on. */
export function findHookedSellers(
  sql: Sql,
  marketplace: string,
  sellerIds: readonly string[],
): Promise<HookedSeller[]> {
  return sql.rows(
    `SELECT DISTINCT ON (h.tenant_id, h.account) ${KEY}, a.seller_id AS "sellerId", h.hash
     FROM catalog.accounts a JOIN api.notification_hooks h ON (h.tenant_id, h.account) = (a.tenant_id, a.id)
     WHERE a.marketplace = $1 AND a.seller_id = ANY($2) ORDER BY h.tenant_id, h.account, h.id DESC`,
    [marketplace, sellerIds],
  );
}

/**
 * At most once a minute, however many replicas ask. It waits for a locked row: a marketplace's first push comes
 * while the hook is being confirmed, and the caller does not ask again within the minute.
 */
export async function saveNotified(sql: Sql, hash: Buffer): Promise<void> {
  await sql.rows(
    `UPDATE api.notification_hooks SET notified_at = now()
     WHERE hash = $1 AND (notified_at > now() - interval '1 minute') IS NOT TRUE`,
    [hash],
  );
}
