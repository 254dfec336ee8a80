// An ad as it is read, and as it is written back. Each job asks only for its own part of an ad, so an odd
// attribute cannot keep a sold-out ad from being paused.
import { jsonInteger, lenient, type Problem, refusedError, Unreadable, wireId } from "@shelfsync/ports";
import { z } from "zod";

/** Left out or null, it reads as undefined. Anything else must be readable, as a write would drop it. */
export const optional = <T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
const allOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  optional(z.array(item)).transform((items) => items ?? []);

const text = optional(z.string());
/** An int64 that goes back as a number. */
const digits = z.union([z.int().nonnegative(), z.string().regex(/^(0|[1-9]\d*)$/)]).transform(String);
const budget = optional(z.object({ limitMicros: optional(wireId) }));
const scalar = z.union([z.string(), z.number(), z.boolean()]);

const attributeSchema = z.object({
  key: text,
  label: text,
  locale: text,
  type: text,
  value: optional(z.union([scalar, z.array(scalar)])),
});
export type Attribute = z.infer<typeof attributeSchema>;

// The vendor's schema calls the cost `cost` in a reply. Its examples call it `costCents`, and one has no `type`.
const shippingSchema = z
  .object({
    type: text,
    cost: optional(digits),
    costCents: optional(digits),
    time: text,
    pickupLocation: text,
  })
  .transform(({ type, cost, costCents, ...option }): ShippingOption => ({
    ...option,
    type: type ?? (option.pickupLocation ? "PICKUP" : "SHIP"),
    costCents: costCents ?? cost,
  }));

export interface ShippingOption {
  readonly type: string;
  readonly costCents?: string;
  readonly time?: string;
  readonly pickupLocation?: string;
}

const price = optional(
  z.object({
    priceType: text,
    priceUnit: text,
    amountCents: optional(z.int()),
    originalAmountCents: optional(z.int().transform((cents) => (cents === 0 ? undefined : cents))),
  }),
);

// A write replaces the whole ad, so settings that we do not know are carried along. The inner objects
// keep only the fields named, which drops what only the vendor may set: sums spent and links to itself.
const bodySchema = z.looseObject({
  title: z.string(),
  description: z.string(),
  categoryId: digits,
  status: z.string(),
  vendorId: text,
  campaignId: optional(digits),
  regionId: optional(digits),
  sellerName: text,
  postcode: text,
  phoneNumber: text,
  allowContactByEmail: optional(z.boolean()),
  bidMicros: optional(wireId),
  price,
  budgets: optional(z.object({ daily: budget, total: budget })),
  links: optional(z.object({ url: text, displayUrl: text })),
  images: allOf(z.object({ src: text, status: lenient(z.string()).optional() })),
  attributes: allOf(attributeSchema),
  shippingOptions: allOf(shippingSchema),
});

export const namedAdSchema = z.object({
  id: digits,
  vendorId: text,
  status: lenient(z.string()),
  title: lenient(z.string()),
});
export const stockAdSchema = namedAdSchema.extend({ status: z.string(), campaignId: lenient(digits) });
export const pricedAdSchema = namedAdSchema.extend({ price });
export const adSchema = bodySchema.extend({ id: digits });

export type NamedAd = z.infer<typeof namedAdSchema>;
export type StockAd = z.infer<typeof stockAdSchema>;
export type PricedAd = z.infer<typeof pricedAdSchema>;
export type AdBody = z.infer<typeof bodySchema>;
export type Ad = z.infer<typeof adSchema>;

/** What a new ad starts from. */
export const BLANK_AD: AdBody = {
  title: "",
  description: "",
  categoryId: "",
  status: "PAUSED",
  salutation: "COMPANY",
  // The total, which is required, caps the days too.
  budgets: { daily: { limitMicros: "UNLIMITED" } },
  images: [],
  attributes: [],
  shippingOptions: [],
};

const READ_ONLY = new Set(["id", "dateCreated", "dateLastUpdated", "dateDeleted", "statusReasons"]);

const integer = (given: string | undefined): unknown => (given === undefined ? given : jsonInteger(given));

/** A number too large for a float was read as its digits. */
const attributeValue = ({ type, value }: Attribute): unknown =>
  type === "NUMBER" && typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value) ? integer(value) : value;

/** The body of a request that creates or replaces this ad. */
export const requestBodyOf = (ad: AdBody): object => ({
  ...Object.fromEntries(Object.entries(ad).filter(([name, value]) => value !== null && !READ_ONLY.has(name))),
  categoryId: integer(ad.categoryId),
  campaignId: integer(ad.campaignId),
  regionId: integer(ad.regionId),
  images: ad.images.map(({ src }) => ({ src })),
  attributes: ad.attributes.map((attribute) => ({ ...attribute, value: attributeValue(attribute) })),
  shippingOptions: ad.shippingOptions.map((option) => ({ ...option, costCents: integer(option.costCents) })),
});

export const unreadableAd = ({ problem }: Unreadable): Problem => ({
  code: "unreadable-ad",
  message: `Marktplaats gave the ad in a form that Shelfsync cannot read (${problem})`,
});

/** Refuses this ad alone: any other fault would count as the whole account's. */
export function readable<Ad>(ad: Ad | Unreadable): Ad {
  if (!(ad instanceof Unreadable)) return ad;
  const { code, message } = unreadableAd(ad);
  throw refusedError(code, message);
}
