import fc from "fast-check";

import { takeBatch } from "./batches";

const dueTargets = (count, placeOf) =>
  Array.from({ length: count }, (_, index) => ({ target: `t${index}`, placeByAge: placeOf(index) }));

test("a batch has the 750 riskiest and the 250 oldest of the rest", () => {
  const due = dueTargets(3000, (index) => 3000 - index);
  const { batch, left } = takeBatch(due);
  expect(batch).toEqual([...due.slice(0, 750), ...due.slice(2750)].map(({ target }) => target));
  expect(left).toEqual(due.slice(750, 2750));
});

test("the batches of one search hold each target once, and only the last is short", async () => {
  await fc.assert(
    fc.property(fc.nat(4000), fc.nat(5000), (count, stride) => {
      const due = dueTargets(count, (index) => (index * stride) % 4001);
      const read = [];
      for (let left = due, batch; left.length > 0; read.push(...batch)) {
        ({ batch, left } = takeBatch(left));
        expect(batch).toHaveLength(Math.min(1000, count - read.length));
      }
      expect(read.sort()).toEqual(due.map(({ target }) => target).sort());
    }),
    { seed: 20261227, numRuns: 20 },
  );
});
