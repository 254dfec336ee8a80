import { createHash, timingSafeEqual } from "node:crypto";

import type { Database, Sql } from "@shelfsync/catalog";

export const SCOPES = ["operator", "tenant", "read-only"] as const;

export interface Caller {
  readonly keyId: string;
  readonly name: string;
  readonly scope: (typeof SCOPES)[number];
  /** Null for a key that sees every tenant. */
  readonly tenantId: string | null;
}

/** No tenant has an empty id. */
export const NOBODY: Caller = { keyId: "", name: "", scope: "read-only", tenantId: "" };

export const hashKey = (key: string): Buffer => createHash("sha256").update(key).digest();

/** Asks the database every time, so that a revoked key stops at once. */
export async function identify(
  sql: Sql,
  key: string,
  operatorKey: string | undefined,
): Promise<Caller | undefined> {
  const hash = hashKey(key);
  if (operatorKey !== undefined && timingSafeEqual(hash, hashKey(operatorKey)))
    return { keyId: "operator", name: "operator", scope: "operator", tenantId: null };
  const [caller] = await sql.rows<Caller>(
    `SELECT id AS "keyId", name, scope, tenant_id AS "tenantId" FROM api.keys WHERE hash = $1 AND revoked_at IS NULL`,
    [hash],
  );
  return caller;
}

/** How the history names a caller. */
export const actorOf = ({ tenantId, name }: Caller): string =>
  `key:${tenantId === null ? "" : `${tenantId}/`}${name}`;

/** The same database, with this author for the changes made through it. */
export function actingAs(database: Database, actor: string): Database {
  const transaction: Database["transaction"] = (work) =>
    database.transaction(async (sql) => {
      await sql.rows("SELECT set_config('shelfsync.actor', $1, true)", [actor]);
      return work(sql);
    });
  return { ...database, transaction, rows: (text, values) => transaction((sql) => sql.rows(text, values)) };
}
