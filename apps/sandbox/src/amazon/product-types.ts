// A few product types with a few attributes: their schemas, and the checks that Amazon makes on its side.
import { createHash } from "node:crypto";

import { z } from "zod";

import { ok } from "../core/call";
import type { Files } from "./files";
import { type AmazonAccount, type Country, STORES, type Switches } from "./settings";
import { onlyStore, type Operation, parse, rate, refuse } from "./wire";

export type Entry = Record<string, unknown>;
export type Attributes = Record<string, Entry[]>;

export interface Issue {
  readonly code: string;
  readonly message: string;
  readonly severity: "ERROR";
  readonly attributeNames: string[];
  readonly categories: string[];
}

interface Rule {
  readonly entry: z.ZodObject;
  readonly selectors: string[];
  /** How many entries may share their selectors. */
  readonly most: number;
  readonly maxBytes?: number;
  readonly enumNames?: string[];
}

export const SUPPLY_SOURCE = "StoreID1234567";
const SHIPPING_GROUP = "merchant_shipping_group";
export const PRODUCT_TYPES = ["PRODUCT", "HOME", "KITCHEN"];
export const requirements = z.enum(["LISTING", "LISTING_OFFER_ONLY"]).default("LISTING");
const REQUIRED = {
  LISTING: ["item_name", "brand", "externally_assigned_product_identifier", "condition_type"],
  LISTING_OFFER_ONLY: ["merchant_suggested_asin", "condition_type"],
};

export const issue = (code: string, attribute: string, message: string): Issue => ({
  code,
  message,
  severity: "ERROR",
  attributeNames: [attribute],
  categories: ["INVALID_ATTRIBUTE"],
});

const shipsItself = (attributes: Attributes): boolean =>
  attributes.fulfillment_availability?.some((entry) => entry.fulfillment_channel_code === "DEFAULT") ?? false;

/** The same condition, as a schema states it. */
const SHIPPING_GROUP_RULE = {
  if: {
    required: ["fulfillment_availability"],
    properties: {
      fulfillment_availability: {
        contains: { properties: { fulfillment_channel_code: { enum: ["DEFAULT"] } } },
      },
    },
  },
  then: { required: [SHIPPING_GROUP] },
};

export const missingFrom = (attributes: Attributes, level: keyof typeof REQUIRED): Issue[] =>
  [...REQUIRED[level], ...(shipsItself(attributes) ? [SHIPPING_GROUP] : [])].flatMap((name) =>
    attributes[name] ? [] : [issue("90220", name, `${name} is required`)],
  );

const measure = (...units: string[]): z.ZodRawShape => ({
  value: z.number().positive(),
  unit: z.enum(units),
});
const schedule = z.array(
  z.object({ schedule: z.array(z.looseObject({ value_with_tax: z.number().positive() })) }),
);
const date = z.strictObject({ value: z.string().optional() });
const rulesByKey = new Map<string, Map<string, Rule>>();

function makeRules(country: Country, { titleMaxBytes, shippingTemplates }: Switches): Map<string, Rule> {
  const { id, currency, languages } = STORES[country];
  const rule = (shape: z.ZodRawShape, ...selectors: string[]): Rule => ({
    entry: z.strictObject({ ...shape, marketplace_id: z.literal(id) }),
    selectors: ["marketplace_id", ...selectors],
    most: 1,
  });
  const text = (maxBytes: number, most = 1): Rule => ({
    ...rule({ value: z.string(), language_tag: z.enum(languages) }, "language_tag"),
    maxBytes,
    most,
  });
  const side = z.strictObject(measure("centimeters"));
  const photo = rule({ media_location: z.string() });
  const offer = {
    currency: z.literal(currency),
    audience: z.enum(["ALL", "B2B"]).optional(),
    our_price: schedule,
    discounted_price: schedule.optional(),
    minimum_seller_allowed_price: schedule.optional(),
    maximum_seller_allowed_price: schedule.optional(),
    start_at: date.optional(),
    end_at: date.optional(),
  };
  const availability = z
    .strictObject({
      fulfillment_channel_code: z.enum(["DEFAULT", "AMAZON_EU", SUPPLY_SOURCE]),
      quantity: z.int().nonnegative().optional(),
      lead_time_to_ship_max_days: z.int().min(0).max(30).optional(),
      restock_date: z.string().optional(),
      is_inventory_available: z.boolean().optional(),
    })
    .refine((entry) =>
      entry.fulfillment_channel_code === "AMAZON_EU"
        ? Object.keys(entry).length === 1
        : (entry.quantity === undefined) !== (entry.is_inventory_available === undefined),
    );
  return new Map(
    Object.entries({
      item_name: text(titleMaxBytes),
      brand: text(100),
      product_description: text(10_000),
      bullet_point: text(700, 5),
      color: text(100),
      capacity: rule(measure("liters", "milliliters")),
      number_of_items: rule({ value: z.int().positive() }),
      batteries_required: rule({ value: z.boolean() }),
      item_package_dimensions: rule({ length: side, width: side, height: side }),
      item_package_weight: rule(measure("grams", "kilograms")),
      externally_assigned_product_identifier: rule({
        type: z.enum(["ean", "gtin", "upc"]),
        value: z.string(),
      }),
      merchant_suggested_asin: rule({ value: z.string().length(10) }),
      condition_type: rule({ value: z.enum(["new_new", "used_good", "refurbished_refurbished"]) }),
      [SHIPPING_GROUP]: {
        ...rule({ value: z.enum(Object.keys(shippingTemplates)) }),
        enumNames: Object.values(shippingTemplates),
      },
      main_product_image_locator: photo,
      ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((n) => [`other_product_image_locator_${n}`, photo])),
      purchasable_offer: rule(offer, "currency", "audience"),
      fulfillment_availability: { entry: availability, selectors: ["fulfillment_channel_code"], most: 1 },
    }),
  );
}

