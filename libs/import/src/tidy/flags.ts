// "In stock" heads a count in some files, and a yes or no, written 1 or 0, in others.
import { namesIn, squash } from "../column-names";
import { isNoFigure, isSoldOut } from "../figures";
import { textOf } from "../table";
import { textIn, type Step } from "./step";

const FLAG_NAMES = namesIn("in stock; available; наличие; в наличии; op voorraad; beschikbaar");
const STATUS_NAMES = [...FLAG_NAMES, ...namesIn("vorrätig; en stock; stock status; availability")];

/** A 0 is none either way, so only the 1 is in doubt. */
export const blankFlags: Step = (table, { columns }) => {
  const { header, rows } = table;
  const [column = -1, ...others] = header.sources.on_hand ?? [];
  const name = header.names[column] ?? "";
  if (columns?.on_hand || others.length > 0 || !FLAG_NAMES.includes(squash(name))) return table;
  // Beside a warehouse it is a count.
  if (header.sources.warehouse) return table;
  const cells = rows.map((row) => textIn(row, header, "on_hand"));
  if (!cells.includes("1") || !cells.every((cell) => /^[01]?$/.test(cell) || isNoFigure(cell))) return table;
  const about =
    "Kept the stored stock for each 1 in a column of only 1 and 0, which may mean yes and no. If they are counts, name it with `columns`";
  return {
    ...table,
    rows: rows.map((row, index) =>
      cells[index] === "1" ? { ...row, cells: row.cells.with(column, "") } : row,
    ),
    remarks: [...table.remarks, { line: header.line, cell: name, about }],
  };
};

/** A shop's status, in a column that is not read, may be the only sign that a product is gone. */
export const noteSoldOut: Step = (table, { columns }) => {
  const { header, rows } = table;
  const column = header.names.findIndex(
    (name, index) =>
      STATUS_NAMES.includes(squash(name).replace("?", "")) && !header.sources.on_hand?.includes(index),
  );
  if (column < 0 || columns?.on_hand === "") return table;
  const about =
    "Products that are marked as out of stock, and have no count, keep their stock and stay on sale";
  const remarks = rows.flatMap((row) => {
    const status = textOf(row.cells[column]);
    return (status === "0" || isSoldOut(status)) && !textIn(row, header, "on_hand")
      ? [{ line: row.line, cell: textIn(row, header, "sku"), about }]
      : [];
  });
  return { ...table, remarks: [...table.remarks, ...remarks] };
};
