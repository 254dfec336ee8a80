// No write arrives from a second after a `stop`, and only zeros under `zeros-only`. A `stop` also holds writes to orders,
// and takes no new request. Dry-run sends and confirms nothing.
// It cannot see: `off-sale`, pausing, detaching.

import type { Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { accountNamed, ledgerSteps, listings, targetOf, writes } from "./history.ts";
import { isHandOver, isOrderWrite, isWrite } from "./vendors.ts";
import { nameOf } from "./wishes.ts";

const TAKES_EFFECT_MS = 1000;

/** A control counts as a fact for each account that had something to send meanwhile. */
export function operatorIsInControl(evidence: Evidence, findings: Findings): void {
  const applied = writes(evidence);
  const ledger = ledgerSteps(evidence).map(({ after }) => after);
  for (const { action, accounts, setMs, liftedMs } of evidence.journal.controls) {
    const forbids = (ms: number): boolean => ms > setMs + TAKES_EFFECT_MS && ms < liftedMs;
    for (const name of accounts) {
      const account = accountNamed(evidence, name);
      const offenceMs =
        action === "stop"
          ? evidence.calls.find(
              (call) =>
                call.account === name &&
                [isWrite, isOrderWrite, isHandOver].some((is) => is(account, call)) &&
                forbids(call.atMs),
            )?.atMs
          : applied.find((write) => write.account === name && write.to > 0 && forbids(write.arrivedMs))
              ?.arrivedMs;
      const wasTempted =
        ledger.some(
          (row) => row.account === name && row.dirty && row.committedMs > setMs && row.committedMs < liftedMs,
        ) ||
        (action === "stop" &&
          evidence.end.requests.some(
            (request) =>
              request.account === name && request.requestedMs < liftedMs && request.endedMs > setMs,
          ));
      if (offenceMs === undefined && !wasTempted) continue;
      findings.expect(
        offenceMs === undefined,
        () => `${name} was written to at ${clock(offenceMs ?? 0)}, under the ${action} of ${clock(setMs)}`,
      );
    }
    for (const ask of action === "stop" ? evidence.journal.asks : []) {
      if (!accounts.includes(ask.account) || ask.begunMs <= setMs || ask.doneMs >= liftedMs) continue;
      findings.expect(
        ask.requestId === undefined || ask.code === "repeated",
        () => `The request to ${nameOf(ask)} was taken under the stop of ${clock(setMs)}`,
      );
    }
  }

  for (const { account, product } of listings(evidence).filter(({ product }) => product.role === "dry-run")) {
    const isIts = (row: { account: string; sku: string }): boolean =>
      row.account === account.name && row.sku === product.sku;
    const offence = applied.find(isIts) ?? ledger.find((row) => isIts(row) && row.confirmedMs !== null);
    findings.expect(
      !offence,
      () => `The ${offence && targetOf(offence)} is in dry-run, and was sent or confirmed`,
    );
  }
}
