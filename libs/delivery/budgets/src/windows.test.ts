import fc from "fast-check";

import { openWindows } from "./windows";

jest.mock("node:timers/promises", () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, Math.ceil(ms))),
}));

const LIMIT = { name: "offer", requests: 50, perMs: 1000, burst: 1 };
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const ALONE = { everyMs: 20.6, callerOf: () => 0 };

/** Requests at the budget's pace, to a vendor that takes none in during its stalls. Gives their times of arrival. */
async function arrivals(stalls, { everyMs, callerOf } = ALONE) {
  const callers = [0, 1].map(() => openWindows(1, new AbortController().signal));
  const startMs = performance.now();
  const times = [];
  for (let index = 0; index < 300; index++) {
    void after(index * everyMs).then(() =>
      callers[callerOf(index)]([LIMIT], async (leaving) => {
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

test.each([
  ["one service", 200, ALONE],
  ["two services in turn", 450, { everyMs: 22.9, callerOf: (index) => index % 2 }],
  ["two services, one with a fifth", 450, { everyMs: 22.9, callerOf: (index) => Number(index % 5 === 0) }],
])("G6: requests of %s that were held up on the way never make a window overflow", async (_, max, pace) => {
  const stalls = fc.record({
    fromMs: fc.integer({ min: 0, max: 5000 }),
    forMs: fc.integer({ min: 1, max }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(stalls, { maxLength: 2 }), async (drawn) => {
      const times = await arrivals(drawn, pace);
      expect(Math.min(...times.slice(50).map((atMs, index) => atMs - times[index]))).toBeGreaterThanOrEqual(
        1000,
      );
    }),
    { seed: 20261226, numRuns: 8, examples: [[[{ fromMs: 0, forMs: max }]]] },
  );
});

test("G6: late requests that would empty a bucket leave as one burst, and then at its rate", async () => {
  const inWindows = openWindows(1, new AbortController().signal);
  const bucket = { name: "patch", requests: 1, perMs: 200, burst: 3 };
  const startMs = performance.now();
  const sent = [1, 2, 3, 4, 5].map(() => inWindows([bucket], async () => performance.now() - startMs));
  await jest.runAllTimersAsync();
  expect(await Promise.all(sent)).toEqual([0, 0, 0, 200, 400]);
});

test("with no delays, no request waits", async () => {
  expect((await arrivals([])).at(-1)).toBeLessThan(300 * 20.6);
});
