// From a seller's totals to its reply. Pure.

import type { SimulatedOutcome } from "@shelfsync/domain";
import { minBy, round } from "es-toolkit";

import type { SellerProposal } from "../run";
import type { Period } from "./queries";
import type { SellerReplay } from "./schema";
import type { Totals } from "./totals";
import { curveOf } from "./trials";
import { unknownsOf } from "./unknowns";

/** With fewer oversold order lines than this, one order more or less would change the advice. */
const LEAST_COLLISIONS = 10;
const KEPT_PERCENT = 99;

const outcomeOf = (outcome: SimulatedOutcome, marginMinor: number): SellerReplay["present"] => ({
  soldUnits: outcome.sold,
  oversoldUnits: outcome.oversold,
  refusedUnits: outcome.refused,
  hoursOutOfStock: round(outcome.outOfStockMs / 3_600_000, 2),
  marginMinor: Math.round(marginMinor),
  stockWrites: outcome.writes,
});

export function reportOf(seller: SellerProposal, period: Period, days: number, totals: Totals): SellerReplay {
  const { trials, margins } = totals;
  const points = curveOf(seller.after).map((splitSafety, index) => {
    const { sold = 0, oversold = 0 } = trials.curve[index] ?? {};
    const point = {
      stockPolicy: splitSafety === null ? ("mirror" as const) : ("split" as const),
      splitSafety,
      oversoldUnits: oversold,
      salesPercent: trials.ideal.sold === 0 ? 100 : round((100 * sold) / trials.ideal.sold, 2),
    };
    return { point, sold };
  });
  const { sold = 0, oversold = 0, oversoldOrders = 0 } = trials.curve[0] ?? {};
  // What is oversold with no delay at all is no collision.
  const collisions = Math.max(0, oversoldOrders - trials.ideal.oversoldOrders);
  const best = minBy(
    points.filter((each) => 100 * each.sold >= KEPT_PERCENT * sold),
    ({ point }) => point.oversoldUnits,
  );
  const recommended =
    best && collisions >= LEAST_COLLISIONS
      ? {
          ...best.point,
          reason: `Of the settings that keep ${KEPT_PERCENT}% of mirroring's sales, it oversells least: ${best.point.oversoldUnits} units, against mirroring's ${oversold}.`,
        }
      : null;
  const tooFew = `Mirroring would oversell ${collisions} order line(s) through delays. It takes ${LEAST_COLLISIONS} to recommend a split.`;
  return {
    tenant: seller.tenantId,
    currency: seller.before.currency,
    from: new Date(period.fromMs),
    until: new Date(period.untilMs),
    orderLines: totals.orderLines,
    present: outcomeOf(trials.present, margins.presentMinor),
    proposed: outcomeOf(trials.proposed, margins.proposedMinor),
    curve: points.map(({ point }) => point),
    recommended,
    unknowns: [...unknownsOf(seller, period, days, totals), ...(recommended ? [] : [tooFew])],
  };
}
