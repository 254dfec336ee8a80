// A cue asks order-ingest to read an account's orders early. It may be lost, as polls go on.

import { z } from "zod";

import type { AccountKey, Sql } from "../database";

/** The payload is `tenant/account`, a space, and the orders' ids as JSON. */
export const ORDERS_CUED_CHANNEL = "shelfsync_orders_cued";

/** Further orders are left to the poll. With the next limit, this keeps a payload under Postgres's 8,000 bytes. */
export const MOST_CUED_ORDERS = 50;
const CUEABLE_ID = /^[!-~]{1,64}$/;

const idList = z.array(z.string().regex(CUEABLE_ID)).max(MOST_CUED_ORDERS);

export const isCueableId = (orderId: string): boolean => CUEABLE_ID.test(orderId);

/** In a transaction, the cue leaves with the commit. */
export async function cueOrders(
  sql: Sql,
  { tenantId, account }: AccountKey,
  orderIds: readonly string[],
): Promise<void> {
  const ids = [...new Set(orderIds)].filter(isCueableId).slice(0, MOST_CUED_ORDERS);
  const payload = `${tenantId}/${account} ${JSON.stringify(ids)}`;
  await sql.rows("SELECT pg_notify($1, $2)", [ORDERS_CUED_CHANNEL, payload]);
}

/** Reads what follows the account in a payload. Any database user can notify, so it may be anything. */
export function cuedOrderIds(detail: string): readonly string[] {
  try {
    return idList.parse(JSON.parse(detail));
  } catch {
    return [];
  }
}
