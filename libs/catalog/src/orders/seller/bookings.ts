// When a seller's ERP booked an order and its shipments.

import { uniq } from "es-toolkit";

import type { Sql } from "../../database";
import { SHIPPED_QUANTITY } from "./orders";

interface Booking {
  readonly account: string;
  readonly orderId: string;
  readonly booked: "order" | "shipment";
  readonly bookedAt?: string;
}

export interface OrderProgress extends Pick<Booking, "account" | "orderId"> {
  readonly placedAt: Date;
  readonly shippedQuantity: number;
}

export function readOrderProgress(
  sql: Sql,
  tenantId: string,
  items: readonly Booking[],
): Promise<OrderProgress[]> {
  return sql.rows(
    `SELECT account, order_id AS "orderId", placed_at AS "placedAt", ${SHIPPED_QUANTITY} AS "shippedQuantity" FROM catalog.orders o
     WHERE tenant_id = $1 AND account = ANY($2) AND order_id = ANY($3)`,
    [tenantId, uniq(items.map(({ account }) => account)), items.map(({ orderId }) => orderId)],
  );
}

/** Whoever has booked a shipment has booked its order. Of two times for one thing, the later is the safe one. */
export async function saveBookings(
  sql: Sql,
  tenantId: string,
  items: readonly Booking[],
  now: Date,
): Promise<void> {
  await sql.rows(
    `UPDATE catalog.orders o
     SET booked_at = coalesce(o.booked_at, n.order_at, n.shipment_at), shipment_booked_at = coalesce(o.shipment_booked_at, n.shipment_at)
     FROM (
       SELECT account, "orderId", max("bookedAt") FILTER (WHERE booked = 'order') AS order_at,
         max("bookedAt") FILTER (WHERE booked = 'shipment') AS shipment_at
       FROM jsonb_to_recordset($2) AS given(account text, "orderId" text, booked text, "bookedAt" timestamptz) GROUP BY 1, 2) n
     WHERE (o.tenant_id, o.account, o.order_id) = ($1, n.account, n."orderId")
       AND (o.booked_at IS NULL OR (o.shipment_booked_at IS NULL AND n.shipment_at IS NOT NULL))`,
    [tenantId, JSON.stringify(items.map((item) => ({ ...item, bookedAt: item.bookedAt ?? now })))],
  );
}
