// Settling ends a lease: it stores each verdict together with its audit row. A confirmation of the newest value
// leaves the row clean, which is the end of a change's way. `applyVerdict` has the rule for each verdict.

import { direct, epochMs, sharedRows, type Sql } from "@shelfsync/catalog";
import type { AnyVerdict } from "@shelfsync/ports";
import { partition } from "es-toolkit";

import { AUDIT_FIELDS, auditEntry, insertAudit, WAITED_MS, type AuditEntry } from "./audit";
import { endsPromotion, SENT_FALLBACK } from "./fallback";
import { applyVerdict, type Progress, type SentRow, type Timing } from "./outcome";
import { findingRows, isRowOf, laneValues, lockingRows, type LaneIdentity, type LaneKey } from "./row";

export interface Settlement {
  readonly leaseId: string;
  readonly verdicts: ReadonlyMap<string, AnyVerdict>;
  readonly latencyMs?: number;
}

interface LeasedRow extends SentRow {
  readonly target: string;
  readonly sku: string;
  readonly cause: string;
  readonly traceparent: string | null;
  readonly revision: string;
  readonly nowMs: number;
  readonly waitedMs: number | null;
}

interface Outcome {
  readonly entry: AuditEntry;
  readonly progress: Progress;
  readonly revision: string;
}

/** Rows that the lease no longer has are left alone. Gives the audit entries that were stored. */
export async function settleLease(
  sql: Sql,
  lane: LaneIdentity,
  timing: Timing,
  { leaseId, verdicts, latencyMs }: Settlement,
): Promise<AuditEntry[]> {
  let settled: AuditEntry[] = [];
  // Compare and swap, so that no lock is kept between statements. A row that changed meanwhile, or was locked, is read again.
  for (let targets = [...verdicts.keys()], isRetry = false; targets.length > 0; isRetry = true) {
    const rows = await readLeasedRows(sql, lane, leaseId, targets);
    const outcomes = rows.flatMap((row): Outcome[] => {
      const verdict = verdicts.get(row.target);
      if (!verdict) return [];
      const sent = { ...row, version: row.sentVersion, value: row.sentValue };
      const progress = applyVerdict(row, verdict, timing, row.nowMs, Math.random());
      const waitedMs = verdict.status === "confirmed" && !row.sentFallback ? row.waitedMs : undefined;
      return [
        {
          entry: { ...auditEntry(lane, sent, verdict, latencyMs), waitedMs },
          progress,
          revision: row.revision,
        },
      ];
    });
    const saved = await saveOutcomes(isRetry ? direct(sql) : sql, lane, outcomes);
    const [stored, changed] = partition(outcomes, ({ entry }) => saved.has(entry.target));
    settled = settled.concat(stored.map(({ entry }) => entry));
    targets = changed.map(({ entry }) => entry.target);
  }
  return settled;
}

const time = (field: string): string => `to_timestamp(n."${field}" / 1000)`;
const accepted = (column: string): string => `CASE WHEN n.status = 'pending' THEN l.sent_${column}
  WHEN n.status NOT IN ('confirmed', 'rejected') THEN l.accepted_${column} END`;
/** A fallback's verdict is for the audit. The row goes on saying why the wanted price is held or rejected. */
const unlessFallback = (column: string, value: string): string =>
  `CASE WHEN ${SENT_FALLBACK} THEN l.${column} ELSE ${value} END`;
/** It is not sent again. The seller releases it in the portal. */
const FALLBACK_QUARANTINED = `${SENT_FALLBACK} AND n.status = 'quarantined'`;
const REGULAR_REJECTED =
  "n.status = 'rejected' AND l.fallback IS NOT NULL AND l.sent_detail ->> 'promotion' IS NULL";
const SHOWN_REGULAR = "coalesce(l.shown_regular, l.fallback)";
/** The fallback does not wait out the wanted price's backoff. */
const FALLBACK_IS_NEXT = `${REGULAR_REJECTED} AND NOT ${SENT_FALLBACK} AND ${endsPromotion(SHOWN_REGULAR)}`;

