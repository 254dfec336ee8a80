import { z } from "zod";

import { code, minor } from "../fields";
import { pagedList } from "../sql/paged-list";
import { pageQuery } from "../sql/paging";

export const photoUrls = z.array(z.string().max(2000)).max(100);
export const productAttributes = z.record(z.string(), z.union([z.string(), z.array(z.string())]));
const measure = z.int32().nullable();

const key = z.strictObject({ sku: code });
const fields = z.object({
  title: z.string(),
  listPriceMinor: minor.nullable(),
  costMinor: minor.nullable(),
  maxPriceMinor: minor.nullable(),
  description: z.string(),
  brand: z.string().nullable(),
  tags: z.array(code).max(50).describe("For rules. Compared exactly, and without commas"),
  barcode: code.nullable(),
  lengthMm: measure,
  widthMm: measure,
  heightMm: measure,
  weightGrams: measure,
  photos: photoUrls,
  attributes: productAttributes,
});

export const productTable = {
  table: "catalog.products",
  noun: "products",
  key,
  row: z.object({
    sku: z.string(),
    ...fields.shape,
    costMinor: minor.nullable().describe("Null also for a key without the permission `prices`"),
    barcode: z.string().nullable(),
    photos: z.array(z.string()),
  }),
  item: key.extend(fields.partial().shape),
};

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

export const productSearch = pagedList(
  pageQuery.extend({ search: code.optional().describe("Part of a SKU or title, or a whole barcode") }),
  summary,
  ({ search }) => ({
    from: SUMMARIES,
    match: {},
    where: [["strpos(lower(sku || ' ' || title), lower(?)) > 0 OR barcode = ?", search]],
    order: ["sku"],
  }),
);
