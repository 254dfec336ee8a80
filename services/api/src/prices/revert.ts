import {
  readAffectedListings,
  readLinesSoldSince,
  readPriceChanges,
  readPriceState,
  revertPriceChange,
  type Sql,
} from "@shelfsync/catalog";
import { approveRestored, priceTargets } from "@shelfsync/ledger";
import { MARKETPLACES } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";

const outcome = z.object({
  reverted: z.int(),
  skipped: z.int().describe("Rows where all that the change moved was edited since, or reverted before"),
  orders: z.array(
    z.object({
      account: z.string(),
      order: z.string(),
      placedAt: z.date(),
      sku: z.string(),
      quantity: z.int(),
      unitPriceMinor: z.int().nullable(),
      currency: z.string().nullable(),
    }),
  ),
});

export const revertRoutes = [
  route("GET /tenants/:tenant/price-changes", {
    summary: "List the latest 50 imports and edits of prices and price rules, within 90 days",
    reply: z.object({
      items: z.array(
        z.object({ change: z.string(), at: z.date(), actor: z.string(), tables: z.string(), rows: z.int() }),
      ),
    }),
    handle: async ({ database, params }) => ({ items: await readPriceChanges(database, params.tenant) }),
  }),
  route("POST /tenants/:tenant/price-changes/:change/revert", {
    summary: "Undo one change's prices, and list the orders taken since",
    reply: outcome,
    handle: ({ database, params }) =>
      database.transaction((sql) => revert(sql, params.tenant, params.change)),
  }),
];

async function revert(sql: Sql, tenantId: string, change: string): Promise<z.infer<typeof outcome>> {
  const [listed] = await readPriceChanges(sql, tenantId, change);
  if (!listed) throw new InputError(`${change} changed none of ${tenantId}'s prices.`);
  const listings = await readAffectedListings(sql, tenantId, change);
  const skus = [...new Set(listings.map(({ sku }) => sku))].map((sku) => ({ tenantId, sku }));
  const prices = async (): Promise<ReturnType<typeof priceTargets>> =>
    priceTargets(await readPriceState(sql, skus), MARKETPLACES);

  const before = await prices();
  const reverted = await revertPriceChange(sql, tenantId, change);
  await approveRestored(sql, { tenantId, change }, { before, after: await prices() });
  return {
    reverted,
    skipped: listed.rows - reverted,
    orders: await readLinesSoldSince(sql, tenantId, listings, listed.at),
  };
}
