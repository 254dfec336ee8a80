// What a CommerceML file says, in any of its layouts. commerceml-rules.ts says what follows from that.
import { InputError } from "@shelfsync/runtime";

import { isCode } from "../codes";
import { quote } from "../problems";
import { childOf, childrenOf, readElements, textIn, type Bytes, type Element } from "./elements";
import { readAmount, readStamp, storableTexts, type Stamp, type Texts } from "./values";

export const COMMERCEML_ROOT = "КоммерческаяИнформация";
export const COMMERCEML_PARTS = [
  "ТипыЦен/ТипЦены",
  "Склады/Склад",
  "Товары/Товар",
  "Предложения/Предложение",
];
/** Its lines look like products. */
export const COMMERCEML_ORDERS = [`${COMMERCEML_ROOT}/Документ`, "Контейнер/Документ"];

export interface PriceType {
  readonly id: string;
  readonly name: string;
  readonly currency?: string;
  readonly lacksTax?: boolean;
}

export interface Item {
  readonly kind: "product" | "offer";
  readonly line: number;
  /** Its Ид, which is `product#variant` for a variant. Empty if it has none that can be used. */
  readonly id: string;
  readonly parentId?: string;
  readonly article?: string;
  /** What tells it from other variants, such as its size. */
  readonly label?: string;
  readonly isDeleted: boolean;
  readonly texts: Texts;
  readonly prices: readonly Readonly<Partial<Record<"typeId" | "amount" | "currency" | "factor", string>>>[];
  readonly total?: number;
  /** By the warehouse's Ид. */
  readonly stock: ReadonlyMap<string, number>;
  readonly warnings: readonly (readonly [cause: string, value?: string])[];
}

export type Part =
  | Item
  | { readonly kind: "file"; readonly stamp?: Stamp }
  | ({ readonly kind: "price-type" | "warehouse" } & PriceType);

export async function* readCommerceMl(bytes: Bytes): AsyncGenerator<Part> {
  let isRoot = true;
  for await (const element of readElements(bytes, new Set([...COMMERCEML_PARTS, ...COMMERCEML_ORDERS]))) {
    if (isRoot && element.name !== COMMERCEML_ROOT)
      throw new InputError(`The file is not CommerceML: it begins with ${quote(element.name)}.`);
    isRoot = false;
    const part = partOf(element);
    if (part) yield part;
  }
}

export function partOf(element: Element): Part | undefined {
  const id = textIn(element, "Ид") ?? "";
  if (element.name === COMMERCEML_ROOT)
    return { kind: "file", stamp: readStamp(element.attributes.ДатаФормирования) };
  if (element.name === "Товар" || element.name === "Предложение")
    return itemOf(element, isCode(id) ? id : "");
  if (element.name === "Документ" || !isCode(id)) return undefined;
  return {
    kind: element.name === "Склад" ? "warehouse" : "price-type",
    id,
    name: asCode(textIn(element, "Наименование")) ?? id,
    currency: asCode(textIn(element, "Валюта")),
    lacksTax: childrenOf(element, "Налог").some((tax) => textIn(tax, "УчтеноВСумме") === "false"),
  };
}

function asCode(text: string | undefined): string | undefined {
  const code = text?.replaceAll(/\s+/g, " ");
  return code && isCode(code) ? code : undefined;
}

function itemOf(element: Element, id: string): Item {
  const warnings: [string, string?][] = [];
  const warn = (cause: string, value?: string): void => void warnings.push([cause, value]);
  const title = textIn(element, "Наименование");
  const texts = storableTexts(
    {
      title,
      description: textIn(element, "Описание"),
      brand: textIn(childOf(element, "Изготовитель"), "Наименование"),
      barcode: textIn(element, "Штрихкод") ?? textIn(element, "ШтрихКод"),
    },
    warn,
  );
  const traits = childrenOf(childOf(element, "ХарактеристикиТовара"), "ХарактеристикаТовара");
  const label =
    /\(((?:[^()]|\([^()]*\))+)\)$/.exec(title?.slice(-200) ?? "")?.[1]?.trim() ??
    traits.flatMap((trait) => textIn(trait, "Значение") ?? []).join(", ");
  const article = textIn(element, "Артикул");
  return {
    kind: element.name === "Товар" ? "product" : "offer",
    line: element.line,
    id,
    parentId: /^(.+?)#./.exec(id)?.[1],
    article: article && isCode(article) ? article : undefined,
    label: asCode(label),
    isDeleted:
      textIn(element, "ПометкаУдаления") === "true" ||
      (element.attributes.Статус ?? textIn(element, "Статус")) === "Удален",
    texts,
    prices: childrenOf(childOf(element, "Цены"), "Цена").map((price) => ({
      typeId: asCode(textIn(price, "ИдТипаЦены")),
      amount: textIn(price, "ЦенаЗаЕдиницу"),
      currency: textIn(price, "Валюта"),
      factor: textIn(price, "Коэффициент"),
    })),
    ...stockOf(element, warn),
    warnings,
  };
}

/** One figure that cannot be read leaves out all, as it may be the one that is negative. */
function stockOf(
  element: Element,
  warn: (cause: string, value?: string) => void,
): Pick<Item, "total" | "stock"> {
  const holders = [element, ...childrenOf(childOf(element, "Остатки"), "Остаток")];
  const stores = [...holders, ...childrenOf(element, "Склады")].flatMap((each) => childrenOf(each, "Склад"));
  const totalText = holders.map((holder) => textIn(holder, "Количество")).find(Boolean);
  const total = readAmount(totalText, warn);
  const stock = new Map<string, number>();
  if (totalText && total === undefined) return { stock };
  for (const store of stores) {
    const id = asCode(store.attributes.ИдСклада?.trim() ?? textIn(store, "Ид"));
    const text = store.attributes.КоличествоНаСкладе?.trim() ?? textIn(store, "Количество");
    if (!id || !text) continue;
    const amount = readAmount(text, warn);
    if (amount === undefined) return { stock: new Map() };
    stock.set(id, (stock.get(id) ?? 0) + amount);
  }
  return { total, stock };
}
