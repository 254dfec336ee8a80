// What a cell means where an amount belongs. A word or a bound is no figure, and the stored value stays.
// Only a "no" for stock is exact: it is 0.
import { unescapeText } from "./formula-escape";
import { hasExponent, type DecimalMark } from "./numbers";
import type { Reading } from "./problems";
import type { NumberCell } from "./table";

const WORD =
  /^(?:yes|no|y|n|true|false|ja|nee|nein|да|нет|есть|истина|ложь|много|мало|достаточно|под заказ|ожидается|по запросу|договорная|(?:есть |нет |не )?в наличии|(?:in|out of) ?stock|not stocked|parent|(?:un)?available|sold out|many|few|(?:on ?)?backorder|on request|(?:niet )?op voorraad|uitverkocht|op aanvraag|\++|[-–—])$/i;
const BOUND =
  /^(?:[<>≤≥~]=?|более|больше|свыше|менее|меньше|от|до|over|under|from|(?:more|less) than|(?:meer|minder) dan|vanaf)\s?\d|^\d+\s?\+$|^\d+\s?(?:[-–]|\.\.)\s?\d+$/i;
const NEGATIVE = /^(?:[-−]\s?(.+)|(.+)-|\((.+)\))$/;

const SOLD_OUT =
  /^(?:no|n|false|nee|nein|нет|ложь|(?:нет|не) в наличии|нет на складе|отсутствует|out ?of ?stock|sold out|unavailable|niet op voorraad|uitverkocht|ausverkauft)$/i;

export const isSoldOut = (text: string): boolean => SOLD_OUT.test(text);
export const isNoFigure = (text: string): boolean => WORD.test(text) || BOUND.test(text) || isSoldOut(text);

export interface Marks {
  /** The seller's word, which every cell must fit. */
  readonly given?: DecimalMark;
  /** What the file's other cells show. It is asked only about a cell that is ambiguous. */
  readonly shown: () => DecimalMark | undefined;
}

type Reader = (text: string, mark?: DecimalMark) => Reading<number>;
export type Figure = Reading<number> & { readonly remark?: string };

export function readFigure(cell: string | NumberCell, reader: Reader, marks: Marks): Figure {
  if (typeof cell !== "string") return reader(cell.text, "point");
  const reading = reader(cell, marks.given);
  if ("value" in reading)
    return hasExponent(cell)
      ? {
          ...reading,
          remark: "Read numbers with an exponent as written, though a spreadsheet may have rounded them",
        }
      : reading;
  const shown = reading.refusal.startsWith("is ambiguous") ? marks.shown() : undefined;
  return shown
    ? { ...reader(cell, shown), remark: `Read with a decimal ${shown}, as the file's other numbers have` }
    : reading;
}

/** Shops and ERPs count backorders below zero. Nothing is on the shelf then. */
export function readStock(cell: string | NumberCell, reader: Reader, marks: Marks): Figure {
  const [, ...forms] = NEGATIVE.exec(typeof cell === "string" ? unescapeText(cell) : cell.text) ?? [];
  return /^\d[\d\s.,]*(?:шт\.?|pcs)?$/.test(forms.join(""))
    ? { value: 0, remark: "Read negative stock as 0" }
    : readFigure(cell, reader, marks);
}
