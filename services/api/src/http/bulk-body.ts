import { z } from "zod";

import { jsonSchemaOf } from "./openapi";

const MAX_ITEMS = 1000;

type Items<Item extends z.ZodType> = z.ZodSafeParseResult<z.output<Item>>[];

/** Judges the items one by one, so that the handler gets the bad ones too. */
export function bulkOf<Item extends z.ZodType>(
  item: Item,
): z.ZodType<Items<Item>, { items: z.input<Item>[] }> {
  const anything = z.custom<z.input<Item>>().meta({ ...jsonSchemaOf(item, "input") });
  return z
    .strictObject({ items: z.array(anything).max(MAX_ITEMS) })
    .transform(({ items }) => items.map((given) => item.safeParse(given)));
}
