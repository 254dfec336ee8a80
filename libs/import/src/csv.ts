// Finds the table in a CSV file: its delimiter, its header and the line on which each row begins.
import { InputError } from "@shelfsync/runtime";
import { CsvError, parse, type Options } from "csv-parse/sync";

import { readHeader, type Header, type HeaderSettings } from "./header/columns";
import { findHeader, HEADER_WITHIN_LINES, likeliestHeader, type Table } from "./header/find";
import { untiered } from "./header/tiers";
import { count, quote, refuseIfAny } from "./problems";
import { checkRowCount, type Cell, type TableRow } from "./table";

const DELIMITERS = [",", ";", "\t", "|"];
const BROKEN_QUOTES =
  'a quoted cell does not end properly. Put the whole cell in quotes and double those inside it: "12"" pan".';

const CSV_OPTIONS: Options = {
  record_delimiter: "\n",
  relax_column_count: true,
  // For titles such as: 12" pan.
  relax_quotes: true,
  trim: true,
};

interface CsvHeader extends Header {
  readonly delimiter: string;
}

export function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}

export function readCsv(bytes: Uint8Array, encoding: string, settings: HeaderSettings): Table {
  const text = decode(bytes, encoding).replaceAll(/\r\n?/g, "\n");
  if (/^\s*<(?:\?xml|!doctype|html|table)/i.test(text))
    throw new InputError(
      "The file is XML or a web page. Open it in a spreadsheet and save it as .xlsx or CSV.",
    );
  const lines = text.split("\n");
  const start = findStart(lines.slice(0, HEADER_WITHIN_LINES), settings);
  const { delimiter } = start;
  const records = readRows(lines, start);
  // The header may have a tier on the line before.
  const above = { line: start.line - 1, cells: firstRecord(lines[start.line - 2] ?? "", delimiter) };
  const header = findHeader([above, ...records.slice(0, 2)], [], settings);
  return {
    header,
    rows: records
      .filter(({ line }) => line > header.lastLine)
      .map((row) => ({ ...row, fault: row.fault ?? shapeFault(row.cells, header, delimiter) })),
    notices: [],
    endsWithLineBreak: text.endsWith("\n"),
  };
}

function decode(bytes: Uint8Array, encoding: string): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    throw new InputError(
      `The file is not ${encoding} text. Save it as "CSV UTF-8", or give its \`encoding\`, such as windows-1251, windows-1252 or utf-16le.`,
      { cause: error },
    );
  }
}

/** The delimiter, and the line with the name of the SKU's column. */
function findStart(lines: readonly string[], settings: HeaderSettings): CsvHeader {
  const declared = /^"?sep=(.)/i.exec(lines[0] ?? "")?.[1];
  return likeliestHeader(
    lines.flatMap((_, index) =>
      (declared ? [declared] : DELIMITERS).map((delimiter) => {
        // A name can be wrapped over two lines.
        const names = firstRecord(lines.slice(index).join("\n").slice(0, 65_536), delimiter);
        return { ...readHeader(untiered(index + 1, names), settings), delimiter };
      }),
    ),
  );
}

function firstRecord(text: string, delimiter: string): string[] {
  try {
    return parse(text, { ...CSV_OPTIONS, delimiter, to: 1 })[0]?.map((name) => name.trim()) ?? [];
  } catch (error) {
    // A title above the table need not be CSV, and the delimiter is only a candidate.
    if (error instanceof CsvError) return [];
    throw error;
  }
}

function readRows(lines: readonly string[], header: CsvHeader): TableRow[] {
  const rows: TableRow[] = [];
  let last = { lines: 0, empty_lines: 0 };
  const nextLine = (emptyLines: number): number => header.line + last.lines + emptyLines - last.empty_lines;
  const isUnquoted =
    header.known?.escaping === "none" && header.delimiter === "\t" && !lines[header.line - 1]?.includes('"');
  try {
    parse(lines.slice(header.line - 1).join("\n"), {
      ...CSV_OPTIONS,
      delimiter: header.delimiter,
      quote: isUnquoted ? null : '"',
      skip_empty_lines: true,
      on_record(record, position) {
        const line = nextLine(position.empty_lines);
        const cells = record.map((cell) => cell.trim());
        const source = (): string => lines.slice(line - 1, header.line - 1 + position.lines).join("\n");
        if (cells.some(Boolean))
          rows.push({
            line,
            cells,
            fault: hasOpenQuote(cells, source) || hasSwallowedRow(cells, header) ? BROKEN_QUOTES : undefined,
          });
        checkRowCount(rows.length - 1);
        last = position;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    refuseIfAny([{ line: nextLine(Number(error.empty_lines)), cause: BROKEN_QUOTES }]);
  }
  return rows;
}

/** The parser lets a quote left open run on to one in a later row, and then takes that row's numbers. */
function hasOpenQuote(cells: readonly string[], source: () => string): boolean {
  return cells.some(
    (cell) => cell.startsWith('"') && cell.includes("\n") && !source().includes(cell.replaceAll('"', '""')),
  );
}

/** Between tabs, "Big lid on one line and Tray 12" on a later one would make one well-formed cell. */
function hasSwallowedRow(cells: readonly string[], { names, delimiter }: CsvHeader): boolean {
  return (
    delimiter === "\t" && cells.some((cell) => cell.includes("\n") && cell.split("\t").length >= names.length)
  );
}

/** Cells that have slipped would still read as numbers: an unquoted 1,299 as a price of 1 and a stock of 299. */
function shapeFault(cells: readonly Cell[], { names }: Header, delimiter: string): string | undefined {
  const width = names.findLastIndex(Boolean) + 1;
  if (cells.length < width)
    return `the row has ${count(cells.length, "cell")} and the header ${width}. Complete it, with blank cells if need be, or remove it.`;
  // Among commas even a blank extra cell is refused: it may have been pushed out by a decimal comma.
  if (cells.slice(width).some(Boolean) || (delimiter === "," && cells.length > names.length))
    return `the row has ${cells.length} cells and the header names ${width}. Put quotes round any value with ${quote(delimiter)} in it, or remove the extra cells.`;
  return undefined;
}
