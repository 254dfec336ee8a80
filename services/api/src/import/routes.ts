import { flag, pageOf, pageQuery, readPage, slug } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { MAX_FILE_BYTES } from "@shelfsync/import";
import { found, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { checkFile } from "./check";
import { exportRoutes } from "./exports";
import { profileRoutes } from "./profiles";
import { readImport, recordRefusal, recordStart } from "./records";
import { fileQuery, importRecord, preview, type FileQuery } from "./schemas";
import { awaitEnd, findTwin, noteSending, recordOnce, type Sending } from "./twins";
import { startWriting } from "./write";

const upload = z.instanceof(Buffer);

/** With no `written`, it is the import of a twin request. */
async function start(
  context: Context,
  sending: Sending,
  query: FileQuery,
  bytes: Buffer,
): Promise<{ id: string; written?: Promise<void> }> {
  const { database } = context;
  const tenant = sending.tenantId;
  try {
    const checked = await checkFile(database, tenant, bytes, query);
    const { id, isNew } = await recordOnce(database, sending, (sql) =>
      recordStart(sql, tenant, query, checked),
    );
    return isNew ? { id, written: startWriting(context, { id, tenant, checked }) } : { id };
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "file-refused")) throw error;
    // What a twin has written makes this file's counts look old.
    const twin = await findTwin(database, sending);
    if (twin !== undefined) return { id: twin };
    await recordRefusal(database, tenant, query, error);
    throw error;
  }
}

export const importRoutes = [
  route("POST /tenants/:tenant/imports/preview", {
    summary: "Check a CSV or XLSX file and say what it would change. Nothing is written",
    query: fileQuery,
    body: upload,
    uploadBytes: MAX_FILE_BYTES,
    reply: preview,
    async handle({ database, params: { tenant }, query, body }) {
      const { file, counts, currency, newWarehouses, notices } = await checkFile(
        database,
        tenant,
        body,
        query,
      );
      return {
        ...counts,
        currency,
        newWarehouses,
        columns: file.columns,
        notices,
        rows: file.rows,
      };
    },
  }),
  route("POST /tenants/:tenant/imports", {
    summary: "Import a CSV or XLSX file. The reply comes once all of it is checked, and the writing goes on",
    query: fileQuery.extend({
      fileName: z.string().max(255).optional().describe("For the list of imports"),
      wait: flag.optional().describe("Reply only when it is written"),
    }),
    body: upload,
    uploadBytes: MAX_FILE_BYTES,
    reply: importRecord,
    async handle(call) {
      const { database, query, body } = call;
      const { tenant } = call.params;
      const sending = await noteSending(database, tenant, query, body);
      const { id, written } = await start(call, sending, query, body);
      if (query.wait) await (written ?? awaitEnd(database, tenant, id, call.signal));
      const record = found(await readImport(database, tenant, id), `import ${id}`);
      if (query.wait && record.status !== "done")
        throw new Refusal(
          "unavailable",
          "import-failed",
          record.message ?? `${id} did not finish. Send the file again.`,
        );
      return record;
    },
  }),
  route("GET /tenants/:tenant/imports", {
    summary: "List imports, newest first",
    query: pageQuery.extend({ profile: slug.optional() }),
    reply: pageOf(importRecord),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        {
          from: "api.imports",
          schema: importRecord,
          match: { ...params, profile: query.profile },
          order: ["startedAt", "id"],
          descending: true,
        },
        query,
      ),
  }),
  route("GET /tenants/:tenant/imports/:import", {
    summary: "Show an import and its progress",
    reply: importRecord,
    handle: async ({ database, params }) =>
      found(await readImport(database, params.tenant, params.import), `import ${params.import}`),
  }),
  ...profileRoutes,
  ...exportRoutes,
];
