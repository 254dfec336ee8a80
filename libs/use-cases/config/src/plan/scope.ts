// Which accounts and products a proposal can touch, so that the rest need not be read.

import type { Sql } from "@shelfsync/catalog";
import type { ProductLabels } from "@shelfsync/domain";

import type { AccountSettings, SellerSettings } from "../file/schema";
import type { SellerProposal } from "../run";
import { child, differences } from "../tree";
import { readSkusOf, type Scope } from "./queries";

/** One half of a seller's plan: its stock, or its prices. */
export interface Pass<Effect> {
  readonly scope: Scope;
  add(skus: readonly string[]): Promise<void>;
  hasEffect(account: string): boolean;
  /** Once every chunk has been added. */
  effect(account: string, count: number): Promise<Effect>;
}

type Half = "stock" | "prices";

/** A setting that is in neither list can touch both, so a new one is slow until it is listed, and never missed. */
const NO_EFFECT = [
  "contentMode",
  "contentLanguage",
  "contentTerms",
  "reconcileEverySeconds",
  "settleTimeSeconds",
  "breakerPercent",
  "breakerMinTargets",
];
const ONLY: Record<Half, readonly string[]> = {
  stock: ["stockMode", "stockBuffer", "stockPercent", "stockCap", "mappings", "paused"],
  prices: [
    "priceMode",
    "currency",
    "markupBands",
    "markupPercent",
    "priceStepMinor",
    "priceEndingMinor",
    "crossedOutPercent",
    "minMarginPercent",
    "floorRequired",
    "maxStepPercent",
    "priceMinor",
    "minPriceMinor",
    "maxPriceMinor",
  ],
};

export async function scopeOf(
  sql: Sql,
  { tenantId, before, after }: SellerProposal,
  half: Half,
  touchesAll = false,
): Promise<Scope> {
  const ignored = [...NO_EFFECT, ...ONLY[half === "stock" ? "prices" : "stock"]];
  const accounts = new Set(touchesAll ? Object.keys(after.accounts) : []);
  const [tags, brands] = [new Set<string>(), new Set<string>()];
  const listings = [];
  let isWhole = touchesAll;
  for (const { path } of differences({ accounts: before.accounts }, { accounts: after.accounts })) {
    // A rule's or a listing's field comes after its name.
    const [, account = "", group = "", name = "", field = group] = path;
    if (ignored.includes(field)) continue;
    accounts.add(account);
    if (group === "tags") tags.add(name);
    else if (group === "brands") brands.add(name);
    else if (group === "listings") listings.push({ account, offerId: name });
    else isWhole = true;
  }
  if (isWhole) return { tenantId, accounts, only: null };
  return { tenantId, accounts, only: { tags, brands, skus: await readSkusOf(sql, tenantId, listings) } };
}

export const isInScope = ({ only }: Scope, { sku, tags, brand }: ProductLabels & { sku: string }): boolean =>
  !only || only.skus.has(sku) || only.brands.has(brand ?? "") || tags.some((tag) => only.tags.has(tag));

export function settingsOf(seller: SellerSettings, account: string): AccountSettings {
  const settings = child(seller.accounts, account);
  if (!settings) throw new Error(`The proposal has no account ${account}`);
  return settings;
}
