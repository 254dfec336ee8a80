// The rule of a budget, as pure functions: when a request may go, and which of the waiting purposes goes first.

import type { Limit } from "@shelfsync/ports";

/** Who is asking for budget, most important first, with the share that each gets however busy the others are. */
const MINIMUM_SHARES = { orders: 0.3, stock: 0.3, price: 0.2, content: 0.05, "read-back": 0.1 } as const;
export type Purpose = keyof typeof MINIMUM_SHARES;
const PURPOSES = Object.keys(MINIMUM_SHARES) as Purpose[];

/** The vendor counts arrivals, and the network bunches what we space evenly. */
const PACE = 0.97;
/** Each caller guards a window only against its own delays (windows.ts), so those that share one leave it more room. */
const SHARED_WINDOW_PACE = 0.9;
/** A larger limit counts items, or leaves room enough. */
const MOST_REQUESTS_IN_WINDOW = 100;
/** A slot is handed out no sooner than this before its time, so that a more important caller can still get it. */
export const HORIZON_MS = 50;
/** A waiter that is this late in asking again is dropped from the queue. */
const GRACE_MS = 500;

/** Times are epoch milliseconds on the database's clock. */
export interface BudgetState {
  /** When the requests granted so far will have been paid for at the steady rate (GCRA). */
  readonly paidAtMs: number;
  readonly waiting: Partial<Record<Purpose, Waiter>>;
}

interface Waiter {
  readonly sinceMs: number;
  readonly untilMs: number;
  /** It is not in line, and stays only to show that the window is shared. */
  readonly isServed?: true;
}

export const FRESH_BUDGET: BudgetState = { paidAtMs: 0, waiting: {} };

export interface BudgetDecision {
  readonly state: BudgetState;
  /** If so, the request may go after `waitMs`. If not, ask again then. */
  readonly granted: boolean;
  readonly waitMs: number;
}

export function take(state: BudgetState, limit: Limit, purpose: Purpose, nowMs: number): BudgetDecision {
  const slotMs = Math.max(nowMs, state.paidAtMs - burstMs(limit));
  const { [purpose]: own, ...others } = withoutLapsedWaiters(state, nowMs).waiting;
  const sinceMs = own && !own.isServed ? own.sinceMs : nowMs;
  const first = nextInLine({ ...others, [purpose]: { sinceMs } }, slotMs, intervalMs(limit));

  if (first === purpose && slotMs - nowMs <= HORIZON_MS) {
    const isShared = isTightWindow(limit) && Object.keys(others).length > 0;
    const paidAtMs =
      Math.max(state.paidAtMs, slotMs) + intervalMs(limit) / (isShared ? SHARED_WINDOW_PACE : 1);
    // Otherwise the window would seem to have one caller whenever the others are between two requests.
    const served: Waiter = { sinceMs, untilMs: slotMs + limit.perMs, isServed: true };
    const waiting = isShared ? { ...others, [purpose]: served } : others;
    return { state: { paidAtMs, waiting }, granted: true, waitMs: slotMs - nowMs };
  }
  // Ask again soon, as the waiter that is ahead may have died.
  const waitMs = Math.max(slotMs - nowMs - HORIZON_MS, Math.min(intervalMs(limit), HORIZON_MS));
  const waiting = { ...others, [purpose]: { sinceMs, untilMs: nowMs + waitMs + GRACE_MS } };
  return { state: { ...state, waiting }, granted: false, waitMs };
}

/**
 * For a limit that many sellers share: first come, first served. A seller has only a few requests waiting at
 * once, so however long its backlog, the others wait behind no more than those (G8).
 */
export function queue(state: BudgetState, limit: Limit, nowMs: number): BudgetDecision {
  const slotMs = Math.max(nowMs, state.paidAtMs - burstMs(limit));
  return { state: charge(state, limit, 1, slotMs), granted: true, waitMs: slotMs - nowMs };
}

/** The vendor's retry header beats our timer. Afterwards the bucket is taken to be empty. */
export function pause(state: BudgetState, limit: Limit, forMs: number, nowMs: number): BudgetState {
  return { ...state, paidAtMs: Math.max(state.paidAtMs, nowMs + forMs + burstMs(limit)) };
}

export function charge(state: BudgetState, limit: Limit, requests: number, nowMs: number): BudgetState {
  return { ...state, paidAtMs: Math.max(state.paidAtMs, nowMs) + requests * intervalMs(limit) };
}

export function withoutLapsedWaiters(state: BudgetState, nowMs: number): BudgetState {
  const present = Object.entries(state.waiting).filter(([, waiter]) => waiter.untilMs > nowMs);
  return { ...state, waiting: Object.fromEntries(present) };
}

/** The most important waiter, unless one would fall below its share by missing this slot. */
function nextInLine(
  waiting: Partial<Record<Purpose, Omit<Waiter, "untilMs">>>,
  slotMs: number,
  slotLengthMs: number,
): Purpose | undefined {
  const line = PURPOSES.flatMap((purpose) => {
    const waiter = waiting[purpose];
    return waiter && !waiter.isServed
      ? [{ purpose, owedAtMs: waiter.sinceMs + slotLengthMs * (1 / MINIMUM_SHARES[purpose] - 2) }]
      : [];
  });
  const owed = line.filter(({ owedAtMs }) => owedAtMs <= slotMs).sort((a, b) => a.owedAtMs - b.owedAtMs);
  return (owed[0] ?? line[0])?.purpose;
}

/** Whether one delayed request could overfill the vendor's window. */
export function isTightWindow({ burst, requests, sharedBy }: Limit): boolean {
  return burst === 1 && requests > 1 && requests <= MOST_REQUESTS_IN_WINDOW && !sharedBy;
}

export function intervalMs({ requests, perMs }: Limit): number {
  return perMs / requests / PACE;
}

// Half of the vendor's burst is left unused, as room for requests that are delayed and then arrive together.
export function burstMs(limit: Limit): number {
  return Math.floor((limit.burst - 1) / 2) * intervalMs(limit);
}
