import { slug } from "@shelfsync/catalog";
import { requirePermissions } from "@shelfsync/context";
import { MAX_FILE_BYTES } from "@shelfsync/import";
import * as imports from "@shelfsync/importing";
import { requireProfileUsers } from "@shelfsync/sources";
import { z } from "zod";

import { byContent } from "../http/needs";
import { route } from "../http/route";
import { paged } from "./paged";

const upload = { body: z.instanceof(Buffer), uploadBytes: MAX_FILE_BYTES };

export const importRoutes = [
  route("POST /tenants/:tenant/imports/preview", {
    summary:
      "Check a CSV, XLSX, XLS, YML or CommerceML file and say what it would change. Nothing is written",
    needs: byContent("stock", "prices", "content"),
    query: imports.fileQuery,
    ...upload,
    reply: imports.preview,
    handle: ({ database, caller, params, query, body }) =>
      imports.previewFile(database, caller, params.tenant, query, body),
  }),
  route("POST /tenants/:tenant/imports", {
    summary:
      "Import a CSV, XLSX, XLS, YML or CommerceML file. The reply comes once all of it is checked, and the writing goes on",
    needs: byContent("stock", "prices", "content"),
    query: imports.importQuery,
    ...upload,
    reply: imports.importRecord,
    handle: (call) =>
      imports.importFile(call, call.params.tenant, call.query, call.body, { caller: call.caller }),
  }),
  route("GET /tenants/:tenant/imports", {
    summary: "List imports, newest first",
    needs: "any-key",
    ...paged(imports.importList, { profile: slug.optional(), source: slug.optional() }),
  }),
  route("GET /tenants/:tenant/imports/:import", {
    summary: "Show an import and its progress",
    needs: "any-key",
    reply: imports.importRecord,
    handle: ({ database, params }) => imports.readImport(database, params.tenant, params.import),
  }),
  route("GET /tenants/:tenant/import-profiles", {
    summary: "List the saved ways to read a seller's files",
    needs: "any-key",
    ...paged(imports.profileList),
  }),
  route("GET /tenants/:tenant/import-profiles/:profile", {
    summary: "Show an import profile",
    needs: "any-key",
    reply: imports.profile,
    handle: ({ database, params }) => imports.readProfile(database, params.tenant, params.profile),
  }),
  route("PUT /tenants/:tenant/import-profiles/:profile", {
    summary: "Save an import profile. A setting left out takes its default",
    needs: byContent("settings"),
    body: imports.profileSettings,
    reply: imports.profile,
    async handle({ database, caller, params, body }) {
      if (body.zeroMissingIn.length > 0) requirePermissions(caller, ["stock"], "Setting `zeroMissingIn`");
      await requireProfileUsers(database, caller, params.tenant, params.profile);
      return imports.saveProfile(database, params.tenant, params.profile, body);
    },
  }),
  route("DELETE /tenants/:tenant/import-profiles/:profile", {
    summary: "Delete an import profile",
    needs: "settings",
    reply: z.object({ id: z.string() }),
    handle: ({ database, params }) => imports.deleteProfile(database, params.tenant, params.profile),
  }),
];
