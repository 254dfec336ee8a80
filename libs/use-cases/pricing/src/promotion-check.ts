// Judges both ends of a promotion when it is scheduled, so that neither is held at midnight. Pure.

import { formatMoney, isWithinStep } from "@shelfsync/domain";
import type { PricedTarget } from "@shelfsync/ledger";
import type { PriceRules, PriceWriter, Tickets } from "@shelfsync/ports";

export interface PriceMove {
  readonly end: "start" | "end";
  readonly from: PricedTarget;
  readonly to: PricedTarget;
}

export function moveProblem(
  { end, from, to }: PriceMove,
  rules: PriceRules,
  allowLargeSteps: boolean,
): string | undefined {
  const where = `${to.account} ${to.sku}, at the ${end}`;
  const move = `${formatMoney(from.priceMinor, to.currency)} to ${formatMoney(to.priceMinor, to.currency)}`;
  if (to.hold) return `${where}: ${to.hold.message}`;
  // The other end reports a missing price.
  if (from.priceMinor === 0) return undefined;
  if (end === "start" && to.promotion === null)
    return `${where}: the promotion does not lower its price of ${formatMoney(to.priceMinor, to.currency)}`;
  if (rules.quarantines(from.priceMinor, to.priceMinor))
    return `${where}: ${to.marketplace} would put ${move} in quarantine`;
  if (!isWithinStep(from.basisMinor, to.basisMinor, to.maxStepPercent))
    return `${where}: the regular price moves by more than ${to.maxStepPercent}% at the same moment`;
  if (allowLargeSteps || isWithinStep(from.priceMinor, to.priceMinor, to.maxStepPercent)) return undefined;
  return `${where}: ${move} is a step of more than ${to.maxStepPercent}%; if that is meant, allow large steps (\`allowLargeSteps\`)`;
}

/** How long it takes until the last of this many prices is sent, if the account's budget is otherwise idle. */
export function deliveryMs(
  targets: number,
  writer: Pick<PriceWriter, "limits" | "maxItems" | "callsPerBatch"> & {
    readonly tickets?: Omit<Tickets<never>, "settle">;
  },
): number {
  // The marketplace fetches the prices when it sees fit.
  if (writer.tickets?.blocks === "nothing") return writer.tickets.deadlineMs;
  const callMs = Math.max(...writer.limits.map(({ perMs, requests }) => perMs / requests));
  const batchMs = callMs + (writer.callsPerBatch - 1) * Math.max(callMs, writer.tickets?.intervalMs ?? 0);
  return (Math.ceil(targets / writer.maxItems) - 1) * batchMs + callMs;
}
