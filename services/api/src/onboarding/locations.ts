import {
  code,
  readAccount,
  readWarehouseKeepers,
  saveRows,
  type AccountKey,
  type Sql,
} from "@shelfsync/catalog";
import { openAccount, type Context } from "@shelfsync/context";
import type { Location } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { keyOf } from "./accounts";

export const location = z.object({ id: z.string(), name: z.string() });

const mapping = z.strictObject({
  warehouse: code,
  location: code,
  priority: z.int32().default(0).describe("Orders reserve from the lowest number first"),
});
type Mapping = z.output<typeof mapping>;
const mappings = z.object({ items: z.array(mapping) });

export async function saveLocations(
  sql: Sql,
  { tenantId, account }: AccountKey,
  locations: readonly Location[],
): Promise<void> {
  await sql.rows(
    `WITH gone AS (DELETE FROM api.locations WHERE (tenant_id, account) = ($1, $2) AND id <> ALL($3))
     INSERT INTO api.locations SELECT DISTINCT ON (id) $1, $2, id, name FROM unnest($3::text[], $4::text[]) AS n(id, name)
     ON CONFLICT (tenant_id, account, id) DO UPDATE SET name = excluded.name`,
    [tenantId, account, locations.map(({ id }) => id), locations.map(({ name }) => name)],
  );
}

/** Asks the marketplace, and remembers the answer for the checks before going live. */
export async function fetchLocations(context: Context, key: AccountKey): Promise<readonly Location[]> {
  const { account, link } = await openAccount(context, key);
  const locations = await marketplaceNamed(account.marketplace).directory(link).locations();
  await saveLocations(context.database, key, locations);
  return locations;
}

export function readMappings(sql: Sql, { tenantId, account }: AccountKey): Promise<Mapping[]> {
  return sql.rows(
    "SELECT warehouse, location, priority FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2) ORDER BY priority, warehouse",
    [tenantId, account],
  );
}

export const locationRoutes = [
  route("GET /tenants/:tenant/accounts/:account/locations", {
    summary: "Ask the marketplace for the seller's warehouses there",
    reply: z.object({ items: z.array(location) }),
    handle: async (call) => ({ items: await fetchLocations(call, keyOf(call.params)) }),
  }),
  route("GET /tenants/:tenant/accounts/:account/warehouse-mappings", {
    summary: "Show which warehouse feeds which location",
    reply: mappings,
    async handle({ database, params }) {
      await readAccount(database, params);
      return { items: await readMappings(database, keyOf(params)) };
    },
  }),
  route("PUT /tenants/:tenant/accounts/:account/warehouse-mappings", {
    summary: "Replace the mappings. On a live account, a location that loses its last one is set to zero",
    body: z.strictObject({
      items: z
        .array(mapping)
        .max(1000)
        .refine(
          (items) => new Set(items.map(({ warehouse }) => warehouse)).size === items.length,
          "a warehouse feeds only one location of an account",
        ),
    }),
    reply: mappings,
    async handle(call) {
      const { database, params, body } = call;
      const locations = (await fetchLocations(call, keyOf(params))).map(({ id }) => id);
      const warehouses = [...(await readWarehouseKeepers(database, params.tenant)).keys()];
      for (const item of body.items) {
        if (!warehouses.includes(item.warehouse))
          throw new InputError(
            `There is no warehouse ${item.warehouse}. The tenant has: ${warehouses.join(", ") || "none"}.`,
          );
        if (!locations.includes(item.location))
          throw new InputError(
            `There is no location ${item.location}. The account has: ${locations.join(", ") || "none"}.`,
          );
      }
      await database.transaction(async (sql) => {
        await sql.rows(
          "DELETE FROM catalog.warehouse_mappings WHERE (tenant_id, account) = ($1, $2) AND warehouse <> ALL($3)",
          [params.tenant, params.account, body.items.map(({ warehouse }) => warehouse)],
        );
        const rows = body.items.map((item) => ({ ...item, account: params.account }));
        await saveRows(
          sql,
          { name: "catalog.warehouse_mappings", key: ["account", "warehouse"] },
          params.tenant,
          rows,
        );
      });
      return body;
    },
  }),
];
