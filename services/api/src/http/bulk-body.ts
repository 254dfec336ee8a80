import { z } from "zod";

const MAX_ITEMS = 1000;

type Items<Item extends z.ZodType> = z.ZodSafeParseResult<z.output<Item>>[];

/** Validates the items one by one, so that a bad item is reported without failing the others. */
export function bulkOf<Item extends z.ZodType>(
  item: Item,
): z.ZodType<Items<Item>, { items: z.input<Item>[] }> {
  // It accepts anything, but the document shows the item's schema.
  const anything = z
    .custom<z.input<Item>>()
    .meta({ ...z.toJSONSchema(item, { io: "input", unrepresentable: "any" }) });
  return z
    .strictObject({ items: z.array(anything).max(MAX_ITEMS) })
    .transform(({ items }) => items.map((given) => item.safeParse(given)));
}
