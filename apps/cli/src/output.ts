import { writeFile } from "node:fs/promises";

import { InputError } from "@shelfsync/runtime";
import { kebabCase } from "es-toolkit";

/** A field of the row, or cells that are worked out from it, by their headings. */
type Column<Row> = (keyof Row & string) | Readonly<Record<string, (row: Row) => unknown>>;

/** A seller's text must not be able to control the terminal. */
export const printable = (text: string): string => text.replaceAll(/\p{Cc}/gu, " ");

export function printLines(lines: readonly string[]): void {
  for (const line of lines) console.log(printable(line));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Prints `value` under --json. Otherwise it prints the text for a person, or calls the function that does. */
export function print<Value>(
  json: boolean | undefined,
  value: Value,
  forPerson: string | readonly string[] | ((value: Value) => void),
): void {
  if (json) printJson(value);
  else if (typeof forPerson === "function") forPerson(value);
  else printLines([forPerson].flat());
}

export async function saveFile(path: string, file: Blob, json: boolean | undefined): Promise<void> {
  await writeFile(path, file.stream()).catch((error: unknown) => {
    throw new InputError(`Cannot write ${path}: ${(error as Error).message}`, { cause: error });
  });
  print(json, { file: path, bytes: file.size }, `Saved ${path}.`);
}

/** Prints the columns as a table, or the whole rows as JSON. */
export function printList<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  whenEmpty = "",
  json?: boolean,
): void {
  print(json, rows, rows.length === 0 ? whenEmpty : tableOf(rows, columns));
}

export function tableOf<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string[] {
  const cellOf = (value: unknown): string =>
    typeof value === "string" ? value : value === null || value === undefined ? "" : JSON.stringify(value);
  const padded = columns
    .flatMap((column) =>
      Object.entries(
        typeof column === "string" ? { [kebabCase(column)]: (row: Row) => row[column] } : column,
      ),
    )
    .map(([heading, read]) => {
      const cells = [heading.toUpperCase(), ...rows.map((row) => cellOf(read(row)))];
      const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
      return cells.map((cell) => cell.padEnd(width));
    });
  const lineAt = (index: number): string => padded.map((cells) => cells[index]).join("  ");
  return Array.from({ length: rows.length + 1 }, (_, index) => lineAt(index).trimEnd());
}
