// api.source_hooks.

import type { Sql } from "@shelfsync/catalog";

import type { SourceKey } from "../kind";

export async function findHookSource(sql: Sql, tokenHash: Buffer): Promise<SourceKey | undefined> {
  const text = `SELECT tenant_id AS "tenantId", source AS id FROM api.source_hooks WHERE token_hash = $1`;
  return (await sql.rows<SourceKey>(text, [tokenHash]))[0];
}

export async function saveHook(sql: Sql, { tenantId, id }: SourceKey, tokenHash: Buffer): Promise<void> {
  await sql.rows(
    `INSERT INTO api.source_hooks VALUES ($1, $2, $3) ON CONFLICT (tenant_id, source) DO UPDATE SET token_hash = $3`,
    [tenantId, id, tokenHash],
  );
}
