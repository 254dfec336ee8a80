// A figure above zero had a fresh poll (on Amazon, a reading), and reflects the orders placed before it. No poll claims an
// order that it lacks.
// It cannot see: falls past their deadline; orders that are listed late.

import type { Committed, Era, Evidence, LedgerRow, Sale } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import {
  accountNamed,
  balances,
  endsLease,
  isClaim,
  isDuring,
  shownValues,
  steps,
  sum,
  targetOf,
  type Write,
  writes,
} from "./history.ts";
import { VENDORS } from "./vendors.ts";

// The defaults in docs/reference/settings.md.
const FRESHNESS_MS = 5000;
const FALL_DEADLINE_MS = 30_000;
/** A write leaves within this long of being chosen, or not at all. */
const CHOSEN_WITHIN_MS = 16_000;
const ROUNDING_MS = 2;

/** From the last poll or reading to a write: sales in it can be overwritten. */
export interface Window {
  readonly ms: number;
  /** Those that no earlier window has counted. */
  readonly unitsSold: number;
}

export function ordersFirst(evidence: Evidence, findings: Findings): Window[] {
  const shown = shownValues(evidence);
  const figures = writes(evidence).filter(({ kind, to }) => kind === "stock" && to > 0);
  const counted = new Set<Sale>();
  return evidence.eras.flatMap((era) => {
    const storedMs = storingTimes(era);
    coverageIsTrue(evidence, era, storedMs, findings);
    const claims = claimsOf(era);
    return figures
      .filter(({ arrivedMs }) => isDuring(era, arrivedMs))
      .flatMap((write) => {
        const { orders } = VENDORS[accountNamed(evidence, write.account).marketplace];
        if (orders === "none") return [];
        const what = `The ${targetOf(write)} was sent ${write.to} at ${clock(write.arrivedMs)}`;
        const claim = claims
          .get(targetOf(write))
          ?.findLast(({ row }) => row.committedMs <= write.arrivedMs + ROUNDING_MS);
        if (claim && isOverdueFall(claim)) return [];
        const reads = claim ? (orders === "prompt" ? pollsBehind : readingsBehind)(era, claim, write) : [];
        if (reads.length === 0) {
          findings.expect(false, () => `${what} without a fresh read of its orders`);
          return [];
        }

        const sales = evidence.end.sales.filter(
          ({ account, sku }) => account === write.account && sku === write.sku,
        );
        // Any of these reads may have been the one that let it through, so only the earliest binds.
        const [earliestMs, latestMs] = [Math.min(...reads), Math.max(...reads)];
        const known = sales.filter(({ placedMs }) => placedMs < earliestMs - ROUNDING_MS);
        const isNoRaise =
          orders === "late" && Math.max(...shown(write, earliestMs, write.arrivedMs - 1)) >= write.to;
        findings.expect(
          isNoRaise || reflects(era, write, known.map(storedMs)),
          () => `${what}, which ignores an order placed before ${clock(earliestMs)}`,
        );
        const missed = sales.filter(
          (sale) => sale.placedMs >= latestMs && sale.placedMs < write.arrivedMs && !counted.has(sale),
        );
        for (const sale of missed) counted.add(sale);
        return [{ ms: write.arrivedMs - latestMs, unitsSold: sum(missed.map(({ units }) => units)) }];
      });
  });
}

/** Infinity for an order that was never stored. A part was stored with the order that it is from. */
function storingTimes(era: Era): (sale: Sale) => number {
  const first = new Map(
    era.lines.toReversed().map((line) => [`${line.account}/${line.orderId}`, line.committedMs]),
  );
  return ({ account, orderId, splitFrom }) => first.get(`${account}/${splitFrom ?? orderId}`) ?? Infinity;
}

