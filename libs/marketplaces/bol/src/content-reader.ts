import { type ContentReader, type Fields, lenient, listOf, targetsOf } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, readEach, replyWith } from "./api";
import {
  type Attribute,
  attributeIdOf,
  DEFAULT_LANGUAGE,
  fromHtml,
  isAttribute,
  meaningOf,
  oneLine,
  toText,
  type Value,
  valuesOf,
} from "./content-fields";
import { unlessMissing } from "./faults";
import { LIMITS } from "./limits";
import { IDS_PER_CALL, readOffers } from "./offers";

const valueSchema = z.object({ value: z.string(), unitId: lenient(z.string()) });
const productSchema = replyWith({
  published: lenient(z.boolean()),
  gpc: lenient(z.object({ chunkId: z.string() })),
  attributes: listOf(z.object({ id: z.string(), values: listOf(valueSchema) })),
  parties: listOf(z.object({ name: z.string(), role: lenient(z.string()) })),
});
type Product = z.infer<typeof productSchema>;

export function getProduct(api: Api, ean: string, language = DEFAULT_LANGUAGE): Promise<Product> {
  const path = `/retailer/content/catalog-products/${encodeURIComponent(ean)}`;
  return api.read({ path, limit: LIMITS.catalog, language }, productSchema);
}

/** Undefined if they are, or may be, among what cannot be read. */
function shownValues({ attributes, parties, gpc }: Product, id: string): readonly Value[] | undefined {
  const values = attributes.items.find((each) => isAttribute(id, each.id))?.values;
  if (values) return values.unreadable.length > 0 ? undefined : values.items;
  if (id === "GPC Code" && gpc) return [{ value: gpc.chunkId }];
  const brand = id === "Brand" ? parties.items.find(({ role }) => role === "BRAND") : undefined;
  if (brand) return [{ value: brand.name }];
  return attributes.unreadable.length > 0 || (id === "Brand" && parties.unreadable.length > 0)
    ? undefined
    : [];
}

const meaningsOf = (values: readonly Value[]): string => values.map(meaningOf).sort().join("\n");

/** Values that mean what was asked, in another order or unit, are spelt as asked. */
function spell(field: string, asked: string, shown: readonly Value[]): string {
  if (field === "description") return fromHtml(shown[0]?.value ?? "");
  const values = shown.map((each) => ({ ...each, value: oneLine(each.value) }));
  return meaningsOf(values) === meaningsOf(valuesOf(field, asked)) ? asked : values.map(toText).join("\n");
}

/** The attributes to upload. One that bol shows already goes as the seller wrote it, with its markup, order and units. */
export function attributesOver(fields: Fields, product: Product | undefined): Attribute[] {
  return Object.entries(fields).flatMap(([field, text]) => {
    const id = attributeIdOf(field);
    if (id === undefined) return [];
    const shown = product && shownValues(product, id);
    return { id, values: shown && spell(field, text, shown) === text ? shown : valuesOf(field, text) };
  });
}

function shownFields(asked: Fields, ean: string, product: Product): Fields {
  return Object.fromEntries(
    Object.entries(asked).flatMap(([field, text]): [string, string][] => {
      if (field === "barcode") return [[field, ean]];
      // Photos are left out: bol serves its own copies, under addresses of its own.
      const id = attributeIdOf(field);
      const values = id === undefined ? undefined : shownValues(product, id);
      return values ? [[field, spell(field, text, values)]] : [];
    }),
  );
}

export function createContentReader(api: Api): ContentReader {
  return {
    maxItems: IDS_PER_CALL,
    async read(listings) {
      const offers = await readOffers(api, targetsOf(listings));
      const shown = new Map<string, Fields>();
      await readEach(listings, async ({ target, fields }) => {
        const ean = offers.get(target)?.ean;
        if (ean === undefined) return;
        // An offer can exist before bol has a product for its EAN.
        const product = await getProduct(api, ean, fields.language).catch(unlessMissing);
        shown.set(target, shownFields(fields, ean, product ?? productSchema.parse({})));
      });
      return shown;
    },
  };
}
