import type { Order, OrderEventType, OrderPlan, Shipment } from "@shelfsync/domain";

import type { AccountKey, Sql } from "../database";

export async function saveOrderPlan(transaction: Sql, key: AccountKey, plan: OrderPlan): Promise<void> {
  if (plan.changes.length === 0) return;
  const orders = plan.changes.map((change) => change.order);
  await saveOrders(transaction, key, orders);
  await saveLines(transaction, key, orders);
  await saveReservations(transaction, key, orders);
  await takeOffShelves(transaction, key, plan.shipments);
  await raiseOrderSequences(transaction, key, plan.movedOfferIds);
  await addOrderEvents(
    transaction,
    key,
    plan.changes.flatMap(({ order, events }) =>
      events.map((type) => ({ orderId: order.orderId, type, body: eventBody(order) })),
    ),
  );
}

function eventBody({ parentOrderId, placedAt, location, status, vendorStatus, lines }: Order): object {
  return {
    parentOrderId,
    placedAt,
    location,
    status,
    vendorStatus,
    lines: lines.map((line) => ({ ...line, reservations: undefined })),
  };
}

async function writeRows(
  sql: Sql,
  { tenantId, account }: AccountKey,
  statement: string,
  rows: readonly object[],
): Promise<void> {
  if (rows.length > 0) await sql.rows(statement, [tenantId, account, JSON.stringify(rows)]);
}

const HANDLING =
  "stage, ship_by, ship_by_is_estimate, delivered_by, cancellation_requested, needs_marking_codes, hides_address, barcodes";

function saveOrders(sql: Sql, key: AccountKey, orders: readonly Order[]): Promise<void> {
  return writeRows(
    sql,
    key,
    `INSERT INTO catalog.orders AS o (tenant_id, account, order_id, parent_order_id, location, status, vendor_status,
       has_open_units, placed_at, shipped_at, shipped_by, booked_at, ${HANDLING})
     SELECT $1, $2, "orderId", "parentOrderId", n.location, n.status, "vendorStatus", "hasOpenUnits", "placedAt", "shippedAt",
       "shippedBy", parent.booked_at, n.stage, ("shipBy" ->> 'at')::timestamptz, ("shipBy" ->> 'isEstimate')::boolean, "deliveredBy",
       "cancellationRequested", "needsMarkingCodes", "hidesAddress", n.barcodes
     FROM jsonb_to_recordset($3) AS n("orderId" text, "parentOrderId" text, location text, status text, "vendorStatus" text,
       "hasOpenUnits" boolean, "placedAt" timestamptz, "shippedAt" timestamptz, "shippedBy" timestamptz, stage text, "shipBy" jsonb,
       "deliveredBy" text, "cancellationRequested" boolean, "needsMarkingCodes" boolean, "hidesAddress" boolean, barcodes text[])
     LEFT JOIN catalog.orders parent ON (parent.tenant_id, parent.account, parent.order_id) = ($1, $2, "parentOrderId")
     ON CONFLICT (tenant_id, account, order_id) DO UPDATE SET
       status = excluded.status, vendor_status = excluded.vendor_status, has_open_units = excluded.has_open_units,
       shipped_at = excluded.shipped_at, shipped_by = excluded.shipped_by,
       (${HANDLING}) = (${HANDLING.replaceAll(/\w+/g, "excluded.$&")}),
       -- The ERP has yet to book a further shipment of the same order.
       shipment_booked_at = CASE WHEN excluded.shipped_at > o.shipped_at THEN NULL ELSE o.shipment_booked_at END`,
    orders.map(({ lines, handling, ...order }) => ({
      ...order,
      ...handling,
      hasOpenUnits: lines.some((line) => line.openQuantity > 0),
    })),
  );
}

