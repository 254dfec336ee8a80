import type { Sql } from "@shelfsync/catalog";

import { mayBeSoldUnseen } from "../order-gate";

type Fact = "sent" | "confirmed" | "observed";

/** A target's ledger row, and everything around it that can delay its write. */
export interface TargetStatus
  extends Record<`${Fact}Value`, number | null>, Record<`${Fact}At`, Date | null> {
  readonly kind: "stock" | "price" | "content";
  readonly account: string;
  readonly marketplace: string;
  readonly speed: number;
  readonly target: string;
  readonly mode: string;
  readonly value: number;
  readonly dirty: boolean;
  readonly fallsOnly: boolean;
  readonly stage: string;
  readonly status: string | null;
  readonly code: string | null;
  readonly message: string | null;
  readonly leased: boolean;
  readonly pending: boolean;
  /** When our backoff and the marketplace's limit on the item end, if that is still to come. */
  readonly delayedUntil: Date | null;
  readonly resending: boolean;
  readonly controls: readonly string[];
  readonly connected: boolean;
  /** Why the account's writes of this kind, and its polls of orders, are failing. */
  readonly writeFault: string | null;
  readonly orderFault: string | null;
  /** An order that could not be read may be for this offer. */
  readonly mayBeSoldUnseen: boolean;
}

export function readTargetStatuses(
  sql: Sql,
  tenantId: string,
  targets: readonly Pick<TargetStatus, "kind" | "account" | "target">[],
): Promise<TargetStatus[]> {
  const ofAccount = (alias: string): string =>
    `(${alias}.tenant_id, ${alias}.account) = (l.tenant_id, l.account)`;
  const fault = (activity: string): string =>
    `(SELECT f.message FROM delivery.account_faults f WHERE ${ofAccount("f")} AND f.activity = ${activity})`;
  return sql.rows(
    `SELECT l.kind, l.account, a.marketplace, a.sandbox_speed AS speed, l.target, l.mode, l.value, l.stage, l.status, l.vendor_code AS code, l.message,
       l.dirty_since IS NOT NULL AS dirty, l.detail ? 'fallsOnly' AS "fallsOnly", l.lease_id IS NOT NULL AS leased, l.ticket IS NOT NULL AS pending,
       l.resend_after IS NOT NULL AS resending, nullif(greatest(l.due_at, l.writable_at, now()), now()) AS "delayedUntil",
       l.sent_value AS "sentValue", l.sent_at AS "sentAt", l.confirmed_value AS "confirmedValue", l.confirmed_at AS "confirmedAt",
       l.observed_value AS "observedValue", l.observed_at AS "observedAt",
       ARRAY(SELECT DISTINCT c.action FROM catalog.account_controls c WHERE ${ofAccount("c")}) AS controls,
       EXISTS (SELECT FROM catalog.account_credentials c WHERE ${ofAccount("c")}) AS connected,
       ${fault("l.kind")} AS "writeFault", ${fault("'orders'")} AS "orderFault",
       ${mayBeSoldUnseen("l")} AS "mayBeSoldUnseen"
     FROM json_to_recordset($2) AS n(kind text, account text, target text)
     JOIN catalog.accounts a ON (a.tenant_id, a.id) = ($1, n.account)
     JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = (n.kind, $1, n.account, n.target)`,
    [tenantId, JSON.stringify(targets)],
  );
}
