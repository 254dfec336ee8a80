// A header can take several rows, as in 1C's reports: a group's name above, and its columns' names below.
import { COLUMN_NAMES, namesIn, squash } from "../column-names";
import { textOf, type Merge, type TableRow } from "../table";

export interface Tiers {
  readonly line: number;
  readonly lastLine: number;
  /** Each column's names, from the top down. */
  readonly parts: readonly (readonly string[])[];
  /** What stands above the SKU's name. In 1C's reports it says what the headings between the products are. */
  readonly grouping?: string;
}

const COMMON_NAMES = new Set(
  Object.values(COLUMN_NAMES).flatMap(({ sure, loose }) => [sure, loose].flatMap((list) => namesIn(list))),
);
const STOCK_NAMES = new Set([...namesIn(COLUMN_NAMES.on_hand.sure), ...namesIn(COLUMN_NAMES.on_hand.loose)]);

export const isStockName = (name: string): boolean => STOCK_NAMES.has(squash(name));

export const untiered = (line: number, names: readonly string[]): Tiers => ({
  line,
  lastLine: line,
  parts: names.map((name) => (name ? [name] : [])),
});

/** `own` is the row that names the products' key, in the column `key`. */
export function stackTiers(
  rows: readonly TableRow[],
  merges: readonly Merge[],
  own: TableRow,
  key: number,
): Tiers {
  const mergeAt = (line: number, column: number): Merge | undefined =>
    merges.find(
      ({ from, to }) => from.line <= line && line <= to.line && from.column <= column && column <= to.column,
    );
  const byLine = new Map(rows.map((row) => [row.line, row]));
  const textAt = (line: number, column: number): string => textOf(byLine.get(line)?.cells[column]);

  const [above, below] = [byLine.get(own.line - 1), rows[rows.indexOf(own) + 1]];
  const mergedTo = mergeAt(own.line, key)?.to.line ?? own.line;
  const lastLine = mergedTo === own.line && below && isLowerTier(below, own, key) ? below.line : mergedTo;
  const mergedFromAbove = merges.some(({ from, to }) => from.line < own.line && to.line >= own.line);
  const hasUpperTier = mergedFromAbove || (above !== undefined && isUpperTier(above, own, key));
  const lines = [
    ...(hasUpperTier ? [own.line - 1] : []),
    ...[...byLine.keys()].filter((line) => line >= own.line && line <= lastLine),
  ];

  /** A name reaches as far as it is merged, and in a file without merges up to the next name. */
  function startOf(line: number, column: number): { line: number; column: number } {
    if (merges.length > 0) return mergeAt(line, column)?.from ?? { line, column };
    let start = column;
    while (line < lastLine && !textAt(line, start) && textAt(lastLine, start - 1)) start--;
    return { line, column: start };
  }
  const width = Math.max(...lines.map((line) => byLine.get(line)?.cells.length ?? 0));
  const parts = Array.from({ length: width }, (_, column) => {
    const starts = lines
      .map((line) => startOf(line, column))
      .filter((start) => textAt(start.line, start.column));
    // The rest of a wide name is no column of its own.
    if (starts.at(-1)?.column !== column) return [];
    return [...new Set(starts.map((start) => textAt(start.line, start.column)))];
  });
  const isGrouped = above?.cells.filter(Boolean).length !== 1 || hasUpperTier;
  return { line: own.line, lastLine, parts, grouping: isGrouped ? textAt(own.line - 1, key) : undefined };
}

/** It is needed to name a column, or to tell two apart. A title above the table is not. */
function isUpperTier(above: TableRow, own: TableRow, key: number): boolean {
  const names = own.cells.filter(Boolean).map(textOf);
  return (
    (new Set(names).size < names.length && above.cells.slice(key + 1).some(Boolean)) ||
    above.cells.some(
      (cell, column) => column > key && !own.cells[column] && COMMON_NAMES.has(squash(textOf(cell))),
    )
  );
}

/** It has no key and no figure, and either names columns or parts the stock into several. */
function isLowerTier(below: TableRow, own: TableRow, key: number): boolean {
  const { cells } = below;
  if (cells[key] || cells.some((cell) => /^[\d\s.,-]*\d$/.test(textOf(cell)))) return false;
  return cells.some(
    (cell, column) =>
      cell &&
      (COMMON_NAMES.has(squash(textOf(cell))) ||
        (COMMON_NAMES.has(squash(textOf(own.cells[column]))) && cells[column + 1] && !own.cells[column + 1])),
  );
}