function saveLines(sql: Sql, key: AccountKey, orders: readonly Order[]): Promise<void> {
  return writeRows(
    sql,
    key,
    `INSERT INTO catalog.order_lines (tenant_id, account, order_id, line_id, offer_id, sku, ordered_quantity, open_quantity,
       shipped_quantity, untracked_quantity, oversold_quantity, unit_price_minor, currency)
     SELECT $1, $2, n.* FROM jsonb_to_recordset($3) AS n("orderId" text, "lineId" text, "offerId" text, sku text,
       "orderedQuantity" int, "openQuantity" int, "shippedQuantity" int, "untrackedQuantity" int, "oversoldQuantity" int,
       "amountMinor" bigint, currency text)
     ON CONFLICT (tenant_id, account, order_id, line_id) DO UPDATE SET
       sku = excluded.sku, ordered_quantity = excluded.ordered_quantity, open_quantity = excluded.open_quantity,
       shipped_quantity = excluded.shipped_quantity, oversold_quantity = excluded.oversold_quantity`,
    orders.flatMap(({ orderId, lines }) =>
      lines.map((line) => ({ ...line, ...line.unitPrice, orderId, reservations: undefined })),
    ),
  );
}

function saveReservations(sql: Sql, key: AccountKey, orders: readonly Order[]): Promise<void> {
  return writeRows(
    sql,
    key,
    `INSERT INTO catalog.reservations AS r (tenant_id, account, order_id, line_id, sku, warehouse, position, units_per_item,
       quantity, open_quantity, shipped_quantity, missing_quantity)
     SELECT $1, $2, n.* FROM jsonb_to_recordset($3) AS n("orderId" text, "lineId" text, sku text, warehouse text,
       position int, "unitsPerItem" int, quantity int, "openQuantity" int, "shippedQuantity" int, "missingQuantity" int)
     ON CONFLICT (tenant_id, account, order_id, line_id, sku, warehouse) DO UPDATE SET
       quantity = excluded.quantity, open_quantity = excluded.open_quantity, shipped_quantity = excluded.shipped_quantity,
       missing_quantity = excluded.missing_quantity, missing_since = CASE
         WHEN excluded.missing_quantity > r.missing_quantity THEN clock_timestamp() WHEN excluded.missing_quantity > 0 THEN r.missing_since END
     WHERE (r.quantity, r.open_quantity, r.shipped_quantity) <> (excluded.quantity, excluded.open_quantity, excluded.shipped_quantity)`,
    orders.flatMap(({ orderId, lines }) =>
      lines.flatMap(({ lineId, reservations }) =>
        reservations.map((reservation, position) => ({
          ...reservation,
          quantity: reservation.quantity + reservation.missingQuantity,
          orderId,
          lineId,
          position,
        })),
      ),
    ),
  );
}

function takeOffShelves(sql: Sql, key: AccountKey, shipments: readonly Shipment[]): Promise<void> {
  // In the order in which an import locks shelves.
  return writeRows(
    sql,
    key,
    `SELECT catalog.ship_stock($1, $2, "orderId", sku, warehouse, quantity, "earliestAt", "latestAt")
     FROM jsonb_to_recordset($3) AS n("orderId" text, sku text, warehouse text, quantity int, "earliestAt" timestamptz, "latestAt" timestamptz)
     ORDER BY sku, warehouse`,
    shipments,
  );
}

async function raiseOrderSequences(sql: Sql, key: AccountKey, offerIds: readonly string[]): Promise<void> {
  await sql.rows(
    `UPDATE catalog.known_offers SET order_sequence = catalog.next_count(order_sequence)
     WHERE (tenant_id, account) = ($1, $2) AND offer_id = ANY($3)`,
    [key.tenantId, key.account, offerIds],
  );
}

export function addOrderEvents(
  sql: Sql,
  key: AccountKey,
  events: readonly { orderId: string; type: OrderEventType; body: object }[],
): Promise<void> {
  return writeRows(
    sql,
    key,
    `INSERT INTO catalog.order_events (tenant_id, account, order_id, type, body)
     SELECT $1, $2, n.* FROM jsonb_to_recordset($3) AS n("orderId" text, type text, body jsonb)`,
    events,
  );
}
