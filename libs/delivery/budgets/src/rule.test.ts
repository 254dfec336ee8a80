import fc from "fast-check";

import { charge, FRESH_BUDGET, pause, take } from "./rule";

const START_MS = 1_800_000_000_000;

/** Callers that each ask again as soon as their last request is answered. Returns the requests, in order. */
function contend(limit, purposes, forMs, { replyMs = 5, state = FRESH_BUDGET } = {}) {
  const callers = purposes.map((purpose) => ({ purpose, atMs: START_MS }));
  const requests = [];
  for (;;) {
    const caller = callers.reduce((a, b) => (b.atMs < a.atMs ? b : a));
    if (caller.atMs > START_MS + forMs) return requests.sort((a, b) => a.atMs - b.atMs);
    const decision = take(state, limit, caller.purpose, caller.atMs);
    state = decision.state;
    if (decision.granted)
      requests.push({ purpose: caller.purpose, atMs: caller.atMs + decision.waitMs - START_MS });
    caller.atMs += decision.waitMs + (decision.granted ? replyMs : 0);
  }
}

const share = (requests, purpose) =>
  requests.filter((request) => request.purpose === purpose).length / requests.length;
const ALL = ["read-back", "price", "stock", "orders"];
const perMinute = (requests, burst = 1) => ({ name: "calls", requests, perMs: 60_000, burst });

test("G6: however many callers there are, a token bucket at the vendor never runs dry", async () => {
  const limits = fc.record({
    requests: fc.integer({ min: 4, max: 600 }),
    burst: fc.integer({ min: 1, max: 20 }),
  });
  await fc.assert(
    fc.property(
      limits,
      fc.array(fc.constantFrom(...ALL), { minLength: 1, maxLength: 6 }),
      fc.integer({ min: 1, max: 900 }),
      ({ requests, burst }, purposes, replyMs) => {
        let [tokens, lastMs, fewest] = [burst, 0, burst];
        for (const { atMs } of contend(perMinute(requests, burst), purposes, 90_000, { replyMs })) {
          tokens = Math.min(burst, tokens + ((atMs - lastMs) * requests) / 60_000) - 1;
          [lastMs, fewest] = [atMs, Math.min(fewest, tokens)];
        }
        expect(fewest).toBeGreaterThanOrEqual(0);
      },
    ),
    { seed: 20261225, numRuns: 60 },
  );
});

test("one caller alone gets nearly all of the limit", () => {
  expect(contend(perMinute(80), ["read-back"], 600_000).length).toBeGreaterThan(0.96 * 800);
});

test.each([4, 80, 300])(
  "G6: at %i a minute orders come first, and everyone gets a minimum share",
  (requests) => {
    const granted = contend(perMinute(requests), ALL, 3_600_000);
    expect(share(granted, "orders")).toBeGreaterThanOrEqual(0.3);
    expect(share(granted, "stock")).toBeGreaterThanOrEqual(0.3);
    expect(share(granted, "price")).toBeGreaterThanOrEqual(0.19);
    expect(share(granted, "read-back")).toBeGreaterThanOrEqual(0.09);
    expect(share(contend(perMinute(requests), ["read-back", "stock"], 3_600_000), "stock")).toBeGreaterThan(
      0.85,
    );
  },
);

test("G6: services that share a tight window leave room for a request that is 100 ms late", () => {
  const limit = { name: "offer", requests: 50, perMs: 1000, burst: 1 };
  const fourEach = ["stock", "price"].flatMap((purpose) => Array(4).fill(purpose));
  const times = contend(limit, fourEach, 10_000).map(({ atMs }) => atMs);
  const spansMs = times.slice(50).map((atMs, index) => atMs - times[index]);
  expect(Math.min(...spansMs)).toBeGreaterThan(1100);
  expect(Math.max(...spansMs)).toBeLessThan(1200);
});

test("G6: a window stays shared while its services are between requests, and no longer", () => {
  const limit = { name: "offer", requests: 50, perMs: 1000, burst: 1 };
  const spanOfLastMs = (requests) => requests.at(-1).atMs - requests.at(-51).atMs;
  const waiting = { price: { sinceMs: START_MS, untilMs: START_MS + 100 } };
  const options = { state: { ...FRESH_BUDGET, waiting }, replyMs: 20 };
  expect(spanOfLastMs(contend(limit, ["stock", "price"], 10_000, options))).toBeGreaterThan(1100);
  expect(spanOfLastMs(contend(limit, ["stock"], 10_000, options))).toBeLessThan(1050);
});

test("a waiter that died holds up nobody for long", () => {
  const limit = perMinute(60);
  const spent = take(FRESH_BUDGET, limit, "orders", START_MS).state;
  const state = take(spent, limit, "orders", START_MS).state;
  expect(contend(limit, ["read-back"], 10_000, { state })[0].atMs).toBeLessThan(2000);
});

test("a retry header holds everyone, whatever burst was saved, and a charge counts as that many requests", () => {
  const limit = perMinute(60, 20);
  expect(
    contend(limit, ALL, 60_000, { state: pause(FRESH_BUDGET, limit, 30_000, START_MS) })[0].atMs,
  ).toBeCloseTo(30_000, 0);
  const charged = contend(limit, ["stock"], 60_000, { state: charge(FRESH_BUDGET, limit, 9, START_MS) });
  expect(charged).toHaveLength(contend(limit, ["stock"], 60_000).length - 9);
});
