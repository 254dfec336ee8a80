import type { AccountIdentity, Sql } from "@shelfsync/catalog";
import type { VendorCache } from "@shelfsync/ports";

/** The fingerprint separates two sellers whose credentials were tried under one account name. */
export function openCache(
  sql: Sql,
  { tenantId, account, speed }: AccountIdentity,
  fingerprint: string,
): VendorCache {
  const keyOf = (name: string): string[] => [tenantId, account, `${fingerprint}/${name}`];
  return {
    async get(name) {
      const [row] = await sql.rows<{ value: unknown }>(
        "SELECT value FROM delivery.vendor_cache WHERE (tenant_id, account, key) = ($1, $2, $3) AND expires_at > now()",
        keyOf(name),
      );
      return row?.value;
    },
    async set(name, value, forMs) {
      await sql.rows(
        `INSERT INTO delivery.vendor_cache VALUES ($1, $2, $3, $4, now() + $5 * interval '1 ms')
         ON CONFLICT (tenant_id, account, key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at`,
        [...keyOf(name), JSON.stringify(value ?? null), forMs / speed],
      );
    },
  };
}

export async function pruneVendorCache(sql: Sql): Promise<void> {
  await sql.rows("DELETE FROM delivery.vendor_cache WHERE expires_at < now()");
}
