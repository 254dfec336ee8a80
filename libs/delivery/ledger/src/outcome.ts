import type { AnyVerdict, Tickets, Write, Writer } from "@shelfsync/ports";
import { backoffMs } from "@shelfsync/runtime";

import type { Stage } from "./row";

/** The part of a ledger row that a verdict changes. Times are epoch milliseconds. */
export interface Progress {
  readonly stage: Stage;
  /** While there is one, the row keeps its lease. */
  readonly ticket?: string;
  readonly leasedUntil?: number;
  readonly dirtySince: number | null;
  readonly dueAt: number;
  readonly writableAt: number | null;
  readonly failures: number;
  /** Never falls. */
  readonly confirmedVersion: number | null;
  readonly confirmedValue: number | null;
  readonly confirmedAt: number | null;
  readonly shownAtMost: number | null;
  readonly resendAfter: number | null;
  /** Until a write is confirmed, retries and newer values never put this off. */
  readonly overdueAt: number | null;
}

export interface SentRow extends Progress {
  /** May have risen past `sentVersion` while the write was under way. */
  readonly changedVersion: number;
  readonly sentVersion: number;
  readonly sentValue: number;
  readonly sentAt: number;
  /** It sent the last regular price in place of the wanted one, which is then still owed. */
  readonly sentFallback?: boolean;
}

export interface Timing extends Pick<Writer<Write>, "itemIntervalMs" | "lateApplyMs" | "overdueAfterMs"> {
  readonly tickets?: Pick<Tickets<Write>, "intervalMs" | "deadlineMs">;
  /** Divides every duration but `overdueAfterMs`, which says when the row comes to the inbox. */
  readonly speed: number;
}

/** What a verdict does to its row. Only a confirmation of the newest value can clean it (G2, G3, G10). */
export function applyVerdict(
  row: SentRow,
  verdict: AnyVerdict,
  timing: Timing,
  nowMs: number,
  jitter: number,
): Progress {
  const after = (ms: number): number => nowMs + ms / timing.speed;
  const superseded = row.changedVersion > row.sentVersion;
  const writableAt = after(timing.itemIntervalMs);
  const failed = (firstMs: number, longestMs: number): Progress => ({
    ...row,
    writableAt,
    failures: row.failures + 1,
    dueAt: superseded ? nowMs : after(backoffMs(row.failures + 1, firstMs, longestMs, jitter)),
  });
  const atLeastSent = Math.max(row.shownAtMost ?? 0, row.sentValue);
  const overdueAt = Math.min(row.overdueAt ?? Infinity, nowMs + timing.overdueAfterMs);

  switch (verdict.status) {
    case "confirmed": {
      // An earlier write whose outcome we never learnt can still land on top of this one.
      const resendAfter = row.resendAfter !== null && row.sentAt < row.resendAfter ? row.resendAfter : null;
      const owed = row.dirtySince !== null && (superseded || resendAfter !== null);
      return {
        stage: row.stage,
        dirtySince: row.sentFallback ? row.dirtySince : owed ? row.sentAt : null,
        dueAt: superseded ? nowMs : (resendAfter ?? (row.sentFallback ? row.dueAt : nowMs)),
        writableAt,
        failures: 0,
        confirmedVersion: row.sentVersion,
        confirmedValue: row.sentValue,
        confirmedAt: nowMs,
        shownAtMost: resendAfter === null ? row.sentValue : atLeastSent,
        resendAfter,
        overdueAt: null,
      };
    }
    case "unknown":
      return {
        ...failed(1000, 60_000),
        shownAtMost: atLeastSent,
        resendAfter: after(timing.lateApplyMs),
        overdueAt,
      };
    case "pending":
      return {
        ...row,
        ticket: verdict.ticket,
        leasedUntil: after(timing.tickets?.deadlineMs ?? 0),
        writableAt: after(timing.tickets?.intervalMs ?? 0),
        shownAtMost: atLeastSent,
        overdueAt,
      };
    case "quarantined":
      // Sending it again would only be held again. The seller releases it, or the price changes.
      return { ...row, writableAt, stage: superseded || row.sentFallback ? row.stage : "held" };
    case "rejected":
      return failed(30_000, 3_600_000);
    case "deferred":
      return {
        ...row,
        writableAt: verdict.retryInMs > 0 ? after(verdict.retryInMs) : row.writableAt,
        // A refusal that says how long it lasts may follow a ticket that allowed less.
        overdueAt:
          verdict.overdueAfterMs === undefined
            ? overdueAt
            : (row.dirtySince ?? nowMs) + verdict.overdueAfterMs,
      };
  }
}
