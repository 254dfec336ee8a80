import { castFor, MARKETPLACES } from "./cast.ts";
import { DECK, planFaults, VENDOR_FAULTS } from "./faults.ts";
import { planWork } from "./work.ts";

const cast = castFor("test");

test("a seed always gives the same plan, and another seed another", () => {
  for (const plan of [(seed) => planFaults(seed, cast, false), (seed) => planWork(seed, cast)]) {
    expect(plan(5)).toEqual(plan(5));
    expect(plan(5)).not.toEqual(plan(6));
  }
});

test("seeds 1 to 30 plan every fault for every victim at least three times", () => {
  const planned = Array.from({ length: 30 }, (_, index) => planFaults(index + 1, cast, false)).flatMap(
    (plan) => [
      ...plan.processes.map(({ kind, victim }) => `${kind} ${victim}`),
      ...plan.vendors.map(({ kind, account }) => `${kind} ${account.marketplace}`),
      ...(plan.restores ? ["restore"] : []),
    ],
  );
  const wanted = [
    ...DECK.map(({ kind, victim }) => `${kind} ${victim}`),
    ...VENDOR_FAULTS.flatMap((kind) => MARKETPLACES.map((marketplace) => `${kind} ${marketplace}`)),
    "restore",
  ];
  expect(wanted.filter((fault) => planned.filter((each) => each === fault).length < 3)).toEqual([]);
});
