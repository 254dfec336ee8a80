import { formatAmount } from "@shelfsync/domain";
import { count, quote, quoteList, type CatalogRow } from "@shelfsync/import";
import { kebabCase } from "es-toolkit";

import { printLines, printList } from "../output";
import type { ImportReport } from "./run";

const ROWS_SHOWN = 20;
const CHANGES_SHOWN = 10;

export function printReport(report: ImportReport): void {
  const { importId, tenant, currency, newWarehouses = [], columns = [], zeroedFigures } = report;
  const read = columns.flatMap(({ header, field }) =>
    field && field !== header ? [`${quote(header)} as ${field}`] : [],
  );
  if (read.length > 0) console.log(`Read ${read.join(", ")}.`);
  if (report.rows) printRows(report.rows, currency);
  printChanges(report);
  const created = importId ? "Created" : "Would create";
  if (report.newTenant) console.log(`${created} tenant ${tenant}, with prices in ${currency}.`);
  if (newWarehouses.length > 0) console.log(`${created} warehouse ${quoteList(newWarehouses)}.`);
  if (zeroedFigures)
    console.log(
      `${importId ? "Zeroed" : "Would zero"} ${count(zeroedFigures, "stock figure")} that the file lacks.`,
    );
  const { newProducts, changedProducts = 0, unchangedProducts = 0 } = report;
  const split =
    newProducts === undefined
      ? ""
      : ` (${newProducts} new, ${changedProducts} changed, ${unchangedProducts} unchanged)`;
  const contents = `${count(report.products, "product")}${split} and ${count(report.figures, "stock figure")} for ${tenant}`;
  console.log(
    importId ? `Imported ${contents} as ${importId}` : `Would import ${contents}. Nothing was written.`,
  );
}

function printChanges({ changes = [], currency }: ImportReport): void {
  const stored = changes.filter(({ isNew }) => !isNew);
  if (stored.length === 0) return;
  const shown = (field: string, value: string | number | null): string => {
    if (typeof value === "string") return quote(value);
    return value !== null && field.endsWith("Minor") ? formatAmount(value, currency) : String(value ?? "-");
  };
  const lines = stored.slice(0, CHANGES_SHOWN).map(({ sku, fields, stock, largePriceMove }) => {
    const moves = [
      ...Object.entries(fields).map(
        ([field, { from, to }]) =>
          `${kebabCase(field.replace(/Minor$/, ""))} ${shown(field, from)} -> ${shown(field, to)}`,
      ),
      ...stock.map(({ warehouse, from, to }) => `stock in ${warehouse} ${from ?? "-"} -> ${to}`),
    ];
    return `  ${sku}: ${moves.join(", ")}${largePriceMove ? " (a large price move)" : ""}`;
  });
  printLines([
    "Would change:",
    ...lines,
    ...(stored.length > CHANGES_SHOWN ? ["  and more; see --json"] : []),
  ]);
}

function printRows(rows: readonly CatalogRow[], currency: string): void {
  const amount = (minor: number | undefined): string =>
    minor === undefined ? "-" : formatAmount(minor, currency);
  printList(rows.slice(0, ROWS_SHOWN), [
    "line",
    {
      sku: (row) => row.sku || "-",
      [`price (${currency})`]: (row) => amount(row.priceMinor),
      cost: (row) => amount(row.costMinor),
      "on hand": (row) => row.onHand ?? "-",
      warehouse: (row) => row.warehouse,
      barcode: (row) => row.barcode ?? "-",
      title: (row) => (row.title === undefined ? "-" : quote(row.title)),
    },
  ]);
  if (rows.length > ROWS_SHOWN) console.log(`and ${rows.length - ROWS_SHOWN} more; --json prints all`);
}
