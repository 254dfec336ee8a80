// What the ledger knows of a target.

import type { Sql } from "@shelfsync/catalog";
import { mayBeSoldUnseen } from "@shelfsync/ledger";
import { z } from "zod";

import { waitingFor, type WaitingFacts } from "./waiting";

const fact = z.object({ value: z.int().nullable(), at: z.date() }).nullable();

export const delivery = z.object({
  sent: fact,
  verdict: z
    .object({ status: z.string(), code: z.string().nullable(), message: z.string().nullable() })
    .nullable(),
  confirmed: fact,
  readBack: fact.describe("A null value means that the marketplace said nothing of the offer"),
  waitsFor: z.object({ code: z.string(), message: z.string(), until: z.date().optional() }).nullable(),
});
export type Delivery = z.infer<typeof delivery>;

export interface TargetKey {
  readonly kind: WaitingFacts["kind"];
  readonly account: string;
  readonly target: string;
}

type Step = "sent" | "confirmed" | "observed";

export interface LedgerFacts
  extends
    TargetKey,
    Omit<WaitingFacts, "upToDate">,
    Record<`${Step}Value`, number | null>,
    Record<`${Step}At`, Date | null> {
  readonly code: string | null;
}

export function deliveryOf(
  row: LedgerFacts | undefined,
  desired: { value?: number; mode: string },
): Delivery {
  if (!row) {
    const waitsFor = { code: "pipeline", message: "The listing is on its way from the catalog" };
    return { sent: null, verdict: null, confirmed: null, readBack: null, waitsFor };
  }
  const factOf = (step: Step): Delivery["sent"] => {
    const at = row[`${step}At`];
    return at && { value: row[`${step}Value`], at };
  };
  const { status, code, message } = row;
  return {
    sent: factOf("sent"),
    verdict: status === null ? null : { status, code, message },
    confirmed: factOf("confirmed"),
    readBack: factOf("observed"),
    waitsFor: waitingFor({
      ...row,
      upToDate: row.mode === desired.mode && row.value === (desired.value ?? row.value),
    }),
  };
}

export function readLedgerFacts(
  sql: Sql,
  tenantId: string,
  targets: readonly TargetKey[],
): Promise<LedgerFacts[]> {
  const ofAccount = (alias: string): string =>
    `(${alias}.tenant_id, ${alias}.account) = (l.tenant_id, l.account)`;
  const fault = (activity: string): string =>
    `(SELECT f.message FROM delivery.account_faults f WHERE ${ofAccount("f")} AND f.activity = ${activity})`;
  return sql.rows<LedgerFacts>(
    `SELECT l.kind, l.account, l.target, l.mode, l.value, l.stage, l.status, l.vendor_code AS code, l.message,
       l.dirty_since IS NOT NULL AS dirty, l.lease_id IS NOT NULL AS leased, l.ticket IS NOT NULL AS pending,
       l.resend_after IS NOT NULL AS resending, nullif(greatest(l.due_at, l.writable_at, now()), now()) AS "restsUntil",
       l.sent_value AS "sentValue", l.sent_at AS "sentAt", l.confirmed_value AS "confirmedValue", l.confirmed_at AS "confirmedAt",
       l.observed_value AS "observedValue", l.observed_at AS "observedAt",
       ARRAY(SELECT DISTINCT c.action FROM catalog.account_controls c WHERE ${ofAccount("c")}) AS controls,
       EXISTS (SELECT FROM catalog.account_credentials c WHERE ${ofAccount("c")}) AS connected,
       ${fault("l.kind")} AS "writeFault", ${fault("'orders'")} AS "orderFault",
       ${fault("'orders'")} IS NULL AND NOT EXISTS (
         SELECT FROM catalog.order_feeds f WHERE ${ofAccount("f")} AND (f.covered_until >= greatest(l.due_at, l.writable_at)) IS NOT TRUE) AS "ordersKnown",
       ${mayBeSoldUnseen("l")} AS "mayBeSoldUnseen"
     FROM json_to_recordset($2) AS n(kind text, account text, target text)
     JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = (n.kind, $1, n.account, n.target)`,
    [tenantId, JSON.stringify(targets)],
  );
}
