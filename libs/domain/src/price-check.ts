// The guards that need to know what a target shows now, and so run just before sending (G9).

import { formatMoney } from "./money";
import { isWithinStep, type Hold, type Price, type PriceDecision } from "./price";
import { sparesWrite, type ReadPrice } from "./price-extras";
import { STEP_WINDOW_HOURS, stepsFromLast, stepsFromRecent, type Step, type StepPrice } from "./price-steps";

export interface ObservedPrice extends ReadPrice {
  readonly mixed: boolean;
  /** The marketplace's own promotion that has rewritten the price. A write would end it. */
  readonly marketplacePromotion?: {
    readonly name: string;
    readonly underFloor?: { readonly floorMinor: number; readonly message: string };
  };
}

export interface PriceFacts {
  readonly wanted: PriceDecision;
  readonly maxStepPercent: number;
  /** A person said yes to exactly this price. */
  readonly approved: boolean;
  /** A price has been confirmed since they did. */
  readonly approvalUsed: boolean;
  /** The last price of ours that the marketplace confirmed. */
  readonly confirmed: PriceDecision | null;
  /** While that is a promotion's price, the last regular one. */
  readonly regularMinor: number | null;
  /** Confirmed prices that were replaced within the window, and since its last restart, oldest first. */
  readonly recent: readonly StepPrice[];
  /** The last read-back, if it is newer than the last confirmation. */
  readonly observed: ObservedPrice | null;
  /** No other write of ours can still land or be released from quarantine. */
  readonly settled: boolean;
}

export type PriceCheck =
  | { readonly kind: "hold"; readonly hold: Hold }
  | { readonly kind: "already-shown" }
  | { readonly kind: "promoted"; readonly promotionName: string }
  | {
      readonly kind: "send";
      /** Counts towards the breaker. */
      readonly reprices: boolean;
      /** May use the write that is kept back where a marketplace limits them. */
      readonly corrects: boolean;
    };

/** Smaller moves, as exchange rates make daily, never trip the breaker. */
const REPRICE_PERCENT = 2;

export function checkPrice(facts: PriceFacts): PriceCheck {
  const { wanted, approved, confirmed, observed, settled } = facts;
  const hold = unapprovableHold(facts) ?? (approved ? null : wanted.hold);
  if (hold) return { kind: "hold", hold };
  // Only a price that the seller has changed, or approved since the last confirmation, ends a promotion.
  const isNewlyApproved = approved && !facts.approvalUsed;
  if (observed?.marketplacePromotion && !isNewlyApproved && (!confirmed || isSamePrice(confirmed, wanted)))
    return { kind: "promoted", promotionName: observed.marketplacePromotion.name };
  const step = approved ? null : stepHold(facts);
  if (step) return { kind: "hold", hold: step };
  const isShown = observed
    ? sparesWrite(observed, wanted, confirmed) && !observed.mixed
    : confirmed && isSamePrice(confirmed, wanted);
  if (settled && isShown) return { kind: "already-shown" };
  const promotionEnds = !!confirmed?.promotion && wanted.promotion === null;
  return {
    kind: "send",
    reprices: !approved && stepBeyond(REPRICE_PERCENT, facts) !== undefined,
    corrects: approved || promotionEnds || confirmed?.priceMinor === wanted.priceMinor,
  };
}

/** For two prices of ours. What a marketplace shows is compared by `showsPrice`. */
export function isSamePrice(a: Price, b: Price): boolean {
  return (
    a.priceMinor === b.priceMinor && a.crossedOutMinor === b.crossedOutMinor && a.currency === b.currency
  );
}

/** A person's yes cannot supply a missing price or change a currency. */
export function isApprovable(priceMinor: number, holdCode: string): boolean {
  return priceMinor > 0 && holdCode !== "wrong-currency";
}

function unapprovableHold({ wanted, confirmed, observed }: PriceFacts): Hold | null {
  if (wanted.priceMinor <= 0)
    return wanted.hold ?? { code: "no-price", message: "There is no price above zero" };
  const currency = (observed ?? confirmed)?.currency ?? wanted.currency;
  if (currency === wanted.currency) return null;
  return {
    code: "wrong-currency",
    message: `The price is in ${wanted.currency}, but the marketplace sells in ${currency}`,
  };
}

function stepHold(facts: PriceFacts): Hold | null {
  const { wanted, observed, maxStepPercent } = facts;
  const isFirst = ourLastPrice(facts) === null;
  if (isFirst && !observed?.priceMinor) {
    return {
      code: "no-live-price",
      message: "The marketplace shows no price to measure this first one against",
    };
  }
  if (isFirst && observed?.mixed) {
    return {
      code: "sizes-differ-live",
      message: "The marketplace shows different prices for the sizes that would share this one",
    };
  }
  const window = facts.confirmed ? [...facts.recent, facts.confirmed] : facts.recent;
  const direct = stepBeyond(maxStepPercent, facts);
  const step = direct ?? firstBeyond(maxStepPercent, stepsFromRecent(wanted, window, lastSteps(facts)));
  if (!step) return null;
  const money = (amountMinor: number): string => formatMoney(amountMinor, wanted.currency);
  const within = direct ? "" : ` within ${STEP_WINDOW_HOURS} hours`;
  return {
    code: "step-too-large",
    message: `${money(step.fromMinor)} to ${money(step.toMinor)} is a step of more than ${maxStepPercent}%${within}`,
  };
}

function stepBeyond(percent: number, facts: PriceFacts): Step | undefined {
  return firstBeyond(percent, lastSteps(facts));
}

function firstBeyond(percent: number, steps: readonly Step[]): Step | undefined {
  return steps.find(({ fromMinor, toMinor }) => !isWithinStep(fromMinor, toMinor, percent));
}

function lastSteps(facts: PriceFacts): Step[] {
  const { wanted, observed, regularMinor } = facts;
  const ours = ourLastPrice(facts);
  // Our own price where there is one: a slip made in the portal must not keep its own repair out.
  return ours
    ? stepsFromLast(wanted, ours, regularMinor)
    : [{ fromMinor: observed?.priceMinor ?? 0, toMinor: wanted.basisMinor }];
}

function ourLastPrice({ wanted, confirmed }: PriceFacts): PriceDecision | null {
  return confirmed?.currency === wanted.currency ? confirmed : null;
}
