// Which earlier prices a new one is measured against, so that small steps cannot add up to a wild one (G9).

import type { PriceDecision } from "./price";

/** A replaced price limits steps for this long. */
export const STEP_WINDOW_HOURS = 24;

/** As much of a price as its steps depend on. */
export type StepPrice = Pick<PriceDecision, "priceMinor" | "basisMinor" | "currency" | "promotion">;

export interface Step {
  readonly fromMinor: number;
  readonly toMinor: number;
}

/** Such a price does not say what the regular one is. */
const isUncheckedPromotion = ({ promotion, priceMinor, basisMinor }: StepPrice): boolean =>
  promotion !== null && priceMinor === basisMinor;

/** From our last confirmed price. While that is a promotion's, `regularMinor` is the last regular one. */
export function stepsFromLast(wanted: StepPrice, last: StepPrice, regularMinor: number | null): Step[] {
  const returns = isUncheckedPromotion(last) && !isUncheckedPromotion(wanted);
  const fromMinor = (returns ? regularMinor : null) ?? last.basisMinor;
  return [{ fromMinor, toMinor: wanted.basisMinor }, ...stepsInPromotion(wanted, [last])];
}

/** From the prices of the window, which come oldest first and end with the present one. What `fromLast` leaves where it is takes no step. */
export function stepsFromRecent(
  wanted: StepPrice,
  recent: readonly StepPrice[],
  fromLast: readonly Step[],
): Step[] {
  const comparable = recent.filter(({ currency }) => currency === wanted.currency);
  const regular = comparable
    .filter((past) => !isUncheckedPromotion(past) || isUncheckedPromotion(wanted))
    .map((past) => ({ fromMinor: past.basisMinor, toMinor: wanted.basisMinor }));
  return [...regular, ...stepsInPromotion(wanted, comparable)]
    .filter(({ toMinor }) => !fromLast.some((step) => step.fromMinor === toMinor && step.toMinor === toMinor))
    .sort((a, b) => Math.abs(b.toMinor - b.fromMinor) - Math.abs(a.toMinor - a.fromMinor));
}

/** Only a promotion's ends were checked. A band or a rate can move its price and leave the regular one alone. */
function stepsInPromotion(wanted: StepPrice, earlier: readonly StepPrice[]): Step[] {
  // One that was cancelled and added again under its name starts afresh.
  const start =
    earlier.findLastIndex(({ promotion }) => promotion === null || promotion !== wanted.promotion) + 1;
  return earlier.slice(start).map((past) => ({ fromMinor: past.priceMinor, toMinor: wanted.priceMinor }));
}

export interface RevertFacts {
  /** What the catalog gives for the target, before the revert and after it. */
  readonly before: StepPrice;
  readonly after: PriceDecision;
  /** The confirmed price when the reverted change was made, and now. */
  readonly shownThen: StepPrice | null;
  readonly confirmed: StepPrice | null;
  /** Prices that are past the guards, and may be on their way. */
  readonly passed: readonly StepPrice[];
}

/**
 * Going back is as large a step as the mistake was, so a revert approves it. It approves nothing else: no price that
 * the change did not replace, and none that comes of a change which is still held.
 */
export function revertApproves({ before, after, shownThen, confirmed, passed }: RevertFacts): boolean {
  if (after.hold || !shownThen || isSameStep(before, after)) return false;
  const wentOut = [confirmed, ...passed].some((price) => price && isSameStep(price, before));
  const isRegularAgain =
    after.promotion === null &&
    !isUncheckedPromotion(shownThen) &&
    shownThen.basisMinor === after.priceMinor &&
    shownThen.currency === after.currency;
  return wentOut && (isSameStep(shownThen, after) || isRegularAgain);
}

function isSameStep(a: StepPrice, b: StepPrice): boolean {
  return a.priceMinor === b.priceMinor && a.basisMinor === b.basisMinor && a.currency === b.currency;
}
