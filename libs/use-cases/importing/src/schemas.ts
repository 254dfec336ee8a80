import { flag, instant, slug } from "@shelfsync/catalog";
import { COLUMNS, isCode, isEncoding } from "@shelfsync/import";
import { z } from "zod";

const text = z.string().max(200);
const warehouse = z.string().refine(isCode, "must be 1 to 200 visible characters, without outer spaces");
const encoding = text.refine(isEncoding, "must be an encoding, such as utf-8 or windows-1251");
const decimalMark = z.enum(["point", "comma"]).describe("Settles numbers such as 1,299");
const firstLine = z.coerce
  .number<number>()
  .int()
  .min(1)
  .max(1000)
  .describe("Where the products begin, below a template's hints");
const percent = z.coerce.number<number>().int().min(0).max(100);
const seconds = z
  .int()
  .min(0)
  .max(366 * 86_400);
const columns = z
  .partialRecord(z.enum(COLUMNS), text)
  .describe('The header of each field, such as {"price": "Retail"}. An empty one leaves the field out');

const columnsAsJson = z
  .string()
  .describe(
    'JSON that gives the header of each field, such as {"price":"Retail"}. An empty one leaves the field out',
  )
  .transform((json, context): unknown => {
    try {
      return JSON.parse(json);
    } catch {
      context.addIssue('must be JSON, such as {"price":"Retail"}');
      return z.NEVER;
    }
  })
  .pipe(columns);

/** How to read one file. What is given here overrides the profile. */
export const fileQuery = z
  .strictObject({
    profile: slug,
    encoding,
    sheet: text,
    columns: columnsAsJson,
    firstLine,
    warehouse: warehouse.describe("For rows that name none"),
    decimalMark,
    countedAt: instant.describe("When the stock was counted. Needed where an ERP keeps the count"),
    maxMissingPercent: percent,
  })
  .partial();

export const importQuery = fileQuery.extend({
  fileName: z.string().max(255).optional().describe("For the list of imports"),
  wait: flag.optional().describe("Reply only when it is written"),
});
export type ImportQuery = z.output<typeof importQuery>;

export const profileSettings = z.strictObject({
  encoding: encoding.default("utf-8"),
  sheet: text.nullable().default(null),
  columns: columns.default({}),
  firstLine: firstLine.nullable().default(null),
  warehouse: warehouse.default("main").describe("For rows that name none"),
  decimalMark: decimalMark.nullable().default(null),
  zeroMissingIn: z
    .array(warehouse)
    .max(100)
    .default([])
    .describe("Warehouses in which a SKU that the file lacks has no stock"),
  maxMissingPercent: percent
    .default(20)
    .describe("A file that would zero more of a warehouse's SKUs in stock is refused"),
  countAgeSeconds: seconds
    .nullable()
    .default(null)
    .describe(
      "A file with no `countedAt` was counted this long before it arrived. With null, an ERP's file needs its `countedAt`",
    ),
  expectedEverySeconds: seconds
    .min(1)
    .nullable()
    .default(null)
    .describe("A file is overdue after one and a half times this"),
});

export const profile = z.object({
  id: z.string(),
  encoding: z.string(),
  sheet: z.string().nullable(),
  columns,
  firstLine: z.int().nullable(),
  warehouse: z.string(),
  decimalMark: decimalMark.nullable(),
  zeroMissingIn: z.array(z.string()),
  maxMissingPercent: z.int(),
  countAgeSeconds: z.number().nullable(),
  expectedEverySeconds: z.number().nullable(),
  freshAt: z
    .date()
    .nullable()
    .describe("The `countedAt` of its newest imported file, or else when that arrived"),
  overdueAt: z.date().nullable(),
});
export type Profile = z.infer<typeof profile>;

export const counts = z.object({
  products: z.int().describe("SKUs in the file"),
  newProducts: z.int(),
  changedProducts: z.int().describe("In a field or a stock figure"),
  unchangedProducts: z.int(),
  figures: z.int().describe("Stock figures in the file"),
  zeroedFigures: z.int().describe("Stock figures that go to zero because the file lacks them"),
});
export type Counts = z.infer<typeof counts>;

export const importRecord = counts.extend({
  id: z.string().describe("Also the actor and the change that the history names"),
  status: z
    .enum(["running", "done", "refused", "failed"])
    .describe("A refused file wrote nothing. A failed one may have written a part"),
  profile: z.string().nullable(),
  source: z.string().nullable().describe("The source that brought it"),
  fileName: z.string().nullable(),
  startedBy: z.string(),
  startedAt: z.date(),
  endedAt: z.date().nullable(),
  countedAt: z.date().nullable(),
  savedProducts: z.int().describe("The progress, out of `products`"),
  newWarehouses: z.array(z.string()),
  notices: z.array(z.string()),
  message: z.string().nullable().describe("Why it was refused or failed, or what a source skipped"),
  errors: z.array(z.object({ at: z.string(), detail: z.string() })),
});
export type ImportRecord = z.infer<typeof importRecord>;
