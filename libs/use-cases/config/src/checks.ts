// What can be wrong with a file that fits the schema. Pure.

import { KINDS } from "@shelfsync/sources";
import { isEqual, uniq } from "es-toolkit";

import type { AccountSettings, RuleSet, SellerEntry, SellerSettings } from "./file/schema";
import { child, type Path } from "./tree";

export interface Remark {
  /** In the file. */
  readonly path: Path;
  readonly text: string;
}

const when = (isWrong: unknown, path: Path, text: string): Remark[] => (isWrong ? [{ path, text }] : []);

/** A file changes what exists. It adds no account, listing, warehouse or source. */
export function checkEntry(entry: SellerEntry, seller: SellerSettings, at: Path): Remark[] {
  const unknown = (path: Path, given: object | undefined, known: object, noun: string, hint = ""): Remark[] =>
    Object.keys(given ?? {}).flatMap((id) =>
      when(!Object.hasOwn(known, id), [...path, id], `there is no such ${noun}${hint}`),
    );
  const fixed = (path: Path, given: string | undefined, stored: string): Remark[] =>
    when((given ?? stored) !== stored, path, `it is ${stored}, and cannot be changed`);
  return [
    ...fixed([...at, "currency"], entry.currency, seller.currency),
    ...unknown([...at, "warehouses"], entry.warehouses, seller.warehouses, "warehouse"),
    ...unknown([...at, "accounts"], entry.accounts, seller.accounts, "account", ", or it is detached"),
    ...unknown(
      [...at, "sources"],
      entry.sources,
      seller.sources,
      "source",
      ". Add it with `source add` first",
    ),
    ...Object.entries(entry.accounts ?? {}).flatMap(([id, given]) => {
      const [account, path] = [child(seller.accounts, id), [...at, "accounts", id]];
      if (!account) return [];
      return [
        ...fixed([...path, "marketplace"], given.marketplace, account.marketplace),
        ...unknown([...path, "listings"], given.listings, account.listings, "listing"),
        ...(given.mappings ?? []).flatMap(({ warehouse }, index) =>
          when(
            !child(seller.warehouses, warehouse),
            [...path, "mappings", `${index}`],
            `there is no warehouse ${warehouse}`,
          ),
        ),
      ];
    }),
    ...Object.entries(entry.sources ?? {}).flatMap(([id, given]) => {
      const [kind, path] = [child(seller.sources, id)?.kind as string | undefined, [...at, "sources", id]];
      if (kind === undefined) return [];
      const secrets = KINDS[kind]?.secretFields ?? [];
      return [
        ...fixed([...path, "kind"], given.kind as string | undefined, kind),
        ...secrets.flatMap((field) =>
          when(field in given, [...path, field], "a secret does not belong in this file"),
        ),
      ];
    }),
  ];
}

type Rounding = Partial<Pick<AccountSettings, "priceStepMinor" | "priceEndingMinor">>;

function checkRounding(before: Rounding | undefined, after: Rounding, at: Path): Remark[] {
  const { priceStepMinor: step = null, priceEndingMinor: ending = null } = after;
  return when(
    step === null || ending === null ? step !== ending : ending >= step,
    [...at, ending === (before?.priceEndingMinor ?? null) ? "priceStepMinor" : "priceEndingMinor"],
    "priceEndingMinor and a larger priceStepMinor come together",
  );
}

/** A set must do for an account that is connected later, which has no values of its own. */
export function checkSet(name: string, { everyAccount = {}, marketplaces = {} }: RuleSet): Remark[] {
  const at = ["ruleSets", name];
  const shared = checkRounding({}, everyAccount, [...at, "everyAccount"]);
  if (shared.length > 0) return shared;
  return Object.entries(marketplaces).flatMap(([id, rules]) =>
    checkRounding(everyAccount, { ...everyAccount, ...rules }, [...at, "marketplaces", id]),
  );
}

export function checkOutcome(before: SellerSettings, after: SellerSettings, at: Path): Remark[] {
  // One that is left alone may be from a release that had other rules.
  const sources = Object.entries(after.sources).filter(([id, now]) => !isEqual(now, before.sources[id]));
  return [
    ...Object.entries(after.accounts).flatMap(([id, account]) =>
      checkRounding(before.accounts[id], account, [...at, "accounts", id]),
    ),
    ...after.holidays.flatMap(({ startsAt, endsAt }, index) => [
      ...when(
        Date.parse(endsAt) <= Date.parse(startsAt),
        [...at, "holidays"],
        `the holiday from ${startsAt} ends before it starts`,
      ),
      ...when(
        startsAt === after.holidays[index + 1]?.startsAt,
        [...at, "holidays"],
        `two start at ${startsAt}`,
      ),
    ]),
    ...sources.flatMap(([id, settings]) =>
      (KINDS[String(settings.kind)]?.settings.safeParse(settings).error?.issues ?? []).map((issue) => ({
        path: [
          ...at,
          "sources",
          id,
          ...issue.path.map(String),
          ...("keys" in issue ? issue.keys.slice(0, 1) : []),
        ],
        text: issue.message,
      })),
    ),
  ];
}

/** An account of a seller that follows a set. */
export interface SetUser {
  readonly tenantId: string;
  readonly ruleSet: string | null;
  /** The seller's. */
  readonly currency: string;
  readonly marketplace: string;
}

/** A band's amounts are in its seller's currency, so 50000 would be 500 roubles for one and 500 euros for another. */
export function checkSetAmounts(name: string, set: RuleSet, users: readonly SetUser[]): Remark[] {
  const ladderOf = ({ marketplace }: SetUser): string =>
    child(set.marketplaces, marketplace)?.markupBands ? marketplace : "";
  return [...Map.groupBy(users, ladderOf)].flatMap(([ladder, alike]) => {
    const bands = (ladder ? child(set.marketplaces, ladder) : set.everyAccount)?.markupBands ?? [];
    const currencies = uniq(alike.map(({ currency }) => currency));
    return when(
      currencies.length > 1 && bands.some(({ fromMinor, plusMinor }) => fromMinor > 0 || plusMinor > 0),
      ["ruleSets", name, ...(ladder ? ["marketplaces", ladder] : ["everyAccount"]), "markupBands"],
      `the bands of ${name} have amounts, and would serve sellers in ${currencies.join(" and ")}. Make a set for each currency`,
    );
  });
}
