// What a stored cell means.
import { format, isDateFormat, isPercentFormat } from "numfmt";

import { AS_TEXT, FORMULA_FAULT, type Cell } from "../table";

export type NumberFormat = "plain" | "date" | "percent" | { readonly padding: string };

export interface StoredCell {
  /** The `t` attribute. */
  readonly type: string;
  /** Shared strings are looked up already. */
  readonly value: string;
  readonly format: NumberFormat;
  readonly formula?: "calculated" | "uncalculated";
}

// The formats that ECMA-376 builds in, and that a workbook therefore does not spell out.
const PERCENT_IDS = [9, 10];
const DATE_ID_RANGES = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
] as const;

export function formatOf(id: number, pattern: string | undefined): NumberFormat {
  if (pattern === undefined) {
    if (DATE_ID_RANGES.some(([first, last]) => id >= first && id <= last)) return "date";
    return PERCENT_IDS.includes(id) ? "percent" : "plain";
  }
  if (isDateFormat(pattern)) return "date";
  if (isPercentFormat(pattern)) return "percent";
  const placeholders = pattern.replaceAll(/"[^"]*"|\\.|[\s-]/g, "").replace(/;.*/, "");
  return /^00+$/.test(placeholders) ? { padding: pattern } : "plain";
}

export function readCell({ type, value, format: shownAs, formula }: StoredCell): Cell {
  if (formula && ((value === "" && type !== "str") || (value === "0" && formula === "uncalculated")))
    return {
      text: "=…",
      refusal:
        "is a formula whose result was not saved. Open the file in a spreadsheet, recalculate and save it.",
    };
  if (value === "") return undefined;
  if (type === "e") return { text: value, ...FORMULA_FAULT };
  if (type === "b")
    return { text: value === "1" ? "TRUE" : "FALSE", refusal: "is a truth value. Enter a number or text." };
  if (type !== "n" && type !== "d") return unescapeXml(value).replaceAll(/\r\n?/g, "\n").trim();
  if (type === "d" || shownAs === "date")
    return {
      text: value,
      refusal: `is stored as a date, which a spreadsheet makes of entries such as 1-2 or 12.05. ${AS_TEXT}`,
    };
  if (shownAs === "percent")
    return {
      text: value,
      percent: String(Number((Number(value) * 100).toFixed(9))),
      refusal: "is stored as a percentage. Format the column as plain numbers.",
    };

  const number = Number(value);
  if (!(Math.abs(number) < 1e15))
    return {
      text: value,
      refusal: `has more than the 15 digits that a spreadsheet keeps of a number. ${AS_TEXT}`,
    };
  if (!Number.isInteger(number))
    // 12.990000000000002 is 12.99, and so is a difference such as 1012.99 - 1000, whose noise is larger.
    return { text: String(Number(Number(number.toFixed(9)).toPrecision(15))) };
  return {
    text: String(number),
    padded: shownAs === "plain" ? undefined : format(shownAs.padding, number, { throws: false }),
  };
}

function unescapeXml(text: string): string {
  return text
    .replaceAll(/_x([\dA-Fa-f]{4})_/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    .toWellFormed();
}
