import fc from "fast-check";

import { nestsDeeperThan } from "./nesting";

const depthOf = (value) =>
  value && typeof value === "object" ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test("depth is that of the value, whatever brackets, quotes and backslashes its texts hold", async () => {
  const json = fc.jsonValue({ stringUnit: fc.constantFrom(...'[]{}"\\a') });
  await fc.assert(
    fc.property(json, fc.nat(4), (value, limit) => {
      expect(nestsDeeperThan(limit, JSON.stringify(value))).toBe(depthOf(value) > limit);
    }),
    { seed: 1, numRuns: 500 },
  );
});
