// What each field needs, so that it needs the same by its own route, in an imported file and in a rules file.

import {
  compareProducts,
  readRuleEffects,
  type accountRules,
  type listingTable,
  type productTable,
  type Sql,
} from "@shelfsync/catalog";
import type { z } from "zod";

import { PERMISSIONS, requirePermissions, type Permission, type Permitted } from "./permissions";

/** For whatever decides which product an offer sells, or writes whole products. */
export const WHOLE_PRODUCTS = ["stock", "prices", "content"] as const;

type FieldsOf<Schema extends z.ZodObject> = keyof Schema["shape"];
type Needed<Field extends string> = Readonly<Record<Field, readonly Permission[]>>;

type SettingField =
  | FieldsOf<typeof accountRules>
  | Exclude<FieldsOf<typeof listingTable.item>, "account" | "offerId">
  | "detached"
  | "markupBands"
  | "mappings";

/** Of an account, a listing, or a rule for a tag or a brand. Loosening a guard approves all that it would have held. */
const SETTINGS: Needed<SettingField> = {
  stockBuffer: ["settings"],
  stockPercent: ["settings"],
  stockCap: ["settings"],
  paused: ["settings"],
  detached: ["settings"],
  mappings: ["settings"],
  reconcileEverySeconds: ["settings"],
  settleTimeSeconds: ["settings"],
  stockMode: ["settings", "stock"],
  priceMode: ["settings", "prices"],
  contentMode: ["settings", "content"],
  currency: ["prices"],
  markupPercent: ["prices"],
  markupBands: ["prices"],
  priceMinor: ["prices"],
  minPriceMinor: ["prices"],
  maxPriceMinor: ["prices"],
  priceStepMinor: ["prices"],
  priceEndingMinor: ["prices"],
  crossedOutPercent: ["prices"],
  minMarginPercent: ["prices", "approve"],
  floorRequired: ["prices", "approve"],
  maxStepPercent: ["prices", "approve"],
  breakerPercent: ["settings", "approve"],
  breakerMinTargets: ["settings", "approve"],
  contentLanguage: ["content"],
  contentTerms: ["content"],
  sku: WHOLE_PRODUCTS,
  priceTarget: WHOLE_PRODUCTS,
};

const PRODUCTS: Needed<Exclude<FieldsOf<typeof productTable.item>, "sku">> = {
  listPriceMinor: ["prices"],
  costMinor: ["prices"],
  maxPriceMinor: ["prices"],
  title: ["content"],
  description: ["content"],
  brand: ["content"],
  tags: ["content"],
  barcode: ["content"],
  lengthMm: ["content"],
  widthMm: ["content"],
  heightMm: ["content"],
  weightGrams: ["content"],
  photos: ["content"],
  attributes: ["content"],
};

/** A field that is not listed needs everything. */
const neededFor = (needed: Needed<string>, field: string): readonly Permission[] =>
  needed[field] ?? PERMISSIONS;

export const permissionsOfSetting = (field: string): readonly Permission[] => neededFor(SETTINGS, field);

/** The fields that any of these items gives, apart from those that name its row. */
export function fieldsGiven(items: readonly object[], key: readonly string[] = []): string[] {
  const given = items.flatMap((item) => Object.entries(item).filter(([, value]) => value !== undefined));
  return [...new Set(given.map(([field]) => field))].filter((field) => !key.includes(field));
}

export function requireSettings(caller: Permitted, fields: readonly string[]): void {
  for (const field of fields) requirePermissions(caller, permissionsOfSetting(field), `Setting \`${field}\``);
}

/** Refuses a caller that may not set these fields of a product. */
export async function requireProductEdits(
  sql: Sql,
  caller: Permitted,
  tenantId: string,
  fields: readonly string[],
): Promise<void> {
  for (const field of fields) requirePermissions(caller, neededFor(PRODUCTS, field), `Setting \`${field}\``);

  // A label moves a product into a rule, or out of one.
  if (fields.includes("tags") || fields.includes("brand"))
    for (const { kind, onPrices, onStock } of await readRuleEffects(sql, tenantId)) {
      const field = kind === "tag" ? "tags" : "brand";
      if (!fields.includes(field)) continue;
      const what = `This seller has rules by ${kind}, so setting \`${field}\``;
      if (onPrices) requirePermissions(caller, ["prices"], what);
      if (onStock) requirePermissions(caller, ["settings"], what);
    }
}

/** Refuses a caller that may not set these fields, or add those of these products that are new. */
export async function requireProductFields(
  sql: Sql,
  caller: Permitted,
  tenantId: string,
  products: readonly { readonly sku: string }[],
): Promise<void> {
  await requireProductEdits(sql, caller, tenantId, fieldsGiven(products, ["sku"]));
  if (caller.permissions.includes("content")) return;
  const keys = products.map(({ sku }) => ({ sku }));
  const stored = new Set((await compareProducts(sql, tenantId, keys)).map(({ sku }) => sku));
  const added = keys.find(({ sku }) => !stored.has(sku));
  if (added) requirePermissions(caller, ["content"], `There is no product ${added.sku}, and adding one`);
}

/** What a seller pays for its goods is shown only to those who may set prices. */
export const seesCosts = ({ permissions }: Permitted): boolean => permissions.includes("prices");
