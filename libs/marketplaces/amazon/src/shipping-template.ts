// An offer that the seller ships names one of the seller's shipping templates, by id.
import { clip, VendorError } from "@shelfsync/ports";

import type { Attributes } from "./listings";
import type { ProductSchema } from "./schema-check";
import type { Store } from "./stores";

const SHIPPING_GROUP = "merchant_shipping_group";
/** The template that an account starts with. */
const FIRST_TEMPLATE_ID = "legacy-template-id";

/** `wanted` is a template's id or name. Without it, one is added only where the schema demands it. */
export function withShippingTemplate(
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
    throw new VendorError(
      "refused",
      "no-shipping-template",
      `Set the term shippingTemplate to one of: ${names}`,
    );
  }
  const value = wanted
    ? ((templates.find((each) => each.value === wanted) ?? templates.find(({ name }) => name === wanted))
        ?.value ?? wanted)
    : (templates[0]?.value ?? FIRST_TEMPLATE_ID);
  return { ...attributes, [SHIPPING_GROUP]: [{ value, marketplace_id: store.id }] };
}
