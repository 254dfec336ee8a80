// From MoySklad's stores, cards and stock rows to warehouses, SKUs, prices and figures.

import { storableText } from "@shelfsync/catalog";
import { minorDigits } from "@shelfsync/domain";
import { isCode, quote, quoteList } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";

import type { Card, Named, StockRow } from "./calls";
import type { MoyskladSettings } from "./settings";

const MOST_UNITS = 1e9;
const MOST_PRICE_MINOR = 1e13;
/** Fractions that add up to a whole unit may fall just short of it as floats. */
const ROUNDING_SLACK = 1e-6;

/** By the id of each store that is read. */
export type Warehouses = Readonly<Record<string, string>>;

export interface Pricing {
  readonly typeId: string;
  readonly currency: string;
  readonly currencyIds: readonly string[];
}

export const namesOf = (things: readonly Named[]): string => quoteList(things.map(({ name }) => name));

export function mapStores(stores: readonly Named[], given: Warehouses | undefined): Warehouses {
  if (given)
    return Object.fromEntries(
      Object.entries(given).map(([store, to]) => [findOne("store", stores, store), to]),
    );
  const [sole, other] = stores;
  if (sole && !other) return { [sole.id]: "main" };
  throw new InputError(
    sole
      ? `MoySklad has the stores ${namesOf(stores)}. Give each that you sell from a warehouse in \`warehouses\`.`
      : "MoySklad shows the token's user no store.",
  );
}

/** Gives its id. */
export function findOne(what: string, things: readonly Named[], wanted: string): string {
  const [thing, other] = things.filter(({ id, name }) => id === wanted || name === wanted);
  if (thing && !other) return thing.id;
  throw new InputError(
    thing && other
      ? `MoySklad has more than one ${what} ${quote(wanted)}. Give an id: ${thing.id} or ${other.id}.`
      : `MoySklad has no ${what} ${quote(wanted)}. It has ${namesOf(things)}.`,
  );
}

export interface Item {
  readonly id: string;
  readonly role: "goods" | "parent" | "gone";
  readonly parentId?: string;
  readonly name: string;
  readonly skuField: string;
  readonly sku?: string;
  readonly priceMinor?: number;
  readonly problem?: string;
}

export function itemOf(card: Card, settings: MoyskladSettings, pricing: Pricing | null): Item {
  const skuField = (card.product !== undefined && settings.variantSkuField) || settings.skuField;
  const item = { id: card.id, parentId: card.product, name: storableText(card.name), skuField };
  if (card.archived) return { ...item, role: "gone" };
  const priced = { ...item, ...(pricing && priceOf(card, pricing)) };
  if (card.variantsCount > 0) return { ...priced, role: "parent", problem: undefined };
  const sku = card[skuField]?.trim() ?? "";
  if (isCode(sku) && sku.isWellFormed()) return { ...priced, role: "goods", sku };
  const setting = card.product === undefined ? "skuField" : "variantSkuField";
  const problem =
    sku === ""
      ? `It has no ${skuField}. Give it one, or choose another \`${setting}\`.`
      : `Its ${skuField} has over 200 characters, or an invisible one.`;
  return { ...priced, role: "goods", problem };
}

function priceOf({ salePrices }: Card, pricing: Pricing): Pick<Item, "priceMinor" | "problem"> {
  const price = salePrices.find(({ priceType }) => priceType.id === pricing.typeId);
  // MoySklad counts in hundredths, and shows a price that was never set as 0.
  const priceMinor = Math.round((price?.value ?? 0) * 10 ** (minorDigits(pricing.currency) - 2));
  if (priceMinor <= 0) return {};
  if (!pricing.currencyIds.includes(price?.currency ?? ""))
    return { problem: `Its price is not in ${pricing.currency}, and was not taken.` };
  return priceMinor > MOST_PRICE_MINOR
    ? { problem: "Its price is too large, and was not taken." }
    : { priceMinor };
}

/** One item's figures by warehouse. One that has no row, or a row that is not known, has no figure. */
export function figuresOf(rows: readonly StockRow[], warehouses: Warehouses): Map<string, number> {
  const figures = new Map<string, number>();
  const { storeless = [], stored = [] } = Object.groupBy(rows, ({ storeId }) =>
    storeId === null ? "storeless" : "stored",
  );
  if (storeless.some(({ amount }) => amount === null)) return figures;
  // A reserve that names no store still has to be met, so it comes off the warehouses in turn.
  let owed = Math.max(0, -sumBy(storeless, ({ amount }) => amount ?? 0));
  for (const warehouse of [...new Set(Object.values(warehouses))].sort()) {
    const own = stored.filter(({ storeId }) => warehouses[storeId ?? ""] === warehouse);
    if (own.length === 0 || own.some(({ amount }) => amount === null)) continue;
    const held = Math.max(
      0,
      sumBy(own, ({ amount }) => amount ?? 0),
    );
    figures.set(warehouse, Math.min(MOST_UNITS, Math.floor(Math.max(0, held - owed) + ROUNDING_SLACK)));
    owed = Math.max(0, owed - held);
  }
  return figures;
}
