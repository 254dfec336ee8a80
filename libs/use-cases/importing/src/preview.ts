// What a file would do to the catalog. Nothing is written.

import { databaseNow, type Sql } from "@shelfsync/catalog";
import type { Permitted } from "@shelfsync/context";
import { COLUMNS } from "@shelfsync/import";
import { z } from "zod";

import { changesFound, findChanges } from "./changes";
import { checkFile } from "./check";
import { counts, type ImportQuery } from "./schemas";

const [optionalText, optionalInt] = [z.string().optional(), z.int().optional()];
const row = z.object({
  line: z.int(),
  sku: z.string(),
  sizedSku: optionalText.describe("ARTICLE/SIZE, where the row has a size"),
  title: optionalText,
  priceMinor: optionalInt,
  costMinor: optionalInt,
  barcode: optionalText,
  brand: optionalText,
  tags: optionalText.describe("With commas between them"),
  description: optionalText,
  weightGrams: optionalInt,
  lengthMm: optionalInt,
  widthMm: optionalInt,
  heightMm: optionalInt,
  onHand: optionalInt,
  warehouse: z.string(),
});

export const preview = counts.extend({
  currency: z.string(),
  columns: z
    .array(z.object({ header: z.string(), field: z.enum(COLUMNS).nullable() }))
    .describe("The file's columns, and what each is read as"),
  newWarehouses: z.array(z.string()),
  notices: z.array(z.string()),
  rows: z.array(row).describe("The first 100. A blank cell's field is absent"),
  ...changesFound.shape,
});

export async function previewFile(
  sql: Sql,
  caller: Permitted,
  tenantId: string,
  query: ImportQuery,
  bytes: Buffer,
): Promise<z.infer<typeof preview>> {
  const checked = await checkFile(sql, { caller, tenantId, query, bytes, arrivedAt: await databaseNow(sql) });
  const { file, currency, newWarehouses, notices } = checked;
  return {
    ...checked.counts,
    currency,
    newWarehouses,
    notices,
    columns: [...file.columns],
    rows: [...file.rows],
    ...(await findChanges(sql, checked)),
  };
}
