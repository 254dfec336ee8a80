// An item's SKU, price and stock, for an uploaded file and for the exchange alike.
import { sum, uniq } from "es-toolkit";

import { isCode } from "../codes";
import type { Currency } from "../currency";
import { quote, quoteList } from "../problems";
import type { Item, PriceType } from "./commerceml";
import { NEGATIVE_STOCK, readPrice, wholeUnits, type Warn } from "./values";

export const NO_ARTICLE = "An item with no Артикул has no SKU, and was skipped";
export const SHARED_ARTICLE =
  "Items that share an Артикул get their size, barcode or Ид after it as their SKU";

/** For an item that shares its Артикул with others. The best comes first. */
export const variantSkus = (article: string, { id, label, texts }: Item): string[] =>
  [label, texts.barcode, id.split("#").at(-1), id]
    .flatMap((suffix) => (suffix ? `${article}/${suffix}` : []))
    .filter(isCode);

/** Nothing is chosen for the seller where the choice could be a wholesale price, or one without VAT (G9). */
export function choosePriceType(
  types: readonly PriceType[],
  wanted: string | undefined,
  setting: string,
): { readonly type?: PriceType; readonly doubt?: string } {
  const isWanted = ({ id, name }: PriceType): boolean =>
    wanted === undefined || id === wanted || name.toLowerCase() === wanted.toLowerCase();
  const [type, ...others] = types.filter(isWanted);
  const names = quoteList(types.map(({ id, name }) => (wanted && others.length > 0 ? id : name)));
  const leave = (why: string): { doubt: string } => ({ doubt: `Prices were left alone, as ${why}` });
  if (!type) return wanted ? leave(`no price type is named ${quote(wanted)}. There are ${names}.`) : {};
  if (others.length > 0) return leave(`there are several price types: ${names}. Choose one with ${setting}.`);
  if (type.lacksTax && wanted === undefined)
    return leave(`the price type ${names} excludes VAT. If buyers pay just that, name it with ${setting}.`);
  return { type };
}

export function priceOf(item: Item, type: PriceType, currency: Currency, warn: Warn): number | undefined {
  const ofType = item.prices.filter(({ typeId = "" }) => typeId === type.id);
  const perUnit = ofType.filter(({ factor = "1" }) => Number(factor.replace(",", ".")) === 1);
  if (perUnit.length === 0 && ofType.length > 0)
    warn("The price is for another unit than the stock (Коэффициент), and was left out", ofType[0]?.factor);
  const amounts = uniq(
    perUnit.flatMap(
      (price) => readPrice(price.amount, price.currency ?? type.currency, currency, warn) ?? [],
    ),
  );
  if (amounts.length <= 1) return amounts[0];
  warn("Two prices of one type differ, and both were left out");
  return undefined;
}

/** In all warehouses together. Undefined where the item says nothing of its stock. */
export function totalOf({ total, stock, isDeleted }: Item, warn: Warn): number | undefined {
  if (isDeleted) return 0;
  if (total === undefined && stock.size === 0) return undefined;
  const amount = total ?? sum([...stock.values()]);
  if (amount < 0) warn(NEGATIVE_STOCK);
  return wholeUnits(amount);
}

/** By the warehouse's Ид, and never more than the total: what one warehouse owes comes off the fullest. */
export function splitStock({ stock }: Item, total: number): Map<string, number> {
  const fullestFirst = [...stock].sort(([, a], [, b]) => b - a);
  let excess = Math.max(0, sum(fullestFirst.map(([, amount]) => wholeUnits(amount))) - total);
  return new Map(
    fullestFirst.map(([id, amount]) => {
      const cut = Math.min(excess, wholeUnits(amount));
      excess -= cut;
      return [id, wholeUnits(amount) - cut];
    }),
  );
}
