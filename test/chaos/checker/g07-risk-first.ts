// No lane takes a figure and leaves a sell-out that was ready .
// It cannot see: the order of the rest.

import type { Committed, Era, Evidence, LedgerRow } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { isClaim, isDuring, type Step, steps, targetOf } from "./history.ts";

/** From a commit's record to its being seen by others. */
const VISIBLE_MS = 100;

/** No lane takes a figure while it leaves a sell-out that could go. A fact is a choice between the two. */
export function riskGoesFirst({ eras }: Evidence, findings: Findings): void {
  for (const era of eras) {
    const stock = era.ledger.filter(({ kind }) => kind === "stock");
    for (const lane of Map.groupBy(stock, ({ account }) => account).values()) judgeLane(era, lane, findings);
  }
}

interface Waiting {
  readonly row: LedgerRow;
  /** Since when it could have gone with its present value. */
  readonly sinceMs: number;
}

function judgeLane(era: Era, versions: readonly Committed<LedgerRow>[], findings: Findings): void {
  const waiting = new Map<string, Waiting>();
  let lastClaimMs = 0;
  for (const its of Map.groupBy(steps(versions, targetOf), ({ after }) => after.transaction).values()) {
    // A figure that a price carries was clean, and is not the stock lane's choice.
    const claimed = its.filter((step) => isClaim(step) && step.before?.dirty).map(({ after }) => after);
    const [first] = claimed;
    if (first && isDuring(era, first.committedMs)) {
      const { taken = [], left = [] } = Object.groupBy(waiting.values(), ({ row }) =>
        claimed.some(({ sku }) => sku === row.sku) ? "taken" : "left",
      );
      // The lane chose after its last claim, and after all that it took was ready.
      const chosenAfterMs = Math.max(lastClaimMs, ...taken.map(({ sinceMs }) => sinceMs));
      const passedOver = left
        .filter(({ sinceMs }) => sinceMs < chosenAfterMs - VISIBLE_MS)
        .map(({ row }) => row);
      const sellOut = passedOver.find(({ value }) => value === 0);
      if (sellOut && claimed.some(({ value }) => value > 0)) {
        findings.expect(
          false,
          () =>
            `At ${clock(first.committedMs)} ${first.account} sent ${first.sku} ahead of the sell-out of ${sellOut.sku}`,
        );
      } else if (claimed.some(({ value }) => value === 0) && passedOver.some(({ value }) => value > 0))
        findings.facts++;
    }
    lastClaimMs = first?.committedMs ?? lastClaimMs;
    for (const step of its) track(waiting, step);
  }
}

function track(waiting: Map<string, Waiting>, { after }: Step<LedgerRow>): void {
  if (!after.dirty || after.mode !== "live" || after.stage !== "send" || after.leaseId !== null) {
    waiting.delete(after.sku);
    return;
  }
  const former = waiting.get(after.sku);
  const isSame = former?.row.changedVersion === after.changedVersion;
  waiting.set(after.sku, {
    row: after,
    sinceMs: Math.max(isSame ? former.sinceMs : after.committedMs, after.readyMs),
  });
}
