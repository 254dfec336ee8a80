// One file sent twice at once, as by a double click, is one import, whichever replicas the two requests reach.

import { createHash } from "node:crypto";

import { databaseNow, type Database, type Sql } from "@shelfsync/catalog";
import { sleep } from "@shelfsync/runtime";

import { readImport } from "./records";

/** A file that is sent again any later is meant, and may follow an import whose process was lost. */
const AT_ONCE = "interval '2 seconds'";
const LOOK_AGAIN_MS = 100;

export interface Sending {
  readonly tenantId: string;
  readonly fingerprint: Buffer;
  readonly arrivedAt: Date;
}

export async function noteSending(
  sql: Sql,
  tenantId: string,
  options: object,
  bytes: Buffer,
): Promise<Sending> {
  const arrivedAt = await databaseNow(sql);
  const fingerprint = createHash("sha256").update(JSON.stringify(options)).update(bytes).digest();
  return { tenantId, fingerprint, arrivedAt };
}

/** The seller's latest import, if it is of the same file and had not ended when this one arrived. */
export async function findTwin(
  sql: Sql,
  { tenantId, fingerprint, arrivedAt }: Sending,
): Promise<string | undefined> {
  const [twin] = await sql.rows<{ id: string }>(
    `SELECT id FROM (
       SELECT * FROM api.imports WHERE tenant_id = $1 AND started_at > $3::timestamptz - ${AT_ONCE} AND status <> 'refused'
       ORDER BY started_at DESC LIMIT 1) latest
     WHERE fingerprint = $2 AND (status = 'running' OR (status = 'done' AND ended_at > $3::timestamptz + interval '1 ms'))`,
    [tenantId, fingerprint, arrivedAt],
  );
  return twin?.id;
}

/** Runs `record`, which adds an import and gives its id, unless the sending has a twin. */
export function recordOnce(
  database: Database,
  sending: Sending,
  record: (sql: Sql) => Promise<string>,
): Promise<{ id: string; isNew: boolean }> {
  return database.transaction(async (sql) => {
    await sql.rows("SELECT pg_advisory_xact_lock(hashtextextended('import-start:' || $1, 0))", [
      sending.tenantId,
    ]);
    const twin = await findTwin(sql, sending);
    if (twin !== undefined) return { id: twin, isNew: false };
    const id = await record(sql);
    await sql.rows("UPDATE api.imports SET fingerprint = $2 WHERE id = $1", [id, sending.fingerprint]);
    return { id, isNew: true };
  });
}

/** For an import that another request is writing. */
export async function awaitEnd(sql: Sql, tenantId: string, id: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await readImport(sql, tenantId, id))?.status === "running")
    await sleep(LOOK_AGAIN_MS, signal);
}
