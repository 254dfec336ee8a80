// From the stored settings and a file to the settings that applying it gives. Pure.

import { KINDS } from "@shelfsync/sources";
import { isEqual, mapValues, omitBy, sortBy } from "es-toolkit";

import { checkEntry, checkOutcome, checkSet, checkSetAmounts, type Remark, type SetUser } from "./checks";
import type {
  AccountSettings,
  ProductRuleSettings,
  RuleSet,
  RulesFile,
  SellerEntry,
  SellerSettings,
} from "./file/schema";
import { entryOf, followed, isSame } from "./rule-sets";
import type { SellerProposal } from "./run";
import { child, differences, merge, patchOf, valueAt, type Path } from "./tree";

export interface Stored {
  readonly ruleSets: Readonly<Record<string, RuleSet>>;
  /** The set of every seller that follows one. */
  readonly followers: ReadonlyMap<string, string>;
  /** The accounts of all those sellers. */
  readonly setUsers: readonly SetUser[];
  /** Those that the plan covers. */
  readonly sellers: ReadonlyMap<string, SellerSettings>;
}

export interface SetProposal {
  readonly name: string;
  readonly before?: RuleSet;
  readonly after?: RuleSet;
}

export interface Proposal {
  readonly ruleSets: readonly SetProposal[];
  readonly sellers: readonly SellerProposal[];
  readonly notes: readonly Remark[];
  readonly errors: readonly Remark[];
}

export const MODES = ["stockMode", "priceMode", "contentMode"] as const;

/** The sellers that the file names, and those that follow a set which it names. */
export function sellersOf(file: RulesFile, followers: Stored["followers"]): string[] {
  const following = [...followers].filter(([, name]) => child(file.ruleSets, name) !== undefined);
  return [...new Set([...Object.keys(file.sellers ?? {}), ...following.map(([id]) => id)])].sort();
}

export function propose(stored: Stored, file: RulesFile): Proposal {
  const [notes, errors]: [Remark[], Remark[]] = [[], []];
  const setAfter = (name: string): RuleSet | undefined => {
    const [before, given] = [child(stored.ruleSets, name), child(file.ruleSets, name)];
    return given === undefined ? before : (merge(before, given) ?? undefined);
  };

  const changedSets = Object.keys(file.ruleSets ?? {}).filter(
    (name) => !isEqual(child(stored.ruleSets, name), setAfter(name)),
  );
  // Each of its followers would repeat a set's error, and have no line for it.
  errors.push(...changedSets.flatMap((name) => checkSet(name, setAfter(name) ?? {})));
  if (errors.length > 0) return { ruleSets: [], sellers: [], notes, errors };

  const sellers = [...stored.sellers].flatMap(([tenantId, before]) => {
    const entry = child(file.sellers, tenantId) ?? {};
    const at = ["sellers", tenantId];
    const name = entry.ruleSet === undefined ? before.ruleSet : entry.ruleSet;
    const set = name === null ? {} : setAfter(name);
    const faults = checkEntry(entry, before, at);
    if (!set)
      faults.push({
        path: [...at, "ruleSet"],
        text: `${tenantId} would follow ${name}, and there is no such set`,
      });
    errors.push(...faults);
    if (!set || faults.length > 0) return [];

    const former = (name !== null && name === before.ruleSet && child(stored.ruleSets, name)) || {};
    const fromSet = entry.ruleSet ? entryOf(set, before) : patchOf(followed(former, set, before));
    const after = settle(before, merge(merge(before, fromSet), entry));
    errors.push(...checkOutcome(before, after, at));
    notes.push(
      ...keptDifferences({ tenantId, before, after }, former, set),
      ...takenOutOfLive(entry, after, at),
    );
    return [{ tenantId, before, after }];
  });

  const ruleSets = changedSets.flatMap((name) => {
    const [before, after] = [child(stored.ruleSets, name), setAfter(name)];
    const path = ["ruleSets", name];
    const waiting = [...stored.followers].filter(([id, set]) => set === name && !stored.sellers.has(id));
    // Stored now, it would make the others seem to differ from it on purpose, and they would never follow.
    if (waiting.length === 0) return [{ name, before, after }];
    notes.push({
      path,
      text: `${name} is saved once this file goes to its other ${waiting.length} seller(s)`,
    });
    return [];
  });
  for (const [name, users] of Map.groupBy(setUsersAfter(stored, sellers), ({ ruleSet }) => ruleSet)) {
    if (name === null) continue;
    const faults = checkSetAmounts(name, setAfter(name) ?? {}, users);
    const joining = sellers.find(({ before, after }) => after.ruleSet === name && before.ruleSet !== name);
    if (changedSets.includes(name)) errors.push(...faults);
    else if (joining)
      errors.push(...faults.map(({ text }) => ({ path: ["sellers", joining.tenantId, "ruleSet"], text })));
  }
  return { ruleSets, sellers, notes, errors };
}

