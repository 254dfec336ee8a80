// The preview's table: what a file changes, or its first rows, with each changed value as old → new.

import { useState, type ReactNode } from "react";

import type { Reply } from "../api";
import { count, money, NONE, percent } from "../format";
import { t } from "../language/text";
import { Badge, TwoLines } from "../ui/basics";
import { Choice } from "../ui/fields";
import { numeric, Table, wide, type Columns } from "../ui/table";

export type Preview = Reply<"POST /tenants/:tenant/imports/preview">;
type Change = Preview["changes"][number];
type Field = keyof Change["fields"];

interface Row {
  readonly line: number | null;
  readonly sku: string;
  /** What the file says, or in the list of changes only the title. */
  readonly values: Partial<Record<Field, string | number>>;
  readonly change?: Change;
  readonly stock: Change["stock"];
}

const MINOR_FIELDS = {
  brand: t("Brand"),
  description: t("Description"),
  weightGrams: t("Weight in grams"),
  lengthMm: t("Length in mm"),
  widthMm: t("Width in mm"),
  heightMm: t("Height in mm"),
} as const;

const changedRows = ({ changes }: Preview): Row[] =>
  changes.map((change) => ({ ...change, change, values: { title: change.title } }));

function firstRows({ rows, rowOutcomes, changes }: Preview): Row[] {
  const bySku = new Map(changes.map((change) => [change.sku, change]));
  return rows.map(({ line, warehouse, onHand: inFile = null, ...values }, index) => {
    const { sku, onHand } = rowOutcomes[index] ?? { sku: values.sku };
    const change = bySku.get(sku);
    const moved = change?.stock.filter((level) => level.warehouse === warehouse) ?? [];
    const kept = onHand === undefined ? [] : [{ warehouse, from: onHand, to: onHand, inFile }];
    return { line, sku, values, change, stock: moved.length > 0 ? moved : kept };
  });
}

function Moved({ from, to }: { from: string | null; to: string }): ReactNode {
  return (
    <>
      {from && (
        <>
          <del>{from}</del> →{" "}
        </>
      )}
      <ins>{to}</ins>
    </>
  );
}

function cellOf(
  { change, values }: Row,
  field: Field,
  show: (value: string | number) => string = String,
): ReactNode {
  const [moved, value] = [change?.fields[field], values[field]];
  if (moved) return <Moved from={moved.from === null ? null : show(moved.from)} to={show(moved.to)} />;
  return value === undefined ? NONE : show(value);
}

function PriceMove({ change }: Row): ReactNode {
  const price = change?.fields.priceMinor;
  if (!change?.largePriceMove || !price) return null;
  const move = price.from ? Math.round((price.to / price.from - 1) * 100) : undefined;
  return (
    <Badge tone="bad">{move === undefined ? t("Was free") : `${move > 0 ? "+" : ""}${percent(move)}`}</Badge>
  );
}

function stockOf({ stock }: Row): ReactNode {
  if (stock.length === 0) return NONE;
  return stock.map(({ warehouse, from, to, inFile }) => (
    <TwoLines
      key={warehouse}
      under={
        inFile === null
          ? t("Not in the file")
          : inFile !== to && t("The file says {inFile, number}", { inFile })
      }
    >
      {from === to ? count(to) : <Moved from={from === null ? null : count(from)} to={count(to)} />}{" "}
      <span className="quiet">{warehouse}</span>
    </TwoLines>
  ));
}

function columnsOf(currency: string): Columns<Row> {
  const amount = (minor: string | number): string => money(Number(minor), currency);
  return {
    [t("Line")]: ({ line }) => <span className="quiet">{line ?? NONE}</span>,
    [t("SKU")]: ({ sku, change }) => (
      <>
        {sku} {change?.isNew && <Badge tone="good">{t("New // a product")}</Badge>}
      </>
    ),
    [t("Title")]: wide((row) => (
      <>
        {cellOf(row, "title")}
        {(Object.keys(MINOR_FIELDS) as (keyof typeof MINOR_FIELDS)[])
          .filter((field) => row.change?.fields[field] && !row.change.isNew)
          .map((field) => (
            <div key={field} className="small">
              <span className="quiet">{MINOR_FIELDS[field]}</span> {cellOf(row, field)}
            </div>
          ))}
      </>
    )),
    [t("Barcode")]: (row) => cellOf(row, "barcode"),
    [t("Price")]: numeric((row) => (
      <>
        <PriceMove {...row} /> {cellOf(row, "priceMinor", amount)}
      </>
    )),
    [t("Cost")]: numeric((row) => cellOf(row, "costMinor", amount)),
    [t("On hand")]: numeric(stockOf),
  };
}

export function PreviewRows({ preview }: { preview: Preview }): ReactNode {
  const { changes, rows, currency, newProducts, changedProducts } = preview;
  const [onlyChanges, setOnlyChanges] = useState(changes.length > 0);
  const unlisted = newProducts + changedProducts - changes.filter(({ line }) => line !== null).length;
  const extent = onlyChanges
    ? unlisted > 0
      ? t(
          "Large price moves come first. Not listed: {n, plural, one {# more change} other {# more changes}}.",
          { n: unlisted },
        )
      : t("Large price moves come first.")
    : t("The file's first {n, plural, one {# row} other {# rows}}.", { n: rows.length });
  return (
    <>
      <div className="stack">
        <Choice
          label={t("Only what changes")}
          hint={extent}
          checked={onlyChanges}
          onChange={({ target }) => setOnlyChanges(target.checked)}
        />
      </div>
      <Table
        key={String(onlyChanges)}
        rows={onlyChanges ? changedRows(preview) : firstRows(preview)}
        empty={onlyChanges ? t("The file changes nothing.") : t("The file has no products.")}
        columns={columnsOf(currency)}
      />
    </>
  );
}
