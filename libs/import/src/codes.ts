// SKUs, barcodes and warehouses. They are text, and a spreadsheet that took them for numbers may have spoilt them.
import { unescapeCode } from "./formula-escape";
import type { Reading } from "./problems";
import { AS_TEXT, type NumberCell } from "./table";
import { isTotalWord } from "./total-words";

const MAX_CODE_CHARACTERS = 200;
const ROUNDED = { refusal: `is a long number that a spreadsheet has rounded. ${AS_TEXT}` };

export const isCode = (code: string): boolean => code === code.trim() && "value" in checkCode(code);

function checkCode(code: string): Reading<string> {
  if (code === "" || code.length > MAX_CODE_CHARACTERS)
    return { refusal: `must have 1 to ${MAX_CODE_CHARACTERS} characters.` };
  if (/[\p{Cc}\p{Cf}]/u.test(code))
    return { refusal: "has a line break or an invisible character. Remove it." };
  return { value: code };
}

export function readCode(cell: string | NumberCell): Reading<string> {
  if (typeof cell === "string")
    return /^\d(?:[.,]\d+)?E\+\d+$/i.test(cell) ? ROUNDED : checkCode(unescapeCode(cell).trim());
  if (!/^\d+$/.test(cell.text))
    return { refusal: `is stored as a number, which makes 1.10 and 1.1 the same. ${AS_TEXT}` };
  return checkCode((cell.padded ?? cell.text).trim());
}

export function readSku(cell: string | NumberCell): Reading<string> {
  if (typeof cell === "string" && isTotalWord(cell))
    return {
      refusal:
        "marks a row of totals, yet the row has a product's title or currency. Remove the row, or put an apostrophe before a real SKU.",
    };
  return readCode(cell);
}

export function readBarcode(cell: string | NumberCell): Reading<string> {
  // Programs that hold the column as floats write 4601234567893.0.
  const reading = readCode(typeof cell === "string" ? cell.replace(/^(\d{7,})[.,]0+$/, "$1") : cell);
  if ("refusal" in reading) return reading;
  const code = reading.value;
  if (/\d{8}\s*[,;\s]\s*\d{8}/.test(code))
    return { refusal: "holds several barcodes. Keep one, or leave the column out with `columns`." };
  if (/^\d{1,3}(?:[\s,.]\d{3}){2,}$/.test(code)) {
    const digits = code.replaceAll(/\D/g, "");
    // Thirteen digits that end in their check digit have lost nothing.
    const isWhole = digits.length === 13 && hasCheckDigit(digits) && !digits.endsWith("00000");
    return isWhole ? { value: digits } : { refusal: `is written as a number with thousands. ${AS_TEXT}` };
  }
  // What 4.60123E+12 becomes once it is shown in full again.
  if (/^[1-9]\d{6,8}0{5}$/.test(code) && !hasCheckDigit(code)) return ROUNDED;
  if (typeof cell !== "string" && mayLackZeros(code))
    return { refusal: `is stored as a number, and has lost its leading zeros. ${AS_TEXT}` };
  return reading;
}

/** No GTIN has this length, yet it ends in a GTIN's check digit, which leading zeros do not change. */
export const mayLackZeros = (barcode: string): boolean =>
  /^[1-9](?:\d{6}|\d{8,10})$/.test(barcode) && hasCheckDigit(barcode);

function hasCheckDigit(digits: string): boolean {
  const weighted = Array.from(
    digits,
    (digit, index) => Number(digit) * ((digits.length - index) % 2 === 0 ? 3 : 1),
  );
  return weighted.reduce((sum, each) => sum + each) % 10 === 0;
}
