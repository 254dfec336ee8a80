import { storableText, type AccountIdentity, type Sql } from "@shelfsync/catalog";
import { pick } from "es-toolkit";

import type { DueRow, LaneKey } from "./row";

/** One outcome for one target: a row of `delivery.audit`, and a log line. */
export interface AuditEntry {
  readonly target: string;
  readonly sku: string;
  readonly action: string;
  readonly version: number;
  readonly value: number;
  readonly cause: string;
  readonly status: string;
  readonly vendorCode?: string;
  readonly message?: string;
  readonly latencyMs?: number;
  /** Only where it confirms a change: see WAITED_MS. */
  readonly waitedMs?: number | null;
  readonly traceparent?: string | null;
}

/** An AuditEntry, as json_to_recordset reads it. */
export const AUDIT_FIELDS = `target text, sku text, action text, version bigint, value bigint, cause text, status text,
  "vendorCode" text, message text, "latencyMs" int, "waitedMs" bigint`;

/** How long ledger row `l` has been owed a write, from its oldest unconfirmed change. Null if it only awaits a resend. */
export const WAITED_MS = `CASE WHEN (l.confirmed_version >= l.changed_version) IS NOT TRUE
  THEN greatest(0, date_part('epoch', now() - least(l.changed_at, l.dirty_since)) * 1000)::bigint END`;

/** `owner` lists the tenant, the marketplace and the account. */
export function insertAudit(owner: string, entries: string): string {
  return `INSERT INTO delivery.audit (tenant_id, marketplace, account, target, sku, action, version, value, cause, status,
      vendor_code, message, latency_ms, waited_ms)
    SELECT ${owner}, target, sku, action, version, value, cause, status, "vendorCode", message, "latencyMs", "waitedMs"
    FROM ${entries}`;
}

export async function addAuditEntries(
  sql: Sql,
  account: AccountIdentity,
  entries: readonly AuditEntry[],
): Promise<void> {
  if (entries.length === 0) return;
  await sql.rows(insertAudit("$1, $2, $3", `json_to_recordset($4) AS n(${AUDIT_FIELDS})`), [
    account.tenantId,
    account.marketplace,
    account.account,
    JSON.stringify(entries),
  ]);
}

export interface AuditOutcome {
  readonly status: string;
  readonly code?: string | null;
  readonly message?: string | null;
}

const ROW_FIELDS = ["target", "sku", "version", "value", "cause", "traceparent"] as const;

export function auditEntry(
  { kind }: LaneKey,
  row: Pick<DueRow, (typeof ROW_FIELDS)[number]>,
  { status, code, message }: AuditOutcome,
  latencyMs?: number,
): AuditEntry {
  const [vendorCode, text] = [code, message].map((given) =>
    given == null ? undefined : storableText(given),
  );
  return { ...pick(row, ROW_FIELDS), action: `set-${kind}`, status, vendorCode, message: text, latencyMs };
}
