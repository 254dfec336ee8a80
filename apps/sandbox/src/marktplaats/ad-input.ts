// What an ad must look like, whether it comes by a call or in a feed.
import { z } from "zod";

import { leafWithId, type Range } from "./categories";
import { Invalid, isWebAddress } from "./wire";

const KEPT_TAGS = ["u", "em", "ul", "li", "p", "strong", "br"];
const PRICED_TYPES = ["FIXED_PRICE", "BIDDING_FROM"];
const OTHER_TYPES = "BIDDING FREE NEGOTIABLE SEE_DESCRIPTION SWAP CREDIBLE_BID ON_DEMAND NOT_APPLICABLE";

const stripTags = (html: string): string =>
  html.replace(/<\/?([a-z][a-z0-9]*)[^>]*>/gi, (tag, name: string) =>
    KEPT_TAGS.includes(name.toLowerCase()) ? tag : "",
  );

export const isVendorId = (text: string): boolean => /^[ -ÿ]{1,64}$/.test(text);
export const userStatus = z.enum(["ACTIVE", "PAUSED", "DELETED"]);
export type UserStatus = z.infer<typeof userStatus>;

const cents = z.int().min(1).max(10_000_000_000);
const address = z.string().max(2048).refine(isWebAddress);
const budget = z.strictObject({ limitMicros: z.string().regex(/^(\d+|UNLIMITED)$/) });
const scalar = z.union([z.string().max(512), z.number()]);

const adSchema = z.strictObject({
  title: z.string(),
  description: z.string().transform(stripTags),
  categoryId: z.int(),
  status: userStatus,
  price: z.strictObject({
    priceType: z.enum([...PRICED_TYPES, ...OTHER_TYPES.split(" ")]),
    amountCents: cents.optional(),
    originalAmountCents: cents.optional(),
    priceUnit: z.string().optional(),
  }),
  salutation: z.enum(["COMPANY", "MALE", "FEMALE", "FAMILY", "UNKNOWN"]),
  sellerName: z.string().min(1).max(60),
  postcode: z.string().min(1).max(6),
  shippingOptions: z.array(
    z.discriminatedUnion("type", [
      z.strictObject({
        type: z.literal("SHIP"),
        costCents: z.int().min(0).optional(),
        time: z
          .string()
          .regex(/^(2d-5d|6d-10d|[1-9]\d*d)$/)
          .optional(),
      }),
      z.strictObject({ type: z.literal("PICKUP"), pickupLocation: z.string().min(1) }),
    ]),
  ),
  bidMicros: z.string().regex(/^(\d+|AUTOMATIC)$/),
  budgets: z.strictObject({ daily: budget, total: budget }),
  vendorId: z.string().refine(isVendorId).optional(),
  campaignId: z.union([z.int(), z.int64()]).optional(),
  phoneNumber: z.string().max(32).optional(),
  allowContactByEmail: z.boolean().optional(),
  links: z.strictObject({ url: address.optional(), displayUrl: z.string().max(256).optional() }).default({}),
  images: z.array(z.strictObject({ src: address })).default([]),
  attributes: z
    .array(
      z.strictObject({
        key: z.string().min(1).max(32),
        label: z.string().max(32),
        locale: z.string(),
        type: z.enum(["STRING", "NUMBER", "LIST"]),
        value: z.union([scalar, z.array(scalar).refine((list) => JSON.stringify(list).length <= 512)]),
      }),
    )
    .default([]),
});
export type AdInput = z.infer<typeof adSchema>;

function refusalOf(issue: z.core.$ZodIssue | undefined): Invalid {
  if (issue?.code === "unrecognized_keys")
    return new Invalid(2037, `field '${issue.keys.join()}' is unknown`, issue.keys[0]);
  const field = issue?.path.join(".") ?? "";
  if (issue?.input === undefined) return new Invalid(2000, `field '${field}' is missing`, field);
  if (issue.code === "too_big" && issue.origin === "string")
    return new Invalid(2005, `field '${field}' is too long`, field);
  const isRange = issue.code === "too_big" || issue.code === "too_small";
  return new Invalid(isRange ? 2002 : 2001, `field '${field}' has an invalid value`, field);
}

function checkText(field: string, text: string, [least, most]: Range): void {
  const { length } = Array.from(text);
  if (length < least) throw new Invalid(2004, `field '${field}' is too short`, field);
  if (length > most) throw new Invalid(2005, `field '${field}' is too long`, field);
  if (/https?:\/\/|\bwww\./i.test(text)) throw new Invalid(2001, `field '${field}' holds a URL`, field);
}

/** AUTOMATIC and UNLIMITED are in every range. */
function checkNumber(field: string, value: string | number, [least, most]: Range): void {
  if (Number(value) < least || Number(value) > most)
    throw new Invalid(2002, `field '${field}' is out of range`, field);
}

export function parseAd(body: unknown): AdInput {
  if (!(body instanceof Object)) throw new Invalid(1005, "The body is not a JSON object");
  const parsed = adSchema.safeParse(body, { reportInput: true });
  if (!parsed.success) throw refusalOf(parsed.error.issues[0]);
  const ad = parsed.data;
  const { ranges, shippingOption } = leafWithId(ad.categoryId);
  checkText("title", ad.title, ranges.titleLength);
  checkText("description", ad.description, ranges.descriptionLength);
  checkNumber("images", ad.images.length, ranges.images);
  checkNumber("bidMicros", ad.bidMicros, ranges.bidMicros);
  checkNumber("budgets.daily", ad.budgets.daily.limitMicros, ranges.dailyBudgetMicros);
  checkNumber("budgets.total", ad.budgets.total.limitMicros, ranges.totalBudgetMicros);
  if (shippingOption === "MANDATORY" && ad.shippingOptions.length === 0)
    throw new Invalid(2000, "field 'shippingOptions' is missing", "shippingOptions");
  const { priceType, amountCents, originalAmountCents = Infinity } = ad.price;
  if (PRICED_TYPES.includes(priceType) && amountCents === undefined)
    throw new Invalid(2000, "field 'price' is missing", "price.amountCents");
  if ((amountCents ?? 0) >= originalAmountCents)
    throw new Invalid(2001, "price is not below the original price", "price.originalAmountCents");
  return ad;
}
