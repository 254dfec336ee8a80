import { code, minor, pageOf, pageQuery, readPage } from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";
import { tableRoutes } from "../routes/table-routes";

export const photos = z.array(z.string().max(2000)).max(100);
export const attributes = z.record(z.string(), z.union([z.string(), z.array(z.string())]));
const measure = z.int32().nullable();

const key = z.strictObject({ sku: code });
const fields = z.object({
  title: z.string(),
  listPriceMinor: minor.nullable(),
  costMinor: minor.nullable(),
  maxPriceMinor: minor.nullable(),
  description: z.string(),
  brand: z.string().nullable(),
  barcode: code.nullable(),
  lengthMm: measure,
  widthMm: measure,
  heightMm: measure,
  weightGrams: measure,
  photos,
  attributes,
});

const summary = z.object({
  sku: z.string(),
  title: z.string(),
  listPriceMinor: minor.nullable(),
  onHand: z.int(),
  reserved: z.int(),
  isBundle: z.boolean(),
  listings: z.int(),
});

const SUMMARIES = `(
  SELECT p.*, stock.*, EXISTS (SELECT FROM catalog.bundle_parts b WHERE (b.tenant_id, b.bundle_sku) = (p.tenant_id, p.sku)) AS is_bundle,
    (SELECT count(*) FROM catalog.listings l WHERE (l.tenant_id, l.sku) = (p.tenant_id, p.sku)) AS listings
  FROM catalog.products p, LATERAL (
    SELECT coalesce(sum(on_hand), 0) AS on_hand, coalesce(sum(reserved), 0)::bigint AS reserved FROM catalog.levels_of(p.tenant_id, p.sku)) stock)`;

export const productRoutes = [
  ...tableRoutes("products", {
    table: "catalog.products",
    noun: "products",
    key,
    row: z.object({
      sku: z.string(),
      ...fields.shape,
      barcode: z.string().nullable(),
      photos: z.array(z.string()),
    }),
    item: key.extend(fields.partial().shape),
  }),
  route("GET /tenants/:tenant/product-summaries", {
    summary: "Find products, with their stock over all warehouses",
    query: pageQuery.extend({
      search: code.optional().describe("Part of a SKU or title, or a whole barcode"),
    }),
    reply: pageOf(summary),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        {
          from: SUMMARIES,
          schema: summary,
          match: params,
          where: [["strpos(lower(sku || ' ' || title), lower(?)) > 0 OR barcode = ?", query.search]],
          order: ["sku"],
        },
        query,
      ),
  }),
];
