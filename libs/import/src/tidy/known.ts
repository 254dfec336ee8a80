// Does to the rows what the description of a known export says.
import { namesIn, ROLES, squash, type Role } from "../column-names";
import type { Skip } from "../known-exports";
import { textOf, type TableRow } from "../table";
import { dropRows, textIn, type Step } from "./step";

/** Marketplaces keep any number for one product. */
const SEVERAL_BARCODES = /^(\d{8,14})(?:\s*[,;\s]\s*\w{8,})+$/;

const PROSE: readonly Role[] = ["title", "brand", "description", "tags"];

export const applyKnownExport: Step = (table) => {
  const { header } = table;
  const { known, sources } = header;
  if (!known) return table;
  const skips = (known.skips ?? []).map((skip) => ({
    ...skip,
    index: header.names.findIndex((name) => namesIn(skip.column).includes(squash(name))),
  }));
  const skipOf = (row: TableRow, drop: Skip["drop"]): string | undefined =>
    skips.find((skip) => !row.fault && skip.drop === drop && skip.when.test(textOf(row.cells[skip.index])))
      ?.what;
  const read = ROLES.flatMap((role) => (sources[role] ?? []).map((index) => ({ role, index })));

  // A title such as '90s lamp has an apostrophe of its own, unless all titles have one.
  const escaped = read
    .filter(
      ({ role, index }) =>
        known.escaping === "apostrophe" &&
        (!PROSE.includes(role) || table.rows.every(({ cells }) => /^(?:'|$)/.test(textOf(cells[index])))),
    )
    .map(({ index }) => index);

  const remarks = [...table.remarks];
  const rows = table.rows.map((row) => {
    const cells = [...row.cells];
    const stockSkip = skipOf(row, "stock");
    for (const { role, index } of read) {
      const given = cells[index];
      if (escaped.includes(index) && typeof given === "string") cells[index] = given.replace(/^'\s*/, "");
      const cell = textOf(cells[index]);
      if (!cell) continue;
      const change = (to: string, about: string): void => {
        cells[index] = to;
        remarks.push({ line: row.line, cell, about });
      };
      if (known.placeholders?.[role]?.test(cell)) change("", `Took a stand-in for the ${role} as blank`);
      else if (role === "on_hand" && stockSkip) change("", `Skipped ${stockSkip}`);
      else if (role === "barcode" && SEVERAL_BARCODES.test(cell))
        change(cell.replace(SEVERAL_BARCODES, "$1"), "Took the first of several barcodes");
    }
    return { ...row, cells };
  });

  return dropRows({ ...table, rows, remarks }, (row) => {
    const hasKey = textIn(row, header, "sku") || textIn(row, header, "barcode");
    if (hasKey || !known.allowsBlankSku || row.fault) return skipOf(row, "row");
    const isProduct = read.some(({ index }) => row.cells[index]);
    return (
      skipOf(row, "row") ??
      (isProduct ? "products that have no SKU" : "rows with no product, such as a photo's")
    );
  });
};
