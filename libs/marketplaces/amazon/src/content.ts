import { byTarget, type ContentReader, type ContentWrite, type ContentWriter } from "@shelfsync/ports";

import type { Api } from "./api";
import { comparableNames, languageTag, shownFields, toAttributes } from "./attributes";
import { ceiling, LIMITS } from "./limits";
import { createListingWriter } from "./listing-writer";
import {
  entriesOf,
  errorsOn,
  isUnreadable,
  type Listing,
  readListings,
  SKUS_PER_READ,
  UNREADABLE,
} from "./listings";
import { ProductTypes, type SchemaName } from "./product-types";
import { PHOTO_ATTRIBUTES } from "./render";
import { skuRefInStore } from "./stores";
import { patch } from "./submit";

const VARIATION_PATH = /\/(parentage_level|child_parent_sku_relationship|variation_theme)$/;

const schemaName = ({ fields }: ContentWrite, { summaries, store }: Listing): SchemaName => ({
  productType: fields.product_type ?? summaries[0]?.productType ?? "PRODUCT",
  store,
});

export function createContentWriter(api: Api): ContentWriter {
  const productTypes = new ProductTypes(api);
  return createListingWriter<ContentWrite>(api, {
    name: "content",
    limits: [LIMITS.patch, ceiling("patch-product", api.clientId), ceiling("patch", api.clientId)],
    furtherLimits: ({ patches }) =>
      patches.some(({ path }) => VARIATION_PATH.test(path)) ? [ceiling("patch-variation", api.clientId)] : [],
    skuRefOf: ({ target }) => skuRefInStore(target, api.home),
    async plan(write, listing) {
      const { fields } = write;
      if (comparableNames(fields).some((field) => isUnreadable(listing, field))) return UNREADABLE;
      const name = schemaName(write, listing);
      const attributes = await productTypes.build(name, ({ shapeOf }) =>
        toAttributes(fields, listing.store, shapeOf),
      );
      const tag = languageTag(fields, listing.store);
      const shown = shownFields(fields, listing);
      const patches = Object.entries(attributes).map(([attribute, entries]) => {
        // What says the same already is restated as the seller wrote it, in its own units and with its other parts.
        if (attribute in shown && shown[attribute] === fields[attribute])
          return patch("replace", attribute, entriesOf(listing, attribute));
        const otherLanguages = entriesOf(listing, attribute).filter(
          (entry) => (entry.language_tag ?? tag) !== tag,
        );
        return patch("replace", attribute, [...entries, ...otherLanguages]);
      });
      if (patches.length === 0) return { status: "confirmed", code: "nothing-to-send" };
      // Photos beyond ours are deleted, so that ours are the listing's whole set.
      const surplus = fields.photos ? PHOTO_ATTRIBUTES.filter((photo) => !attributes[photo]) : [];
      for (const photo of surplus) {
        const entries = entriesOf(listing, photo);
        if (entries.length > 0) patches.push(patch("delete", photo, entries));
      }
      return { productType: name.productType, patches };
    },
    observe({ fields }, listing) {
      const photos = fields.photos ? PHOTO_ATTRIBUTES : [];
      const errors = errorsOn(listing, [...comparableNames(fields), ...photos]);
      const shown = shownFields(fields, listing);
      const recorded = comparableNames(fields).every((name) => shown[name] === fields[name]);
      return { recorded, live: errors.length === 0 ? "right" : "wrong", errors };
    },
    onRefusal: (write, listing) => productTypes.forget(schemaName(write, listing)),
  });
}

export function createContentReader(api: Api): ContentReader {
  return {
    maxItems: SKUS_PER_READ,
    async read(writes) {
      const listings = await readListings(api, writes, ({ target }) => skuRefInStore(target, api.home));
      return byTarget(writes, (write) => {
        const listing = listings.get(write);
        return listing && shownFields(write.fields, listing);
      });
    },
  };
}
