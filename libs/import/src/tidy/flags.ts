// "In stock" heads a count in some files, and a yes or no, written 1 or 0, in others.
import { namesIn, squash } from "../column-names";
import { textIn, type Step } from "./step";

const FLAG_NAMES = namesIn("in stock; available; наличие; op voorraad; beschikbaar");

export const dropFlagColumn: Step = (table, { columns }) => {
  const { header, rows } = table;
  const name = header.names[header.sources.on_hand?.[0] ?? -1] ?? "";
  if (columns?.on_hand || !FLAG_NAMES.includes(squash(name))) return table;
  const cells = rows.map((row) => textIn(row, header, "on_hand"));
  if (!cells.includes("1") || !cells.every((cell) => /^[01]?$/.test(cell))) return table;
  const about =
    "Read no stock from a column of only 1 and 0, which may mean yes and no. If they are counts, name it with `columns`";
  return {
    ...table,
    header: { ...header, sources: { ...header.sources, on_hand: undefined } },
    remarks: [...table.remarks, { line: header.line, cell: name, about }],
  };
};