function readLeasedRows(
  sql: Sql,
  lane: LaneKey,
  leaseId: string,
  targets: readonly string[],
): Promise<LeasedRow[]> {
  return sharedRows<LeasedRow>(
    sql,
    `SELECT l.target, revision, sku, failures, stage, ${SENT_FALLBACK} AS "sentFallback",
       CASE WHEN ${SENT_FALLBACK} THEN 'promotion-end' ELSE cause END AS cause, changed_version AS "changedVersion", sent_version AS "sentVersion",
       sent_value AS "sentValue", sent_traceparent AS traceparent, confirmed_version AS "confirmedVersion", confirmed_value AS "confirmedValue",
       shown_at_most AS "shownAtMost", ${epochMs("dirty_since")} AS "dirtySince", ${epochMs("due_at")} AS "dueAt",
       ${epochMs("writable_at")} AS "writableAt", ${epochMs("sent_at")} AS "sentAt", ${epochMs("confirmed_at")} AS "confirmedAt",
       ${epochMs("resend_after")} AS "resendAfter", ${epochMs("overdue_at")} AS "overdueAt", ${epochMs("now()")} AS "nowMs",
       ${WAITED_MS} AS "waitedMs"
     FROM ${findingRows("unnest($4) AS n(target)")} WHERE lease_id = $5::uuid`,
    [...laneValues(lane), targets, leaseId],
  );
}

/** Gives the targets whose rows had not changed since they were read. */
async function saveOutcomes(
  sql: Sql,
  lane: LaneIdentity,
  outcomes: readonly Outcome[],
): Promise<Set<string>> {
  const given = `json_to_recordset($4::json) AS n(${AUDIT_FIELDS}, revision text, failures int, "dirtySince" float8, "dueAt" float8,
    "writableAt" float8, "confirmedVersion" bigint, "confirmedValue" bigint, "confirmedAt" float8, "shownAtMost" bigint,
    "resendAfter" float8, "overdueAt" float8, "leasedUntil" float8, ticket text, stage text)`;
  const saved = await sharedRows<{ target: string }>(
    sql,
    {
      select: `SELECT l.kind, l.tenant_id, l.account, $5 AS marketplace, n.* FROM ${lockingRows(given)} WHERE l.revision = n.revision`,
      change: `, saved AS (
     UPDATE delivery.ledger l SET lease_id = CASE WHEN n.ticket IS NOT NULL THEN l.lease_id END,
       leased_until = ${time("leasedUntil")}, ticket = n.ticket, stage = n.stage,
       confirmed_detail = CASE WHEN n.status = 'confirmed' THEN l.sent_detail ELSE l.confirmed_detail END,
       accepted_value = ${accepted("value")}, accepted_detail = ${accepted("detail")},
       doubted_at = CASE WHEN n.status = 'unknown' THEN now() ELSE l.doubted_at END,
       status = ${unlessFallback("status", "n.status")}, vendor_code = ${unlessFallback("vendor_code", 'n."vendorCode"')},
       message = CASE WHEN ${FALLBACK_QUARANTINED} THEN l.message || '. The marketplace has put the last regular price in quarantine'
         ELSE ${unlessFallback("message", "n.message")} END,
       fallback = CASE WHEN ${FALLBACK_QUARANTINED} THEN NULL WHEN ${REGULAR_REJECTED} THEN ${SHOWN_REGULAR} ELSE l.fallback END,
       wanted_rejected = CASE WHEN n.status = 'rejected' THEN ${SENT_FALLBACK} IS NOT TRUE ELSE l.wanted_rejected END,
       due_at = CASE WHEN ${FALLBACK_IS_NEXT} THEN now() ELSE ${time("dueAt")} END,
       failures = n.failures, dirty_since = ${time("dirtySince")}, writable_at = ${time("writableAt")},
       confirmed_version = n."confirmedVersion", confirmed_value = n."confirmedValue", confirmed_at = ${time("confirmedAt")},
       shown_at_most = n."shownAtMost", resend_after = ${time("resendAfter")}, overdue_at = ${time("overdueAt")}
     FROM selected n WHERE ${isRowOf("n")} RETURNING n.*),
     audited AS (${insertAudit("tenant_id, marketplace, account", "saved")})
     SELECT call, target FROM saved`,
    },
    [
      ...laneValues(lane),
      JSON.stringify(outcomes.map(({ entry, progress, revision }) => ({ ...progress, ...entry, revision }))),
      lane.marketplace,
    ],
  );
  return new Set(saved.map(({ target }) => target));
}