function coverageIsTrue(
  evidence: Evidence,
  era: Era,
  storedMs: (sale: Sale) => number,
  findings: Findings,
): void {
  for (const sale of evidence.end.sales) {
    const poll = era.polls.find(
      ({ account, coveredMs }) => account === sale.account && coveredMs > sale.placedMs + ROUNDING_MS,
    );
    if (!poll || !isDuring(era, poll.committedMs)) continue;
    findings.expect(
      storedMs(sale) <= poll.committedMs,
      () =>
        `The poll of ${sale.account} at ${clock(poll.committedMs)} claims to cover order ${sale.orderId}, which it lacks`,
    );
  }
}

interface Claim {
  readonly row: Committed<LedgerRow>;
  /** Since when this write was owed. For a figure that a price carries, since when that price was. */
  readonly owedMs: number;
  readonly isCarried: boolean;
}

function claimsOf(era: Era): Map<string, Claim[]> {
  const owedByTarget = new Map<string, number>();
  const owedByLease = new Map<string | null, number>();
  const claims: Claim[] = [];
  for (const step of steps(era.ledger, targetOf)) {
    const { before, after } = step;
    if (after.dirty && !before?.dirty) owedByTarget.set(targetOf(after), after.begunMs);
    else if (endsLease(step) && after.status !== "deferred")
      owedByTarget.set(
        targetOf(after),
        Math.max(after.sentMs ?? 0, Math.min(after.begunMs, after.readyMs, after.resendAfterMs ?? Infinity)),
      );
    if (!isClaim(step)) continue;
    const owedMs = owedByTarget.get(targetOf(after)) ?? 0;
    const carrierMs = owedByLease.get(after.leaseId);
    if (after.kind !== "stock") owedByLease.set(after.leaseId, Math.min(owedMs, carrierMs ?? Infinity));
    else claims.push({ row: after, owedMs: carrierMs ?? owedMs, isCarried: carrierMs !== undefined });
  }
  return Map.groupBy(claims, ({ row }) => targetOf(row));
}

const isOverdueFall = ({ row, owedMs }: Claim): boolean =>
  row.value < (row.shownAtMost ?? 0) && row.committedMs - owedMs >= FALL_DEADLINE_MS;

const freshFromMs = (claim: Claim, write: Write): number =>
  Math.max(claim.owedMs, write.arrivedMs - CHOSEN_WITHIN_MS) - FRESHNESS_MS;

/** The times covered by the polls that could have let this write through. */
function pollsBehind(era: Era, claim: Claim, write: Write): number[] {
  return era.polls
    .filter(
      ({ account, committedMs }) =>
        account === write.account &&
        committedMs >= freshFromMs(claim, write) &&
        committedMs <= claim.row.committedMs,
    )
    .map(({ coveredMs }) => coveredMs)
    .filter((coveredMs) => claim.isCarried || coveredMs >= claim.owedMs - ROUNDING_MS);
}

/** Where orders are listed late, a reading of the live quantity stands in for the poll. */
function readingsBehind(era: Era, claim: Claim, write: Write): number[] {
  return era.ledger
    .filter(
      (row) =>
        row.sku === write.sku &&
        targetOf(row) === targetOf(write) &&
        row.committedMs <= claim.row.committedMs,
    )
    .flatMap(({ observedMs }) =>
      observedMs !== null && observedMs >= freshFromMs(claim, write) ? [observedMs] : [],
    );
}

/** Whether the catalog had that many available at some moment between storing those orders and the write. */
function reflects(era: Era, write: Write, storedMs: readonly number[]): boolean {
  const fromMs = Math.max(0, ...storedMs);
  if (fromMs > write.arrivedMs) return false;
  const past = balances(era, write.sku).filter(
    ({ committedMs }) => committedMs <= write.arrivedMs + ROUNDING_MS,
  );
  const atStart = past.findLastIndex(({ committedMs }) => committedMs <= fromMs);
  return past.slice(Math.max(0, atStart)).some(({ onHand, reserved }) => onHand - reserved >= write.to);
}
