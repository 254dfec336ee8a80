import { z } from "zod";

import { units } from "../fields";

/**
 * The fields of a stock rule, as the API reads and writes them. Each is a column of both `catalog.accounts` and
 * `catalog.listings`, where null means "as the account". A field that is added here appears on both resources.
 */
export const stockRule = z.object({
  stockBuffer: units,
  stockPercent: z.int32(),
  stockCap: units.nullable(),
});
