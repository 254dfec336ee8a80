// An apostrophe in front keeps a spreadsheet from running text as a formula, or from turning a code into a number or a date.
// Exports add it and imports take it off, so that text comes back as it was.
import { isTotalWord } from "./total-words";

// Where the list separator is a semicolon, a spreadsheet starts a cell after each one, even inside quotes.
export const escapeText = (text: string): string => text.replaceAll(/(^|;\s*)(?='*[=+\-@])/g, "$1'");
export const unescapeText = (text: string): string => text.replaceAll(/(^|;\s*)'(?='*[=+\-@])/g, "$1");

/** Without the apostrophe, an import would take the product for a row of totals. */
const looksLikeTotal = (code: string): boolean => isTotalWord(code.replace(/^'+/, ""));

export function escapeCode(code: string): string {
  if (looksLikeTotal(code)) return `'${code}`;
  const survives = /^[1-9]\d{0,10}$/.test(code) || !/^(?:'+\d.*|\d[\d\s.,:/+\-Ee]*)$/.test(code);
  return (survives ? "" : "'") + escapeText(code);
}

export function unescapeCode(code: string): string {
  if (looksLikeTotal(code)) return code.replace(/^'/, "");
  // Other programs write ="007" to the same end.
  return /^="(.*)"$/.exec(code)?.[1] ?? unescapeText(code).replace(/^'(?='*\d)/, "");
}
