// A tenant's order events have positions 1, 2, 3 and so on, in the order of their commits (catalog.number_order_event).
// So whoever sees one sees all before it, and a missing position is one that the retention has deleted.

import { ORDER_EVENT_TYPES } from "@shelfsync/domain";
import { pick, sumBy } from "es-toolkit";
import { z } from "zod";

import { only, type Sql } from "../../database";
import { order, orderLine } from "./orders";

const storedLine = orderLine
  .omit({ unitPriceMinor: true, currency: true })
  .extend({ unitPrice: z.object({ amountMinor: z.int(), currency: z.string() }).nullish() })
  .transform(({ unitPrice, ...line }) => ({
    ...line,
    unitPriceMinor: unitPrice?.amountMinor ?? null,
    currency: unitPrice?.currency ?? null,
  }));

const orderState = z.object({
  parentOrderId: z.string().nullable(),
  ...pick(order.shape, ["placedAt", "location", "status", "vendorStatus", "shippedQuantity", "lines"]),
});

const storedOrder = orderState
  .omit({ shippedQuantity: true })
  .extend({
    parentOrderId: z.string().nullable().default(null),
    placedAt: z.coerce.date(),
    lines: z.array(storedLine),
  })
  .transform((state) => ({ ...state, shippedQuantity: sumBy(state.lines, (line) => line.shippedQuantity) }));

const returnedItems = z.object({ returnId: z.string(), lineId: z.string(), quantity: z.int() });

export const orderEvent = z.object({
  eventId: z.string(),
  position: z.int().describe("Rises by one with each of the seller's events"),
  at: z.date(),
  type: z.enum(ORDER_EVENT_TYPES),
  account: z.string(),
  orderId: z.string(),
  order: orderState.nullable().describe("As it was just after the event. Null for `returned`"),
  returned: returnedItems.nullable(),
});
export type OrderEvent = z.infer<typeof orderEvent>;

/** Those that are still kept, from position `first` to `last`. */
export async function readOrderEvents(
  sql: Sql,
  tenantId: string,
  first: number,
  last: number,
): Promise<OrderEvent[]> {
  const rows = await sql.rows<Omit<OrderEvent, "order" | "returned"> & { body: unknown }>(
    `SELECT event_id AS "eventId", position, at, type, account, order_id AS "orderId", body
     FROM catalog.order_events WHERE tenant_id = $1 AND position BETWEEN $2 AND $3 ORDER BY position`,
    [tenantId, first, last],
  );
  return rows.map(({ body, ...event }) =>
    event.type === "returned"
      ? { ...event, order: null, returned: returnedItems.parse(body) }
      : { ...event, order: storedOrder.parse(body), returned: null },
  );
}

/** The positions of the oldest event that is kept, and of the newest. With none kept, `oldest` is the next to come. */
export async function readOrderEventRange(
  sql: Sql,
  tenantId: string,
): Promise<{ oldest: number; newest: number }> {
  return only(
    await sql.rows<{ oldest: number; newest: number }>(
      `SELECT coalesce((SELECT min(position) FROM catalog.order_events WHERE tenant_id = $1), newest + 1) AS oldest, newest
       FROM coalesce((SELECT position FROM catalog.order_event_positions WHERE tenant_id = $1), 0) newest`,
      [tenantId],
    ),
  );
}
