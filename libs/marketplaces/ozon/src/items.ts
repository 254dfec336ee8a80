// One item of a stock or price write: whether its id can be sent, and what Ozon says of it. Refusals come inside a 200.
import { clip, lenient, listOf, type Problem, rejected, type Verdict, wireId } from "@shelfsync/ports";
import { z } from "zod";

const MAX_LENGTH = 255;

/** People type ids into SQL, and one that Ozon cannot parse would fail its whole request. */
export function rejectOfferId(offerId: string): Verdict | undefined {
  if (offerId.trim() !== "" && offerId.length <= MAX_LENGTH) return undefined;
  return rejected("invalid-offer-id", `An Ozon offer_id has 1 to ${MAX_LENGTH} characters`);
}

const UNREADABLE: Problem = { code: "unreadable-error", message: "Ozon gave an error that cannot be read" };

const errorSchema = z
  .object({ code: lenient(wireId), message: lenient(z.string()) })
  .transform(({ code = "no-code", message = "" }) => ({ code: clip(code), message: clip(message) }));

const resultSchema = z.object({
  offer_id: z.string(),
  warehouse_id: lenient(wireId),
  updated: lenient(z.boolean()),
  errors: listOf(errorSchema).transform(({ items, unreadable }) => [
    ...items,
    ...unreadable.map(() => UNREADABLE),
  ]),
});

export const resultsSchema = z.object({ result: listOf(resultSchema) });

export type ItemResult = z.infer<typeof resultSchema>;
export type Outcome = Pick<ItemResult, "updated" | "errors">;

/** An offer with several SKUs may get several results. It is updated only if they all say so. */
export function combined(results: readonly ItemResult[]): Outcome {
  return {
    updated: results.every(({ updated }) => updated),
    errors: results.flatMap(({ errors }) => errors),
  };
}
