import fc from "fast-check";

import { openingOf } from "./order-gate";

const FRESH_MS = 5000;
const POLL = { polledAtMs: 100_200, coveredUntilMs: 100_000 };

test.each([
  ["just after a poll, rows that it covers may go", 100_300, POLL, [100_000, 100_000]],
  ["before that goes stale, they ask for the next", 103_500, POLL, [100_000, 0]],
  ["once it is stale, none may go", 105_200, POLL, [0, 0]],
  [
    "a fresh poll that covers only old orders lets none go",
    100_300,
    { ...POLL, coveredUntilMs: 40_000 },
    [0, 0],
  ],
  ["before the first poll none may go", 100_300, { polledAtMs: null, coveredUntilMs: null }, [0, 0]],
])("G4: %s", (_title, nowMs, poll, [openUntilMs, asksAfterMs]) => {
  expect(openingOf({ ...poll, nowMs }, FRESH_MS)).toEqual({ openUntilMs, asksAfterMs });
});

test("G4: time alone never opens the gate, it never passes the coverage, and a row that it keeps back asks for a poll", async () => {
  const times = fc.integer({ min: 1, max: 70_000 });
  await fc.assert(
    fc.property(times, times, times, times, (coveredUntilMs, pollMs, ageMs, laterMs) => {
      const poll = { coveredUntilMs, polledAtMs: coveredUntilMs + pollMs };
      const [now, later] = [0, laterMs].map((ms) =>
        openingOf({ ...poll, nowMs: poll.polledAtMs + ageMs + ms }, 20_000),
      );
      expect(now.openUntilMs).toBeLessThanOrEqual(coveredUntilMs);
      expect(later.openUntilMs).toBeLessThanOrEqual(now.openUntilMs);
      expect(now.asksAfterMs).toBeLessThanOrEqual(now.openUntilMs);
    }),
    { seed: 20261231 },
  );
});
