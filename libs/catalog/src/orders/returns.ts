import type { ReturnSnapshot } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";
import { addOrderEvents } from "./save-order-plan";

/** A return is reported while the goods are still on their way. After a gap this long they may be on the shelf. */
const LONG_UNREAD = "interval '2 hours'";

/** Stores the returns that are new. None moves stock until someone marks it sellable (G5). */
export async function saveReturns(
  transaction: Sql,
  key: AccountKey,
  returns: readonly ReturnSnapshot[],
): Promise<void> {
  if (returns.length === 0) return;
  const added = await transaction.rows<ReturnSnapshot>(
    `INSERT INTO catalog.returns (tenant_id, account, return_id, order_id, line_id, quantity, unread_since)
     SELECT $1, $2, n.*, (
       SELECT returns_polled_at FROM catalog.order_feeds
       WHERE (tenant_id, account) = ($1, $2) AND returns_polled_at < now() - ${LONG_UNREAD})
     FROM jsonb_to_recordset($3) AS n("returnId" text, "orderId" text, "lineId" text, quantity int)
     ON CONFLICT DO NOTHING
     RETURNING return_id AS "returnId", order_id AS "orderId", line_id AS "lineId", quantity`,
    [key.tenantId, key.account, JSON.stringify(returns)],
  );
  await addOrderEvents(
    transaction,
    key,
    added.map(({ orderId, ...returned }) => ({ orderId, type: "returned", body: returned })),
  );
}
