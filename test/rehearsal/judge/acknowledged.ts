// Each count and price that Shelfsync acknowledged is in the catalog's history, unless it came after a restore's point.
// It cannot see: an ERP's figures, which nobody acknowledges. Their end state is judged.
import type { Entry, Journal } from "../../chaos/checker/evidence.ts";
import { clock, type Findings } from "../../chaos/checker/findings.ts";

/** A value that the catalog took, at the start of its transaction. */
export interface Stored {
  readonly kind: "count" | "price";
  readonly sku: string;
  readonly value: number;
  readonly atMs: number;
}

export function acknowledgedWritesAreKept(
  { figures, prices, restores }: Pick<Journal, "figures" | "prices" | "restores">,
  history: readonly Stored[],
  findings: Findings,
): void {
  const isLost = ({ begunMs, doneMs }: Entry): boolean =>
    restores.some(({ backupMs, fromMs }) => doneMs >= backupMs && begunMs < fromMs);
  for (const [kind, entries] of [
    ["count", figures],
    ["price", prices],
  ] as const) {
    for (const { sku, value, begunMs, doneMs } of entries.filter((entry) => !isLost(entry))) {
      const until = history.filter(
        (each) => each.kind === kind && each.sku === sku && each.atMs < doneMs + 1,
      );
      // A write that repeats the stored value leaves no trace.
      const from = Math.max(
        0,
        until.findLastIndex(({ atMs }) => atMs < begunMs),
      );
      findings.expect(
        until.slice(from).some((each) => each.value === value),
        () =>
          `The ${kind} ${value} of ${sku} was acknowledged at ${clock(doneMs)}, and is not in the catalog`,
      );
    }
  }
}
