// Reads the sheets of an .xlsx workbook, each only when and as far as it is asked for.
import { InputError } from "@shelfsync/runtime";

import { HEADER_WITHIN_LINES } from "../header/find";
import { quote } from "../problems";
import { MAX_COLUMNS, type Grid, type GridSheet } from "../sheets";
import { checkRowCount, type Address, type Cell } from "../table";
import type { Attributes } from "./archive";
import { readCell } from "./cells";
import { isSet, openWorkbook, type Sheet, type Workbook } from "./workbook";

export async function openXlsx(bytes: Buffer): Promise<GridSheet[]> {
  const workbook = await openWorkbook(bytes);
  return workbook.sheets.map((sheet) => ({
    ...sheet,
    read: (lastLine) => readGrid(workbook, sheet, lastLine),
  }));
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
