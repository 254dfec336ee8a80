import { randomBytes, timingSafeEqual } from "node:crypto";

import { columnsOf, only, slug, type Sql } from "@shelfsync/catalog";
import { hashKey, SCOPES, type Caller } from "@shelfsync/context";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

export const apiKey = z.object({
  id: z.string(),
  name: z.string(),
  scope: z.enum(SCOPES),
  tenant: z.string().nullable(),
  createdAt: z.date(),
  createdBy: z.string(),
  revokedAt: z.date().nullable(),
});
type Key = z.infer<typeof apiKey>;

export const keyList = { from: "api.keys", schema: apiKey, order: ["name", "id"] };

export const newKey = z.strictObject({
  // The history would not tell it from SHELFSYNC_OPERATOR_KEY.
  name: slug.refine((name) => name !== "operator", "is taken"),
  scope: z.enum(SCOPES),
  tenant: slug.optional().describe("Needed for the scope `tenant`. It also confines a read-only key"),
});

/** Only the secret's hash is stored. */
export async function createKey(
  sql: Sql,
  { name, scope, tenant }: z.infer<typeof newKey>,
): Promise<Key & { secret: string }> {
  const secret = `shelfsync_${randomBytes(32).toString("base64url")}`;
  const added = await sql.rows<Key>(
    `INSERT INTO api.keys (name, scope, tenant_id, hash) VALUES ($1, $2, $3, $4) RETURNING ${columnsOf(apiKey)}`,
    [name, scope, tenant, hashKey(secret)],
  );
  return { ...only(added), secret };
}

export async function revokeKey(sql: Sql, id: string): Promise<Key> {
  const [revoked] = await sql.rows<Key>(
    `UPDATE api.keys SET revoked_at = coalesce(revoked_at, now()) WHERE id::text = $1 RETURNING ${columnsOf(apiKey)}`,
    [id],
  );
  return found(revoked, `key ${id}`);
}

export async function revokeTenantKeys(sql: Sql, tenantId: string): Promise<void> {
  await sql.rows("UPDATE api.keys SET revoked_at = now() WHERE tenant_id = $1 AND revoked_at IS NULL", [
    tenantId,
  ]);
}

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
