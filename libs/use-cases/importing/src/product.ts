import type { ProductRow } from "@shelfsync/catalog";
import { splitTags, type Entry } from "@shelfsync/import";

export const productOf = ({ sku, fields: { priceMinor, tags, ...fields } }: Entry): ProductRow => ({
  sku,
  listPriceMinor: priceMinor,
  tags: tags === undefined ? undefined : splitTags(tags),
  ...fields,
});
