// What a request has written to the marketplace, and what it may therefore do next (G13). Pure.

interface Reason {
  readonly code: string;
  readonly message: string;
}

export interface LoggedWrite {
  readonly times: number;
  /** A write is logged as `unknown` before it leaves, so a crash is like a lost reply. */
  readonly outcome: "unknown" | "accepted" | "refused";
  /** By then the marketplace shows it, or never will. */
  readonly settlesAtMs: number;
  readonly reason?: Reason;
}

/** By the write's name. */
export type WriteLog = Readonly<Record<string, LoggedWrite>>;

/** A marketplace that takes a write this often and never shows it needs a person. */
const MOST_ACCEPTED = 3;

export type WriteRuling =
  | { readonly may: "send" }
  | { readonly may: "wait"; readonly untilMs: number }
  | { readonly may: "give-up"; readonly reason: Reason };

/** For a write that a reading has found missing. `readAtMs` is when that reading began. */
export function ruleOnWrite(last: LoggedWrite | undefined, readAtMs: number): WriteRuling {
  if (!last) return { may: "send" };
  if (last.outcome === "refused" && last.reason) return { may: "give-up", reason: last.reason };
  if (readAtMs < last.settlesAtMs) return { may: "wait", untilMs: last.settlesAtMs };
  if (last.outcome === "unknown" || last.times < MOST_ACCEPTED) return { may: "send" };
  const message = `The marketplace was asked ${last.times} times, and does not show it. Do it in the portal.`;
  return { may: "give-up", reason: { code: "not-applied", message } };
}

/** Until then a write with one of these outcomes may still land, so the request must not be called refused. */
export function doubtEndsAtMs(log: WriteLog, outcomes: readonly LoggedWrite["outcome"][]): number {
  const inDoubt = Object.values(log).filter(({ outcome }) => outcomes.includes(outcome));
  return Math.max(0, ...inDoubt.map(({ settlesAtMs }) => settlesAtMs));
}
