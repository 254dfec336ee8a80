// Messages name a setting in backquotes, as the API spells it. The CLI shows it as a flag.
import { InputError } from "@shelfsync/runtime";

const PROBLEMS_SHOWN = 20;
const PROBLEMS_KEPT = 100;
const REMARKS_SHOWN = 10;
const QUOTED_CHARACTERS = 60;

export interface LineProblem {
  /** Of the file, from 1, as an editor or a spreadsheet counts. */
  readonly line: number;
  readonly cause: string;
}

export class FileError extends InputError {
  constructor(
    message: string,
    /** The first hundred. */
    readonly problems: readonly LineProblem[],
  ) {
    super(message);
  }
}

/** A cell's value, or the end of a sentence that begins with the cell. */
export type Reading<T> = { readonly value: T } | { readonly refusal: string };

export function refuseIfAny(problems: readonly LineProblem[]): void {
  if (problems.length === 0) return;
  const kept = problems.toSorted((a, b) => a.line - b.line).slice(0, PROBLEMS_KEPT);
  const lines = kept.slice(0, PROBLEMS_SHOWN).map(({ line, cause }) => `  line ${line}: ${cause}`);
  if (problems.length > PROBLEMS_SHOWN) lines.push(`  and ${problems.length - PROBLEMS_SHOWN} more`);
  throw new FileError(
    [`Nothing was imported. The file has ${count(problems.length, "problem")}:`, ...lines].join("\n"),
    kept,
  );
}

/** Short, and with invisible characters spelled out. */
export function quote(cell: string): string {
  const shortened =
    cell.length > QUOTED_CHARACTERS ? `${cell.slice(0, QUOTED_CHARACTERS).toWellFormed()}…` : cell;
  return `"${shortened.replaceAll(/[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16) ?? ""}}`)}"`;
}

export function quoteList(cells: readonly string[]): string {
  const more = cells.length > PROBLEMS_SHOWN ? ` and ${cells.length - PROBLEMS_SHOWN} more` : "";
  return cells.slice(0, PROBLEMS_SHOWN).map(quote).join(", ") + more;
}

/** Something that was skipped or changed, and that does not stop the import. */
export interface Remark {
  readonly line: number;
  readonly cell: string;
  /** Remarks with the same words make one notice. */
  readonly about: string;
}

export function noticesOf(remarks: readonly Remark[]): string[] {
  return Array.from(
    Map.groupBy(remarks, ({ about }) => about),
    ([about, alike]) => {
      const shown = alike
        .slice(0, REMARKS_SHOWN)
        .map(({ line, cell }) => (cell ? `${quote(cell)} on line ${line}` : `line ${line}`));
      const more = alike.length > REMARKS_SHOWN ? ` and ${alike.length - REMARKS_SHOWN} more` : "";
      return `${about}: ${shown.join(", ")}${more}.`;
    },
  );
}

export const count = (howMany: number, noun: string): string =>
  `${howMany} ${noun}${howMany === 1 ? "" : "s"}`;
