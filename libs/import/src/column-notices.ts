// Tells the seller how the columns were understood.
import { COLUMNS, type Column } from "./column-names";
import { isSellingPrice, type Header } from "./header/columns";
import { quote, quoteList } from "./problems";
import type { TableRow } from "./table";

export function fieldsOf({ names, sources }: Header): { header: string; field: Column | null }[] {
  return names.flatMap((header, index) =>
    header ? [{ header, field: COLUMNS.find((column) => sources[column]?.includes(index)) ?? null }] : [],
  );
}

export function columnNotices(header: Header, rows: readonly TableRow[]): string[] {
  const { names, sources, known, stockColumns, doubtfulDiscount } = header;
  const namesAt = (indexes: readonly number[]): string =>
    indexes.map((index) => quote(names[index] ?? "")).join(" or else ");
  const read = new Set(Object.values(sources).flat());
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), names.length);
  const ignored = Array.from({ length: width }, (_, index) => names[index] ?? "").flatMap((name, index) => {
    const isUnused = name === "" && !rows.some(({ cells }) => cells[index]);
    return read.has(index) || isUnused ? [] : [name || `column ${index + 1}`];
  });
  const hasRivals = ignored.some((name) => isSellingPrice(name) || /скидка|discount|korting/i.test(name));
  const discount = sources.discount
    ? `, less the percentage in ${namesAt(sources.discount)}`
    : ", as it stands";
  return [
    known && `Read as ${known.name}.${known.note ? ` ${known.note}` : ""}`,
    sources.price && (sources.discount ?? hasRivals) && `The price is ${namesAt(sources.price)}${discount}.`,
    doubtfulDiscount !== undefined &&
      `${namesAt([doubtfulDiscount])} was not taken off, since the price may include it. To take it off, call the only price column "Price before discount".`,
    stockColumns.length > 0 &&
      `Read a column of stock for each of the warehouses ${quoteList(stockColumns.map(({ warehouse }) => warehouse))}.`,
    ignored.length > 0 && `Ignored columns: ${quoteList(ignored)}. To read one, name it with \`columns\`.`,
  ].filter((notice) => typeof notice === "string");
}
