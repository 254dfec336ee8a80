// From what the audit, the ledger and the history have kept, to what each target showed and why the order could be placed.

import type { Oversell, OversoldLine, ShownTarget } from "./schema";

interface Outcome {
  readonly atMs: number;
  readonly value: number;
  readonly status: string;
  readonly code: string | null;
  readonly message: string | null;
  readonly waitedMs: number | null;
}

/** "Last" and "next" are as seen from the order's placing. */
interface TargetEvidence extends Pick<ShownTarget, "account" | "marketplace" | "target" | "soldHere"> {
  readonly lastConfirmed: Outcome | null;
  readonly lastOutcome: Outcome | null;
  readonly nextSettled: Outcome | null;
  /** As it is now. */
  readonly ledger: {
    readonly mode: string;
    readonly value: number;
    readonly confirmedValue: number | null;
    readonly confirmedAtMs: number | null;
    readonly owedSinceMs: number | null;
  };
}

export interface Evidence {
  readonly unreadUnits: number;
  /** What counts and later orders took, net, before the order was read. */
  readonly fallenUnits: number;
  readonly isBeforeAudit: boolean;
  readonly targets: readonly TargetEvidence[];
}

const STATE_AFTER: Readonly<Record<string, ShownTarget["state"]>> = {
  held: "write-held",
  rejected: "write-failed",
  unknown: "write-failed",
  pending: "write-waiting",
  deferred: "write-waiting",
  approved: "write-waiting",
  drift: "changed-outside",
  contested: "changed-outside",
  "dry-run": "not-live",
  withheld: "not-live",
};

export function judge(line: OversoldLine, evidence: Evidence): Oversell {
  const shown = evidence.targets.map((target) => shownAt(line.placedAt.getTime(), target));
  return {
    ...line,
    cause: causeOf(
      line,
      evidence,
      shown.find(({ soldHere }) => soldHere),
    ),
    unreadUnits: evidence.unreadUnits,
    evidence: evidence.isBeforeAudit && shown.length > 0 ? "removed" : "kept",
    shown,
  };
}

function shownAt(placedMs: number, evidence: TargetEvidence): ShownTarget {
  const { lastConfirmed, lastOutcome, nextSettled, ledger, ...which } = evidence;
  // The ledger keeps the newest confirmation for longer than the audit does.
  const isLedgerOlder = ledger.confirmedAtMs !== null && ledger.confirmedAtMs <= placedMs;
  const confirmed =
    lastConfirmed ?? (isLedgerOlder ? { atMs: ledger.confirmedAtMs, value: ledger.confirmedValue } : null);

  const owed = nextSettled
    ? { value: nextSettled.value, sinceMs: nextSettled.atMs - (nextSettled.waitedMs ?? 0) }
    : { value: ledger.value, sinceMs: ledger.owedSinceMs ?? Infinity };
  const wasOwed = owed.sinceMs <= placedMs;
  const recorded = lastOutcome ? STATE_AFTER[lastOutcome.status] : undefined;
  const silent = confirmed
    ? "up-to-date"
    : ledger.mode !== "live" && ledger.confirmedAtMs === null
      ? "not-live"
      : "unknown";
  const state = recorded ?? (wasOwed ? "write-waiting" : silent);
  const trouble = recorded ? lastOutcome : null;
  const isOwed = state.startsWith("write-");
  return {
    ...which,
    confirmedQuantity: confirmed?.value ?? null,
    confirmedAt: confirmed && new Date(confirmed.atMs),
    state,
    owedQuantity: isOwed ? (trouble ?? owed).value : null,
    owedSince: isOwed ? new Date(Math.min(owed.sinceMs, trouble?.atMs ?? Infinity)) : null,
    code: trouble?.code ?? null,
    message: trouble?.message ?? null,
  };
}

function causeOf(
  line: OversoldLine,
  { unreadUnits, fallenUnits }: Evidence,
  here: ShownTarget | undefined,
): Oversell["cause"] {
  if (line.marketplace === null) return "own-channel";
  const { state = "unknown", owedQuantity = null, confirmedQuantity = null } = here ?? {};
  if (state === "not-live" || state === "changed-outside") return state;
  // A raise that is late sells nothing that is gone.
  const isRaise = owedQuantity !== null && confirmedQuantity !== null && owedQuantity > confirmedQuantity;
  if (state !== "up-to-date" && state !== "unknown" && !isRaise) return state;
  if (unreadUnits > 0) return "order-unread";
  if (fallenUnits > 0) return "stock-fell";
  return state === "up-to-date" && (confirmedQuantity ?? Infinity) < line.orderedUnits
    ? "sold-beyond-figure"
    : "unknown";
}
