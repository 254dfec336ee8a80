import { Readable } from "node:stream";

import {
  exportTenant,
  offboarding,
  offboardingRequest,
  readOffboarding,
  resealAll,
  restoreRequest,
  restoreRows,
  rotation,
  startOffboarding,
} from "@shelfsync/offboarding";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { operator } from "../http/needs";
import { Download, route } from "../http/route";

export const offboardingRoutes = [
  route("GET /tenants/:tenant/export", {
    summary:
      "Download all of a seller's data, without secrets: a line of JSON for each row, and a last one with `end`",
    needs: operator("orders", "prices"),
    reply: z.instanceof(Download),
    produces: "application/octet-stream",
    handle({ database, params }) {
      const lines = Readable.from(exportTenant(database, params.tenant), { objectMode: false });
      return Promise.resolve(new Download(lines, "shelfsync-export.ndjson"));
    },
  }),
  route("POST /tenants/:tenant/restore", {
    summary:
      "Add the rows of one table of a seller's export that are missing. Send the tables in the export's order",
    needs: operator("stock", "prices", "content"),
    body: restoreRequest,
    reply: z.object({
      restorable: z
        .boolean()
        .describe("False for orders, history and the like, which off-boarding does not delete"),
      added: z.int(),
    }),
    handle: ({ database, params, body }) => restoreRows(database, params.tenant, body),
  }),
  route("POST /tenants/:tenant/offboarding", {
    summary:
      "Off-board a seller: revoke its keys, detach its accounts, then erase its credentials and delete its products",
    needs: operator("stock", "prices", "content"),
    body: offboardingRequest,
    reply: offboarding,
    handle: ({ database, params, body }) => startOffboarding(database, params.tenant, body),
  }),
  route("GET /tenants/:tenant/offboarding", {
    summary: "Show how far a seller's off-boarding has come",
    needs: operator(),
    reply: offboarding,
    handle: ({ database, params }) => readOffboarding(database, params.tenant),
  }),
  route("POST /encryption/rotate", {
    summary: "Seal every secret again with the first of SHELFSYNC_ENCRYPTION_KEYS",
    needs: operator(),
    reply: rotation,
    async handle({ database, keyring }) {
      const tables = await resealAll(database, keyring);
      return { left: sumBy(tables, ({ left }) => left), tables };
    },
  }),
];
