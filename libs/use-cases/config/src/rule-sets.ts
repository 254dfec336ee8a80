// A rule set is a template. Its values are copied into each seller's own settings, so the bridge knows nothing of
// sets, and a seller differs from its set wherever its value is another.

import { isEqual, mapValues, pick } from "es-toolkit";

import type { RuleSet, SellerEntry, SellerSettings } from "./file/schema";
import { child, differences, merge, patchOf, valueAt, type Difference } from "./tree";

/** The set as an entry for this seller. */
export function entryOf(set: RuleSet, { accounts }: SellerSettings): SellerEntry {
  return {
    ...pick(set, ["stockPolicy", "splitSafety"]),
    accounts: mapValues(accounts, ({ marketplace }, id) =>
      merge(set.everyAccount ?? {}, child(set.marketplaces, marketplace) ?? {}, ["accounts", id]),
    ),
  };
}

/** A rule that a set deletes is one that the seller lacks. */
export const isSame = (a: unknown, b: unknown): boolean => isEqual(a ?? null, b ?? null);

/** What a change of its set changes for a seller: each new value, but where the seller differed from the old one. */
export function followed(before: RuleSet, after: RuleSet, seller: SellerSettings): Difference[] {
  return differences(entryOf(before, seller), entryOf(after, seller)).filter(
    ({ path, from, to }) => to !== undefined && (from === undefined || holds(seller, path, from)),
  );
}

/** Whether the seller has all that `value` gives at `path`. */
function holds(seller: SellerSettings, path: readonly string[], value: unknown): boolean {
  return differences(undefined, value, path).every((leaf) => isSame(valueAt(seller, leaf.path), leaf.to));
}

/** The seller's entry without what its set gives. Where it lacks something of the set's, it says null. */
export function withoutSet(seller: SellerSettings, set: RuleSet): SellerEntry {
  const cuts = differences(undefined, entryOf(set, seller)).map(({ path, to }) => {
    const own = valueAt(seller, path);
    return { path, to: isSame(own, to) ? undefined : (own ?? null) };
  });
  return merge<SellerEntry>(seller as SellerEntry, patchOf(cuts));
}
