// api.commerceml_jobs.

import { only, storableText, type Sql } from "@shelfsync/catalog";
import type { Stamp } from "@shelfsync/import";
import { found } from "@shelfsync/runtime";

import type { SourceKey } from "../../kind";

export interface Job {
  readonly id: number;
  readonly name: string;
  readonly uploadIds: readonly number[];
  readonly status: "queued" | "done" | "failed";
  readonly message: string;
}

const JOB = `id, name, to_json(upload_ids) AS "uploadIds", status, coalesce(message, '') AS message`;
const OF_SOURCE = "(tenant_id, source) = ($1, $2)";

/** Asking again gives the same job until 1C sends another file. There is none if it has sent no file at all. */
export async function queueJob(
  sql: Sql,
  { tenantId, id }: SourceKey,
  name: string,
): Promise<number | undefined> {
  const [job] = await sql.rows<{ id: number }>(
    `WITH sent AS (UPDATE api.commerceml_uploads SET state = 'closed' WHERE ${OF_SOURCE} AND state <> 'dropped' RETURNING id)
     INSERT INTO api.commerceml_jobs (tenant_id, source, name, upload_ids)
     SELECT $1, $2, $3, array_agg(id ORDER BY id) FROM sent HAVING count(*) > 0
     ON CONFLICT (tenant_id, source, name, upload_ids) DO UPDATE SET name = excluded.name RETURNING id`,
    [tenantId, id, name],
  );
  return job?.id;
}

export async function readJob(sql: Sql, id: number): Promise<Job> {
  return found(
    (await sql.rows<Job>(`SELECT ${JOB} FROM api.commerceml_jobs WHERE id = $1`, [id]))[0],
    "such import",
  );
}

/** The first that is queued, or else the last that has ended. */
export async function readNextJob(sql: Sql, { tenantId, id }: SourceKey): Promise<Job | undefined> {
  const text = `SELECT ${JOB} FROM api.commerceml_jobs WHERE ${OF_SOURCE}
    ORDER BY CASE WHEN status = 'queued' THEN id END, id DESC LIMIT 1`;
  return (await sql.rows<Job>(text, [tenantId, id]))[0];
}

export async function endJob(sql: Sql, { tenantId, id }: SourceKey, job: Job): Promise<void> {
  await sql.rows(
    `WITH old AS (DELETE FROM api.commerceml_jobs WHERE ${OF_SOURCE} AND id < $3 AND asked_at < now() - interval '7 days')
     UPDATE api.commerceml_jobs SET status = $4, message = $5 WHERE id = $3`,
    [tenantId, id, job.id, job.status, storableText(job.message)],
  );
}

export async function inZone(sql: Sql, { local }: Stamp, timeZone: string): Promise<Date> {
  return only(await sql.rows<{ at: Date }>("SELECT $1::timestamp AT TIME ZONE $2 AS at", [local, timeZone]))
    .at;
}

export interface DatedFile {
  readonly digest: string;
  readonly hasPrices: boolean;
  readonly timeZone: string;
  readonly clockLeadMs: number;
  /** By its own date. */
  readonly datedAt: Date;
  /** A little later where several files share that date. */
  readonly countedAt: Date;
}

/** The time given to a file of the same content, and the most that 1C's clock has been ahead of ours. */
export async function readPrecedents(
  sql: Sql,
  { tenantId, id }: SourceKey,
  digest: string,
  timeZone: string,
): Promise<{ sameAt: Date | null; clockLeadMs: number }> {
  return only(
    await sql.rows<{ sameAt: Date | null; clockLeadMs: number }>(
      `SELECT min(counted_at) FILTER (WHERE digest = $3) AS "sameAt",
         coalesce(extract(epoch FROM max(clock_lead) FILTER (WHERE time_zone = $4)) * 1000, 0)::float8 AS "clockLeadMs"
       FROM api.commerceml_jobs WHERE ${OF_SOURCE}`,
      [tenantId, id, digest, timeZone],
    ),
  );
}

export async function countFilesDated(sql: Sql, { tenantId, id }: SourceKey, datedAt: Date): Promise<number> {
  const text = `SELECT count(*) AS files FROM api.commerceml_jobs WHERE ${OF_SOURCE} AND dated_at = $3`;
  return only(await sql.rows<{ files: number }>(text, [tenantId, id, datedAt])).files;
}

export async function saveDate(sql: Sql, jobId: number, file: DatedFile): Promise<void> {
  await sql.rows(
    `UPDATE api.commerceml_jobs SET (digest, has_prices, time_zone, clock_lead, dated_at, counted_at)
       = ($2, $3, $4, $5 * interval '1 ms', $6, $7) WHERE id = $1`,
    [jobId, file.digest, file.hasPrices, file.timeZone, file.clockLeadMs, file.datedAt, file.countedAt],
  );
}

/** The files of one upload may be imported in any order, so only those from before it count. */
export async function hasLaterPrices(
  sql: Sql,
  { tenantId, id }: SourceKey,
  countedAt: Date,
  arrivedAt: Date,
): Promise<boolean> {
  const text = `SELECT FROM api.commerceml_jobs
    WHERE ${OF_SOURCE} AND has_prices AND counted_at > $3 AND asked_at < $4 LIMIT 1`;
  return (await sql.rows(text, [tenantId, id, countedAt, arrivedAt])).length > 0;
}
