import type { Handling, Order, OrderLine } from "@shelfsync/domain";

import type { AccountKey, SharedValue, Sql } from "../database";
import { sharedRows } from "../sql/shared-statements";

interface OrderRow extends Omit<Order, "parentOrderId" | "shippedBy" | "lines" | "handling"> {
  readonly handling: Handling;
  readonly shipBy: Date | null;
  readonly shipByIsEstimate: boolean;
  readonly parentOrderId: string | null;
  readonly shippedBy: Date | null;
  readonly lines: readonly (Omit<OrderLine, "sku"> & { readonly sku?: string })[];
}

const SELECT_ORDERS = `
  SELECT o.order_id AS "orderId", o.parent_order_id AS "parentOrderId", o.location, o.status,
    o.vendor_status AS "vendorStatus", o.placed_at AS "placedAt", o.shipped_at AS "shippedAt", o.shipped_by AS "shippedBy",
    o.ship_by AS "shipBy", o.ship_by_is_estimate AS "shipByIsEstimate",
    json_strip_nulls(json_build_object('stage', o.stage, 'deliveredBy', o.delivered_by, 'cancellationRequested', o.cancellation_requested,
      'needsMarkingCodes', o.needs_marking_codes, 'hidesAddress', o.hides_address, 'barcodes', o.barcodes)) AS handling,
    ARRAY(
      SELECT json_strip_nulls(json_build_object(
        'lineId', l.line_id, 'offerId', l.offer_id, 'sku', l.sku, 'orderedQuantity', l.ordered_quantity,
        'openQuantity', l.open_quantity, 'shippedQuantity', l.shipped_quantity,
        'untrackedQuantity', l.untracked_quantity, 'oversoldQuantity', l.oversold_quantity,
        'unitPrice', CASE WHEN l.currency IS NOT NULL
          THEN json_build_object('amountMinor', l.unit_price_minor, 'currency', l.currency) END,
        'reservations', ARRAY(
          SELECT json_build_object('sku', r.sku, 'warehouse', r.warehouse, 'unitsPerItem', r.units_per_item,
            'quantity', r.quantity - r.missing_quantity, 'missingQuantity', r.missing_quantity,
            'openQuantity', r.open_quantity, 'shippedQuantity', r.shipped_quantity)
          FROM catalog.reservations r
          WHERE (r.tenant_id, r.account, r.order_id, r.line_id) = (l.tenant_id, l.account, l.order_id, l.line_id)
          ORDER BY r.position)))
      FROM catalog.order_lines l
      WHERE (l.tenant_id, l.account, l.order_id) = (o.tenant_id, o.account, o.order_id) ORDER BY l.line_id) AS lines
  FROM catalog.orders o`;

export function readOrders(sql: Sql, key: AccountKey, orderIds: readonly string[]): Promise<Order[]> {
  return selectOrders(sql, key, "o.order_id = ANY($3)", orderIds);
}

export function readActiveOrders(sql: Sql, key: AccountKey, stage: "open" | "shipped"): Promise<Order[]> {
  return selectOrders(sql, key, "o.status = 'active' AND o.has_open_units = $3", stage === "open");
}

/** Orders with a parked line whose listing and mapping now exist. */
export function readUnparkableOrders(sql: Sql, key: AccountKey, limit: number): Promise<Order[]> {
  return selectOrders(
    sql,
    key,
    `o.order_id = ANY(ARRAY(
       SELECT order_id FROM catalog.parked_lines WHERE (tenant_id, account, reason) = ($1, $2, 'linked') LIMIT $3))`,
    limit,
  );
}

async function selectOrders(
  sql: Sql,
  key: AccountKey,
  condition: string,
  value: SharedValue,
): Promise<Order[]> {
  const rows = await sharedRows<OrderRow>(
    sql,
    `${SELECT_ORDERS} WHERE (o.tenant_id, o.account) = ($1, $2) AND ${condition}`,
    [key.tenantId, key.account, value],
  );
  return rows.map(({ shipBy, shipByIsEstimate, ...row }) => ({
    ...row,
    handling: { ...row.handling, ...(shipBy && { shipBy: { at: shipBy, isEstimate: shipByIsEstimate } }) },
    parentOrderId: row.parentOrderId ?? undefined,
    shippedBy: row.shippedBy ?? undefined,
    lines: row.lines.map((line) => ({ ...line, sku: line.sku ?? null })),
  }));
}
