// What can be wrong with a file that fits the schema. Pure.

import { KINDS } from "@shelfsync/sources";
import { uniq } from "es-toolkit";

import type { RuleSet, SellerEntry, SellerSettings } from "./file/schema";
import type { SellerProposal } from "./run";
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

export function checkOutcome(before: SellerSettings, after: SellerSettings, at: Path): Remark[] {
  return [
    ...Object.entries(after.accounts).flatMap(([id, { priceStepMinor: step, priceEndingMinor: ending }]) =>
      when(
        step === null || ending === null ? step !== ending : ending >= step,
        [
          ...at,
          "accounts",
          id,
          ending === before.accounts[id]?.priceEndingMinor ? "priceStepMinor" : "priceEndingMinor",
        ],
        "priceEndingMinor and a larger priceStepMinor come together",
      ),
    ),
    ...after.holidays.flatMap(({ startsAt, endsAt }, index) => [
      ...when(endsAt <= startsAt, [...at, "holidays"], `the holiday from ${startsAt} ends before it starts`),
      ...when(
        startsAt === after.holidays[index + 1]?.startsAt,
        [...at, "holidays"],
        `two start at ${startsAt}`,
      ),
    ]),
    ...Object.entries(after.sources).flatMap(([id, settings]) =>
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

/** A band's amounts are in its seller's currency, so 50000 would be 500 roubles for one and 500 euros for another. */
export function checkSetAmounts(name: string, set: RuleSet, sellers: readonly SellerProposal[]): Remark[] {
  const hasAmounts = (marketplace: string): boolean =>
    (child(set.marketplaces, marketplace)?.markupBands ?? set.everyAccount?.markupBands ?? []).some(
      ({ fromMinor, plusMinor }) => fromMinor > 0 || plusMinor > 0,
    );
  const uses = sellers.flatMap(({ after }) =>
    Object.values(after.accounts)
      .filter(({ marketplace }) => hasAmounts(marketplace))
      .map(({ marketplace }) => ({
        currency: after.currency,
        ladder: child(set.marketplaces, marketplace)?.markupBands ? marketplace : "",
      })),
  );
  return [...Map.groupBy(uses, ({ ladder }) => ladder)].flatMap(([ladder, users]) => {
    const currencies = uniq(users.map(({ currency }) => currency));
    return when(
      currencies.length > 1,
      ["ruleSets", name, ...(ladder ? ["marketplaces", ladder] : ["everyAccount"]), "markupBands"],
      `these bands have amounts, and would serve sellers in ${currencies.join(" and ")}. Make a set for each currency`,
    );
  });
}
