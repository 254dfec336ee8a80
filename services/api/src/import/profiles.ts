import {
  columnsOf,
  pageOf,
  pageQuery,
  readPage,
  readWarehouseKeepers,
  saveRows,
  type Sql,
} from "@shelfsync/catalog";
import { found, InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { profile, profileSettings, type Profile } from "./schemas";

const PROFILES = { name: "api.import_profiles", key: ["id"] };

export interface StoredProfile extends Profile {
  /** Whether its last imported file was a CSV that ended with a line break. */
  readonly endsWithLineBreak: boolean;
}

export async function readProfile(sql: Sql, tenantId: string, id: string): Promise<StoredProfile> {
  const [stored] = await sql.rows<StoredProfile>(
    `SELECT ${columnsOf(profile)}, ends_with_line_break AS "endsWithLineBreak"
     FROM api.import_schedules WHERE (tenant_id, id) = ($1, $2)`,
    [tenantId, id],
  );
  return found(stored, `import profile ${id}`);
}

export const profileRoutes = [
  route("GET /tenants/:tenant/import-profiles", {
    summary: "List the saved ways to read a seller's files",
    query: pageQuery,
    reply: pageOf(profile),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        { from: "api.import_schedules", schema: profile, match: params, order: ["id"] },
        query,
      ),
  }),
  route("GET /tenants/:tenant/import-profiles/:profile", {
    summary: "Show an import profile",
    reply: profile,
    handle: ({ database, params }) => readProfile(database, params.tenant, params.profile),
  }),
  route("PUT /tenants/:tenant/import-profiles/:profile", {
    summary: "Save an import profile. A setting left out takes its default",
    body: profileSettings,
    reply: profile,
    async handle({ database, params: { tenant, profile: id }, body }) {
      const warehouses = await readWarehouseKeepers(database, tenant);
      const unknown = body.zeroMissingIn.find((name) => name !== body.warehouse && !warehouses.has(name));
      if (unknown !== undefined)
        throw new InputError(`\`zeroMissingIn\` names ${unknown}, and there is no such warehouse.`);
      await saveRows(database, PROFILES, tenant, [{ id, ...body, endsWithLineBreak: false }]);
      return readProfile(database, tenant, id);
    },
  }),
  route("DELETE /tenants/:tenant/import-profiles/:profile", {
    summary: "Delete an import profile",
    reply: z.object({ id: z.string() }),
    async handle({ database, params }) {
      const [deleted] = await database.rows<{ id: string }>(
        "DELETE FROM api.import_profiles WHERE (tenant_id, id) = ($1, $2) RETURNING id",
        [params.tenant, params.profile],
      );
      return found(deleted, `import profile ${params.profile}`);
    },
  }),
];
