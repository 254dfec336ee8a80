import type { AccountKey, Sql } from "@shelfsync/catalog";

import { reflectsOrders } from "../order-gate";
import type { LedgerKind } from "../row";

/** What the ledger holds, or should hold, of one target. */
export interface TargetState {
  readonly kind: LedgerKind;
  readonly target: string;
  readonly sku: string;
  readonly state: { value: number; detail: unknown; mode: string; retired: boolean; orderSequence: number };
}

export function readTargetStates(
  sql: Sql,
  { tenantId, account }: AccountKey,
  wanted: readonly TargetState[],
): Promise<(TargetState & { version: number })[]> {
  // A row with no figure that the fold keeps live, at zero, is in step with its unmanaged record.
  return sql.rows(
    `SELECT l.kind, l.target, l.sku, l.version, json_build_object(
       'mode', CASE WHEN l.reason = 'no-figure' THEN 'unmanaged' ELSE l.mode END,
       'value', l.value, 'detail', l.detail, 'retired', l.retired, 'orderSequence', l.order_sequence) AS state
     FROM unnest($3::text[], $4::text[]) AS n(kind, target)
     JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = (n.kind, $1, $2, n.target)`,
    [tenantId, account, wanted.map((row) => row.kind), wanted.map((row) => row.target)],
  );
}

/** Leaves out a target whose row does not yet reflect every stored order. */
export async function readOrderCoverage(
  sql: Sql,
  { tenantId, account }: AccountKey,
  targets: readonly string[],
): Promise<Map<string, number>> {
  const rows = await sql.rows<{ target: string; until: Date }>(
    `SELECT l.target, f.covered_until AS until FROM delivery.ledger l JOIN catalog.order_feeds f USING (tenant_id, account)
     WHERE (l.kind, l.tenant_id, l.account) = ($1, $2, $3) AND l.target = ANY($4)
       AND ${reflectsOrders("l")} AND f.covered_until IS NOT NULL`,
    ["stock", tenantId, account, targets],
  );
  return new Map(rows.map(({ target, until }) => [target, until.getTime()]));
}
