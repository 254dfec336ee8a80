// api.commerceml_uploads and their parts.

import { only, type Sql } from "@shelfsync/catalog";

import type { SourceKey } from "../../kind";

export interface Upload {
  readonly id: number;
  readonly name: string;
  readonly state: "open" | "closed" | "dropped";
  readonly sizeBytes: number;
  /** Of its first part and its latest thousand. */
  readonly digests: readonly string[];
  readonly arrivedAt: Date;
}

const UPLOAD = `id, name, state, size_bytes AS "sizeBytes", digests, arrived_at AS "arrivedAt"`;

/** Until the transaction ends, no other part is added for this source. */
export async function lockUploads(transaction: Sql, { tenantId }: SourceKey): Promise<void> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.uploads/' || $1, 0))", [
    tenantId,
  ]);
}

/** Newest first. */
export function readUploads(sql: Sql, { tenantId, id }: SourceKey): Promise<Upload[]> {
  return sql.rows(
    `SELECT ${UPLOAD} FROM api.commerceml_uploads WHERE (tenant_id, source) = ($1, $2) ORDER BY id DESC`,
    [tenantId, id],
  );
}

export async function addUpload(sql: Sql, { tenantId, id }: SourceKey, name: string): Promise<Upload> {
  return only(
    await sql.rows<Upload>(
      `INSERT INTO api.commerceml_uploads (tenant_id, source, name) VALUES ($1, $2, $3) RETURNING ${UPLOAD}`,
      [tenantId, id, name],
    ),
  );
}

export async function appendPart(
  sql: Sql,
  { id, sizeBytes }: Upload,
  bytes: Buffer,
  digest: string,
): Promise<void> {
  await sql.rows(
    `WITH part AS (INSERT INTO api.commerceml_parts VALUES ($1, $2, $3))
     UPDATE api.commerceml_uploads SET size_bytes = $4, digests = digests[:1] || digests[greatest(2, cardinality(digests) - 998):] || $5::text
     WHERE id = $1`,
    [id, sizeBytes, bytes, sizeBytes + bytes.length, digest],
  );
}

/** All of the source's, or those of one name. It also deletes what any seller's 1C left behind over a day ago. */
export async function dropUploads(sql: Sql, { tenantId, id }: SourceKey, name?: string): Promise<void> {
  await sql.rows(
    "UPDATE api.commerceml_uploads SET state = 'dropped' WHERE (tenant_id, source) = ($1, $2) AND name = coalesce($3, name)",
    [tenantId, id, name],
  );
  await sql.rows(
    `DELETE FROM api.commerceml_uploads WHERE id IN (
       SELECT id FROM api.commerceml_uploads u
       WHERE arrived_at < now() - interval '1 day' OR ((tenant_id, source, state) = ($1, $2, 'dropped') AND NOT EXISTS (
         SELECT FROM api.commerceml_jobs j WHERE (j.tenant_id, j.source, j.status) = ($1, $2, 'queued') AND u.id = ANY(j.upload_ids)))
       FOR UPDATE SKIP LOCKED)`,
    [tenantId, id],
  );
}

/** Fewer bytes at the end of a part. */
export async function readSlice(
  sql: Sql,
  uploadId: number,
  startByte: number,
  mostBytes: number,
): Promise<Buffer | undefined> {
  const [slice] = await sql.rows<{ bytes: Buffer }>(
    `SELECT substring(bytes FROM ($2 - start_byte + 1)::int FOR $3) AS bytes FROM api.commerceml_parts
     WHERE upload_id = $1 AND start_byte <= $2 ORDER BY start_byte DESC LIMIT 1`,
    [uploadId, startByte, mostBytes],
  );
  return slice?.bytes;
}
