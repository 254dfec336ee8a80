// What a company's staff keep in MoySklad, as the control API sets it.
import { z } from "zod";

import { ControlError } from "../core/control-error";
import type { Table } from "../core/store";
import { idOf, type Company } from "./wire";

/** Stands for a store in a reserve that names none. */
export const NO_STORE = "";

const amounts = z.record(z.string(), z.number());

const itemEdit = z.strictObject({
  /** Names the item in the control API, and is its article and name unless those are given. */
  key: z.string().min(1),
  type: z.enum(["product", "variant", "bundle", "service"]).optional(),
  /** The key of a variant's product. */
  parent: z.string().optional(),
  name: z.string().optional(),
  article: z.string().nullish(),
  code: z.string().nullish(),
  archived: z.boolean().optional(),
  deleted: z.boolean().optional(),
  /** In kopecks, by price type. */
  prices: amounts.optional(),
  currency: z.string().optional(),
  /** Each by store. */
  stock: amounts.optional(),
  reserve: amounts.optional(),
  recalculating: z.boolean().optional(),
});
type Edit = z.infer<typeof itemEdit>;

export interface Item extends Edit {
  readonly id: string;
  readonly updatedMs: number;
  /** By store, for those where it has had an operation. */
  readonly movedMs: Readonly<Record<string, number>>;
}

export const itemsOf = (company: Company): Table<Item> => company.table("items");

export function editItems(company: Company, input: unknown): { items: Item[]; movesStock: boolean } {
  const edits = z.strictObject({ items: z.array(itemEdit) }).parse(input).items;
  const table = itemsOf(company);
  const keys = new Set(edits.map(({ key }) => key));
  for (const { stock, reserve, prices, currency, parent } of edits) {
    const stores = [
      ...Object.keys(stock ?? {}),
      ...Object.keys(reserve ?? {}).filter((store) => store !== NO_STORE),
    ];
    requireAll(
      "store",
      stores,
      company.row.locations.map(({ name }) => name),
    );
    requireAll("price type", Object.keys(prices ?? {}), company.behaviour.priceTypes);
    requireAll("currency", currency === undefined ? [] : [currency], company.behaviour.currencies);
    if (parent !== undefined && !table.rows.has(parent) && !keys.has(parent))
      throw new ControlError(404, `there is no item ${parent}`);
  }
  const items = edits.map((edit) => {
    const item = edited(company, table.rows.get(edit.key), edit);
    table.put(item.key, item);
    return item;
  });
  return { items, movesStock: edits.some(({ stock }) => stock !== undefined) };
}

function requireAll(what: string, names: readonly string[], known: readonly string[]): void {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new ControlError(404, `there is no ${what} ${unknown}`);
}

function edited(company: Company, former: Item | undefined, edit: Edit): Item {
  const { key, stock, reserve, recalculating, ...card } = edit;
  const nowMs = company.now();
  const movesAll = (edit.archived ?? edit.deleted) !== undefined;
  const moved = Object.keys({ ...stock, ...reserve, ...(movesAll && former?.movedMs) });
  return {
    id: idOf(company, "item", key),
    type: edit.parent === undefined ? "product" : "variant",
    name: key,
    article: key,
    ...former,
    ...edit,
    prices: { ...former?.prices, ...edit.prices },
    stock: { ...former?.stock, ...stock },
    reserve: { ...former?.reserve, ...reserve },
    recalculating: recalculating ?? former?.recalculating,
    // Stock moves by documents, which leave the card alone.
    updatedMs: former && Object.keys(card).length === 0 ? former.updatedMs : nowMs,
    movedMs: { ...former?.movedMs, ...Object.fromEntries(moved.map((store) => [store, nowMs])) },
  };
}
