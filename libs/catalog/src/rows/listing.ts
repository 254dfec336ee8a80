import { z } from "zod";

import { code, minor, mode, percent, slug } from "../fields";
import { stockRule } from "./stock-rule";

type Nullable<Shape extends z.ZodRawShape> = { [Field in keyof Shape]: z.ZodNullable<Shape[Field]> };

function nullable<Shape extends Record<string, z.ZodType>>(shape: Shape): Nullable<Shape> {
  const fields = Object.entries(shape).map(([name, field]) => [
    name,
    field instanceof z.ZodNullable ? field : field.nullable(),
  ]);
  return Object.fromEntries(fields) as Nullable<Shape>;
}

/** What a seller may set on a listing. A null mode or rule follows the account's. */
const listingFields = z.object({
  sku: z.string(),
  priceTarget: z.string().nullable(),
  paused: z.boolean(),
  ...nullable({ stockMode: mode, priceMode: mode, contentMode: mode, ...stockRule.shape }),
  markupPercent: percent.nullable(),
  priceMinor: minor.nullable(),
  minPriceMinor: minor.nullable(),
  maxPriceMinor: minor.nullable(),
});

export const listing = listingFields.extend({
  account: z.string(),
  offerId: z.string(),
  sharesStock: z.boolean(),
  provisionalSince: z
    .date()
    .nullable()
    .describe("When it was linked automatically. Null once it is accepted"),
});

const key = z.strictObject({ account: slug, offerId: code });
const item = key.extend(listingFields.partial().shape);
export const listingTable = { table: "catalog.listings", noun: "listings", key, row: listing, item };
