// A location is the marketplace's name for one of the seller's warehouses. A mapping says which of ours feeds it.

import * as catalog from "@shelfsync/catalog";
import type { AccountKey, AccountSql, WarehouseMapping } from "@shelfsync/catalog";
import { openAccount, type Context } from "@shelfsync/context";
import type { Location } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { InputError, Refusal } from "@shelfsync/runtime";

import { saveLocations } from "./queries";

/** Asks the marketplace, and remembers the answer for the checks before going live. */
export async function fetchLocations(context: Context, key: AccountKey): Promise<readonly Location[]> {
  const { account, link } = await openAccount(context, key);
  const locations = await marketplaceNamed(account.marketplace).directory(link).locations();
  await saveLocations(catalog.accountSql(context.database, key), locations);
  return locations;
}

export async function checkMappings(
  context: Context,
  key: AccountKey,
  mappings: readonly WarehouseMapping[],
): Promise<void> {
  const locations = (await fetchLocations(context, key)).map(({ id }) => id);
  const warehouses = [...(await catalog.readWarehouseKeepers(context.database, key.tenantId)).keys()];
  const list = (ids: string[]): string => ids.join(", ") || "none";
  for (const { warehouse, location } of mappings) {
    if (!warehouses.includes(warehouse))
      throw new InputError(`There is no warehouse ${warehouse}. The tenant has: ${list(warehouses)}.`);
    if (!locations.includes(location))
      throw new InputError(`There is no location ${location}. The account has: ${list(locations)}.`);
  }
}

export async function mapWarehouses(
  context: Context,
  key: AccountKey,
  mappings: readonly WarehouseMapping[],
): Promise<void> {
  await checkMappings(context, key, mappings);
  await catalog.replaceMappings(catalog.accountDatabase(context.database, key), mappings);
}

export async function requireMappings(db: AccountSql): Promise<WarehouseMapping[]> {
  const mappings = await catalog.readMappings(db);
  if (mappings.length > 0) return mappings;
  throw new Refusal("conflict", "no-mapping", "Map a warehouse first, as the offers' stock goes there.");
}
