// Runs one group's record under each of the settings that a replay compares.

import {
  mirroring,
  simulateInSteps,
  splitting,
  type AccountOrders,
  type Scenario,
  type SimulatedOutcome,
} from "@shelfsync/domain";
import { isEqual } from "es-toolkit";

import type { SellerSettings } from "../file/schema";
import type { SellerProposal } from "../run";
import { withoutLimits } from "./scenario";

/** Null mirrors. */
export type Safety = number | null;

export interface Trials {
  readonly present: SimulatedOutcome;
  readonly proposed: SimulatedOutcome;
  /** With no rules and no delay. */
  readonly ideal: SimulatedOutcome;
  /** Under the proposed rules, for each of `curveOf`. */
  readonly curve: readonly SimulatedOutcome[];
}

export const NOTHING: SimulatedOutcome = {
  sold: 0,
  oversold: 0,
  oversoldOrders: 0,
  refused: 0,
  outOfStockMs: 0,
  writes: 0,
};

const safetyOf = ({ stockPolicy, splitSafety }: SellerSettings): Safety =>
  stockPolicy === "split" ? splitSafety : null;

/** Mirroring, and then ever safer splits, with the proposed one among them. */
export const curveOf = (after: SellerSettings): Safety[] => [
  null,
  ...[...new Set([0, 25, 50, 75, 100, safetyOf(after) ?? 0])].sort((a, b) => a - b),
];

const hasOrders = ({ events }: Scenario): boolean => events.some(({ kind }) => kind === "order");

type Steps<Result> = Generator<void, Result>;

/** Simulates each safety once. Where a split never gave a share, no less safe one would, so they all are mirroring. */
function trialsOf(
  scenario: Scenario,
  accountOrders: AccountOrders,
): (safety: Safety) => Steps<SimulatedOutcome> {
  const known = new Map<Safety, SimulatedOutcome>();
  let mirrorsUpTo = scenario.targets.length < 2 ? Infinity : -Infinity;
  return function* (asked) {
    const safety = asked !== null && asked <= mirrorsUpTo ? null : asked;
    const split = safety === null ? undefined : splitting(safety, accountOrders, hasOrders(scenario));
    const outcome = known.get(safety) ?? (yield* simulateInSteps(scenario, split ?? mirroring));
    if (safety !== null && !known.has(safety) && !split?.hasSplit) {
      mirrorsUpTo = safety;
      known.set(null, outcome);
    }
    known.set(safety, outcome);
    return outcome;
  };
}

export function* runTrials(
  { before, after }: SellerProposal,
  scenarios: Readonly<Record<"present" | "proposed", Scenario>>,
  accountOrders: AccountOrders,
): Steps<Trials> {
  const proposed = trialsOf(scenarios.proposed, accountOrders);
  const isSame = isEqual(scenarios.present.targets, scenarios.proposed.targets);
  const present = isSame ? proposed : trialsOf(scenarios.present, accountOrders);
  // The curve is of sales and overselling, so goods that nobody ordered add nothing to it.
  const sells = hasOrders(scenarios.proposed);
  const curve: SimulatedOutcome[] = [];
  for (const safety of curveOf(after).toReversed()) curve.unshift(sells ? yield* proposed(safety) : NOTHING);
  return {
    curve,
    present: yield* present(safetyOf(before)),
    proposed: yield* proposed(safetyOf(after)),
    ideal: sells ? yield* simulateInSteps(withoutLimits(scenarios.proposed), mirroring) : NOTHING,
  };
}

const add = (a: SimulatedOutcome, b: SimulatedOutcome = NOTHING): SimulatedOutcome => ({
  sold: a.sold + b.sold,
  oversold: a.oversold + b.oversold,
  oversoldOrders: a.oversoldOrders + b.oversoldOrders,
  refused: a.refused + b.refused,
  outOfStockMs: a.outOfStockMs + b.outOfStockMs,
  writes: a.writes + b.writes,
});

export const addTrials = (a: Trials, b: Trials): Trials => ({
  present: add(a.present, b.present),
  proposed: add(a.proposed, b.proposed),
  ideal: add(a.ideal, b.ideal),
  curve: a.curve.map((outcome, index) => add(outcome, b.curve[index])),
});
