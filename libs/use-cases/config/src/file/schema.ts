// What a rules file may hold. The ranges repeat the catalog's constraints, so that an editor and a plan know them.

import * as catalog from "@shelfsync/catalog";
import { code, minor, mode, percent, slug, units } from "@shelfsync/catalog";
import { MARKETPLACES } from "@shelfsync/registry";
import { z } from "zod";

const WEEK_SECONDS = 7 * 86_400;
/** As Postgres compares intervals. */
export const YEAR_SECONDS = 360 * 86_400;

const isDistinct =
  <Field extends string>(field: Field) =>
  (items: readonly Record<Field, unknown>[]): boolean =>
    new Set(items.map((item) => item[field])).size === items.length;

const name = code
  .regex(/^\S(.*\S)?$/, "must have no outer spaces")
  .refine((text) => !/\p{Cc}/u.test(text), "must have no tabs or other control characters");
const markup = percent.min(-99).max(1000);
const stockPercent = z.int().min(0).max(100);
const amount = minor.min(1).nullable();

const overrides = {
  stockBuffer: units.nullable(),
  stockPercent: stockPercent.nullable(),
  stockCap: units.nullable(),
  markupPercent: markup.nullable().describe("Takes the place of the markup bands"),
};
const productRule = z.strictObject(overrides).partial();
const ruleOrNone = productRule.nullable().describe("Null deletes the rule");

const rules = z.strictObject({
  ...catalog.accountRules.shape,
  stockPercent,
  priceStepMinor: units.min(1).nullable(),
  crossedOutPercent: percent.positive().max(1000).nullable(),
  minMarginPercent: markup,
  maxStepPercent: z.int().min(1).max(100),
  breakerPercent: stockPercent.nullable().describe("Null switches the breaker off"),
  breakerMinTargets: z.int().min(1).max(100_000),
  reconcileEverySeconds: z.number().min(1).max(YEAR_SECONDS),
  settleTimeSeconds: z.number().min(0).max(WEEK_SECONDS),
  markupBands: z
    .array(catalog.markupBand.extend({ fromMinor: minor.default(0), percent: markup }))
    .max(100)
    .refine(isDistinct("fromMinor"), "two bands start at the same price")
    .describe("The whole ladder"),
  tags: z
    .record(name.regex(/^[^,]*$/, "a tag has no commas"), ruleOrNone)
    .describe("Rules for the products that have a tag"),
  brands: z.record(name, ruleOrNone).describe("Rules for a brand's products. A tag's rule goes first"),
});

const listing = z.strictObject({
  paused: z.boolean(),
  stockMode: mode.nullable(),
  priceMode: mode.nullable(),
  contentMode: mode.nullable(),
  ...overrides,
  priceMinor: amount,
  minPriceMinor: amount,
  maxPriceMinor: amount,
});

const account = z.strictObject({
  marketplace: z.string().describe("Cannot be changed"),
  stockMode: mode,
  priceMode: mode,
  contentMode: mode,
  ...rules.shape,
  mappings: z
    .array(catalog.warehouseMapping)
    .max(1000)
    .refine(isDistinct("warehouse"), "a warehouse feeds only one location of an account")
    .describe("All of the account's"),
  listings: z.record(code, listing.partial()).describe("By offer id. Null follows the other rules"),
});

const warehouse = z.strictObject({
  ...catalog.warehouseTable.row.omit({ id: true }).shape,
  assumeBookedAfterSeconds: z.number().min(0).max(YEAR_SECONDS).nullable(),
  reservationOverdueAfterSeconds: z.number().min(0).max(YEAR_SECONDS),
});

const moment = z.iso
  .datetime({ offset: true, local: true, error: "must be a time such as 2027-07-01T00:00" })
  .describe("In the seller's time zone, unless it has an offset");
const holiday = z.strictObject({ startsAt: moment, endsAt: moment });

const stockPolicy = catalog.tenant.pick({ stockPolicy: true, splitSafety: true }).shape;

const seller = z.strictObject({
  ruleSet: slug.nullable().describe("The seller gets what this set gives, but for what its own entry gives"),
  currency: z.string().describe("Cannot be changed"),
  ...catalog.tenantChange.shape,
  holidays: z
    .array(holiday)
    .max(100)
    .describe("All that are to come or under way. The seller is then off sale"),
  warehouses: z.record(code, warehouse.partial()),
  accounts: z.record(slug, account.partial()),
  sources: z.record(slug, z.record(z.string(), z.json())).describe("Their settings, without secrets"),
});

export const sellerEntry = seller.partial();

const marketplace = z.enum(Object.keys(MARKETPLACES));
const ruleSet = z
  .strictObject({
    ...stockPolicy,
    everyAccount: rules.partial(),
    marketplaces: z.partialRecord(marketplace, rules.partial()).describe("These go before `everyAccount`"),
  })
  .partial();

export const rulesFile = z
  .strictObject({
    ruleSets: z.record(slug, ruleSet.nullable().describe("Null deletes a set that no seller follows")),
    sellers: z.record(slug, sellerEntry),
  })
  .partial()
  .meta({ title: "Shelfsync rules", description: "What the file omits is left alone." });

export const rulesFileSchema = (): object => z.toJSONSchema(rulesFile, { io: "input", target: "draft-7" });

export type RulesFile = z.output<typeof rulesFile>;
export type RuleSet = z.output<typeof ruleSet>;
export type SellerEntry = NonNullable<RulesFile["sellers"]>[string];

type ById<Value> = Readonly<Record<string, Value>>;

/** A field that is left out follows the account's. */
export type ProductRuleSettings = { [Field in keyof typeof overrides]?: number };
export type ListingSettings = z.output<typeof listing>;

export interface AccountSettings extends Omit<z.output<typeof account>, "tags" | "brands" | "listings"> {
  readonly tags: ById<ProductRuleSettings>;
  readonly brands: ById<ProductRuleSettings>;
  /** Only those that were asked for. */
  readonly listings: ById<ListingSettings>;
}

/** A seller's entry with nothing left out. It has no detached accounts. */
export interface SellerSettings extends Required<
  Omit<z.output<typeof seller>, "warehouses" | "accounts" | "sources">
> {
  readonly warehouses: ById<z.output<typeof warehouse>>;
  readonly accounts: ById<AccountSettings>;
  readonly sources: ById<ById<unknown>>;
}
