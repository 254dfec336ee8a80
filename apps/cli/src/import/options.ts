// The flags that say how to read a file, which an import and a profile share.
import type { Command } from "@commander-js/extra-typings";
import { COLUMNS, isCode, isEncoding, type ColumnChoices, type FileSettings } from "@shelfsync/import";
import { kebabCase } from "es-toolkit";

import { refuse, wholeNumber, type TenantOptions } from "../options";

type Reading = Omit<FileSettings, "currency"> & { maxMissingPercent?: number };
export type ReadingFlags = Omit<Reading, "columns"> & { column?: ColumnChoices };

const DECIMAL_MARKS = new Map<string, "point" | "comma">([
  ["point", "point"],
  [".", "point"],
  ["comma", "comma"],
  [",", "comma"],
]);

function addColumn(text: string, earlier: ColumnChoices | undefined): ColumnChoices {
  const [, field = "", header = ""] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!COLUMNS.some((column) => column === field))
    refuse(`Write FIELD=HEADER, where FIELD is one of ${COLUMNS.join(", ")}.`);
  return { ...earlier, [field]: header };
}

export function withReadingFlags<Args extends unknown[]>(
  command: Command<Args, TenantOptions>,
): Command<Args, TenantOptions & ReadingFlags> {
  return command
    .option(
      "--column <field=header>",
      'a field and its header, such as price="Retail"; cost= leaves a field out; repeatable',
      addColumn,
    )
    .option("--sheet <name>", "the sheet to read, if the workbook has several")
    .option("--first-line <number>", "the line on which the products begin", wholeNumber(1, 1000))
    .option("--warehouse <id>", "the warehouse of rows that name none (default: main)", (id) =>
      isCode(id) ? id : refuse("Write 1 to 200 visible characters, without outer spaces."),
    )
    .option(
      "--decimal-mark <point|comma>",
      "how to read numbers such as 1,299 and 1.299",
      (mark) => DECIMAL_MARKS.get(mark) ?? refuse("It is neither point nor comma."),
    )
    .option("--encoding <name>", "the encoding of a CSV file (default: utf-8)", (name) =>
      isEncoding(name) ? name : refuse("Name one such as utf-8, windows-1251 or utf-16le."),
    )
    .option(
      "--max-missing-percent <percent>",
      "refuse a file that would zero more of a warehouse's SKUs in stock than this (default: 20)",
      wholeNumber(0, 100),
    );
}

export function readingOf(flags: ReadingFlags): Reading {
  const { column: columns, sheet, firstLine, warehouse, decimalMark, encoding, maxMissingPercent } = flags;
  return { columns, sheet, firstLine, warehouse, decimalMark, encoding, maxMissingPercent };
}

/** Messages name a setting as the API does. */
export function withFlagNames(message: string): string {
  return message
    .replaceAll("`columns`", "--column FIELD=HEADER")
    .replaceAll(
      /`(encoding|sheet|decimalMark|countedAt|maxMissingPercent)`/g,
      (_, name: string) => `--${kebabCase(name)}`,
    );
}
