import { readTenantIds } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { found } from "@shelfsync/runtime";
import { isPlainObject, mapValues, omitBy } from "es-toolkit";

import type { SellerEntry } from "./file/schema";
import { writeYaml } from "./file/yaml";
import { readRuleSets } from "./queries";
import { withoutSet } from "./rule-sets";
import { readSeller } from "./stored";
import { child } from "./tree";

/** A null `tenantId` gives every seller and every rule set. */
export async function exportRules(
  { database, settings, signal }: Context,
  tenantId: string | null,
  withListings: boolean,
): Promise<string> {
  const { ruleSets, followers } = await readRuleSets(database, tenantId);
  const sellers: Record<string, SellerEntry> = {};
  for (const id of tenantId === null ? await readTenantIds(database, null) : [tenantId]) {
    const ruleSet = followers.get(id);
    const seller = found(
      await readSeller(database, id, ruleSet, withListings ? "own" : "none"),
      `tenant ${id}`,
    );
    sellers[id] = shorten(withoutSet(seller, child(ruleSets, ruleSet ?? "") ?? {}));
  }
  const comment = settings.publicUrl
    ? ` yaml-language-server: $schema=${settings.publicUrl}/v1/config/schema.json`
    : " `shelfsync config schema` prints the JSON Schema of this file.";
  return writeYaml({ ruleSets, sellers }, comment, signal);
}

const withoutEmpty = <Value>(values: Readonly<Record<string, Value>> = {}): Record<string, Value> =>
  omitBy(values, (value) => isPlainObject(value) && Object.keys(value).length === 0) as Record<string, Value>;

/** Of a listing, only what is its own. */
function shorten(entry: SellerEntry): SellerEntry {
  const accounts = mapValues(entry.accounts ?? {}, ({ tags, brands, listings = {}, ...account }) => ({
    ...account,
    ...withoutEmpty({
      tags: withoutEmpty(tags),
      brands: withoutEmpty(brands),
      listings: mapValues(listings, (listing) =>
        omitBy(listing, (value) => value === null || value === false),
      ),
    }),
  }));
  return withoutEmpty({ ...entry, accounts });
}
