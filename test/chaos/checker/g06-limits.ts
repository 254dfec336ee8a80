// No 429 but the injected ones, and no write too soon for Ozon's limit on an item. No call between 1.5 s after a retry header
// and its end, unless a process fault met it. Seller d keeps to 5 calls a second.
// It cannot see: the shares of a budget; most limits are far away at this speed.

import type { Account, Call, Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { isWrite, VENDORS } from "./vendors.ts";

/** Requests that already had their budget when a 429 came may still arrive. */
const UNDER_WAY_MS = 1500;
const WINDOW_SECONDS = 5;
/** Requests are spaced as they leave, and a few may be held up and arrive together. */
const BUNCHED_CALLS = 5;
/** Those that can keep a 429 from reaching the shared budget. */
const KEEPS_BUDGETS = /^(postgres|.*-sync|order-ingest|reconciler)$/;

export function limitsHold(evidence: Evidence, findings: Findings): void {
  for (const account of evidence.accounts) {
    const calls = evidence.calls.filter((call) => call.account === account.name);
    for (const call of calls) {
      findings.expect(
        call.fault !== undefined || (call.status !== 429 && call.status !== 420),
        () => `${account.name} went over the limit on ${call.path} at ${clock(call.atMs)}`,
      );
    }
    const tooSoon = evidence.itemThrottles[account.name];
    // The sandbox counts a late write when it lands, which no client can know. Arrivals are judged in any case.
    if (!calls.some((call) => call.fault === "late-apply" && isWrite(account, call)))
      findings.expect(tooSoon === 0, () => `${account.name} wrote to an item too soon, ${tooSoon} times`);
    spacesItems(evidence, account, calls, findings);
    keepsPace(account, calls, findings);
    if (VENDORS[account.marketplace].sendsRetryHeader) obeysRetryHeader(evidence, account, calls, findings);
  }
}

function spacesItems(
  { products }: Evidence,
  account: Account,
  calls: readonly Call[],
  findings: Findings,
): void {
  const { itemLimit } = VENDORS[account.marketplace];
  if (!itemLimit) return;
  // A call that was refused as a whole uses up nothing.
  const taken = calls.filter(
    ({ path, status }) => path === itemLimit.path && !String(status).startsWith("4"),
  );
  for (const { sku } of products) {
    const its = taken.filter(({ text }) => text.includes(`"${sku}"`));
    for (const [index, call] of its.slice(1).entries()) {
      const gapMs = call.atMs - (its[index]?.atMs ?? 0);
      findings.expect(
        gapMs >= (itemLimit.seconds * 1000) / account.speed,
        () => `${account.name} wrote to ${sku} twice in ${gapMs} ms, at ${clock(call.atMs)}`,
      );
    }
  }
}

function keepsPace(account: Account, calls: readonly Call[], findings: Findings): void {
  const { callsPerSecond } = VENDORS[account.marketplace];
  if (callsPerSecond === undefined) return;
  const most = callsPerSecond * account.speed * WINDOW_SECONDS + BUNCHED_CALLS;
  const paced = calls.filter(({ path }) => !path.endsWith("/token"));
  for (const [index, call] of paced.slice(most).entries()) {
    findings.expect(
      call.atMs - (paced[index]?.atMs ?? 0) >= WINDOW_SECONDS * 1000,
      () => `${account.name} made over ${most} calls in the ${WINDOW_SECONDS} s before ${clock(call.atMs)}`,
    );
  }
}

function obeysRetryHeader(
  { journal }: Evidence,
  account: Account,
  calls: readonly Call[],
  findings: Findings,
): void {
  const retryAfterMs =
    journal.throttles.find((throttle) => throttle.account === account.name)?.retryAfterMs ?? 0;
  for (const refused of calls.filter(({ fault }) => fault === "throttle")) {
    const [fromMs, untilMs] = [refused.atMs + UNDER_WAY_MS, refused.atMs + retryAfterMs];
    const wasDisturbed = journal.outages.some(
      (outage) =>
        KEEPS_BUDGETS.test(outage.victim) && outage.fromMs < fromMs && outage.untilMs > refused.atMs,
    );
    if (wasDisturbed) continue;
    const early = calls.find(
      (call) => routeOf(call) === routeOf(refused) && call.atMs > fromMs && call.atMs < untilMs,
    );
    findings.expect(
      !early,
      () =>
        `${account.name} was told to wait until ${clock(untilMs)}, and called ${refused.path} at ${clock(early?.atMs ?? 0)}`,
    );
  }
}

const routeOf = ({ method, path }: Call): string => `${method} ${path.replace(/[\da-f-]{7,}/g, "ID")}`;
