// What a CSV file and a workbook are both read into.
import { InputError } from "@shelfsync/runtime";

const MAX_ROWS = 500_000;

/** A workbook's numeric cell, which means the same in every locale. */
export interface NumberCell {
  /** With a decimal point, and without binary noise. */
  readonly text: string;
  /** As shown, where its format pads it with zeros. */
  readonly padded?: string;
}

/** A date, an error or the like. It is refused only in a column that is read. */
interface FaultyCell {
  readonly text: string;
  readonly refusal: string;
  /** Where it is a percentage, which only a discount can be. */
  readonly percent?: string;
}

/** Text is trimmed. A workbook's rows have holes. */
export type Cell = string | NumberCell | FaultyCell | undefined;

export interface TableRow {
  readonly line: number;
  readonly cells: Cell[];
  /** Why the row as a whole cannot be trusted. */
  readonly fault?: string;
  /** Its SKU's cell is merged with another named column's, as a heading's is. */
  readonly isSpanned?: boolean;
}

export interface Address {
  readonly line: number;
  /** From 0. */
  readonly column: number;
}

export interface Merge {
  readonly from: Address;
  readonly to: Address;
}

export const FORMULA_FAULT = { refusal: "is a formula's error. Mend it or clear the cell." };
export const AS_TEXT = "Format the column as text and enter it again.";

export const textOf = (cell: Cell): string => (typeof cell === "object" ? cell.text : (cell ?? ""));

/** The first that is filled. */
export function cellIn({ cells }: TableRow, indexes: readonly number[] = []): Cell {
  for (const index of indexes) if (cells[index]) return cells[index];
  return undefined;
}

export function checkRowCount(rows: number): void {
  if (rows > MAX_ROWS)
    throw new InputError(`The file has more than ${MAX_ROWS} rows. Split it and import each part.`);
}
