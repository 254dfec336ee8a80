// api.import_profiles: the saved ways to read a seller's files. The view api.import_schedules adds when each is overdue.

import { columnsOf, only, readWarehouseKeepers, saveRows, type Sql } from "@shelfsync/catalog";
import { found, InputError } from "@shelfsync/runtime";
import type { z } from "zod";

import { profile, type Profile, type profileSettings } from "./schemas";

export const profileList = { from: "api.import_schedules", schema: profile, order: ["id"] };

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

export async function saveProfile(
  sql: Sql,
  tenantId: string,
  id: string,
  settings: z.output<typeof profileSettings>,
): Promise<Profile> {
  const warehouses = await readWarehouseKeepers(sql, tenantId);
  const unknown = settings.zeroMissingIn.find((name) => name !== settings.warehouse && !warehouses.has(name));
  if (unknown !== undefined)
    throw new InputError(`\`zeroMissingIn\` names ${unknown}, and there is no such warehouse.`);
  const row = { id, ...settings, endsWithLineBreak: false };
  await saveRows(sql, { name: "api.import_profiles", key: ["id"] }, tenantId, [row]);
  return readProfile(sql, tenantId, id);
}

export async function deleteProfile(sql: Sql, tenantId: string, id: string): Promise<{ id: string }> {
  const text = "DELETE FROM api.import_profiles WHERE (tenant_id, id) = ($1, $2) RETURNING id";
  return found((await sql.rows<{ id: string }>(text, [tenantId, id]))[0], `import profile ${id}`);
}

export async function countOverdueProfiles(sql: Sql): Promise<number> {
  const rows = await sql.rows<{ count: number }>(
    `SELECT count(*) FROM api.import_schedules
     WHERE overdue_at < now() AND tenant_id NOT IN (SELECT tenant_id FROM api.offboardings WHERE erased_at IS NOT NULL)`,
  );
  return only(rows).count;
}
