// The rows of a seller's CSV and XLSX exports. The fields of listings and order lines are their files' columns, in order.

import { z } from "zod";

import { productTable } from "./products";

const [text, whole] = [z.string().nullable(), z.int().nullable()];

export const productExport = {
  from: `(
    SELECT p.*, list_price_minor AS price_minor, ARRAY(
      SELECT json_build_object('warehouse', warehouse, 'onHand', on_hand) FROM catalog.stock_levels s
      WHERE (s.tenant_id, s.sku) = (p.tenant_id, p.sku) ORDER BY warehouse) AS stock
    FROM catalog.products p)`,
  schema: productTable.row
    .omit({ listPriceMinor: true, maxPriceMinor: true, photos: true, attributes: true })
    .extend({
      priceMinor: whole,
      stock: z.array(z.object({ warehouse: z.string(), onHand: z.int() })),
    }),
  order: ["sku"],
};

export const listingExport = {
  from: `(
    SELECT l.tenant_id, l.account, a.marketplace, l.offer_id, l.sku, p.title, l.paused::text,
      coalesce(l.stock_mode, a.stock_mode) AS stock_mode,
      CASE WHEN l.provisional_since IS NULL THEN coalesce(l.price_mode, a.price_mode) ELSE 'unmanaged' END AS price_mode,
      CASE WHEN l.provisional_since IS NULL THEN coalesce(l.content_mode, a.content_mode) ELSE 'unmanaged' END AS content_mode,
      l.price_minor AS fixed_price_minor,
      l.min_price_minor, l.max_price_minor, coalesce(a.currency, t.currency) AS currency
    FROM catalog.listings l JOIN catalog.products p USING (tenant_id, sku)
    JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account) JOIN catalog.tenants t ON t.id = l.tenant_id)`,
  schema: z.object({
    account: text,
    marketplace: text,
    offerId: text,
    sku: text,
    title: text,
    paused: text,
    stockMode: text,
    priceMode: text,
    contentMode: text,
    fixedPriceMinor: whole,
    minPriceMinor: whole,
    maxPriceMinor: whole,
    currency: text,
  }),
  order: ["account", "offerId"],
};

export const orderLineExport = {
  from: `(
    SELECT l.*, o.placed_at, o.status, ordered_quantity AS ordered, open_quantity AS open, shipped_quantity AS shipped
    FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id))`,
  schema: z.object({
    account: text,
    orderId: text,
    lineId: text,
    placedAt: z.date(),
    status: text,
    offerId: text,
    sku: text,
    ordered: whole,
    open: whole,
    shipped: whole,
    unitPriceMinor: whole,
    currency: text,
  }),
  order: ["account", "orderId", "lineId"],
};
