import { existsSync } from "node:fs";
import { join } from "node:path";

import { flashSale, generatedWeek, recordedDemand } from "./demand.ts";
import { foresight, mirror, mirrorEvery, split, tradeAll } from "./policies.ts";

export const options = {
  orders: { type: "string" },
  catalog: { type: "string" },
  seed: { type: "string", default: "1" },
};

/** One draw of channels is noisy: a few collisions make most of the oversold units. */
const DRAWS = 8;
/** The targets, for the default safety. What it oversells is counted against what mirroring does. */
const LEAST_SALES_PERCENT = 99;
const MOST_OVERSOLD_PERCENT = { week: 30, flashSale: 2 };
const BEHAVIOURS = ["nets", "overwrites"];

/** None of these had a part in choosing the split's constants. Keep it so: tune on the recorded week. */
const GENERATED_WEEKS = {
  generatedWeek: {},
  quietWeek: { pace: 1 / 3 },
  busyWeek: { pace: 3 },
  smallOrders: { packOdds: [1, 0, 0, 0], tail: 0.3 },
  hugeOrders: { tail: 1, mostPacks: 1000 },
};

const POLICIES = {
  "mirror-every-5-minutes": () => mirrorEvery(5 * 60_000),
  mirror: () => mirror(0),
  "buffer-2": () => mirror(2),
  "split-safety-25": (skus) => split(25, skus),
  "split-safety-50": (skus) => split(50, skus),
  "split-safety-75": (skus) => split(75, skus),
  foresight: () => foresight,
};

function recordedWeek({ orders, catalog }) {
  if (Boolean(orders) !== Boolean(catalog)) throw new Error("Give both --orders and --catalog, or neither.");
  const folder = process.env.SHELFSYNC_SHARED_DIR;
  if (!orders && !folder) return undefined;
  const paths = orders
    ? [orders, catalog]
    : ["retail-orders.csv", "retail-catalog.csv"].map((name) => join(folder, "data", name));
  for (const path of paths) if (!existsSync(path)) throw new Error(`There is no file ${path}.`);
  return (seed) => recordedDemand(...paths, seed);
}

const rounded = (figure, digits) => Number(figure.toFixed(digits));

function compare(draws, behaviour) {
  return Object.fromEntries(
    Object.entries(POLICIES).map(([name, policyFor]) => {
      const runs = draws.map((skus) => tradeAll(skus, policyFor(skus), behaviour));
      const sum = (field) => runs.reduce((figure, run) => figure + run[field], 0);
      return [
        name,
        { oversoldUnits: sum("oversold") / runs.length, salesPercent: (100 * sum("sold")) / sum("possible") },
      ];
    }),
  );
}

export function run(flags, report) {
  const seed = Number(flags.seed);
  if (!Number.isInteger(seed)) throw new Error("--seed must be a whole number.");
  const recorded = recordedWeek(flags);
  if (!recorded) report("No recorded week was given, so only generated ones are judged.");
  const week = { draws: DRAWS, mostOversoldPercent: MOST_OVERSOLD_PERCENT.week };
  const workloads = [
    ...(recorded ? [{ ...week, name: "recordedWeek", demand: recorded }] : []),
    ...Object.entries(GENERATED_WEEKS).map(([name, shape]) => ({
      ...week,
      name,
      demand: (draw) => generatedWeek(draw, shape),
    })),
    { name: "flashSale", demand: flashSale, draws: 1, mostOversoldPercent: MOST_OVERSOLD_PERCENT.flashSale },
  ];
  const figures = {};
  let met = true;
  for (const { name, demand, draws, mostOversoldPercent } of workloads) {
    const drawn = Array.from({ length: draws }, (_, index) => demand(seed * DRAWS + index));
    figures[name] = {};
    for (const behaviour of BEHAVIOURS) {
      const results = compare(drawn, behaviour);
      const percentOfMirror = ({ oversoldUnits }) => (100 * oversoldUnits) / results.mirror.oversoldUnits;
      const byDefault = results["split-safety-25"];
      const meets =
        byDefault.salesPercent >= LEAST_SALES_PERCENT && percentOfMirror(byDefault) <= mostOversoldPercent;
      met &&= meets;
      report(`\n${name}, where a marketplace ${behaviour}: ${meets ? "meets" : "misses"} the target`);
      figures[name][behaviour] = { met: meets };
      for (const [policy, result] of Object.entries(results)) {
        const shown = {
          oversoldUnits: rounded(result.oversoldUnits, 1),
          oversoldPercent: rounded(percentOfMirror(result), 1),
          salesPercent: rounded(result.salesPercent, 2),
        };
        figures[name][behaviour][policy] = shown;
        report(
          `  ${policy.padEnd(24)}${String(shown.oversoldUnits).padStart(8)} oversold (${shown.oversoldPercent}% of mirroring's) at ${shown.salesPercent}% of the possible sales`,
        );
      }
    }
  }
  return { figures, met };
}
