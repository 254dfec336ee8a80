import { judgeFall } from "./falls-only";

test.each([
  ["a lower figure goes", { wanted: 3, shown: 4 }, "send"],
  ["an equal one needs no write", { wanted: 4, shown: 4 }, "withhold"],
  ["G4: a higher one never goes", { wanted: 9, shown: 4 }, "withhold"],
  [
    "a reading from before our last write allows no raise over that",
    { wanted: 7, shown: 9, arriving: 5 },
    "withhold",
  ],
  ["but it allows a further fall", { wanted: 4, shown: 9, arriving: 5 }, "send"],
  [
    "G2: while a lost write can land, a low reading settles nothing",
    { wanted: 2, shown: 1, mayBeOverwritten: true },
    "read-again",
  ],
  ["G2: and a fall does not wait for it", { wanted: 2, shown: 5, mayBeOverwritten: true }, "send"],
])("%s", (_title, facts, judgement) => {
  expect(judgeFall({ arriving: null, mayBeOverwritten: false, ...facts })).toBe(judgement);
});
