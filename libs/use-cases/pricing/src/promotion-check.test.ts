import { deliveryMs, moveProblem } from "./promotion-check";

const regular = (roubles, more = {}) => ({
  ...{ account: "shop", marketplace: "bazaar", sku: "OVEN", currency: "RUB", maxStepPercent: 30 },
  ...{ priceMinor: roubles * 100, basisMinor: roubles * 100, promotion: null, hold: null, ...more },
});
const onSale = (roubles, more = {}) => regular(roubles, { basisMinor: 1000_00, promotion: "sale", ...more });
const start = (to, from = regular(1000)) => ({ end: "start", from, to });
const end = (from, to = regular(1000)) => ({ end: "end", from, to });
const rules = { quarantines: (fromMinor, toMinor) => toMinor >= 2 * fromMinor };
const hold = { code: "no-exchange-rate", message: "No rate" };

test.each([
  ["a cut of one whole step", start(onSale(700))],
  ["its way back", end(onSale(700))],
  ["an end whose start reports the missing price", end(regular(0, { hold }))],
])("%s is accepted", (_, move) => {
  expect(moveProblem(move, rules, false)).toBeUndefined();
});

test("a larger cut has to be meant", () => {
  expect(moveProblem(start(onSale(699)), rules, false)).toBe(
    "shop OVEN, at the start: 1000.00 RUB to 699.00 RUB is a step of more than 30%; if that is meant, allow large steps (`allowLargeSteps`)",
  );
  expect(moveProblem(start(onSale(699)), rules, true)).toBeUndefined();
});

test.each([
  [end(onSale(900), regular(0, { hold })), "at the end: No rate"],
  [start(regular(1000)), "does not lower its price of 1000.00 RUB"],
  [end(onSale(500)), "at the end: bazaar would put 500.00 RUB to 1000.00 RUB in quarantine"],
  [end(onSale(900), regular(1500)), "the regular price moves by more than 30%"],
])("allowing large steps does not excuse problem %#", (move, problem) => {
  expect(moveProblem(move, rules, true)).toContain(problem);
});

describe("the time until the last price is sent", () => {
  const writer = (limits, callsPerBatch, intervalMs) => ({
    ...{ limits, callsPerBatch, maxItems: 1000 },
    tickets: { intervalMs },
  });
  const tenASecond = { requests: 10, perMs: 1000 };
  const fourAnHour = { requests: 4, perMs: 3_600_000 };

  test.each([
    [1000, 15],
    [1001, 45],
    [3000, 75],
  ])("is set by the slowest limit: %d prices take %d minutes", (targets, minutes) => {
    expect(deliveryMs(targets, writer([tenASecond, fourAnHour], 2, 5000))).toBe(minutes * 60_000);
  });

  test("is the ticket's deadline where the marketplace fetches a feed", () => {
    const feed = { ...writer([], 0, 0), tickets: { blocks: "nothing", deadlineMs: 7000 } };
    expect(deliveryMs(1, feed)).toBe(7000);
  });

  test("includes the wait for each earlier batch's task", () => {
    expect(deliveryMs(2000, writer([tenASecond], 2, 5000))).toBe(100 + 5000 + 100);
  });
});
