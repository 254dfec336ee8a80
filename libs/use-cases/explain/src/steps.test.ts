import { stockSteps, withoutTrailingZeros } from "./steps";

const stepsOf = (rules, record = {}) =>
  stockSteps({ available: 22, reason: "mirror", ...record }, ["main"], {
    ...{ buffer: 0, percent: 100, cap: null },
    ...rules,
  }).map(({ rule, result }) => `${rule}: ${result}`);

test("each field of a stock rule shows the figure that it leaves", () => {
  expect(stepsOf({ buffer: 2, percent: 50, cap: 4 })).toEqual([
    "On hand less reserved in main: 22",
    "Less a buffer of 2: 20",
    "50% of that: 10",
    "At most 4: 4",
  ]);
});

test("a field that changes nothing is left out, but a cap or a percentage of zero is not", () => {
  expect(stepsOf({})).toHaveLength(1);
  expect(stepsOf({ cap: 0 }).slice(1)).toEqual(["At most 0: 0"]);
  expect(stepsOf({ percent: 0 }).slice(1)).toEqual(["0% of that: 0"]);
});

test("a pause has the last word", () => {
  expect(stepsOf({ cap: 4 }, { reason: "paused", quantity: 0 }).at(-1)).toBe("The listing is paused: 0");
});

test("a rate is shown without the zeros that a division in SQL leaves", () => {
  expect(["0.01000000000000000000", "100", "100.00", "1.05"].map(withoutTrailingZeros)).toEqual([
    "0.01",
    "100",
    "100",
    "1.05",
  ]);
});
