// What each target of a SKU should show, from the same functions that the bridge uses. Pure.

import {
  mode,
  type CatalogSnapshot,
  type PriceState,
  type SkuKey,
  type SkuOverview,
  type StoredShare,
} from "@shelfsync/catalog";
import { priceTargets, skuRecords, stockRulesOf, targetKey, withShares } from "@shelfsync/ledger";
import { marketplaceNamed, MARKETPLACES } from "@shelfsync/registry";
import { z } from "zod";

import { priceSteps, shareStep, step, stockOrigins, stockSteps } from "./steps";

export const plan = z.object({
  kind: z.enum(["stock", "price", "content"]),
  account: z.string(),
  marketplace: z.string(),
  offerId: z.string(),
  target: z.string(),
  mode,
  steps: z.array(step),
  value: z.int().optional().describe("The units or minor units that it should show"),
  currency: z.string().optional(),
});
export type Plan = z.infer<typeof plan>;

const accountNamed = ({ tenants }: CatalogSnapshot, name: string) =>
  tenants[0]?.accounts.find(({ account }) => account === name);

export function stockPlans(
  key: SkuKey,
  snapshot: CatalogSnapshot,
  shares: readonly StoredShare[],
  holidayEnds: ReadonlyMap<string, Date>,
): Plan[] {
  const product = snapshot.products.find(({ sku }) => sku === key.sku);
  if (!product) return [];
  const { stock } = skuRecords(snapshot, [{ ...key, cause: "", changedAtMs: 0 }]);
  return withShares(stock, shares).flatMap((record) => {
    const account = accountNamed(snapshot, record.account);
    const offer = product.offers.find(
      (each) => each.account === record.account && each.offerId === record.offerId,
    );
    if (!account || !offer) return [];
    const location = account.locations.find((each) => each.location === record.location);
    const rules = stockRulesOf(account, product, offer);
    const steps = stockSteps(
      record,
      location?.warehouses ?? [],
      rules,
      stockOrigins(account, product, offer),
      holidayEnds.get(record.account),
    );
    const share = shares.find((each) => targetKey(each) === targetKey(record));
    if (share && record.mode === "live") steps.push(shareStep(share, shares));
    return { ...record, kind: "stock", mode: mode.parse(record.mode), value: record.quantity, steps };
  });
}

export function pricePlans(sku: string, state: PriceState): Plan[] {
  return priceTargets(state, MARKETPLACES).flatMap((target) => {
    const account = state.accounts.find((each) => each.account === target.account);
    const listing = state.targets
      .find((each) => each.account === target.account && each.target === target.target)
      ?.listings.find((each) => each.sku === sku);
    if (!account || !listing) return [];
    const steps = priceSteps(target, listing, account);
    const { offerId } = listing;
    return {
      ...target,
      kind: "price",
      offerId,
      mode: mode.parse(target.mode),
      value: target.priceMinor,
      steps,
    };
  });
}

export function contentPlans(listings: SkuOverview["listings"], snapshot: CatalogSnapshot): Plan[] {
  return listings.flatMap(({ account: name, offerId, contentMode, provisionalSince }) => {
    const account = accountNamed(snapshot, name);
    if (!account || account.detached || !marketplaceNamed(account.marketplace).renderContent) return [];
    const effectiveMode = provisionalSince ? "unmanaged" : (contentMode ?? account.contentMode);
    return { ...account, kind: "content", offerId, target: offerId, mode: effectiveMode, steps: [] };
  });
}
