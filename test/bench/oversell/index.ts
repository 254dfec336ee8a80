import { existsSync } from "node:fs";
import { join } from "node:path";

import { flashSale, generatedWeek, recordedDemand } from "./demand.ts";
import { tradeAll } from "./market.ts";
import { appealOf, mirror, mirrorEvery, split } from "./policies.ts";

export const options = {
  orders: { type: "string" },
  catalog: { type: "string" },
  seed: { type: "string", default: "1" },
};

/** One draw of channels is noisy: a few collisions make most of the oversold units. */
const DRAWS = 8;
/** The target for overselling is judged at safety 50. The default, 25, must keep more of the sales. */
const LEAST_SALES_PERCENT = 98;
const LEAST_SALES_PERCENT_BY_DEFAULT = 99;
const BEHAVIOURS = ["nets", "overwrites"];

const POLICIES = {
  "mirror-every-5-minutes": () => mirrorEvery(5 * 60_000),
  mirror: () => mirror(0),
  "buffer-2": () => mirror(2),
  "buffer-5": () => mirror(5),
  "split-safety-25": (skus) => split(25, appealOf(skus)),
  split: (skus) => split(50, appealOf(skus)),
  "split-safety-75": (skus) => split(75, appealOf(skus)),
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
  if (!recorded) report("No recorded week was given, so the week's target is judged on the generated one.");
  const workloads = [
    ...(recorded ? [{ name: "recordedWeek", demand: recorded, draws: DRAWS, mostOfMirror: 1 / 4 }] : []),
    { name: "generatedWeek", demand: generatedWeek, draws: DRAWS, mostOfMirror: 1 / 4, isJudged: !recorded },
    { name: "flashSale", demand: flashSale, draws: 1, mostOfMirror: 1 / 10 },
  ];
  const figures = {};
  let met = true;
  for (const { name, demand, draws, mostOfMirror, isJudged = true } of workloads) {
    const drawn = Array.from({ length: draws }, (_, index) => demand(seed * DRAWS + index));
    figures[name] = {};
    for (const behaviour of BEHAVIOURS) {
      const results = compare(drawn, behaviour);
      const meets =
        results["split-safety-25"].salesPercent >= LEAST_SALES_PERCENT_BY_DEFAULT &&
        results.split.salesPercent >= LEAST_SALES_PERCENT &&
        results.split.oversoldUnits <= mostOfMirror * results.mirror.oversoldUnits;
      met &&= meets || !isJudged;
      report(`\n${name}, where a marketplace ${behaviour}: ${meets ? "meets" : "misses"} the target`);
      for (const [policy, result] of Object.entries(results)) {
        Object.assign(result, {
          oversoldUnits: rounded(result.oversoldUnits, 1),
          salesPercent: rounded(result.salesPercent, 2),
        });
        report(
          `  ${policy.padEnd(24)}${String(result.oversoldUnits).padStart(8)} oversold at ${result.salesPercent}% of the possible sales`,
        );
      }
      figures[name][behaviour] = { ...results, met: meets };
    }
  }
  return { figures, met };
}
