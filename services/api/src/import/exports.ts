// Exports are read a page at a time, as fast as the caller takes them, so none holds a transaction open.

import { instant, readPage, readTenant, type Listing, type Sql } from "@shelfsync/catalog";
import { COLUMNS, productCells, writeCsv, writeXlsx, type OutputCell, type Pages } from "@shelfsync/import";
import { z } from "zod";

import { Download, route } from "../http/route";

const PAGE_ROWS = 1000;
const CSV = "text/csv; charset=utf-8";
const download = z.instanceof(Download);
const [text, whole] = [z.string().nullable(), z.int().nullable()];

const product = z.object({
  sku: z.string(),
  title: text,
  priceMinor: whole,
  costMinor: whole,
  barcode: text,
  brand: text,
  description: text,
  weightGrams: whole,
  lengthMm: whole,
  widthMm: whole,
  heightMm: whole,
  stock: z.array(z.object({ warehouse: z.string(), onHand: z.int() })),
});
const PRODUCTS = `(
  SELECT p.*, list_price_minor AS price_minor, ARRAY(
    SELECT json_build_object('warehouse', warehouse, 'onHand', on_hand) FROM catalog.stock_levels s
    WHERE (s.tenant_id, s.sku) = (p.tenant_id, p.sku) ORDER BY warehouse) AS stock
  FROM catalog.products p)`;

const listing = z.object({
  account: text,
  marketplace: text,
  offerId: text,
  sku: text,
  title: text,
  paused: z.boolean(),
  stockMode: text,
  priceMode: text,
  contentMode: text,
  priceMinor: whole,
  minPriceMinor: whole,
  maxPriceMinor: whole,
  currency: z.string(),
});
const LISTINGS = `(
  SELECT l.tenant_id, l.account, a.marketplace, l.offer_id, l.sku, p.title, l.paused,
    coalesce(l.stock_mode, a.stock_mode) AS stock_mode, coalesce(l.price_mode, a.price_mode) AS price_mode,
    coalesce(l.content_mode, a.content_mode) AS content_mode, l.price_minor, l.min_price_minor, l.max_price_minor,
    coalesce(a.currency, t.currency) AS currency
  FROM catalog.listings l JOIN catalog.products p USING (tenant_id, sku)
  JOIN catalog.accounts a ON (a.tenant_id, a.id) = (l.tenant_id, l.account) JOIN catalog.tenants t ON t.id = l.tenant_id)`;

const orderLine = z.object({
  account: text,
  orderId: text,
  lineId: text,
  placedAt: z.date(),
  status: text,
  offerId: text,
  sku: text,
  orderedQuantity: whole,
  openQuantity: whole,
  shippedQuantity: whole,
  unitPriceMinor: whole,
  currency: text,
});
const ORDER_LINES = `(
  SELECT l.*, o.placed_at, o.status FROM catalog.order_lines l JOIN catalog.orders o USING (tenant_id, account, order_id))`;

async function* pagesOf<Schema extends z.ZodObject>(
  sql: Sql,
  list: Listing<Schema>,
  rowsOf: (item: z.output<Schema>) => OutputCell[][],
): Pages {
  let cursor: string | undefined;
  do {
    const { items, next } = await readPage(sql, list, { limit: PAGE_ROWS, cursor });
    yield items.flatMap(rowsOf);
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

async function productPages(sql: Sql, tenant: string): Promise<Pages> {
  const { currency } = await readTenant(sql, tenant);
  return pagesOf(sql, { from: PRODUCTS, schema: product, match: { tenant }, order: ["sku"] }, (item) =>
    (item.stock.length > 0 ? item.stock : [{}]).map((figure) =>
      productCells({ ...item, ...figure }, currency),
    ),
  );
}

const money = (amountMinor: number | null, currency: string | null): OutputCell =>
  amountMinor === null || currency === null ? null : { amountMinor, currency };

export const exportRoutes = [
  route("GET /tenants/:tenant/exports/products.csv", {
    summary: "Export products with their stock, as a file that can be imported again",
    reply: download,
    produces: CSV,
    handle: async ({ database, params }) =>
      new Download(writeCsv(COLUMNS, await productPages(database, params.tenant)), "products.csv"),
  }),
  route("GET /tenants/:tenant/exports/products.xlsx", {
    summary: "The same as a workbook",
    reply: download,
    produces: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    handle: async ({ database, params }) =>
      new Download(writeXlsx(COLUMNS, await productPages(database, params.tenant)), "products.xlsx"),
  }),
  route("GET /tenants/:tenant/exports/listings.csv", {
    summary: "Export listings, with their modes and their own prices and bounds",
    reply: download,
    produces: CSV,
    handle({ database, params }) {
      const header =
        "account marketplace offer_id sku title paused stock_mode price_mode content_mode fixed_price min_price max_price currency";
      const list = { from: LISTINGS, schema: listing, match: params, order: ["account", "offerId"] };
      const pages = pagesOf(database, list, (item) => [
        [
          ...[item.account, item.marketplace, { code: item.offerId }, { code: item.sku }, item.title],
          ...[String(item.paused), item.stockMode, item.priceMode, item.contentMode],
          ...[item.priceMinor, item.minPriceMinor, item.maxPriceMinor].map((minor) =>
            money(minor, item.currency),
          ),
          item.currency,
        ],
      ]);
      return Promise.resolve(new Download(writeCsv(header.split(" "), pages), "listings.csv"));
    },
  }),
  route("GET /tenants/:tenant/exports/order-lines.csv", {
    summary: "Export order lines",
    query: z.strictObject({ since: instant, until: instant }).partial(),
    reply: download,
    produces: CSV,
    handle({ database, params, query }) {
      const header =
        "account order_id line_id placed_at status offer_id sku ordered open shipped unit_price currency";
      const where = [
        ["placed_at >= ?", query.since],
        ["placed_at < ?", query.until],
      ] as const;
      const list = {
        from: ORDER_LINES,
        schema: orderLine,
        match: params,
        where,
        order: ["account", "orderId", "lineId"],
      };
      const pages = pagesOf(database, list, (item) => [
        [
          ...[
            item.account,
            { code: item.orderId },
            { code: item.lineId },
            item.placedAt.toISOString(),
            item.status,
          ],
          ...[
            { code: item.offerId },
            { code: item.sku },
            item.orderedQuantity,
            item.openQuantity,
            item.shippedQuantity,
          ],
          ...[money(item.unitPriceMinor, item.currency), item.currency],
        ],
      ]);
      return Promise.resolve(new Download(writeCsv(header.split(" "), pages), "order-lines.csv"));
    },
  }),
];
