// Versions never fall. A clean row's value is the confirmed one. An unknown outcome is followed by a write after its window,
// and no late write lands on a clean row. Only a zero overtakes. Values arrive in the seller's order.
// It cannot see: a write that lands later than the marketplace's assumed window.

import type { Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { accountNamed, endsLease, isDuring, ledgerSteps, steps, targetOf, writes } from "./history.ts";
import { asCharged, asShown, VENDORS } from "./vendors.ts";

const ROUNDING_MS = 2;

export function neverGoesBack(evidence: Evidence, findings: Findings): void {
  versionsRise(evidence, findings);
  onlyZerosOvertake(evidence, findings);
  lostWritesAreRepeated(evidence, findings);
  lateWritesAreCovered(evidence, findings);
  valuesArriveInOrder(evidence, findings);
}

function versionsRise(evidence: Evidence, findings: Findings): void {
  for (const { before, after } of ledgerSteps(evidence)) {
    if (!before) continue;
    const where = `The ${targetOf(after)} at ${clock(after.committedMs)}`;
    findings.expect(
      after.version >= before.version && (after.confirmedVersion ?? 0) >= (before.confirmedVersion ?? 0),
      () => `${where} went back to an older version`,
    );
    if (after.mode === "live" && !after.dirty && after.status === "confirmed") {
      findings.expect(
        after.confirmedValue === after.value && (after.confirmedVersion ?? 0) >= after.changedVersion,
        () => `${where} is clean with ${after.value}, though an older ${after.confirmedValue} was confirmed`,
      );
    }
  }
}

/** The zero may itself have been replaced by the time the pending write is given up. */
function onlyZerosOvertake(evidence: Evidence, findings: Findings): void {
  const versions = evidence.eras.flatMap(({ ledger }) => ledger);
  for (const { before, after } of ledgerSteps(evidence).filter(endsLease)) {
    if (after.code !== "overtaken") continue;
    findings.expect(
      versions.some((row) => row.leaseId === before?.leaseId && row.sku === after.sku && row.value === 0),
      () => `The ${targetOf(after)} at ${clock(after.committedMs)}: ${after.value} overtook a pending write`,
    );
  }
}

function lostWritesAreRepeated(evidence: Evidence, findings: Findings): void {
  for (const era of evidence.eras) {
    const landsUntilMs = new Map<string, number>();
    for (const step of steps(era.ledger, targetOf)) {
      const { after } = step;
      if (after.kind === "content") continue;
      const target = targetOf(after);
      const untilMs = landsUntilMs.get(target);
      if (endsLease(step) && after.status === "unknown") {
        const { marketplace, speed } = accountNamed(evidence, after.account);
        const windowMs = (VENDORS[marketplace].lateSeconds[after.kind] * 1000) / speed;
        // The lane gave the write up at some time between sending it and storing that.
        landsUntilMs.set(
          target,
          Math.max((after.sentMs ?? 0) + windowMs, after.resendAfterMs ?? after.begunMs + windowMs),
        );
      } else if (untilMs !== undefined && !after.dirty) {
        landsUntilMs.delete(target);
        if (!isDuring(era, after.committedMs)) continue;
        findings.expect(
          (after.sentMs ?? 0) >= untilMs - ROUNDING_MS,
          () =>
            `The ${target} was cleaned at ${clock(after.committedMs)}, with no write after ${clock(untilMs)}, until when a lost one could land`,
        );
      }
    }
  }
}

/** When a write really lands late, its row must still be owed another. */
function lateWritesAreCovered(evidence: Evidence, findings: Findings): void {
  const late = new Set(evidence.calls.filter(({ fault }) => fault === "late-apply").map(({ seq }) => seq));
  for (const write of writes(evidence).filter(
    ({ kind, call }) => kind === "stock" && late.has(call ?? NaN),
  )) {
    const era = evidence.eras.find((each) => isDuring(each, write.arrivedMs));
    const atLanding = era?.ledger.findLast(
      (row) => row.committedMs <= write.atMs && targetOf(row) === targetOf(write),
    );
    findings.expect(
      atLanding?.dirty === true,
      () =>
        `A late ${write.to} landed on the ${targetOf(write)} at ${clock(write.atMs)}, when no write was owed any more`,
    );
  }
}

/** What reaches a marketplace may skip or repeat the seller's values, but never returns to an earlier one. */
function valuesArriveInOrder(evidence: Evidence, findings: Findings): void {
  const { journal, products } = evidence;
  const traded = new Set(products.filter(({ role }) => role === "traded").map(({ sku }) => sku));
  const positions = new Map<string, number>();
  for (const write of writes(evidence)) {
    if (write.kind === "stock" && traded.has(write.sku)) continue;
    const account = accountNamed(evidence, write.account);
    const [entries, convert] =
      write.kind === "stock" ? [journal.figures, asShown] : [journal.prices, asCharged];
    const reached = positions.get(targetOf(write)) ?? 0;
    const position = entries.findIndex(
      ({ sku, value, begunMs }, index) =>
        index >= reached &&
        sku === write.sku &&
        begunMs <= write.arrivedMs &&
        convert(account, value) === write.to,
    );
    findings.expect(
      position >= 0,
      () => `The ${targetOf(write)} was sent a stale ${write.to} at ${clock(write.arrivedMs)}`,
    );
    if (position >= 0) positions.set(targetOf(write), position);
  }
}
