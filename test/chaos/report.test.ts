import { judge } from "./checker/index.ts";
import { soundHistory } from "./checker/sound-history.ts";
import { allHeld, gapsIn } from "./report.ts";

const result = (more) => ({
  ...judge(soundHistory()),
  faultedWrites: 5,
  work: { addressesFetched: 1 },
  crashes: 0,
  ...more,
});

test("a run in which nothing broke is not met if too few writes to orders met a fault, or no address was fetched", () => {
  expect(allHeld([result(), result()])).toBe(true);
  const untried = [result(), result({ faultedWrites: 4 })];
  expect(allHeld(untried)).toBe(false);
  expect(gapsIn(untried)).toEqual(["Only 9 writes to orders met a fault, and G13 needs 10."]);
  expect(allHeld([result({ work: { addressesFetched: 0 } })])).toBe(false);
});
