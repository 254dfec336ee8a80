import type { Role } from "../column-names";
import type { Header, HeaderSettings } from "../header/columns";
import type { Remark } from "../problems";
import { cellIn, textOf, type TableRow } from "../table";

export interface Tidied {
  readonly header: Header;
  readonly rows: readonly TableRow[];
  readonly skipped: readonly TableRow[];
  readonly remarks: readonly Remark[];
}

export type Step = (table: Tidied, settings: HeaderSettings) => Tidied;

export const textIn = (row: TableRow, { sources }: Header, role: Role): string =>
  textOf(cellIn(row, sources[role]));

/** `whatIs` completes "Skipped …" for a row that is no product. */
export function dropRows(
  table: Tidied,
  whatIs: (row: TableRow, index: number) => string | undefined,
): Tidied {
  const [rows, skipped, remarks] = [[] as TableRow[], [...table.skipped], [...table.remarks]];
  for (const [index, row] of table.rows.entries()) {
    const what = whatIs(row, index);
    (what ? skipped : rows).push(row);
    if (!what) continue;
    const cell =
      textIn(row, table.header, "sku") ||
      textIn(row, table.header, "title") ||
      textOf(row.cells.find(Boolean));
    remarks.push({ line: row.line, cell, about: `Skipped ${what}` });
  }
  return { ...table, rows, skipped, remarks };
}

/** The columns that are read, less the tags, which a heading or a photo's row may have too. */
export const productColumns = ({ sources }: Header): number[] =>
  Object.values({ ...sources, tags: [] }).flat();
