import { asWriteFault, type NewOffer, type Publisher, VendorError } from "@shelfsync/ports";

import type { Api } from "./api";
import { toAttributes } from "./attributes";
import { AVAILABILITY } from "./channels";
import { skusKey, stockOffer } from "./directory";
import { ceiling, LIMITS, MINUTE_MS } from "./limits";
import { type Attributes, findListing } from "./listings";
import { currencyProblem, OFFER, offerEntry } from "./prices";
import { ProductTypes } from "./product-types";
import { renderContent } from "./render";
import { withShippingTemplate } from "./shipping-template";
import type { Store } from "./stores";
import { submit } from "./submit";

const APPEARS_WITHIN_MS = 30 * MINUTE_MS;
const BARCODE_TYPES: Record<number, string> = { 12: "upc", 14: "gtin" };

const publishedKey = (sku: string): string => `published/${sku}`;

function salesTerms({ content: { barcode, terms }, price }: NewOffer, store: Store): Attributes {
  const marketplace_id = store.id;
  const { asin, condition = "new_new", handlingDays } = terms;
  const handling = handlingDays && { lead_time_to_ship_max_days: Number(handlingDays) };
  return {
    condition_type: [{ value: condition, marketplace_id }],
    ...(asin && { merchant_suggested_asin: [{ value: asin, marketplace_id }] }),
    ...(barcode && {
      externally_assigned_product_identifier: [
        { type: BARCODE_TYPES[barcode.length] ?? "ean", value: barcode, marketplace_id },
      ],
    }),
    [OFFER]: [offerEntry(store, price)],
    [AVAILABILITY]: [{ fulfillment_channel_code: "DEFAULT", quantity: 0, ...handling }],
  };
}

export function createPublisher(api: Api): Publisher {
  const { home } = api;
  const { cache } = api.connection;
  const productTypes = new ProductTypes(api);
  return {
    async publish(offer, send) {
      const { sku, content, price } = offer;
      // A PUT overwrites, and its zero would also empty every other store that lists the SKU.
      const existing = await findListing(api, { sku });
      if (existing) {
        await cache.set(skusKey(home), null, 0);
        return stockOffer(sku, home, existing.store === home);
      }
      if (await cache.get(publishedKey(sku))) return "pending";

      const rendered = renderContent(content);
      if ("problem" in rendered)
        throw new VendorError("refused", rendered.problem.code, rendered.problem.message);
      const wrongCurrency = currencyProblem(home, price);
      if (wrongCurrency) throw new VendorError("refused", "wrong-currency", wrongCurrency);
      const offerOnly = Boolean(content.terms.asin);
      const productType = offerOnly ? "PRODUCT" : content.category;
      if (!productType)
        throw new VendorError(
          "refused",
          "no-category",
          "Amazon needs a product type as the category, or the term asin",
        );

      const requirements = offerOnly ? "LISTING_OFFER_ONLY" : "LISTING";
      const name = { productType, store: home, requirements } as const;
      const attributes = await productTypes.build(name, (schema) => {
        const productData = offerOnly ? {} : toAttributes(rendered.fields, home, schema.shapeOf);
        const all = { ...salesTerms(offer, home), ...productData };
        return withShippingTemplate(all, content.terms.shippingTemplate, schema, home);
      });
      const limits = [LIMITS.put, ceiling("put", api.clientId)];
      const request = { method: "PUT", body: { productType, requirements, attributes }, limits } as const;
      await submit(api, { sku, store: home }, request, send).catch(async (error: unknown) => {
        if (asWriteFault(error).kind === "refused") await productTypes.forget(name);
        throw error;
      });
      await cache.set(publishedKey(sku), true, APPEARS_WITHIN_MS);
      return "pending";
    },
  };
}
