import fc from "fast-check";

import { speak } from "./language/text";
import { readAmountMinor, readNumber, writeAmount, writeNumber } from "./typed-numbers";

const currencies = fc.constantFrom("EUR", "JPY", "KWD");

afterEach(() => speak("en", {}));

describe.each([
  ["en", ".", ","],
  ["ru", ",", "."],
  ["nl", ",", "."],
])("in %s", (language, ownMark, otherMark) => {
  beforeEach(() => speak(language, {}));

  test("an amount that a field shows reads back exactly", async () => {
    const amounts = fc.oneof(fc.nat(2_000_000), fc.maxSafeNat());
    await fc.assert(
      fc.property(amounts, currencies, (minor, currency) => {
        expect(readAmountMinor(writeAmount(minor, currency), currency)).toBe(minor);
      }),
      { seed: 1 },
    );
  });

  test("a percentage that a field shows reads back exactly", async () => {
    await fc.assert(
      fc.property(fc.integer({ min: -99_999, max: 1_000_000 }), (thousandths) => {
        expect(Number(readNumber(writeNumber(thousandths / 1000), 3))).toBe(thousandths / 1000);
      }),
      { seed: 1 },
    );
  });

  test("an amount as any of the languages groups it is read rightly, or refused", async () => {
    const writers = fc.constantFrom("en", "ru", "nl");
    const cents = fc.oneof(
      fc.nat(2e8),
      fc.nat(2e6).map((euros) => euros * 100),
    );
    await fc.assert(
      fc.property(cents, writers, (minor, writer) => {
        let read;
        try {
          read = readAmountMinor((minor / 100).toLocaleString(writer), "EUR");
        } catch (error) {
          read = error.message;
        }
        expect(String(read)).toMatch(new RegExp(`^${minor}$|two ways|not a plain number`));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("1.299 and 1,299 are a number only with the language's own mark, in a field with three decimals", () => {
    expect(() => readAmountMinor("1.299", "EUR")).toThrow("two ways");
    expect(() => readAmountMinor("1,299", "EUR")).toThrow("two ways");
    expect(() => readNumber(`1${ownMark}299`, 0)).toThrow("two ways");
    expect(() => readNumber(`1${otherMark}299`, 20)).toThrow("two ways");
    expect(readNumber(`1${ownMark}299`, 20)).toBe("1.299");
  });
});

test.each([
  ["1299", 129900],
  ["1 299,5", 129950],
  ["19.99", 1999],
  ["0,07", 7],
])("%s EUR is %i cents", (text, minor) => {
  expect(readAmountMinor(text, "EUR")).toBe(minor);
});

test.each([
  ["1,299", "EUR", "two ways"],
  ["1.299", "EUR", "two ways"],
  ["1,299", "KWD", "two ways"],
  ["1,299.00", "EUR", "not a plain number"],
  ["12 99", "EUR", "not a plain number"],
  ["1e3", "EUR", "not a plain number"],
  ["0.999", "EUR", "more than 2 decimals"],
  ["10.5", "JPY", "whole number"],
  ["-5", "EUR", "negative"],
  ["99999999999999999", "EUR", "too large"],
  ["", "EUR", "needs a number"],
])("“%s” %s is refused: %s", (text, currency, cause) => {
  expect(() => readAmountMinor(text, currency)).toThrow(cause);
});
