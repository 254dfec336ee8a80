// Says which column is which: by the seller's choice, then as a known export has them, then by the common names.
// Where two could be one field, neither is taken.
import {
  COLUMN_NAMES,
  COLUMNS,
  namesIn,
  ROLES,
  squash,
  type ColumnChoices,
  type Role,
} from "../column-names";
import { currencyOf, type Currency } from "../currency";
import { KNOWN_EXPORTS, type KnownExport } from "../known-exports";
import { quote, quoteList } from "../problems";
import { isStockName, type Tiers } from "./tiers";
import { findStockColumns, isOtherFigure, type StockColumn } from "./warehouses";

export interface HeaderSettings {
  readonly currency: Currency;
  readonly columns?: ColumnChoices;
}

export interface Header extends Omit<Tiers, "parts"> {
  /** Each with its tiers joined. */
  readonly names: readonly string[];
  /** The columns of each role. Of those that a row has filled, the first counts. */
  readonly sources: Readonly<Partial<Record<Role, readonly number[]>>>;
  /** Empty unless each warehouse has a column. They are the sources of `on_hand`. */
  readonly stockColumns: readonly StockColumn[];
  readonly known?: KnownExport;
  /** A column of discounts that is not read, since the price may include them. */
  readonly doubtfulDiscount?: number;
  readonly faults: readonly string[];
}

interface Spelling {
  readonly whole: string;
  /** Without its currency: "Цена, руб." is "цена". */
  readonly stem: string;
  readonly currency?: Currency;
}

const CURRENCIES_IN_HEADERS = ["RUB", "EUR", "USD", "GBP", "BYN", "KZT", "PLN"].map(currencyOf);
const COMMON = ROLES.map((role) => ({
  role,
  sure: namesIn(COLUMN_NAMES[role].sure),
  loose: namesIn(COLUMN_NAMES[role].loose),
}));
const GROSS_PRICES = namesIn(
  "price before discount; цена до скидки; цена без скидки; prijs voor korting; preis vor rabatt",
);
const SIGNS = KNOWN_EXPORTS.map((known) => ({ known, signs: known.signs.map((list) => namesIn(list)) }));
const isMoney = (role: Role): boolean => role === "price" || role === "cost";

/** A price that a buyer can be shown, unlike a cost or a floor. */
export const isSellingPrice = (name: string): boolean =>
  /цена|price|prijs|preis/i.test(name) &&
  !/закуп|миним|валюта|cost|purchase|min|inkoop|kost|date|datum/i.test(name);

function spell(name: string, own: Currency): Spelling {
  const [, stem = "", sign = ""] =
    /^(.*?)(\p{Sc}|\p{L}+)[^\p{L}\p{Sc}]*$/su.exec(name.slice(0, 200).toLowerCase()) ?? [];
  const currency = [own, ...CURRENCIES_IN_HEADERS].find(({ signs }) => signs.includes(sign));
  return { whole: squash(name), stem: squash(currency ? stem : name), currency };
}

export function readHeader(
  { parts, ...lines }: Tiers,
  { currency, columns: choices = {} }: HeaderSettings,
): Header {
  const names = parts.map((tiers) => tiers.join(" "));
  const joined = names.map((name) => [spell(name, currency)]);
  const single = parts.map((tiers, index) =>
    tiers.length > 1 ? tiers.map((name) => spell(name, currency)) : (joined[index] ?? []),
  );
  const present = new Set(single.flat().flatMap(({ whole, stem }) => [whole, stem]));
  const known = SIGNS.find(({ signs }) =>
    signs.every((list) => list.some((name) => present.has(name))),
  )?.known;

  const sources: Partial<Record<Role, number[]>> = {};
  const faults: string[] = [];
  const taken = new Set<number>();
  const named = (spellings: Spelling[][], list: readonly string[], byStem = false): number[] =>
    spellings.flatMap((each, index) =>
      each.some(({ whole, stem }) => list.includes(byStem ? stem : whole)) ? [index] : [],
    );
  /** Rivals are a fault. Columns that a later call adds are fallbacks. */
  function take(role: Role, candidates: readonly number[]): boolean {
    const [index, ...rivals] = candidates.filter((at) => !taken.has(at));
    if (index === undefined) return false;
    (sources[role] ??= []).push(index);
    taken.add(index);
    if (rivals.length > 0 && role !== "size" && role !== "tags")
      faults.push(
        `the columns ${quoteList([index, ...rivals].map((at) => names[at] ?? ""))} could each be the ${role}. Say which with \`columns\`, or remove the others.`,
      );
    return true;
  }

  for (const column of COLUMNS) {
    const choice = choices[column];
    if (!choice) continue;
    const [, name = choice, nth] = /^(.+)#(\d+)$/.exec(choice) ?? [];
    const alike =
      [joined, single].map((each) => named(each, [squash(name)])).find((found) => found.length > 0) ?? [];
    if (!take(column, nth ? alike.slice(Number(nth) - 1, Number(nth)) : alike))
      faults.push(
        `no column is named ${quote(choice)}, which \`columns\` gives for the ${column}. There are ${quoteList(names.filter(Boolean))}.`,
      );
  }
  const isOpen = (role: Role): boolean => !(role in choices) && !sources[role];

  for (const role of ROLES.filter(isOpen))
    for (const name of namesIn(known?.columns[role])) take(role, named(single, [name], isMoney(role)));

  const stockColumns = isOpen("on_hand") ? findStockColumns(parts) : [];
  if (stockColumns.length > 0) for (const { index } of stockColumns) take("on_hand", [index]);

  for (const tier of ["sure", "loose"] as const)
    for (const spellings of [joined, single])
      for (const { role, [tier]: list } of COMMON) {
        if (!isOpen(role) || (role === "sku" && known?.columns.sku !== undefined)) continue;
        // "Резерв" above "Количество" is no stock, and "Склад" above it is no column of warehouses.
        const isMisnamed = (index: number): boolean =>
          spellings === single &&
          (parts[index] ?? []).some((name) =>
            role === "on_hand" || role === "price"
              ? isOtherFigure(name)
              : role === "warehouse" && isStockName(name),
          );
        take(
          role,
          named(spellings, list, isMoney(role)).filter((index) => !isMisnamed(index)),
        );
      }

  // A mere "Price" may have had the discount taken off already, and the discount may be a dealer's.
  const gross = named(
    single,
    [...GROSS_PRICES, ...namesIn(known?.columns.discount && known.columns.price)],
    true,
  );
  if (sources.discount && isOpen("price") && names.filter(isSellingPrice).length === 1) take("price", gross);
  const mayDiscount = known?.columns.discount !== undefined || !choices.price;
  const isPriceGross = mayDiscount && sources.price?.every((index) => gross.includes(index));
  const doubtfulDiscount =
    sources.price && !isPriceGross && !choices.price ? sources.discount?.[0] : undefined;
  if (!isPriceGross) sources.discount = undefined;

  if (stockColumns.length > 0 && sources.warehouse)
    faults.push(
      "the stock has a column for each warehouse, and another column names one too. Say which to read with `columns`.",
    );
  for (const index of [...(sources.price ?? []), ...(sources.cost ?? [])]) {
    const other = single[index]?.find(
      (each) => each.currency && each.currency.code !== currency.code,
    )?.currency;
    if (other)
      faults.push(
        `the column ${quote(names[index] ?? "")} is in ${other.code}, and the seller's prices are in ${currency.code}. An import converts nothing.`,
      );
  }
  return { ...lines, names, sources, stockColumns, known, doubtfulDiscount, faults };
}
