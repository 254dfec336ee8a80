import { minorDigits } from "@shelfsync/domain";

export interface Currency {
  readonly code: string;
  readonly minorDigits: number;
  /** What may stand before or after a price: lower case, longest first. */
  readonly signs: readonly string[];
}

const WORDS: Partial<Record<string, string[]>> = { RUB: ["руб.", "руб", "р.", "р", "rur"], EUR: ["euro"] };

export const isCurrencyCode = (code: string): boolean => Intl.supportedValuesOf("currency").includes(code);

export function currencyOf(code: string): Currency {
  const options = { style: "currency", currency: code, currencyDisplay: "narrowSymbol" } as const;
  const symbol = new Intl.NumberFormat("en", options)
    .formatToParts(1)
    .find(({ type }) => type === "currency");
  return {
    code,
    minorDigits: minorDigits(code),
    signs: [code, symbol?.value ?? code, ...(WORDS[code] ?? [])]
      .map((sign) => sign.toLowerCase())
      .sort((a, b) => b.length - a.length),
  };
}
