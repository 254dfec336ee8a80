// Judges a run against the guarantees in docs/architecture.md. It does no I/O, and shares no code with the services.
import type { Evidence, Outcome } from "./evidence.ts";
import { Findings } from "./findings.ts";
import { converges } from "./g01-converges.ts";
import { neverGoesBack } from "./g02-never-goes-back.ts";
import { silenceIsNotSuccess } from "./g03-silence.ts";
import { ordersFirst, type Window } from "./g04-orders-first.ts";
import { booksBalance, countedOnce } from "./g05-counted-once.ts";
import { limitsHold } from "./g06-limits.ts";
import { riskGoesFirst } from "./g07-risk-first.ts";
import { sellersAreIsolated } from "./g08-isolated.ts";
import { pricesFailClosed } from "./g09-prices.ts";
import { nothingIsDropped, recordsAreSetAside } from "./g10-nothing-dropped.ts";
import { operatorIsInControl } from "./g11-control.ts";
import { secretsStaySecret } from "./g12-secrets.ts";
import { actedOnOnce, faultedWrites, requestsEnd } from "./g13-acted-on-once.ts";

export const GUARANTEES = [
  "G1",
  "G2",
  "G3",
  "G4",
  "G5",
  "G6",
  "G7",
  "G8",
  "G9",
  "G10",
  "G11",
  "G12",
  "G13",
] as const;
export type Guarantee = (typeof GUARANTEES)[number];

export interface Judgement {
  readonly findings: Record<Guarantee, Findings>;
  readonly windows: readonly Window[];
  /** The writes to orders that met a fault. */
  readonly faultedWrites: number;
}

export function judge(evidence: Evidence): Judgement {
  const by = (check: (evidence: Evidence, findings: Findings) => void): Findings => {
    const findings = new Findings();
    check(evidence, findings);
    return findings;
  };
  const G4 = new Findings();
  return {
    windows: ordersFirst(evidence, G4),
    faultedWrites: faultedWrites(evidence).length,
    findings: {
      G1: by(converges),
      G2: by(neverGoesBack),
      G3: by(silenceIsNotSuccess),
      G4,
      G5: by(countedOnce),
      G6: by(limitsHold),
      G7: by(riskGoesFirst),
      G8: by(sellersAreIsolated),
      G9: by(pricesFailClosed),
      G10: by(nothingIsDropped),
      G11: by(operatorIsInControl),
      G12: by(secretsStaySecret),
      G13: by(actedOnOnce),
    },
  };
}

/** Whether all that is promised for the end has come about. */
export function hasSettled(outcome: Outcome): boolean {
  const findings = new Findings();
  for (const check of [converges, booksBalance, recordsAreSetAside, requestsEnd]) check(outcome, findings);
  return findings.violations.length === 0;
}
