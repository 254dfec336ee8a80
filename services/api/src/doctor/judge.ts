import { storableText } from "@shelfsync/catalog";
import { clip, NotTried, VendorError, type Probe } from "@shelfsync/ports";

import type { Finding } from "./report";

const MOST_DETAILS = 20;
const CODE = /^[\w.:/-]{1,64}$/;

export class NoBudget extends NotTried {}

/** What came of running one probe. */
export interface Attempt {
  /** Of each request that was sent, in order. Null for one that got no reply. */
  readonly statuses: readonly (number | null)[];
  readonly differences: readonly string[];
  readonly error?: unknown;
}

type Outcome = Pick<Finding, "verdict" | "details"> & { readonly code?: string };

export function judge({ call, purpose, needs }: Omit<Probe, "run">, attempt: Attempt): Finding {
  const { verdict, code, details } = outcomeOf(attempt);
  const distinct = [...new Set(details)].map((detail) => storableText(clip(detail)));
  const more = distinct.length - MOST_DETAILS;
  return {
    call,
    purpose,
    verdict,
    status: attempt.statuses.at(-1) ?? null,
    // Where a vendor has no code, a client may give its words instead.
    code: code !== undefined && CODE.test(code) ? code : null,
    needs: needs ?? null,
    details: more > 0 ? [...distinct.slice(0, MOST_DETAILS), `and ${more} more`] : distinct,
  };
}

function outcomeOf({ statuses, differences, error }: Attempt): Outcome {
  const details = [...differences];
  if (error === undefined) return { verdict: details.length > 0 ? "differs" : "works", details };
  if (error instanceof NotTried) {
    // Some clients try a denied call again, which the budget may not allow.
    if (error instanceof NoBudget && statuses.includes(403))
      return { verdict: "refused", code: "403", details };
    return details.length > 0
      ? { verdict: "differs", details }
      : { verdict: "not-tried", details: [error.message] };
  }
  if (!(error instanceof VendorError))
    return {
      verdict: "failed",
      details: [...details, "It failed on our side. The API's log has the cause."],
    };

  const { kind, code, message } = error;
  if (code === "unreadable-reply")
    return { verdict: "differs", details: details.length > 0 ? details : [message] };
  const status = statuses.at(-1) ?? null;
  // The message of an error reply has the vendor's words, which can quote a key in any encoding, or a buyer.
  const isOurs =
    status === null || (kind === "account" && statuses.every((each) => each !== null && each < 300));
  if (isOurs) details.push(message);
  // Amazon's client takes a denial for a passing fault, but to a person it is a refusal.
  if (kind === "account" || kind === "refused" || status === 401 || status === 403)
    return { verdict: "refused", code, details };
  if (differences.length > 0) return { verdict: "differs", code, details };
  const why =
    kind === "throttled" ? "The marketplace asks us to come back later." : "The marketplace gave an error.";
  return { verdict: "failed", code, details: isOurs ? details : [why] };
}

export function daysLeft(expiresAt: Date | undefined, now: Date): number | null {
  return expiresAt ? Math.floor((expiresAt.getTime() - now.getTime()) / 86_400_000) : null;
}
