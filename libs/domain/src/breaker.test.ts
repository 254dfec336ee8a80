import fc from "fast-check";

import { isMassChange, judgeMoves, judgeRestocks, NO_MOVES } from "./breaker";

const SEEDED = { seed: 20261225, numRuns: 60 };
const limits = (liveListings, more = {}) => ({
  ...{ liveListings, stockedListings: liveListings, percent: 30, minListings: 20 },
  ...more,
});

test.each([
  ["30% of an account", { zero: 300 }, limits(1000), false],
  ["one more", { zero: 301 }, limits(1000), true],
  ["the same in prices of either direction", { cut: 150, reprice: 151 }, limits(1000), true],
  ["small moves of every price of a small seller", { reprice: 20 }, limits(20), false],
  ["and of a slightly larger one", { reprice: 21 }, limits(21), true],
  ["16 zeros of 20", { zero: 16 }, limits(20), true],
  ["15 zeros of 20", { zero: 15 }, limits(20), false],
  ["4 cuts of 5", { cut: 4 }, limits(5), true],
  ["4 cuts of 4", { cut: 4 }, limits(4), false],
  ["a column of nonsense, part zeros and part rises", { zero: 8, rise: 8 }, limits(20), true],
  ["a delivery for most of a large account", { rise: 799 }, limits(1000), false],
  ["rises of all that had stock", { rise: 12 }, limits(20, { stockedListings: 12 }), true],
  ["rises of the few that had stock", { rise: 4 }, limits(20, { stockedListings: 4 }), false],
  ["everything, with the breaker off", { zero: 1000 }, limits(1000, { percent: null }), false],
])("%s", (_, tally, given, isMass) => {
  expect(isMassChange({ ...NO_MOVES, ...tally }, given)).toBe(isMass);
});

const STEP_MS = 250;

const counts = ({ direction }) => direction !== "restock";

function settle(moves, judgements) {
  for (const [index, move] of moves.entries())
    if (judgements[index] !== "wait") move.outcome = judgements[index];
}

/** Edits of one listing each, made at `atMs` and at the breaker `delayMs` later. Gives what became of each, and its wait. */
function play(edits, given) {
  const moves = edits.map((edit, index) => ({
    product: `P${index}`,
    ...edit,
    offerId: edit.product ?? `P${index}`,
  }));
  const tally = (some) => ({
    ...NO_MOVES,
    ...Object.fromEntries(
      [
        ...Map.groupBy(new Map(some.map((move) => [move.offerId, move])).values(), (move) => move.direction),
      ].map(([direction, alike]) => [direction, alike.length]),
    ),
  });
  for (let nowMs = 0; moves.some(({ outcome }) => !outcome); nowMs += STEP_MS) {
    if (!moves.some(({ outcome, atMs, delayMs }) => !outcome && atMs + delayMs <= nowMs)) continue;
    const made = moves.filter(({ atMs }) => atMs <= nowMs);
    for (const move of made.filter(({ outcome }) => !outcome))
      move.waitedMs = nowMs - move.atMs - move.delayMs;
    const held = made.filter(({ outcome }) => outcome === "hold");
    const passed = made.filter(({ outcome }) => outcome === "pass");
    for (const move of made) {
      move.ageMs = nowMs - move.atMs;
      move.followsHold = held.some(({ change }) => change === move.change);
    }
    const arrived = made.filter(({ outcome, waitedMs }) => !outcome && waitedMs >= 0);
    const waiting = arrived.filter(counts);
    const facts = {
      ...{ ...given, waiting, known: [...held, ...passed].filter(counts), tripped: held.length > 0 },
      ...{
        coming: made.filter(({ waitedMs }) => waitedMs < 0),
        largeChanges: new Set(),
        unfinishedChanges: new Set(),
      },
      ...{ moved: tally([...passed, ...waiting]), passed: tally(passed) },
    };
    settle(waiting, judgeMoves(facts));
    const restocks = arrived.filter((move) => !counts(move));
    const known = [...facts.known, ...waiting].map((move) => ({
      ...move,
      judgement: move.outcome ?? "wait",
    }));
    settle(restocks, judgeRestocks(restocks, { ...facts, known }));
  }
  return moves;
}

const outcomes = (moves) => [...new Set(moves.map(({ outcome }) => outcome))];
const drastic = fc.constantFrom("zero", "rise", "cut");
const delays = (minLength, maxLength) =>
  fc.array(
    fc.integer({ min: 0, max: 40 }).map((steps) => steps * STEP_MS),
    { minLength, maxLength, size: "max" },
  );
const transaction = (delaysMs, direction, change = "tx", atMs = 0) =>
  delaysMs.map((delayMs) => ({ change, direction, atMs, delayMs }));
const loop = (length, gapMs, direction, delayMs = STEP_MS) =>
  Array.from({ length }, (_, index) => ({ change: `tx-${index}`, direction, atMs: index * gapMs, delayMs }));

