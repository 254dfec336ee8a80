// A number is read exactly, on its digits, or refused.
import { formatAmount } from "@shelfsync/domain";

import type { Currency } from "./currency";
import type { Reading } from "./problems";

export type DecimalMark = "point" | "comma";

// The catalog's own bounds.
const MAX_PRICE_MINOR = 1e13;
const MAX_ON_HAND = 2 ** 31 - 1;

// Thousands come in threes, so that "12 99" and "1,2,3" are no numbers.
const NOTATIONS: Record<DecimalMark, RegExp> = {
  point: /^(?<whole>\d*|[1-9]\d{0,2}(?<group>[\s'’,])\d{3}(?:\k<group>\d{3})*)(?:\.(?<fraction>\d+))?$/,
  comma: /^(?<whole>\d*|[1-9]\d{0,2}(?<group>[\s'’.])\d{3}(?:\k<group>\d{3})*)(?:,(?<fraction>\d+))?$/,
};

/** The Dutch 12,- */
const NO_CENTS = /(\d),[-–]{1,2}$/;

const PIECES = /(?<=\d)\s?(?:шт|pcs|st|stuks)\.?$/i;

interface Decimal {
  readonly whole: string;
  /** Without trailing zeros. */
  readonly fraction: string;
}

export function readPriceMinor(cell: string, currency: Currency, mark?: DecimalMark): Reading<number> {
  const reading = readDecimal(
    withoutSign(cell, currency).replace(NO_CENTS, "$1,00"),
    mark,
    `an amount in ${currency.code}`,
  );
  if ("refusal" in reading) return reading;
  const { whole, fraction } = reading.value;
  if (fraction.length > currency.minorDigits)
    return { refusal: `has more decimals than the ${currency.minorDigits} of ${currency.code}. Round it.` };
  const priceMinor = Number(whole + fraction.padEnd(currency.minorDigits, "0"));
  if (priceMinor > MAX_PRICE_MINOR)
    return { refusal: `is above the highest price, ${formatAmount(MAX_PRICE_MINOR, currency.code)}.` };
  return { value: priceMinor };
}

export function readQuantity(cell: string, mark?: DecimalMark): Reading<number> {
  const reading = readDecimal(cell.replace(PIECES, ""), mark, "a number");
  if ("refusal" in reading) return reading;
  if (reading.value.fraction !== "") return { refusal: "is not a whole number of units." };
  const quantity = Number(reading.value.whole);
  return quantity > MAX_ON_HAND
    ? { refusal: `is above the highest count, ${MAX_ON_HAND}.` }
    : { value: quantity };
}

function withoutSign(cell: string, { signs }: Currency): string {
  const text = cell.toLowerCase();
  for (const sign of signs) {
    if (text.endsWith(sign)) return text.slice(0, -sign.length).trim();
    if (text.startsWith(sign)) return text.slice(sign.length).trim();
  }
  return text;
}

function readDecimal(text: string, mark: DecimalMark | undefined, expected: string): Reading<Decimal> {
  if (/^[-−(]\s*\d|\d-$/.test(text)) return { refusal: "is negative. Write 0 or more." };
  if (hasExponent(text)) return { value: withoutExponent(text) };
  const withPoint = mark === "comma" ? undefined : inNotation(text, "point");
  const withComma = mark === "point" ? undefined : inNotation(text, "comma");
  if (withPoint && withComma && withPoint.whole !== withComma.whole)
    return {
      refusal:
        `is ambiguous: it is ${plain(withPoint)} with \`decimalMark\` point and ${plain(withComma)} with ` +
        "`decimalMark` comma. Give one of them, or write it with no thousands separator and at most two decimals.",
    };
  const value = withPoint ?? withComma;
  if (value) return { value };
  const notation = mark ? ` with a ${mark} as its decimal mark` : "";
  return {
    refusal: `is not ${expected}${notation}. Write it in digits, or leave it blank to keep the stored value.`,
  };
}

/** With one digit before it, the mark cannot part thousands. */
const EXPONENT = /^(\d)(?:[.,](\d+))?e([+-]?\d{1,2})$/i;
export const hasExponent = (text: string): boolean => EXPONENT.test(text);

function withoutExponent(text: string): Decimal {
  const [, first = "", rest = "", exponent] = EXPONENT.exec(text) ?? [];
  const point = 1 + Number(exponent);
  const digits = "0".repeat(Math.max(0, -point)) + (first + rest).padEnd(point, "0");
  const cut = Math.max(0, point);
  return { whole: digits.slice(0, cut) || "0", fraction: digits.slice(cut).replace(/(?<!0)0+$/, "") };
}

/** In hundredths of a per cent. */
export function readDiscount(cell: string, mark?: DecimalMark): Reading<number> {
  const reading = readDecimal(cell.replace(/\s?%$/, ""), mark, "a percentage");
  if ("refusal" in reading) return reading;
  const { whole, fraction } = reading.value;
  if (Number(whole) >= 100 || fraction.length > 2)
    return { refusal: "is not a percentage under 100 with at most two decimals." };
  if (Number(whole) === 0 && fraction !== "" && !cell.endsWith("%"))
    return { refusal: "is ambiguous: it can be a share or a percentage. Write it with a % sign." };
  return { value: Number(whole + fraction.padEnd(2, "0")) };
}

/** A half of a minor unit goes up. */
export function lessDiscount(
  priceMinor: number,
  basisPoints: number,
): { priceMinor: number; isRounded: boolean } {
  const scaled = BigInt(priceMinor) * BigInt(10_000 - basisPoints);
  return { priceMinor: Number((scaled + 5000n) / 10_000n), isRounded: scaled % 10_000n !== 0n };
}

/** 1,299.50 shows that a file parts thousands with commas, unless it also has a 12,50. A mere 12.50 does not show it. */
export function markShownBy(cells: Iterable<string>): DecimalMark | undefined {
  const [fitting, shown] = [new Set<DecimalMark>(), new Set<DecimalMark>()];
  for (const cell of cells) {
    const text = /\d[\d.,]*\d/.exec(cell)?.[0] ?? "";
    const [fitsPoint, fitsComma] = [NOTATIONS.point.test(text), NOTATIONS.comma.test(text)];
    if (fitsPoint === fitsComma) continue;
    const mark = fitsPoint ? "point" : "comma";
    fitting.add(mark);
    if (text.includes(fitsPoint ? "," : ".")) shown.add(mark);
  }
  return fitting.size === 1 ? [...shown][0] : undefined;
}

function inNotation(text: string, mark: DecimalMark): Decimal | undefined {
  const { whole = "", fraction = "" } = NOTATIONS[mark].exec(text)?.groups ?? {};
  if (whole === "" && fraction === "") return undefined;
  return { whole: whole.replaceAll(/\D/g, "") || "0", fraction: fraction.replace(/(?<!0)0+$/, "") };
}

const plain = ({ whole, fraction }: Decimal): string => (fraction ? `${whole}.${fraction}` : whole);
