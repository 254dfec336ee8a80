import { randomBytes, timingSafeEqual } from "node:crypto";

import { columnsOf, only, slug, type Sql } from "@shelfsync/catalog";
import {
  hashKey,
  PERMISSIONS,
  requirePermissions,
  SCOPES,
  type Caller,
  type Permitted,
} from "@shelfsync/context";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

const permission = z.enum(PERMISSIONS);

export const apiKey = z.object({
  id: z.string(),
  name: z.string(),
  scope: z.enum(SCOPES),
  tenant: z.string().nullable(),
  permissions: z.array(permission).nullable().describe("Null for a key that is not narrowed"),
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
  permissions: z
    .array(permission)
    .min(1, "is empty. Name at least one, or leave it out for all that the scope allows")
    .transform((names) => PERMISSIONS.filter((name) => names.includes(name)))
    .optional()
    .describe("Narrows the key to these. Without it, the key may do all that its scope allows"),
});

/** Only the secret's hash is stored. No key makes one that may do more than itself. */
export async function createKey(
  sql: Sql,
  maker: Permitted,
  { name, scope, tenant, permissions }: z.infer<typeof newKey>,
): Promise<Key & { secret: string }> {
  requirePermissions(maker, permissions ?? PERMISSIONS, "Making this key");
  const secret = `shelfsync_${randomBytes(32).toString("base64url")}`;
  const added = await sql.rows<Key>(
    `INSERT INTO api.keys (name, scope, tenant_id, permissions, hash) VALUES ($1, $2, $3, $4, $5)
     RETURNING ${columnsOf(apiKey)}`,
    [name, scope, tenant, permissions, hashKey(secret)],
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
    return {
      keyId: "operator",
      name: "operator",
      scope: "operator",
      tenantId: null,
      permissions: PERMISSIONS,
    };
  const [caller] = await sql.rows<Caller>(
    `SELECT id AS "keyId", name, scope, tenant_id AS "tenantId", coalesce(permissions, $2) AS permissions
     FROM api.keys WHERE hash = $1 AND revoked_at IS NULL`,
    [hash, PERMISSIONS],
  );
  return caller;
}
