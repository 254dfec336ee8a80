// The rows between a header and its first product: a template's hints, and units.
import type { Role } from "../column-names";
import type { Currency } from "../currency";
import { isNoFigure } from "../figures";
import type { Header } from "../header/columns";
import { quote, refuseIfAny } from "../problems";
import type { TableRow } from "../table";
import { dropRows, textIn, type Step } from "./step";

const FIELD_MARK = /^(?:(?:не)?(?:обязательное|редактируемое)(?: поле)?|required|optional|verplicht)$/i;
const NO_UNIT = /^(?:[-–—]*|n\/a|text|code|текст|код)$/i;
const ANY_UNIT = /^(?:\p{Sc}|%|\p{L}{1,6}\.?(?: \p{L}{1,4}\.?)?)$/u;
const MILLIMETRES = /^(?:mm|мм)$/i;
const UNITS: Partial<Record<Role, RegExp>> = {
  on_hand: /^(?:шт|штук|ед|pcs?|pieces|units?|items|ea|st|stuks|stk)\.?$/i,
  weight_grams: /^(?:gr?|grams?|гр?)\.?$/i,
  length_mm: MILLIMETRES,
  width_mm: MILLIMETRES,
  height_mm: MILLIMETRES,
  discount: /^%$/,
};
const FIGURES = ["price", "cost", "barcode", ...Object.keys(UNITS)] as Role[];

const words = (text: string): number => text.split(/\s+/).length;
const bare = (text: string): string => text.replace(/^[([](.*)[)\]]$/, "$1");

export const dropHints: Step = (table, { currency }) => {
  const { header } = table;
  let isAboveProducts = true;
  return dropRows(table, (row) => {
    if (!isAboveProducts) return undefined;
    if (isHint(row, header)) return "a template's hints";
    if (isUnits(row, header, currency)) return "a row of units";
    isAboveProducts = false;
    return undefined;
  });
};

/** A SKU can have several words too, so the row must also have a sentence where a figure belongs. */
function isHint(row: TableRow, header: Header): boolean {
  const key = textIn(row, header, header.sources.sku ? "sku" : "barcode");
  const figures = FIGURES.map((role) => textIn(row, header, role)).filter(Boolean);
  if (figures.some((text) => /^[^\p{L}]*\d/u.test(text))) return false;
  if (FIELD_MARK.test(key)) return true;
  return figures.length > 0
    ? words(key) >= 3 && figures.some((text) => words(text) >= 3 && !isNoFigure(text))
    : words(key) >= 5 && header.known !== undefined;
}

/** Refuses units in which the figures below would be misread. */
function isUnits(row: TableRow, header: Header, currency: Currency): boolean {
  if (!(["sku", "title"] as const).every((role) => NO_UNIT.test(bare(textIn(row, header, role)))))
    return false;
  const units = FIGURES.map((role) => ({ role, unit: bare(textIn(row, header, role)) })).filter(
    ({ unit }) => !NO_UNIT.test(unit),
  );
  if (!FIGURES.some((role) => textIn(row, header, role)) || !units.every(({ unit }) => ANY_UNIT.test(unit)))
    return false;
  const wrong = units.filter(
    ({ role, unit }) =>
      role !== "barcode" && !(UNITS[role]?.test(unit) ?? currency.signs.includes(unit.toLowerCase())),
  );
  refuseIfAny(
    wrong.map(({ role, unit }) => ({
      line: row.line,
      cause: `the ${role} is given in ${quote(unit)}${UNITS[role] ? "" : `, and the seller's prices are in ${currency.code}`}. An import converts nothing.`,
    })),
  );
  return true;
}
