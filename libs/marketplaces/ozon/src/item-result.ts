// What Ozon says of one item of a stock or price write. Refusals come inside a 200.
import { clip, lenient, listOf, wireId } from "@shelfsync/ports";
import { z } from "zod";

export interface ItemError {
  readonly code: string;
  readonly message: string;
}

const UNREADABLE: ItemError = { code: "unreadable-error", message: "Ozon gave an error that cannot be read" };

const errorSchema = z
  .object({ code: lenient(wireId), message: lenient(z.string()) })
  .transform(({ code = "no-code", message = "" }): ItemError => ({
    code: clip(code),
    message: clip(message),
  }));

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
