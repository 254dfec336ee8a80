// Reads a YML or CommerceML file into rows. An odd value is left out with a notice, as the seller cannot edit such a file.
import { InputError } from "@shelfsync/runtime";

import type { Column, ColumnChoices } from "../column-names";
import { count, quote } from "../problems";
import { COLUMN_OF_FIELD, type CatalogRow, type RowSettings } from "../rows";
import { checkRowCount } from "../table";
import { COMMERCEML_ORDERS, COMMERCEML_PARTS, COMMERCEML_ROOT, partOf, type Part } from "./commerceml";
import { commerceMlRows } from "./commerceml-rows";
import { readElements, type Element } from "./elements";
import { OTHER_CURRENCY, readStamp, withValue, type Warn } from "./values";
import { readYmlOffer, YML_OFFER, YML_ROOT } from "./yml";

const COLUMN_OF = Object.entries({ sku: "sku", ...COLUMN_OF_FIELD, onHand: "on_hand" }) as [
  keyof CatalogRow,
  Column,
][];

/** For each field, its name in YML and in CommerceML. */
const NAMES: Partial<Record<Column, readonly [string, string?]>> = {
  sku: ["id", "Артикул"],
  title: ["name", "Наименование"],
  price: ["price", "ЦенаЗаЕдиницу"],
  barcode: ["barcode", "Штрихкод"],
  brand: ["vendor", "Изготовитель"],
  description: ["description", "Описание"],
  weight_grams: ["weight"],
  on_hand: ["count", "Количество"],
};

export interface XmlFile {
  readonly rows: CatalogRow[];
  readonly columns: { readonly header: string; readonly field: Column }[];
  readonly notices: string[];
  readonly spared: ReadonlySet<string>;
  readonly generatedAt?: Date;
}

export async function readXml(
  bytes: Buffer,
  settings: RowSettings & { readonly encoding?: string; readonly columns?: ColumnChoices },
): Promise<XmlFile> {
  const warnings = new Map<string, { line: number; value?: string; items: number }>();
  const warnAt =
    (line: number): Warn =>
    (cause, value) => {
      const first = warnings.get(cause) ?? { line, value, items: 0 };
      warnings.set(cause, { ...first, items: first.items + 1 });
    };
  let root: Element | undefined;
  const [offers, parts]: [CatalogRow[], Part[]] = [[], []];
  const wanted = new Set([YML_OFFER, ...COMMERCEML_PARTS, ...COMMERCEML_ORDERS]);
  for await (const element of readElements([bytes], wanted, settings.encoding)) {
    root ??= element;
    if (root.name !== YML_ROOT && root.name !== COMMERCEML_ROOT)
      throw new InputError(
        `The file is a web page, or XML that is neither YML nor CommerceML: it begins with ${quote(root.name)}.`,
      );
    const offer = element.name === "offer" && readYmlOffer(element, settings, warnAt(element.line));
    const part = root.name === COMMERCEML_ROOT && partOf(element);
    if (offer) offers.push(offer);
    if (part) parts.push(part);
    checkRowCount(offers.length + parts.length);
  }
  const isYml = root?.name === YML_ROOT;
  const { rows, notices, spared } = isYml
    ? { rows: offers, notices: [] as string[], spared: new Set<string>() }
    : commerceMlRows(parts, settings, settings.columns?.price, warnAt);
  for (const [cause, { line, value, items }] of warnings)
    notices.push(withValue(`${cause} (${count(items, "time")}, first on line ${line})`, value));

  if (rows.length === 0) throw new InputError(["The file has no offers to import.", ...notices].join(" "));
  const foreign = settings.columns?.price === "" ? undefined : warnings.get(OTHER_CURRENCY)?.value;
  if (foreign && rows.every(({ priceMinor }) => priceMinor === undefined))
    throw new InputError(
      `The file's prices are in ${quote(foreign)}, and the seller's in ${settings.currency.code}. An import converts nothing.`,
    );
  const isLeftOut = (column: Column): boolean => column !== "sku" && settings.columns?.[column] === "";
  const blanks = Object.fromEntries(
    COLUMN_OF.flatMap(([field, column]) => (isLeftOut(column) ? [[field, undefined]] : [])),
  );
  return {
    rows: rows.map((row) => ({ ...row, ...blanks })),
    columns: COLUMN_OF.flatMap(([field, column]) =>
      !isLeftOut(column) && rows.some((row) => row[field] !== undefined)
        ? [{ header: NAMES[column]?.[isYml ? 0 : 1] ?? "dimensions", field: column }]
        : [],
    ),
    notices,
    spared,
    generatedAt: readStamp(root?.attributes[isYml ? "date" : "ДатаФормирования"])?.instant,
  };
}
