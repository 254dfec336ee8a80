// Finds the one table of products among a workbook's sheets.
import { InputError } from "@shelfsync/runtime";

import type { Header, HeaderSettings } from "./header/columns";
import { findHeader, HEADER_WITHIN_LINES, headerCandidates, USABLE, type Table } from "./header/find";
import { count, quote, quoteList } from "./problems";
import { checkRowCount, textOf, type Merge, type TableRow } from "./table";

export const MAX_COLUMNS = 1000;

export interface Grid {
  readonly rows: TableRow[];
  readonly hiddenLines: number[];
  readonly merges: Merge[];
}

export interface GridSheet {
  readonly name: string;
  readonly isHidden: boolean;
  /** It may stop after that line. */
  read(lastLine: number): Grid | Promise<Grid>;
}

export async function readSheets(
  sheets: readonly GridSheet[],
  sheetName: string | undefined,
  settings: HeaderSettings,
): Promise<Table> {
  const sheet = sheetName === undefined ? await findSheet(sheets, settings) : sheetNamed(sheets, sheetName);
  const grid = await sheet.read(Infinity);
  const header = findHeader(grid.rows, grid.merges, settings);
  markMergedCells(grid, header.lastLine);
  const spanned = spannedLines(grid.merges, header);
  const rows = grid.rows
    .filter(({ line }) => line > header.lastLine)
    .map((row) => (spanned.has(row.line) ? { ...row, isSpanned: true } : row));
  checkRowCount(rows.length);
  const hidden = grid.hiddenLines.filter((line) => line > header.lastLine).length;
  const notices = [
    ...(sheets.length > 1 ? [`Read the sheet ${quote(sheet.name)}.`] : []),
    ...(hidden > 0 ? [`The sheet has ${count(hidden, "hidden or filtered row")}, read like the rest.`] : []),
  ];
  return { header, rows, notices };
}

const namesOf = (sheets: readonly GridSheet[]): string => quoteList(sheets.map(({ name }) => name));

function sheetNamed(sheets: readonly GridSheet[], name: string): GridSheet {
  const named = sheets.find((sheet) => sheet.name.trim().toLowerCase() === name.trim().toLowerCase());
  if (named) return named;
  throw new InputError(`The workbook has no sheet ${quote(name)}. It has ${namesOf(sheets)}.`);
}

async function findSheet(sheets: readonly GridSheet[], settings: HeaderSettings): Promise<GridSheet> {
  const filled = new Map<GridSheet, Header[]>();
  for (const sheet of sheets.filter(({ isHidden }) => !isHidden)) {
    const { rows, merges } = await sheet.read(HEADER_WITHIN_LINES);
    if (rows.length > 0) filled.set(sheet, headerCandidates(rows, merges, settings));
  }
  const usable = USABLE.map((fits) =>
    [...filled.keys()].filter((sheet) => filled.get(sheet)?.some(fits)),
  ).find((fitting) => fitting.length > 0);
  const [sheet, ...others] = usable ?? filled.keys();
  if (!sheet) throw new InputError("The file is empty: no visible sheet has anything in its first rows.");
  if (others.length === 0) return sheet;
  throw new InputError(
    `${usable ? "Each" : "None"} of the sheets ${namesOf([sheet, ...others])} has a known header. Say which to read with \`sheet\`.`,
  );
}

/** 1C merges a product's cells too, but only as wide as their column's name. */
function spannedLines(merges: readonly Merge[], { names, sources }: Header): Set<number> {
  const key = (sources.sku ?? sources.barcode)?.[0] ?? -1;
  const spans = ({ from, to }: Merge): boolean =>
    from.column <= key &&
    key <= to.column &&
    names.slice(from.column, to.column + 1).filter(Boolean).length > 1;
  return new Set(merges.filter(spans).map(({ from }) => from.line));
}

/** Only the first of merged cells holds the value. The rest would pass for blank, and a warehouse for the default one. */
function markMergedCells({ rows, merges }: Grid, headerLine: number): void {
  const indexes = new Map(rows.map(({ line }, index) => [line, index]));
  const downwards = merges.filter(({ from, to }) => from.line > headerLine && to.line > from.line);
  for (const { from, to } of downwards) {
    const index = indexes.get(from.line) ?? -1;
    const [text, next] = [textOf(rows[index]?.cells[from.column]), rows[index + 1]];
    if (text && next && next.line <= to.line)
      next.cells[from.column] = {
        text,
        refusal: "is merged over several rows. Unmerge it and fill in each.",
      };
  }
}
