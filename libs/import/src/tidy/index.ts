// Turns a table as it was exported into one with a product in each row. Each step reports what it takes out.
import type { ColumnChoices } from "../column-names";
import type { Currency } from "../currency";
import type { Table } from "../header/find";
import { blankFlags, noteSoldOut } from "./flags";
import { dropHeadings, noteUntitled } from "./headings";
import { dropHints } from "./hints";
import { applyKnownExport } from "./known";
import type { Step, Tidied } from "./step";
import { dropTotals } from "./totals";

const STEPS: readonly Step[] = [
  dropHints,
  applyKnownExport,
  dropHeadings,
  dropTotals,
  blankFlags,
  noteSoldOut,
  noteUntitled,
];

export function tidy(
  { header, rows }: Table,
  settings: { readonly currency: Currency; readonly columns?: ColumnChoices; readonly firstLine?: number },
): Tidied {
  const start: Tidied = {
    header,
    rows: rows.filter(
      ({ line, cells }) =>
        line >= (settings.firstLine ?? 0) &&
        // Pasted-together exports repeat their header.
        !header.names.every((name, index) => name === (cells[index] ?? "")),
    ),
    skipped: [],
    remarks: [],
  };
  return STEPS.reduce((table, step) => step(table, settings), start);
}
