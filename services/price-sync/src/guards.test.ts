import fc from "fast-check";

import { guardPrice } from "./guards";

const SEEDED = { seed: 20261225, numRuns: 300 };
const TEN_AN_HOUR = { writes: 10, hourMs: 60 };
const detail = (priceMinor) => ({
  ...{ priceMinor, crossedOutMinor: null, currency: "RUB" },
  ...{ basisMinor: priceMinor, promotion: null, hold: null, maxStepPercent: 30 },
});
const row = (priceMinor, more = {}) => ({
  ...{
    detail: detail(priceMinor),
    confirmed: detail(1000_00),
    observed: null,
    regularMinor: null,
    recent: [],
  },
  ...{ approved: false, settled: true, writeAgesMs: [], ...more },
});
const ages = (count) => Array.from({ length: count }, (_, index) => 5 * (index + 1));

test.each([
  ["a wild step is held", row(100_00), "held", { status: "held", code: "step-too-large" }],
  ["a small move is sent", row(1001_00), "send", undefined],
  ["a larger one goes by the breaker", row(900_00), "breaker", undefined],
  [
    "a price that shows already needs no write, even with none left",
    row(1000_00, { writeAgesMs: ages(10) }),
    "send",
    { status: "confirmed", code: "already-shown" },
  ],
])("%s", (_, changed, stage, outcome) => {
  const decision = guardPrice(changed, TEN_AN_HOUR);
  expect([decision.stage, decision.outcome]).toEqual([stage, outcome && expect.objectContaining(outcome)]);
});

test("the tenth write of an hour is for a correction, and there is no eleventh", () => {
  const guard = (writes, approved) =>
    guardPrice(row(1001_00, { writeAgesMs: ages(writes), approved }), TEN_AN_HOUR);
  expect([guard(8, false), guard(9, true)].map(({ stage }) => stage)).toEqual(["send", "send"]);
  expect(guard(9, false)).toMatchObject({ stage: "check", dueInMs: 15, outcome: { code: "hourly-limit" } });
  expect(guard(10, true)).toMatchObject({ stage: "check", dueInMs: 10, outcome: { code: "hourly-limit" } });
});

test("where the marketplace sets no limit, nothing waits", () => {
  expect(guardPrice(row(1001_00, { writeAgesMs: ages(11) }), { writes: null, hourMs: 60 }).stage).toBe(
    "send",
  );
});

test("a deferred price falls due at the first moment when it may go", async () => {
  const writes = fc
    .array(fc.nat(59), { minLength: 6, maxLength: 12 })
    .map((all) => all.sort((a, b) => a - b));
  await fc.assert(
    fc.property(writes, fc.boolean(), (writeAgesMs, approved) => {
      let waitMs = 0;
      while (writeAgesMs.filter((ageMs) => ageMs + waitMs < 60).length >= (approved ? 10 : 9)) waitMs++;
      expect(guardPrice(row(1001_00, { writeAgesMs, approved }), TEN_AN_HOUR)).toMatchObject({
        stage: waitMs === 0 ? "send" : "check",
        dueInMs: waitMs,
      });
    }),
    SEEDED,
  );
});
