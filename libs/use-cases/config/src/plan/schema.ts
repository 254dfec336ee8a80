import { z } from "zod";

const move = z.object({
  sku: z.string(),
  offerId: z.string(),
  from: z.int().nullable().describe("Units, or minor units of money. Null where nothing is sent"),
  to: z.int().nullable(),
});

const moves = z.object({
  mode: z.string().describe("The account's, once the file is applied"),
  targets: z.int().describe("All of the account's"),
  moved: z.int(),
  raised: z.int(),
  lowered: z.int(),
  largest: z.array(move).describe("At most ten"),
  writes: z.int().describe("The live targets that would be written, with those that wait for the breaker"),
  breakerHolds: z.int().describe("Of those, how many the breaker would hold until they are released"),
  sendSeconds: z
    .number()
    .describe("For the writes, at the marketplace's limits. 0 for an account with no credentials"),
});

const held = z.object({
  code: z.string(),
  count: z.int(),
  examples: z.array(z.object({ sku: z.string(), message: z.string() })).describe("At most three"),
});

export const accountEffect = z.object({
  tenant: z.string(),
  account: z.string(),
  marketplace: z.string(),
  stock: moves.extend({ zeroed: z.int() }).describe("Before scarce stock is split"),
  prices: moves.extend({
    currency: z.string(),
    histogram: z
      .array(
        z.object({ fromPercent: z.number().nullable(), toPercent: z.number().nullable(), count: z.int() }),
      )
      .describe("The moves by size, in the same ranges for every account. Null is an open end"),
    held: z.array(held).describe("What the guards would hold that they do not hold now, by reason"),
    unread: z
      .int()
      .describe(
        "Of the writes, first prices whose step cannot be judged until the marketplace's has been read",
      ),
    underCost: z.object({
      count: z.int().describe("Moved prices that would be under their product's cost, held or not"),
      examples: z.array(z.object({ sku: z.string(), priceMinor: z.int(), costMinor: z.int() })),
    }),
  }),
});
export type AccountEffect = z.infer<typeof accountEffect>;