test("however a transaction arrives, all of it is held if it is a mass change, and otherwise all of it goes", async () => {
  const seen = new Set();
  await fc.assert(
    fc.property(delays(2, 40), drastic, fc.nat(12), (delaysMs, direction, untouched) => {
      const given = limits(delaysMs.length + untouched);
      const isMass = isMassChange({ ...NO_MOVES, [direction]: delaysMs.length }, given);
      seen.add(isMass);
      expect(outcomes(play(transaction(delaysMs, direction), given))).toEqual([isMass ? "hold" : "pass"]);
    }),
    SEEDED,
  );
  expect(seen.size).toBe(2);
});

test("restocks never count, and share the fate of their transaction in whatever order it arrives", async () => {
  const seen = new Set();
  await fc.assert(
    fc.property(
      delays(0, 30),
      delays(1, 15),
      fc.constantFrom("zero", "rise"),
      (counted, restocked, direction) => {
        const given = limits(counted.length + restocked.length);
        const isMass = isMassChange({ ...NO_MOVES, [direction]: counted.length }, given);
        seen.add(isMass);
        const edits = [...transaction(restocked, "restock"), ...transaction(counted, direction)];
        expect(outcomes(play(edits, given))).toEqual([isMass ? "hold" : "pass"]);
      },
    ),
    SEEDED,
  );
  expect(seen.size).toBe(2);
});

test("restocks in a loop that is held are held with it, and a loop of restocks alone goes at once", () => {
  const mixed = loop(20, 100, "rise").map((edit, index) =>
    index % 5 ? edit : { ...edit, direction: "restock" },
  );
  expect(outcomes(play(mixed, limits(20)))).toEqual(["hold"]);
  for (const move of play(loop(20, STEP_MS, "restock", 0), limits(20)))
    expect(move).toMatchObject({ outcome: "pass", waitedMs: 0 });
});

test("a lone change goes at once, before, beside or after a mass change", async () => {
  await fc.assert(
    fc.property(
      delays(8, 30),
      drastic,
      fc.oneof(drastic, fc.constant("restock")),
      fc.nat(80),
      (delaysMs, mass, direction, steps) => {
        const lone = { change: "lone", direction, atMs: steps * STEP_MS, delayMs: 0 };
        const [first, ...rest] = play(
          [lone, ...transaction(delaysMs, mass, "tx", 3000)],
          limits(delaysMs.length + 1),
        );
        expect(first).toMatchObject({ outcome: "pass", waitedMs: 0 });
        expect(outcomes(rest)).toEqual(["hold"]);
      },
    ),
    SEEDED,
  );
});

test("a loop of single changes that outruns the pipeline is held whole", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 5, max: 50 }), fc.nat(STEP_MS), drastic, (length, gapMs, direction) => {
      expect(outcomes(play(loop(length, gapMs, direction), limits(length)))).toEqual(["hold"]);
    }),
    SEEDED,
  );
});

test("however slow a loop is, what goes out stays under the limit", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 5, max: 30 }), fc.nat(9000), drastic, (length, gapMs, direction) => {
      const passed = play(loop(length, gapMs, direction), limits(length)).filter(
        ({ outcome }) => outcome === "pass",
      );
      expect(isMassChange({ ...NO_MOVES, [direction]: passed.length }, limits(length))).toBe(false);
    }),
    SEEDED,
  );
});

test("a steady loop waits for its end once it has covered a quarter of the account", () => {
  const moves = play(loop(20, 500, "zero", 0), limits(20));
  expect(moves.map(({ outcome }) => outcome)).toEqual([...Array(4).fill("pass"), ...Array(16).fill("hold")]);
});

test("a small seller can sell out of everything, one product at a time", () => {
  for (const move of play(loop(5, 30_000, "zero", 0), limits(5)))
    expect(move).toMatchObject({ outcome: "pass", waitedMs: 0 });
});

test("a large seller's steady sell-outs do not wait", () => {
  for (const move of play(loop(100, STEP_MS, "zero", 0), limits(10_000)))
    expect(move).toMatchObject({ outcome: "pass", waitedMs: 0 });
});

test("while it is tripped, a later transaction or run is held, and two sell-outs that coincide are not", () => {
  const after = (edits) => {
    const later = edits.map((edit) => ({ ...edit, atMs: edit.atMs + 60_000 }));
    return outcomes(play([...transaction(Array(40).fill(0), "zero"), ...later], limits(50)).slice(40));
  };
  expect(after(transaction([0, 1000], "zero", "later"))).toEqual(["hold"]);
  expect(after(loop(3, 100, "zero"))).toEqual(["hold"]);
  expect(after(loop(2, 100, "zero"))).toEqual(["pass"]);
});

test("the first part of an import waits for the rest: a zero until it pauses, anything else for minutes", () => {
  const judge = (direction, waitedMs) =>
    judgeMoves({
      ...{ ...limits(1000), coming: [], known: [], tripped: false, moved: NO_MOVES, passed: NO_MOVES },
      ...{ largeChanges: new Set(), unfinishedChanges: new Set(["import"]) },
      waiting: [{ change: "import", product: "A", offerId: "A", ageMs: waitedMs, direction, waitedMs }],
    })[0];
  expect([1999, 2000].map((ms) => judge("zero", ms))).toEqual(["wait", "pass"]);
  expect([299_999, 300_000].map((ms) => judge("rise", ms))).toEqual(["wait", "pass"]);
});
