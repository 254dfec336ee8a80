// Finds the header among a table's first rows.
import { InputError } from "@shelfsync/runtime";

import type { Role } from "../column-names";
import { quoteList, refuseIfAny } from "../problems";
import { textOf, type Merge, type TableRow } from "../table";
import { readHeader, type Header, type HeaderSettings } from "./columns";
import { stackTiers, untiered } from "./tiers";

export const HEADER_WITHIN_LINES = 50;
const MAX_TIERS = 5;

/** A header and the rows below it. */
export interface Table {
  readonly header: Header;
  /** None is blank. */
  readonly rows: readonly TableRow[];
  readonly notices: readonly string[];
  /** Undefined for a workbook, which cannot be opened at all once it is cut off. */
  readonly endsWithLineBreak?: boolean;
}

const NO_FIELDS = ["sku", "warehouse", "currency", "size", "discount", "tags"];
const has = ({ sources }: Header, ...roles: Role[]): boolean => roles.some((role) => sources[role]);

/** What makes a row a header, the best first. A title above the table may well hold one known word. */
export const USABLE: readonly ((header: Header) => boolean)[] = [
  (header) => has(header, "sku") && Object.keys(header.sources).some((role) => !NO_FIELDS.includes(role)),
  (header) => has(header, "barcode") && has(header, "on_hand", "price", "cost"),
  (header) => has(header, "sku") && has(header, "tags"),
];

export function headerCandidates(
  rows: readonly TableRow[],
  merges: readonly Merge[],
  settings: HeaderSettings,
): Header[] {
  const top = rows.filter(({ line }) => line <= HEADER_WITHIN_LINES + MAX_TIERS);
  return top
    .filter(({ line }) => line <= HEADER_WITHIN_LINES)
    .map((row) => {
      const alone = readHeader(untiered(row.line, Array.from(row.cells, textOf)), settings);
      const key = (alone.sources.sku ?? alone.sources.barcode)?.[0];
      if (key === undefined) return alone;
      const near = merges.filter(({ from, to }) => from.line <= row.line + 1 && to.line >= row.line - 1);
      return readHeader(stackTiers(top, near, row, key), settings);
    });
}

export function likeliestHeader<Candidate extends Header>(candidates: readonly Candidate[]): Candidate {
  for (const fits of [...USABLE, (header: Header) => has(header, "sku")]) {
    const header = candidates.find(fits);
    if (header) return header;
  }
  const named = candidates.map(({ line, names }) => ({ line, names: names.filter(Boolean) }));
  const [widest] = named.sort((a, b) => b.names.length - a.names.length);
  if (!widest?.names.length) throw new InputError("The file is empty, or begins with many blank lines.");
  throw new InputError(
    `No header with a "sku" column is in the first ${HEADER_WITHIN_LINES} lines. Line ${widest.line} has ${quoteList(widest.names)}. ` +
      "Name the columns sku, title, price and on_hand, or say which is which with `columns`. If that text looks garbled, give `encoding`.",
  );
}

export function findHeader(
  rows: readonly TableRow[],
  merges: readonly Merge[],
  settings: HeaderSettings,
): Header {
  const header = likeliestHeader(headerCandidates(rows, merges, settings));
  const unusable = `of the columns ${quoteList(header.names.filter(Boolean))}, none is known as a title, a price, stock or another field. Rename them, or name them with \`columns\`.`;
  const causes = header.faults.length > 0 || USABLE.some((fits) => fits(header)) ? header.faults : [unusable];
  refuseIfAny(causes.map((cause) => ({ line: header.line, cause })));
  return header;
}
