import { readTenantIds } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { found } from "@shelfsync/runtime";
import { isPlainObject, mapValues, omitBy, uniqBy } from "es-toolkit";

import { sellerEntry, type SellerEntry } from "./file/schema";
import { writeYaml } from "./file/yaml";
import { readRuleSets } from "./queries";
import { withoutSet } from "./rule-sets";
import { readSeller } from "./stored";
import { child, merge, patchOf, valueAt, type Path } from "./tree";

/** A null `tenantId` gives every seller and every rule set. */
export async function exportRules(
  { database, settings, signal }: Context,
  tenantId: string | null,
  withListings: boolean,
): Promise<string> {
  const { ruleSets, followers } = await readRuleSets(database, tenantId);
  const sellers: Record<string, SellerEntry> = {};
  const leftOut: string[] = [];
  for (const id of tenantId === null ? await readTenantIds(database, null) : [tenantId]) {
    const ruleSet = followers.get(id);
    const seller = await readSeller(database, id, ruleSet, withListings ? "own" : "none");
    signal.throwIfAborted();
    // It was off-boarded a moment ago.
    if (!seller && tenantId === null) continue;
    const entry = shorten(withoutSet(found(seller, `tenant ${id}`), child(ruleSets, ruleSet ?? "") ?? {}));
    const unfit = unfitPaths(entry);
    sellers[id] = merge(entry, patchOf(unfit.map((path) => ({ path }))));
    leftOut.push(...unfit.map((path) => JSON.stringify([id, ...path].join("."))));
  }
  const comment = [
    settings.publicUrl
      ? ` yaml-language-server: $schema=${settings.publicUrl}/v1/config/schema.json`
      : " `shelfsync config schema` prints the JSON Schema of this file.",
    ...leftOut.map((path) => ` Left out, as a file cannot hold its stored value: ${path}`),
  ].join("\n");
  return writeYaml({ ruleSets, sellers }, comment, signal);
}

/** Plain SQL can store what a file may not hold, such as an empty name, or what it would be read back as another. */
function unfitPaths(entry: SellerEntry): Path[] {
  const refused = (sellerEntry.safeParse(entry).error?.issues ?? []).map(({ path }) => {
    const keys = path.map(String);
    const list = keys.findIndex((_key, at) => Array.isArray(valueAt(entry, keys.slice(0, at))));
    return list < 0 ? keys : keys.slice(0, list);
  });
  return uniqBy(entry.name === entry.name?.trim() ? refused : [...refused, ["name"]], (path) =>
    path.join("\n"),
  );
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
