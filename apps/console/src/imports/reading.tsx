// How to read a file: the settings that one import and a saved profile share.

import type { ReactNode } from "react";

import type { Item } from "../api";
import { words } from "../format";
import { t } from "../language/text";
import type { Entries } from "../ui/entries";
import { Input, Select } from "../ui/fields";

export type Profile = Item<"GET /tenants/:tenant/import-profiles">;

export const FIELD_NAMES: Readonly<Record<string, string>> = {
  sku: t("SKU"),
  title: t("Title"),
  price: t("Price"),
  cost: t("Cost"),
  currency: t("Currency"),
  on_hand: t("On hand"),
  warehouse: t("Warehouse"),
  barcode: t("Barcode"),
  brand: t("Brand"),
  description: t("Description"),
  weight_grams: t("Weight in grams"),
  length_mm: t("Length in mm"),
  width_mm: t("Width in mm"),
  height_mm: t("Height in mm"),
};

const LEFT_OUT = "-";
const ENCODINGS = ["utf-8", "windows-1251", "windows-1252", "koi8-r", "ibm866", "utf-16le"];

interface Reading {
  readonly encoding?: string;
  readonly decimalMark?: "point" | "comma";
  readonly sheet?: string;
  readonly firstLine?: number;
  readonly warehouse?: string;
  readonly columns: Profile["columns"];
}

/** The API's messages name a setting as `decimalMark`. Here it is the field “Decimal mark”. */
export const withFieldNames = (message: string): string =>
  message.replaceAll(
    /`(\w+)`/g,
    (_, name: string) => `“${words(name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`))}”`,
  );

export function readingOf(entries: Entries): Reading {
  const given = (name: string): string | undefined => entries.text(name) || undefined;
  return {
    encoding: given("encoding"),
    decimalMark: given("decimalMark") as Reading["decimalMark"],
    sheet: given("sheet"),
    firstLine: entries.optionalWhole("firstLine"),
    warehouse: given("warehouse"),
    columns: Object.fromEntries(
      Object.keys(FIELD_NAMES).flatMap((field) => {
        const header = given(`column-${field}`);
        return header ? [[field, header === LEFT_OUT ? "" : header]] : [];
      }),
    ),
  };
}

export function ReadingFields({ saved }: { saved?: Profile }): ReactNode {
  return (
    <>
      <Select
        label={t("Encoding")}
        name="encoding"
        defaultValue={saved?.encoding}
        options={[["", t("Default")], ...new Set([...ENCODINGS, saved?.encoding ?? "utf-8"])]}
      />
      <Select
        label={t("Decimal mark")}
        name="decimalMark"
        defaultValue={saved?.decimalMark ?? ""}
        options={[
          ["", t("Refuse if unclear")],
          ["comma", t("Comma: 1.299,50")],
          ["point", t("Point: 1,299.50")],
        ]}
      />
      <Input label={t("Sheet")} name="sheet" defaultValue={saved?.sheet ?? ""} />
      <Input
        label={t("First line of products")}
        name="firstLine"
        inputMode="numeric"
        placeholder={t("Under the header")}
        defaultValue={saved?.firstLine ?? ""}
      />
      <Input
        label={t("Warehouse for rows that name none")}
        name="warehouse"
        placeholder="main"
        defaultValue={saved?.warehouse}
      />
      <details className="wide">
        <summary>{t("Columns")}</summary>
        <div className="fields">
          <p className="wide quiet">
            {t(
              "Usual English, Russian and Dutch headers are known. Give any other here, or “{leftOut}” to leave a field out.",
              { leftOut: LEFT_OUT },
            )}
          </p>
          {Object.entries(FIELD_NAMES).map(([field, name]) => (
            <Input
              key={field}
              label={t("{name} column", { name })}
              name={`column-${field}`}
              defaultValue={saved?.columns[field] === "" ? LEFT_OUT : saved?.columns[field]}
            />
          ))}
        </div>
      </details>
    </>
  );
}
