// Amazon quotes nothing, so a title may open a quotation mark and never close it, or hold a tab or a line break.
import { type List, listOf, parseReply, VendorError, type VendorReply } from "@shelfsync/ports";
import { parse } from "csv-parse/sync";
import { z } from "zod";

export interface Layout<Row> {
  /** All that is read, as some reports hold buyers' data. A name that ends in ? may be missing. */
  readonly columns: readonly string[];
  /** Of an object with the cells by column name. */
  readonly row: z.ZodType<Row>;
}

/** Joins lines that together have exactly the cells of one row. */
function mendBreaks(lines: readonly string[][], width: number): string[][] {
  const rows: string[][] = [];
  for (let at = 0; at < lines.length; at++) {
    const first = lines[at] ?? [];
    let [joined, end] = [first, at];
    while (joined.length < width) {
      const next = lines[end + 1];
      if (!next || next.length >= width) break;
      joined = [...joined.slice(0, -1), `${joined.at(-1) ?? ""} ${next[0] ?? ""}`, ...next.slice(1)];
      end++;
    }
    rows.push(joined.length === width ? joined : first);
    if (joined.length === width) at = end;
  }
  return rows;
}

/** A row whose cells may have shifted is unreadable, as it would give a price for a SKU. */
export function parseRows<Row>(file: VendorReply, { columns, row }: Layout<Row>): List<Row> {
  const options = { delimiter: "\t", quote: false, relax_column_count: true, skip_empty_lines: true };
  const [header, ...lines] = parse(file.text, { ...options, record_delimiter: ["\r\n", "\n"] });
  if (!header) return { items: [], unreadable: [] };
  const names = header.map((name) => name.trim().toLowerCase());
  const places = columns.map((column) => {
    const name = column.replace(/\?$/, "");
    const index = names.indexOf(name.toLowerCase());
    if (index < 0 && name === column)
      throw new VendorError("unknown", "unreadable-report", `Amazon's report has no column ${name}`);
    return { name, index, needed: name === column };
  });
  const leastCells = Math.max(...places.map(({ index, needed }) => (needed ? index + 1 : 0)));
  const filled = lines.filter((cells) => cells.some((cell) => cell.trim() !== ""));
  const rows = mendBreaks(filled, names.length).map((cells, at, all) => {
    // Empty cells at the end may be left off, but a short row after a stump is that stump's tail.
    const followsStump = (all[at - 1]?.length ?? Infinity) < leastCells;
    const aligned =
      cells.length < names.length
        ? cells.length >= leastCells && !followsStump
        : cells.slice(names.length).every((cell) => cell === "");
    return { ...Object.fromEntries(places.map(({ name, index }) => [name, cells[index] ?? ""])), aligned };
  });
  const whole = z.looseObject({
    aligned: z.literal(true, "a row's cells do not match the report's columns"),
  });
  // As a reply, so that what is left out is reported like any other unreadable item.
  return parseReply(listOf(whole.pipe(row as z.ZodType<Row, z.output<typeof whole>>)), {
    ...file,
    text: JSON.stringify(rows),
  });
}
