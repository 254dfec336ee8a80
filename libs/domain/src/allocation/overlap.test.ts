import fc from "fast-check";

import { allocate } from "./allocate";

const [HOUR_MS, NOW_MS] = [3_600_000, 1e9];
const idle = {
  share: null,
  sold: 0,
  cancelled: 0,
  mayShow: null,
  reachable: true,
  sales: [],
  accountOrders: 0,
};
const hourly = (count, units) =>
  Array.from({ length: count }, (_, index) => ({ atMs: NOW_MS - index * HOUR_MS, units }));
const TWO_DOZEN = hourly(2, 12);

function shareOut(units, claimants, { safety = 25, nowMs = NOW_MS } = {}) {
  const unitsPerItem = new Map(claimants.map((each, index) => [index, each.unitsPerItem ?? 1]));
  return allocate(
    claimants.map((each, index) => ({
      ...idle,
      mirrored: Math.floor(units / unitsPerItem.get(index)),
      ...each,
    })),
    [{ units, unitsPerItem, salesElsewhere: TWO_DOZEN }],
    { delayMs: HOUR_MS / 4, safety },
    nowMs,
  );
}
const quantities = (...given) => shareOut(...given).map((share) => share?.quantity ?? "all");

test("each channel shows all but its rivals' parts of the contested units", () => {
  expect(quantities(40, [{}, {}, {}])).toEqual([31, 31, 31]);
  expect(quantities(40, [{ accountOrders: 900 }, { accountOrders: 80 }])).toEqual([39, 28]);
});

test("stock is mirrored when it is plentiful, when its sales have faded, and when no rival has any to sell", () => {
  expect(quantities(400, [{}, {}])).toEqual(["all", "all"]);
  expect(quantities(40, [{}, {}], { nowMs: NOW_MS + 72 * HOUR_MS })).toEqual(["all", "all"]);
  expect(quantities(40, [{}, { mirrored: 0 }])).toEqual(["all", "all"]);
});

test("a buffer counts towards what is left to rivals", () => {
  expect(quantities(40, [{ mirrored: 30 }, { mirrored: 38 }, {}])).toEqual(["all", 31, 31]);
});

test("an overlapping share is written again after a sale, and not for a review that finds it right", () => {
  const [share] = shareOut(40, [{}, {}]);
  const [kept, rewritten] = shareOut(40, [{ share }, { share, sold: 1 }]);
  expect([kept, rewritten]).toEqual([share, { ...share, writtenAtMs: NOW_MS + 1 }]);
});

test("when all the stock comes to be split, what overlapping shares showed counts until new writes have settled", () => {
  const claimants = shareOut(40, [{}, {}]).map((share) => ({ share, settled: true }));
  const split = { overlapping: false, lingering: null, settled: false, writtenAtMs: NOW_MS + 1 };
  expect(shareOut(1, claimants)).toMatchObject([
    { ...split, quantity: 1 },
    { ...split, quantity: 0 },
  ]);
});

test("more safety never raises an overlapping share or ends a split, and only a split takes an offer off sale", async () => {
  const claimant = fc.record({
    unitsPerItem: fc.constantFrom(1, 1, 3),
    accountOrders: fc.nat(500),
    sales: fc.tuple(fc.nat(3), fc.integer({ min: 1, max: 20 })).map((order) => hourly(...order)),
  });
  const dial = fc.integer({ min: 0, max: 100 });
  let overlapping = 0;
  await fc.assert(
    fc.property(
      fc.array(claimant, { minLength: 2, maxLength: 5 }),
      fc.integer({ min: 3, max: 400 }),
      fc.tuple(dial, dial),
      (claimants, units, safeties) => {
        const [bold, careful] = safeties
          .toSorted((a, b) => a - b)
          .map((safety) => shareOut(units, claimants, { safety }));
        for (const [index, share] of bold.entries()) {
          const safer = careful[index];
          if (!share || safer?.overlapping === false) continue;
          overlapping++;
          expect([share.overlapping, safer.overlapping]).toEqual([true, true]);
          expect(safer.quantity).toBeGreaterThan(0);
          expect(safer.quantity).toBeLessThanOrEqual(share.quantity);
        }
      },
    ),
    { seed: 7, numRuns: 300 },
  );
  expect(overlapping).toBeGreaterThan(200);
});
