// Reads the sheets of an old .xls workbook, which 1C still writes. The format is not compressed.
import type { CellObject, WorkBook, WorkSheet } from "@e965/xlsx";
import { InputError } from "@shelfsync/runtime";

import { MAX_COLUMNS, type Grid, type GridSheet } from "./sheets";
import type { Cell } from "./table";
import { formatOf, readCell } from "./xlsx/cells";

const HAS_PASSWORD = "The workbook has a password. Save it as .xlsx or CSV, with no password.";

export async function openXls(bytes: Buffer): Promise<GridSheet[]> {
  const { SheetNames, Sheets, Workbook } = await parse(bytes);
  return SheetNames.map((name, index) => ({
    name,
    isHidden: Boolean(Workbook?.Sheets?.[index]?.Hidden),
    read: (lastLine) => readGrid(Sheets[name] ?? {}, lastLine),
  }));
}

async function parse(bytes: Buffer): Promise<WorkBook> {
  // It is slow to load, and few files need it.
  const { read } = await import("@e965/xlsx");
  try {
    return read(bytes, { dense: true, cellNF: true, cellText: false, cellFormula: false });
  } catch (error) {
    // An .xlsx with a password comes in the same container.
    const isEncrypted = error instanceof Error && /password|encrypt/i.test(error.message);
    throw new InputError(
      isEncrypted
        ? HAS_PASSWORD
        : "The file is no .xls workbook, or is damaged or cut off. Save it as .xlsx or CSV.",
      { cause: error },
    );
  }
}

function readGrid(sheet: WorkSheet, lastLine: number): Grid {
  const stored = (sheet["!data"] ?? []) as (CellObject | undefined)[][];
  return {
    // Both `map` and `flatMap` pass over holes.
    rows: stored.slice(0, lastLine).flatMap((row, index) => {
      const cells = row.slice(0, MAX_COLUMNS).map(cellOf);
      return cells.some(Boolean) ? [{ line: index + 1, cells }] : [];
    }),
    hiddenLines: [],
    merges: (sheet["!merges"] ?? []).map(({ s, e }) => ({
      from: { line: s.r + 1, column: s.c },
      to: { line: e.r + 1, column: e.c },
    })),
  };
}

function cellOf(cell: CellObject | undefined): Cell {
  if (cell?.v === undefined) return undefined;
  const { t: type, v: value, z: pattern } = cell;
  return readCell({
    type,
    value: type === "e" ? "#ERROR" : String(type === "b" ? Number(value) : value),
    format: typeof pattern === "string" && pattern !== "General" ? formatOf(0, pattern) : "plain",
  });
}
