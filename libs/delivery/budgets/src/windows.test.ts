import fc from "fast-check";

import { openWindows } from "./windows";

jest.mock("node:timers/promises", () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, Math.ceil(ms))),
}));

const LIMIT = { name: "offer", requests: 50, perMs: 1000, burst: 1 };
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Requests at the budget's pace, to a vendor that takes none in during its stalls. Gives their times of arrival. */
async function arrivals(stalls) {
  const inWindows = openWindows(1, new AbortController().signal);
  const startMs = performance.now();
  const times = [];
  for (let index = 0; index < 300; index++) {
    void after(index * 20.6).then(() =>
      inWindows([LIMIT], async (leaving) => {
        leaving();
        const atMs = performance.now() - startMs;
        const stall = stalls.find(({ fromMs, forMs }) => atMs >= fromMs && atMs < fromMs + forMs);
        await after(stall ? stall.fromMs + stall.forMs - atMs : 0);
        times.push(performance.now() - startMs);
        await after(10);
      }),
    );
  }
  await jest.runAllTimersAsync();
  return times;
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test("G6: requests that were held up on the way never make a window overflow", async () => {
  const stalls = fc.record({
    fromMs: fc.integer({ min: 100, max: 5000 }),
    forMs: fc.integer({ min: 1, max: 200 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(stalls, { maxLength: 2 }), async (drawn) => {
      const times = await arrivals(drawn);
      expect(Math.min(...times.slice(50).map((atMs, index) => atMs - times[index]))).toBeGreaterThanOrEqual(
        1000,
      );
    }),
    { seed: 20261226, numRuns: 8 },
  );
});

test("with no delays, no request waits", async () => {
  expect((await arrivals([])).at(-1)).toBeLessThan(300 * 20.6);
});
