// A row is cleaned only by a confirmation. The rubbish is set aside, and nothing else is. The gauge of failing rows is up.
// It cannot see: whether an alert is delivered.

import type { Evidence, Outcome, RecordAddress } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { isConfirmation, ledgerSteps, targetOf } from "./history.ts";

const addressOf = ({ topic, partition, offset }: RecordAddress): string => `${topic}/${partition}@${offset}`;

export function nothingIsDropped(evidence: Evidence, findings: Findings): void {
  recordsAreSetAside(evidence, findings);
  for (const step of ledgerSteps(evidence)) {
    const { before, after } = step;
    if (!before?.dirty || after.dirty || after.mode !== "live") continue;
    findings.expect(
      isConfirmation(step),
      () => `The ${targetOf(after)} was given up at ${clock(after.committedMs)}, as ${after.status}`,
    );
  }
  const refused = evidence.end.ledger.filter(({ dirty, status }) => dirty && status === "rejected");
  if (refused.length > 0)
    findings.expect(evidence.failingTargets > 0, () => "Rows are failing, and the alert's gauge is 0");
}

/** All the undecodable records, and no others. */
export function recordsAreSetAside({ journal, end }: Outcome, findings: Findings): void {
  const [planted, found] = [journal.undecodable.map(addressOf), end.setAside.map(addressOf)];
  for (const record of new Set([...planted, ...found])) {
    findings.expect(planted.includes(record) && found.includes(record), () =>
      planted.includes(record)
        ? `The undecodable ${record} was not set aside`
        : `The sound ${record} was set aside`,
    );
  }
}
