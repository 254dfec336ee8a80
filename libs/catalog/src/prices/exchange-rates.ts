import { z } from "zod";

import { currency, instant } from "../fields";

const key = z.strictObject({ fromCurrency: currency, toCurrency: currency, validFrom: instant });

export const exchangeRates = {
  table: "catalog.exchange_rates",
  noun: "exchange rates",
  key,
  row: z.object({
    fromCurrency: z.string(),
    toCurrency: z.string(),
    validFrom: z.date(),
    rate: z.string(),
    validUntil: z.date().nullable(),
    source: z.string().nullable().describe("The source that fetched it. Null for the seller's own"),
    doubt: z.string().nullable().describe("Why it is not used, and holds prices"),
  }),
  item: key.extend({
    rate: z
      .string()
      .regex(/^\d{1,9}(\.\d{1,20})?$/, 'must be a decimal as text, such as "0.0108"')
      .optional(),
    validUntil: instant.nullable().optional(),
    doubt: z.null().optional().describe("Null accepts a wild rate"),
  }),
};
