// Creates a listing with nothing on sale.
import { asWriteFault, clip, MINUTE_MS, type NewOffer, type Publisher, refusedError } from "@shelfsync/ports";

import type { Api } from "./api";
import { toAttributes } from "./attributes";
import { AVAILABILITY } from "./channels";
import { skusKey, stockOffer } from "./directory";
import { ceiling, LIMITS } from "./limits";
import { type Attributes, findListing } from "./listings";
import { currencyProblem, OFFER, offerEntry } from "./prices";
import { ProductTypes } from "./product-types";
import { renderContent } from "./render";
import type { ProductSchema } from "./schema-check";
import type { Store } from "./stores";
import { submit } from "./submit";

// An offer that the seller ships names one of the seller's shipping templates, by id.

const SHIPPING_GROUP = "merchant_shipping_group";
/** The template that an account starts with. */
const FIRST_TEMPLATE_ID = "legacy-template-id";

/** `wanted` is a template's id or name. Without it, one is added only where the schema demands it. */
function withShippingTemplate(
  attributes: Attributes,
  wanted: string | undefined,
  schema: ProductSchema,
  store: Store,
): Attributes {
  if (!wanted && (attributes[SHIPPING_GROUP] || !schema.demands(attributes, SHIPPING_GROUP)))
    return attributes;
  const templates = schema.choicesOf(SHIPPING_GROUP);
  // A template sets what buyers pay for delivery, so it is not for us to pick one of several.
  if (!wanted && templates.length > 1) {
    const names = clip(templates.map(({ name }) => name).join(", "));
    throw refusedError("no-shipping-template", `Set the term shippingTemplate to one of: ${names}`);
  }
  const value = wanted
    ? ((templates.find((each) => each.value === wanted) ?? templates.find(({ name }) => name === wanted))
        ?.value ?? wanted)
    : (templates[0]?.value ?? FIRST_TEMPLATE_ID);
  return { ...attributes, [SHIPPING_GROUP]: [{ value, marketplace_id: store.id }] };
}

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
      if ("problem" in rendered) throw refusedError(rendered.problem.code, rendered.problem.message);
      const wrongCurrency = currencyProblem(home, price);
      if (wrongCurrency) throw refusedError("wrong-currency", wrongCurrency);
      const offerOnly = Boolean(content.terms.asin);
      const productType = offerOnly ? "PRODUCT" : content.category;
      if (!productType)
        throw refusedError("no-category", "Amazon needs a product type as the category, or the term asin");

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