export function rulesOf({ behaviour }: AmazonAccount, country: Country): Map<string, Rule> {
  const key = JSON.stringify([country, behaviour.titleMaxBytes, behaviour.shippingTemplates]);
  const rules = rulesByKey.get(key) ?? makeRules(country, behaviour);
  rulesByKey.set(key, rules);
  return rules;
}

/** An absent audience is everyone. */
export const selectorOf = (rule: Rule | undefined, entry: Entry): string =>
  JSON.stringify(rule?.selectors.map((name) => entry[name] ?? "ALL"));

export function issuesOf(rule: Rule | undefined, name: string, entries: Entry[]): Issue[] {
  if (!rule) return [issue("90000900", name, `${name} is no attribute of this product type`)];
  const groups = Map.groupBy(entries, (entry) => selectorOf(rule, entry));
  const valid = (entry: Entry): boolean =>
    rule.entry.safeParse(entry).success &&
    Buffer.byteLength(String(entry.value)) <= (rule.maxBytes ?? Infinity);
  return entries.length > 0 &&
    entries.every(valid) &&
    groups.values().every(({ length }) => length <= rule.most)
    ? []
    : [issue("4000001", name, `${name} has an invalid value`)];
}

function schemaOf({ entry, selectors, most, maxBytes, enumNames }: Rule): object {
  const items = z.toJSONSchema(entry, { target: "draft-7" });
  delete items.$schema;
  Object.assign(items.properties?.value ?? {}, { maxUtf8ByteLength: maxBytes, enumNames });
  return { type: "array", minItems: 1, minUniqueItems: 1, maxUniqueItems: most, selectors, items };
}

const query = z.object({
  requirements,
  requirementsEnforced: z.enum(["ENFORCED", "NOT_ENFORCED"]).default("ENFORCED"),
});

export const definitionOperation = (account: AmazonAccount, files: Files): Operation => ({
  route: "GET /definitions/2020-09-01/productTypes/*",
  rate: rate(5, 10),
  run(call, productType) {
    const country = onlyStore(account, call.query.marketplaceIds);
    const asked = parse(query, call.query);
    if (!PRODUCT_TYPES.includes(productType)) refuse(404, "There is no such product type");
    const enforced = asked.requirementsEnforced === "ENFORCED";
    const text = JSON.stringify({
      $schema: "https://schemas.amazon.com/selling-partners/definitions/product-types/meta-schema/v1",
      $id: `https://schemas.amazon.com/selling-partners/definitions/product-types/schema/v1/${productType}`,
      type: "object",
      required: enforced ? REQUIRED[asked.requirements] : [],
      allOf: enforced ? [SHIPPING_GROUP_RULE] : undefined,
      properties: Object.fromEntries(
        [...rulesOf(account, country)].map(([name, rule]) => [name, schemaOf(rule)]),
      ),
      additionalProperties: false,
    });
    const { url } = files.link(files.add("application/json", Buffer.from(text), false));
    return ok({
      ...asked,
      schema: {
        link: { resource: url, verb: "GET" },
        checksum: createHash("md5").update(text).digest("base64"),
      },
      propertyGroups: {},
      locale: STORES[country].languages[0],
      marketplaceIds: [STORES[country].id],
      productType,
      displayName: productType,
      productTypeVersion: { version: `V${account.behaviour.titleMaxBytes}`, latest: true },
    });
  },
});
