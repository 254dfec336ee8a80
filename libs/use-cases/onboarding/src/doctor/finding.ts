import { storableText } from "@shelfsync/catalog";
import { clip, NotTried, VendorError, type Probe } from "@shelfsync/ports";

import type { Finding } from "./report";

const MAX_DETAILS = 20;
const INTERNAL_ERROR = "It failed on our side. The API's log has the cause.";
const CODE = /^[\w.:/-]{1,64}$/;

export class NoBudget extends NotTried {}

/** What came of running one probe. */
interface Attempt {
  /** Of each request that was sent, in order. Null for one that got no reply. */
  readonly statuses: readonly (number | null)[];
  readonly differences: readonly string[];
  readonly error?: unknown;
}

type Outcome = Pick<Finding, "verdict" | "details"> & { readonly code?: string };

export function toFinding({ call, purpose, needs }: Omit<Probe, "run">, attempt: Attempt): Finding {
  const { verdict, code, details } = outcomeOf(attempt);
  const distinct = [...new Set(details)].map((detail) => storableText(clip(detail)));
  const more = distinct.length - MAX_DETAILS;
  return {
    call,
    purpose,
    verdict,
    status: attempt.statuses.at(-1) ?? null,
    // Where a vendor has no code, a client may give its words instead.
    code: code !== undefined && CODE.test(code) ? code : null,
    needs: needs ?? null,
    details: more > 0 ? [...distinct.slice(0, MAX_DETAILS), `and ${more} more`] : distinct,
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
  if (!(error instanceof VendorError)) return { verdict: "failed", details: [...details, INTERNAL_ERROR] };

  const { kind, code, message } = error;
  if (code === "unreadable-reply")
    return { verdict: "differs", details: details.length > 0 ? details : [message] };
  const status = statuses.at(-1) ?? null;
  // Only our own messages are reported. The vendor's words can quote a key, in any encoding, or a buyer.
  const isOurMessage =
    status === null || (kind === "account" && statuses.every((each) => each !== null && each < 300));
  if (isOurMessage) details.push(message);
  // A client may treat a 401 or 403 as transient, but to a person it is a refusal.
  if (kind === "account" || kind === "refused" || status === 401 || status === 403)
    return { verdict: "refused", code, details };
  if (differences.length > 0) return { verdict: "differs", code, details };
  const why =
    kind === "throttled" ? "The marketplace asks us to come back later." : "The marketplace gave an error.";
  return { verdict: "failed", code, details: isOurMessage ? details : [why] };
}
