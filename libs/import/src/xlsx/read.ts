// Finds the one table of products in a workbook.
import { InputError } from "@shelfsync/runtime";

import {
  chooseHeader,
  HEADER_WITHIN_LINES,
  isUsable,
  readHeader,
  type Header,
  type HeaderSettings,
} from "../header";
import { count, quote, quoteList } from "../problems";
import { checkRowCount, textOf, type Cell, type Table, type TableRow } from "../table";
import type { Attributes } from "./archive";
import { readCell } from "./cells";
import { isSet, openWorkbook, type Sheet, type Workbook } from "./workbook";

const MAX_COLUMNS = 1000;

interface Address {
  readonly line: number;
  /** From 0. */
  readonly column: number;
}

interface Grid {
  readonly rows: TableRow[];
  readonly hiddenLines: number[];
  readonly merges: { readonly from: Address; readonly to: Address }[];
}

export async function readXlsx(
  bytes: Buffer,
  sheetName: string | undefined,
  settings: HeaderSettings,
): Promise<Table> {
  const workbook = await openWorkbook(bytes);
  const sheet = await chooseSheet(workbook, sheetName, settings);
  const grid = await readGrid(workbook, sheet, Infinity);
  const { header, lastLine } = findHeader(grid, settings);
  const rows = grid.rows.filter(({ line }) => line > lastLine);
  checkRowCount(rows.length);
  markMergedCells(grid, lastLine);
  const hidden = grid.hiddenLines.filter((line) => line > lastLine).length;
  const notices = [
    ...(workbook.sheets.length > 1 ? [`Read the sheet ${quote(sheet.name)}.`] : []),
    ...(hidden > 0 ? [`The sheet has ${count(hidden, "hidden or filtered row")}, read like the rest.`] : []),
  ];
  return { header, rows, notices };
}

async function chooseSheet(
  workbook: Workbook,
  name: string | undefined,
  settings: HeaderSettings,
): Promise<Sheet> {
  const namesOf = (sheets: readonly Sheet[]): string => quoteList(sheets.map((sheet) => sheet.name));
  if (name !== undefined) {
    const named = workbook.sheets.find(
      (sheet) => sheet.name.trim().toLowerCase() === name.trim().toLowerCase(),
    );
    if (named) return named;
    throw new InputError(`The workbook has no sheet ${quote(name)}. It has ${namesOf(workbook.sheets)}.`);
  }
  const filled: Sheet[] = [];
  const usable: Sheet[] = [];
  for (const sheet of workbook.sheets.filter(({ isHidden }) => !isHidden)) {
    const { rows } = await readGrid(workbook, sheet, HEADER_WITHIN_LINES);
    if (rows.length > 0) filled.push(sheet);
    if (headerCandidates(rows, settings).some(isUsable)) usable.push(sheet);
  }
  const [sheet, ...others] = usable.length > 0 ? usable : filled;
  if (!sheet) throw new InputError("The file is empty: no visible sheet has anything in its first rows.");
  if (others.length === 0) return sheet;
  throw new InputError(
    `${usable.length > 0 ? "Each" : "None"} of the sheets ${namesOf([sheet, ...others])} has a known header. Say which to read with \`sheet\`.`,
  );
}

function headerCandidates(rows: readonly TableRow[], settings: HeaderSettings): Header[] {
  return rows
    .filter(({ line }) => line <= HEADER_WITHIN_LINES)
    .map(({ line, cells }) => readHeader({ line, names: Array.from(cells, textOf) }, settings));
}

/** Where the SKU's name is merged down over several rows, as in 1C's reports, each name is read down them all. */
function findHeader({ rows, merges }: Grid, settings: HeaderSettings): { header: Header; lastLine: number } {
  const candidates = headerCandidates(rows, settings).map((top) => {
    const skuColumn = top.columns.indexOf("sku");
    const lastLine =
      merges.find(({ from }) => from.line === top.line && from.column === skuColumn)?.to.line ?? top.line;
    const tiers = rows
      .slice(0, 2 * HEADER_WITHIN_LINES)
      .filter(({ line }) => line >= top.line && line <= lastLine);
    const names = Array.from({ length: Math.max(...tiers.map(({ cells }) => cells.length)) }, (_, column) =>
      tiers
        .map(({ cells }) => textOf(cells[column]))
        .filter(Boolean)
        .join(" "),
    );
    return { ...readHeader({ line: top.line, names }, settings), lastLine };
  });
  const header = chooseHeader(candidates);
  return { header, lastLine: header.lastLine };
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

function addressOf(reference: string): Address {
  let column = 0;
  let at = 0;
  for (; reference.charCodeAt(at) >= 65; at++) column = column * 26 + reference.charCodeAt(at) - 64;
  return { line: Number(reference.slice(at)), column: column - 1 };
}

async function readGrid(workbook: Workbook, sheet: Sheet, lastLine: number): Promise<Grid> {
  const grid: Grid = { rows: [], hiddenLines: [], merges: [] };
  const formulaState = workbook.isUncalculated ? "uncalculated" : "calculated";
  let row = { line: 0, cells: [] as Cell[], isHidden: false };
  let cell = { column: -1, attributes: {} as Attributes, runs: [] as string[], hasFormula: false };

  function endCell(): void {
    const { t: type = "n", s: style = "0" } = cell.attributes;
    const stored = cell.runs.join("");
    const value = type === "s" && stored !== "" ? workbook.strings[Number(stored)] : stored;
    if (value === undefined) throw new Error("a shared string is missing");
    const format = workbook.formats[Number(style)] ?? "plain";
    const read = readCell({ type, value, format, formula: cell.hasFormula ? formulaState : undefined });
    if (!read) return;
    if (cell.column >= MAX_COLUMNS)
      throw new InputError(
        `Line ${row.line} of the sheet ${quote(sheet.name)} has more than ${MAX_COLUMNS} columns.`,
      );
    row.cells[cell.column] = read;
  }

  await workbook.archive.visit(sheet.path, {
    // Rows and cells may leave out their address, and then follow the one before.
    open(tag, attributes) {
      const { r: address, ref = "", hidden } = attributes;
      if (tag === "c") {
        const column = address ? addressOf(address).column : cell.column + 1;
        cell = { column, attributes, runs: [], hasFormula: false };
      } else if (tag === "f") cell.hasFormula = true;
      else if (tag === "row") {
        row = { line: Number(address ?? row.line + 1), cells: [], isHidden: isSet(hidden) };
        cell.column = -1;
      } else if (tag === "mergeCell") {
        const [from = "", to = from] = ref.split(":");
        grid.merges.push({ from: addressOf(from), to: addressOf(to) });
      }
    },
    close(tag, text) {
      if (tag === "v" || tag === "t") cell.runs.push(text);
      else if (tag === "rPh") cell.runs.pop();
      else if (tag === "c") endCell();
      else if (tag === "row" && row.cells.length > 0) {
        grid.rows.push({ line: row.line, cells: row.cells });
        if (row.isHidden) grid.hiddenLines.push(row.line);
        checkRowCount(grid.rows.length - HEADER_WITHIN_LINES);
      }
    },
    isDone: () => row.line > lastLine,
  });
  return grid;
}
