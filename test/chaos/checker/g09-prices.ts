// No price is applied under its floor, without a rate, or a wild step from any that the offer has had since its last revert. A
// hold has a code.
// It cannot see: sizes that disagree, rounding.

import type { Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { accountNamed, targetOf, type Write, writes } from "./history.ts";
import { isWildStep } from "./truth.ts";
import { asCharged } from "./vendors.ts";

export function pricesFailClosed(evidence: Evidence, findings: Findings): void {
  const prices = writes(evidence).filter(({ kind }) => kind === "price");
  for (const write of prices) {
    const product = evidence.products.find(({ sku }) => sku === write.sku);
    const floorMinor = asCharged(accountNamed(evidence, write.account), product?.floorMinor ?? NaN);
    findings.expect(
      floorMinor !== null && write.to >= floorMinor && !isWildStep(write.from, write.to),
      () =>
        `The ${targetOf(write)} went from ${write.from} to ${write.to} at ${clock(write.atMs)}, ` +
        (floorMinor === null ? "with no exchange rate" : `with a floor of ${floorMinor}`),
    );
  }
  for (const ofTarget of Map.groupBy(prices, targetOf).values())
    stepsDoNotAddUp(evidence, ofTarget, findings);
  for (const row of evidence.end.ledger.filter(
    ({ kind, stage, dirty }) => kind === "price" && dirty && stage === "held",
  ))
    findings.expect(row.code !== null, () => `The ${targetOf(row)} is held, and does not say why`);
}

/** A run is shorter than the window, so every price counts until a revert brings back one that was on sale. */
function stepsDoNotAddUp(evidence: Evidence, ofTarget: readonly Write[], findings: Findings): void {
  const everShown = new Set<number>();
  let window: number[] = [];
  for (const write of ofTarget) {
    everShown.add(write.from);
    const account = accountNamed(evidence, write.account);
    const isReverted = evidence.journal.prices.some(
      ({ sku, value, begunMs, isRevert }) =>
        isRevert && sku === write.sku && begunMs <= write.arrivedMs && asCharged(account, value) === write.to,
    );
    window = isReverted && everShown.has(write.to) ? [] : [...window, write.from];
    const farMinor = window.find((minor) => isWildStep(minor, write.to));
    findings.expect(
      farMinor === undefined,
      () => `The ${targetOf(write)} had got from ${farMinor} to ${write.to} by ${clock(write.atMs)}`,
    );
  }
}
