import { storableText, type AccountIdentity, type Sql } from "@shelfsync/catalog";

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
  readonly traceparent?: string | null;
}

/** An AuditEntry, as json_to_recordset reads it. */
export const AUDIT_FIELDS = `target text, sku text, action text, version bigint, value bigint, cause text, status text,
  "vendorCode" text, message text, "latencyMs" int`;

/** `owner` lists the tenant, the marketplace and the account. */
export function insertAudit(owner: string, entries: string): string {
  return `INSERT INTO delivery.audit (tenant_id, marketplace, account, target, sku, action, version, value, cause, status,
      vendor_code, message, latency_ms)
    SELECT ${owner}, target, sku, action, version, value, cause, status, "vendorCode", message, "latencyMs" FROM ${entries}`;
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

export function auditEntry(
  { kind }: LaneKey,
  {
    target,
    sku,
    version,
    value,
    cause,
    traceparent,
  }: Pick<DueRow, "target" | "sku" | "version" | "value" | "cause" | "traceparent">,
  { status, code, message }: { status: string; code?: string; message?: string },
  latencyMs?: number,
): AuditEntry {
  const words = { vendorCode: code && storableText(code), message: message && storableText(message) };
  return {
    target,
    sku,
    action: `set-${kind}`,
    version,
    value,
    cause,
    status,
    ...words,
    latencyMs,
    traceparent,
  };
}
