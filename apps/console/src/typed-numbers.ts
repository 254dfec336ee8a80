// Numbers as a person types them. Stricter than a file's, as they can be asked at once to type it again.
// Either mark may stand before the decimals, and only spaces may group thousands.

import { formatAmount, minorDigits } from "@shelfsync/domain";

import { language, t } from "./language/text";

const NUMBER = /^(-?)(\d+|\d{1,3}(?:\s\d{3})+)(?:([.,])(\d+))?$/;

const decimalMark = (): string => (0.5).toLocaleString(language()).charAt(1);

/** For a field: with the language's decimal mark, and no grouping. */
export const writeNumber = (value: number | string): string => String(value).replace(".", decimalMark());

export const writeAmount = (amountMinor: number, currency: string): string =>
  writeNumber(formatAmount(amountMinor, currency));

/** The number with a decimal point and no spaces. */
export function readNumber(text: string, maxDecimals: number): string {
  const [, sign = "", spaced, mark, fraction = ""] = NUMBER.exec(text) ?? [];
  if (!spaced)
    throw new Error(
      text
        ? t("“{text}” is not a plain number. Write it like 1299 or 1299.50.", { text })
        : t("it needs a number."),
    );
  const whole = spaced.replaceAll(/\s/g, "");
  // The language's own mark is how this console writes three decimals, where a field has them.
  if (/^[1-9]\d{0,2}$/.test(whole) && fraction.length === 3 && (mark !== decimalMark() || maxDecimals < 3))
    throw new Error(
      t(
        "“{text}” could be read in two ways. Write thousands without a separator, as {digits}, and decimals after a point.",
        { text, digits: whole + fraction },
      ),
    );
  if (fraction.length > maxDecimals)
    throw new Error(
      maxDecimals === 0
        ? t("“{text}” must be a whole number.", { text })
        : t("“{text}” has more than {maxDecimals} decimals.", { text, maxDecimals }),
    );
  return `${sign}${whole}${fraction && `.${fraction}`}`;
}

export function readAmountMinor(text: string, currency: string): number {
  const digits = minorDigits(currency);
  const [whole = "", fraction = ""] = readNumber(text, digits).split(".");
  if (whole.startsWith("-")) throw new Error(t("an amount cannot be negative."));
  const amountMinor = Number(whole + fraction.padEnd(digits, "0"));
  if (!Number.isSafeInteger(amountMinor)) throw new Error(t("“{text}” is too large.", { text }));
  return amountMinor;
}
