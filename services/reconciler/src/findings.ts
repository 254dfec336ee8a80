import { storableText, type Sql } from "@shelfsync/catalog";
import { addAuditEntries, type AuditEntry, type LedgerKind } from "@shelfsync/ledger";
import { meter } from "@shelfsync/runtime";
import { assertFence, type AccountContext } from "@shelfsync/workers";

export interface Finding extends Pick<
  AuditEntry,
  "target" | "sku" | "version" | "value" | "cause" | "vendorCode"
> {
  readonly status:
    "drift" | "contested" | "quarantined" | "promoted" | "missing" | "off-sale" | "unknown-offer";
  readonly message: string;
}

const found = meter().createCounter("shelfsync_reconciler_findings", {
  description: "What the reconciler found, by cause.",
});

/** Stores findings as audit rows, in the transaction that acts on them, and logs each. */
export async function recordFindings(
  { database, account, fence, log }: AccountContext,
  kind: LedgerKind | "offer",
  act: (transaction: Sql) => Promise<readonly Finding[]>,
): Promise<void> {
  const action = `check-${kind}`;
  const findings = await database.transaction(async (sql) => {
    await assertFence(sql, fence);
    const made = await act(sql);
    await addAuditEntries(
      sql,
      account,
      made.map((finding) => ({ ...finding, action, message: storableText(finding.message) })),
    );
    return made;
  });
  for (const { sku, target, value, status, cause, message } of findings) {
    found.add(1, { marketplace: account.marketplace, action, status, cause });
    log.warn({ sku, target, action, value, status, cause }, message);
  }
}

/** For findings that need no action. */
export async function reportFindings(
  context: AccountContext,
  kind: LedgerKind,
  findings: readonly Finding[],
): Promise<void> {
  if (findings.length > 0) await recordFindings(context, kind, () => Promise.resolve(findings));
}

/** Prometheus sees no increase in a series that starts above zero. */
export function startDriftCounts(marketplace: string): void {
  for (const action of ["check-stock", "check-price"])
    for (const cause of ["edited-outside", "write-not-shown", "lost-event", "another-writer"])
      found.add(0, { marketplace, action, status: "drift", cause });
}
