// What the texts of a plan and a replay share.

import { uniq } from "es-toolkit";

const NAMES_SHOWN = 3;
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const number = (value: number): string => NUMBERS.format(value);

export const counted = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const signed = (value: number, format = number): string =>
  value === 0 ? "" : `${value > 0 ? "+" : "-"}${format(Math.abs(value))}`;

export function duration(seconds: number): string {
  if (seconds < 120) return `${Math.max(1, Math.ceil(seconds))} s`;
  return seconds < 7200 ? `${Math.ceil(seconds / 60)} min` : `${number(seconds / 3600)} h`;
}

export interface Place {
  readonly tenant: string;
  readonly account?: string | undefined;
}

/** Names a few, and counts many: `acme/ozon`, `4 accounts of acme, bolt`, `600 accounts of 100 sellers`. */
export function whereOf(places: readonly Place[]): string {
  const tenants = uniq(places.map(({ tenant }) => tenant));
  const sellers = tenants.length > NAMES_SHOWN ? counted(tenants.length, "seller") : tenants.join(", ");
  const accounts = uniq(places.flatMap(({ tenant, account }) => (account ? `${tenant}/${account}` : [])));
  return accounts.length > 1
    ? `${counted(accounts.length, "account")} of ${sellers}`
    : (accounts[0] ?? sellers);
}

export type Group<Item> = [first: Item, ...others: Item[]];

/** The items that have the same key, in the order of each key's first. */
export const fold = <Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Group<Item>[] =>
  [...Map.groupBy(items, (item) => JSON.stringify(keyOf(item))).values()] as Group<Item>[];

export const andMore = (count: number): string[] =>
  count > 0 ? [`and ${number(count)} more, which --json lists`] : [];

export const atMost = (most: number, lines: readonly string[]): string[] => [
  ...lines.slice(0, most),
  ...andMore(lines.length - most),
];

/** A paragraph with a blank line after it, or nothing if it has no lines. */
export const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : [heading, ...lines.map((line) => `  ${line}`), ""];