/** Also of the followers that the file does not name. */
const setUsersAfter = (stored: Stored, sellers: readonly SellerProposal[]): SetUser[] => [
  ...stored.setUsers.filter(({ tenantId }) => !stored.sellers.has(tenantId)),
  ...sellers.flatMap(({ tenantId, after: { ruleSet, currency, accounts } }) =>
    Object.values(accounts).map(({ marketplace }) => ({ tenantId, ruleSet, currency, marketplace })),
  ),
];

function takenOutOfLive(entry: SellerEntry, after: SellerSettings, at: Path): Remark[] {
  return differences({}, { accounts: entry.accounts })
    .filter(({ path, to }) => to === "live" && valueAt(after, path) === null)
    .map(({ path }) => ({
      path: [...at, ...path],
      text: "This listing leaves live together with its account",
    }));
}

/** A new value of a set has no effect on a seller that has its own, which is easy to miss in a long file. */
function keptDifferences({ tenantId, after }: SellerProposal, former: RuleSet, set: RuleSet): Remark[] {
  const kept = differences(entryOf(former, after), entryOf(set, after))
    .flatMap(({ path, to }) => differences(undefined, to, path))
    .filter(({ path, to }) => !isSame(valueAt(after, path), to));
  const [first] = kept;
  if (!first) return [];
  const others = kept.length > 1 ? ` and ${kept.length - 1} more` : "";
  const text = `${tenantId} keeps its own ${first.path.join(".")}${others}. To follow ${after.ruleSet}, its entry must name that set and leave such values out`;
  return [{ path: ["sellers", tenantId, ...first.path], text }];
}

/** The settings as they would be read back once written. */
export function settle(before: SellerSettings, merged: SellerSettings | SellerEntry): SellerSettings {
  const seller = merged as SellerSettings;
  return {
    ...seller,
    holidays: sortBy(seller.holidays, ["startsAt"]),
    accounts: mapValues(seller.accounts, (account, id) => settleAccount(before.accounts[id], account)),
    sources: mapValues(seller.sources, (source, id) => settleSource(before.sources[id], source)),
  };
}

type SourceSettings = SellerSettings["sources"][string];

/** Saving a source gives each setting that it lacks its default. */
function settleSource(before: SourceSettings | undefined, source: SourceSettings): SourceSettings {
  const given = withoutNulls(source);
  if (isEqual(given, withoutNulls(before ?? null))) return given;
  return withoutNulls(KINDS[String(given.kind)]?.settings.safeParse(given).data ?? given);
}

const withoutNulls = <Value>(values: Readonly<Record<string, Value | null>> | null): Record<string, Value> =>
  omitBy(values ?? {}, (value) => value === null) as Record<string, Value>;

function settleAccount(before: AccountSettings | undefined, account: AccountSettings): AccountSettings {
  const rules = (all: AccountSettings["tags"]): Record<string, ProductRuleSettings> =>
    omitBy(mapValues(all, withoutNulls), (rule) => Object.keys(rule).length === 0) as never;
  // G11: an account that is set to anything but live takes its listings out of live.
  const left = MODES.filter((mode) => account[mode] !== "live" && account[mode] !== before?.[mode]);
  return {
    ...account,
    markupBands: sortBy(account.markupBands, ["fromMinor"]),
    mappings: sortBy(account.mappings, ["priority", "warehouse"]),
    tags: rules(account.tags),
    brands: rules(account.brands),
    listings: mapValues(account.listings, (listing) => ({
      ...listing,
      ...Object.fromEntries(left.filter((mode) => listing[mode] === "live").map((mode) => [mode, null])),
    })),
  };
}
