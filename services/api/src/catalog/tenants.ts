import {
  columnsOf,
  currency,
  only,
  pageOf,
  pageQuery,
  readPage,
  slug,
  updateRows,
  type Sql,
} from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";

const name = z.string().trim().min(1).max(200);
const timeZone = z.string().max(100).describe("Such as Europe/Moscow");
const allocation = {
  stockPolicy: z
    .enum(["mirror", "split"])
    .describe("Whether every channel shows scarce stock, or each gets a share"),
  splitSafety: z.int().min(0).max(100).describe("From the most sales to the least overselling"),
};
const tenant = z.object({ id: z.string(), name: z.string(), currency: z.string(), timeZone, ...allocation });
type Tenant = z.infer<typeof tenant>;

export async function readTenant(sql: Sql, id: string): Promise<Tenant> {
  return only(await sql.rows<Tenant>(`SELECT ${columnsOf(tenant)} FROM catalog.tenants WHERE id = $1`, [id]));
}

export const tenantRoutes = [
  route("GET /tenants", {
    summary: "List sellers",
    query: pageQuery,
    reply: pageOf(tenant),
    handle: ({ database, caller, query }) =>
      readPage(
        database,
        { from: "catalog.tenants", schema: tenant, match: { id: caller.tenantId }, order: ["id"] },
        query,
      ),
  }),
  route("POST /tenants", {
    summary: "Add a seller, with the warehouse `main`",
    access: "operator",
    body: z.strictObject({ id: slug, name, currency, timeZone: timeZone.default("UTC") }),
    reply: tenant,
    async handle({ database, body }) {
      await database.rows(
        `WITH added AS (INSERT INTO catalog.tenants (id, name, currency, time_zone) VALUES ($1, $2, $3, $4) RETURNING id)
         INSERT INTO catalog.warehouses (tenant_id, id) SELECT id, 'main' FROM added`,
        [body.id, body.name, body.currency, body.timeZone],
      );
      return readTenant(database, body.id);
    },
  }),
  route("GET /tenants/:tenant", {
    summary: "Show a seller",
    reply: tenant,
    handle: ({ database, params }) => readTenant(database, params.tenant),
  }),
  route("PATCH /tenants/:tenant", {
    summary: "Change a seller's settings",
    body: z.strictObject({ name, timeZone, ...allocation }).partial(),
    reply: tenant,
    handle: async ({ database, params, body }) =>
      only(await updateRows(database, "catalog.tenants", tenant, { id: params.tenant }, body)),
  }),
];
