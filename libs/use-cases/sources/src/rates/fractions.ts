// Rates are divided as whole numbers, so that no binary rounding enters a price.

const DIGITS_KEPT = 12;
const DECIMALS = 20;

export interface Fraction {
  readonly over: bigint;
  readonly under: bigint;
}

export const ONE: Fraction = { over: 1n, under: 1n };

/** Undefined unless it is a positive decimal, with a point or a comma. */
export function readFraction(text: string | undefined): Fraction | undefined {
  const [, whole, decimals = ""] = /^(\d{1,20})(?:[.,](\d+))?$/.exec(text?.trim() ?? "") ?? [];
  const over = BigInt((whole ?? "0") + decimals);
  return over > 0n ? { over, under: 10n ** BigInt(decimals.length) } : undefined;
}

export const divide = (a: Fraction, b: Fraction): Fraction => ({
  over: a.over * b.under,
  under: a.under * b.over,
});

/** Cut, and not rounded: prices round up, so a rate a hair too high would turn an exact 10.00 into 10.01. */
export function toDecimal({ over, under }: Fraction): string {
  const scaled = String((over * 10n ** BigInt(DECIMALS)) / under);
  const digits = scaled
    .slice(0, DIGITS_KEPT)
    .padEnd(scaled.length, "0")
    .padStart(DECIMALS + 1, "0");
  return `${digits.slice(0, -DECIMALS)}.${digits.slice(-DECIMALS)}`.replace(/\.?0*$/, "");
}

/** Whether the smaller is more than this far under the larger, so that a rate and its inverse are judged alike. */
export function differsBy(percent: number, a: Fraction, b: Fraction): boolean {
  const { over, under } = divide(a, b);
  const kept = BigInt(100 - percent);
  return over * 100n < under * kept || under * 100n < over * kept;
}
