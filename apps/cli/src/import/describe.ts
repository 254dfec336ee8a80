import { formatAmount } from "@shelfsync/domain";
import { count, quote, quoteList, type CatalogRow } from "@shelfsync/import";

import { printList } from "../output";
import type { ImportReport } from "./run";

const ROWS_SHOWN = 20;

export function printReport(report: ImportReport): void {
  const { importId, tenant, currency, newWarehouses = [], columns = [], zeroedFigures } = report;
  const read = columns.flatMap(({ header, field }) =>
    field && field !== header ? [`${quote(header)} as ${field}`] : [],
  );
  if (read.length > 0) console.log(`Read ${read.join(", ")}.`);
  if (report.rows) printRows(report.rows, currency);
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
