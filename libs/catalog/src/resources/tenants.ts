import { z } from "zod";

import { only, type Sql } from "../database";
import { currency, slug } from "../fields";
import { readPage, type pageQuery } from "../sql/paging";
import { namingKey } from "../sql/refusal";
import { columnsOf, updateRows } from "../sql/tables";

const name = z.string().trim().min(1).max(200);
const timeZone = z.string().max(100).describe("Such as Europe/Moscow");
const allocation = {
  stockPolicy: z
    .enum(["mirror", "split"])
    .describe("Whether every channel shows scarce stock, or each gets a share"),
  splitSafety: z.int().min(0).max(100).describe("From the most sales to the least overselling"),
};

export const tenant = z.object({
  id: z.string(),
  name: z.string(),
  currency: z.string(),
  timeZone,
  ...allocation,
});
export const newTenant = z.strictObject({ id: slug, name, currency, timeZone: timeZone.default("UTC") });
export const tenantChange = z.strictObject({ name, timeZone, ...allocation }).partial();
type Tenant = z.infer<typeof tenant>;

export async function readTenant(sql: Sql, id: string): Promise<Tenant> {
  return only(await sql.rows<Tenant>(`SELECT ${columnsOf(tenant)} FROM catalog.tenants WHERE id = $1`, [id]));
}

/** A null `id` lists them all. */
export function listTenants(
  sql: Sql,
  id: string | null,
  page: z.output<typeof pageQuery>,
): Promise<{ items: Tenant[]; next: string | null }> {
  return readPage(sql, { from: "catalog.tenants", schema: tenant, match: { id }, order: ["id"] }, page);
}

/** It starts with the warehouse `main`. */
export async function createTenant(sql: Sql, given: z.output<typeof newTenant>): Promise<Tenant> {
  await sql
    .rows(
      `WITH added AS (INSERT INTO catalog.tenants (id, name, currency, time_zone) VALUES ($1, $2, $3, $4) RETURNING id)
     INSERT INTO catalog.warehouses (tenant_id, id) SELECT id, 'main' FROM added`,
      [given.id, given.name, given.currency, given.timeZone],
    )
    .catch(namingKey(given.id));
  return readTenant(sql, given.id);
}

export async function changeTenant(
  sql: Sql,
  id: string,
  change: z.output<typeof tenantChange>,
): Promise<Tenant> {
  return only(await updateRows(sql, "catalog.tenants", tenant, { id }, change));
}
