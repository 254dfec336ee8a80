// An import checks the whole file first, and then writes it in the background.
// One file sent twice at once, as by a double click, is one import, whichever replicas the two requests reach.

import { createHash } from "node:crypto";

import { databaseNow } from "@shelfsync/catalog";
import type { Permitted } from "@shelfsync/context";
import { Refusal, sleep } from "@shelfsync/runtime";

import { checkFile, type Upload } from "./check";
import type { Fetched } from "./fetched";
import { findDuplicate, lockImportStart, readImport, recordRefusal, recordStart } from "./import-queries";
import type { ImportQuery, ImportRecord } from "./schemas";
import { startWriting, type ImportContext } from "./write";

const POLL_MS = 100;

export async function importFile(
  context: ImportContext,
  tenantId: string,
  query: ImportQuery,
  bytes: Buffer,
  sender: { readonly caller: Permitted } | { readonly fetched: Fetched },
): Promise<ImportRecord> {
  const { database, signal } = context;
  const upload = { tenantId, query, bytes, arrivedAt: await databaseNow(database), ...sender };
  const { id, written } = await start(context, upload);
  if (!query.wait) return readImport(database, tenantId, id);
  if (written) await written;
  else
    while (!signal.aborted && (await readImport(database, tenantId, id)).status === "running")
      await sleep(POLL_MS, signal);
  const record = await readImport(database, tenantId, id);
  if (record.status === "done") return record;
  const detail = record.message ?? `${id} did not finish. Send the file again.`;
  throw new Refusal("unavailable", "import-failed", detail);
}

/** With no `written`, the upload is a duplicate, and another request is writing that import. */
async function start(
  context: ImportContext,
  upload: Upload,
): Promise<{ id: string; written?: Promise<void> }> {
  const { database } = context;
  const fingerprint = createHash("sha256").update(JSON.stringify(upload.query)).update(upload.bytes).digest();
  try {
    const checked = await checkFile(database, upload);
    const { id, isNew } = await database.transaction(async (sql) => {
      await lockImportStart(sql, upload.tenantId);
      const duplicate = await findDuplicate(sql, upload, fingerprint);
      return { id: duplicate ?? (await recordStart(sql, upload, fingerprint, checked)), isNew: !duplicate };
    });
    return isNew ? { id, written: startWriting(context, id, checked) } : { id };
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "file-refused")) throw error;
    // What a duplicate has written makes this file's counts seem old.
    const duplicate = await findDuplicate(database, upload, fingerprint);
    if (duplicate !== undefined) return { id: duplicate };
    await recordRefusal(database, upload, error);
    throw error;
  }
}
