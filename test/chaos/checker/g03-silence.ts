// A confirmed stock or price was shown between sending and confirming. Each order or restocking cancellation is followed by a
// write or reading.
// It cannot see: confirmations of content.

import type { Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { accountNamed, isConfirmation, ledgerSteps, shownValues, targetOf } from "./history.ts";
import { asShown } from "./vendors.ts";

const ROUNDING_MS = 2;

export function silenceIsNotSuccess(evidence: Evidence, findings: Findings): void {
  const shown = shownValues(evidence);
  const lastProofMs = new Map<string, number>();
  for (const { before, after } of ledgerSteps(evidence).filter(isConfirmation)) {
    const { kind } = after;
    if (kind === "content") continue;
    // Without a write, the proof is a reading.
    const provedFromMs = (before?.leaseId ? after.sentMs : after.observedMs) ?? after.begunMs;
    const confirmed = after.confirmedValue ?? NaN;
    const value = kind === "stock" ? asShown(accountNamed(evidence, after.account), confirmed) : confirmed;
    findings.expect(
      shown({ ...after, kind }, provedFromMs - ROUNDING_MS, after.committedMs).includes(value),
      () =>
        `The ${targetOf(after)} was confirmed as ${value} at ${clock(after.committedMs)}, which it did not show`,
    );
    lastProofMs.set(targetOf(after), provedFromMs);
  }

  // On bol a cancellation's rise is cut back to the amount set, and the sandbox logs that only when it is next read.
  const moves = evidence.changes.filter(
    ({ cause, from, to }) => cause === "order" || (cause === "cancel" && to >= from),
  );
  for (const move of moves) {
    findings.expect(
      (lastProofMs.get(targetOf(move)) ?? 0) >= move.atMs - ROUNDING_MS,
      () =>
        `The ${targetOf(move)} was neither written nor read after the ${move.cause} at ${clock(move.atMs)}`,
    );
  }
}
