// From one snapshot of the catalog to the records that the bridge publishes. Pure.
// Next: `desiredStock` in libs/domain, the rule for the quantity of one target.

import type {
  AccountState,
  CatalogSnapshot,
  OfferState,
  ProductState,
  SkuKey,
  StoredShare,
  TenantState,
} from "@shelfsync/catalog";
import {
  availableItems,
  desiredStock,
  productOverrides,
  stockTargetKey,
  type ProductLabels,
  type StockedPart,
  type StockLevel,
  type StockRules,
} from "@shelfsync/domain";
import type { AccountRecord, DesiredStockRecord, InventoryRecord } from "@shelfsync/events";
import { pick, uniq } from "es-toolkit";

/** Why a SKU is published again. */
export interface SkuChange extends SkuKey {
  readonly cause: string;
  readonly changedAtMs: number;
}

export interface SkuRecords {
  readonly inventory: readonly InventoryRecord[];
  readonly stock: readonly DesiredStockRecord[];
}

interface ChangedProduct {
  readonly tenant: TenantState;
  readonly product: ProductState;
  readonly change: SkuChange;
}

export function skuRecords(snapshot: CatalogSnapshot, changes: readonly SkuChange[]): SkuRecords {
  const tenants = new Map(snapshot.tenants.map((tenant) => [tenant.tenantId, tenant]));
  const changesBySku = new Map(changes.map((change) => [`${change.tenantId}/${change.sku}`, change]));
  const changed = snapshot.products.flatMap((product) => {
    const tenant = tenants.get(product.tenantId);
    // A bundle may be here because one of its parts has changed.
    const change = [product, ...(product.parts ?? [])]
      .map(({ sku }) => changesBySku.get(`${product.tenantId}/${sku}`))
      .find(Boolean);
    return tenant && change ? [{ tenant, product, change }] : [];
  });
  return { inventory: changed.map(inventoryRecord), stock: changed.flatMap(stockRecords) };
}

/** One for each target: each of the product's offers, at each of its account's locations. */
function stockRecords({ tenant, product, change }: ChangedProduct): DesiredStockRecord[] {
  const parts = partsOf(product);
  return tenant.accounts.flatMap((account) =>
    product.offers
      .filter((offer) => offer.account === account.account)
      .flatMap((offer) =>
        account.locations.map(({ location, warehouses }) => ({
          tenantId: product.tenantId,
          account: account.account,
          target: stockTargetKey(location, offer.offerId),
          version: tenant.version,
          marketplace: account.marketplace,
          sku: product.sku,
          offerId: offer.offerId,
          location,
          ...desiredStock({
            parts,
            warehouses,
            listing: offer.listing,
            provisional: offer.provisional,
            offSale: account.offSale,
            detached: account.detached,
            mode: offer.stockMode ?? account.stockMode,
            rules: stockRulesOf(account, product, offer),
          }),
          orderSequence: offer.orderSequence,
          shareId: null,
          cause: change.cause,
          changedAt: change.changedAtMs,
        })),
      ),
  );
}

/** An offer's own rules override those for its product's tags and brand, and those its account's. */
export function stockRulesOf(account: AccountState, product: ProductLabels, offer: OfferState): StockRules {
  const { stockBuffer, stockPercent, stockCap } = productOverrides(product, account.productRules);
  const { buffer, percent, cap } = account.stockRules;
  return {
    buffer: stockBuffer?.stockBuffer ?? buffer,
    percent: stockPercent?.stockPercent ?? percent,
    cap: stockCap?.stockCap ?? cap,
    ...offer.stockRules,
  };
}

function inventoryRecord({ tenant, product, change }: ChangedProduct): InventoryRecord {
  return {
    tenantId: product.tenantId,
    sku: product.sku,
    version: tenant.version,
    retired: !product.exists,
    bundle: product.parts !== null,
    warehouses: stockByWarehouse(product),
    listPriceMinor: product.listPriceMinor,
    currency: tenant.currency,
    changedAt: change.changedAtMs,
  };
}

function stockByWarehouse({ parts, levels }: ProductState): InventoryRecord["warehouses"] {
  const isListed = ({ missing, reserved }: StockLevel): boolean => !missing || reserved > 0;
  if (!parts)
    return levels.filter(isListed).map(({ warehouse, onHand, reserved }) => ({
      warehouse,
      onHand,
      reserved,
      available: onHand - reserved,
    }));
  // A bundle has no units of its own.
  const warehouses = uniq(
    parts.flatMap((part) => part.levels.filter(isListed).map((level) => level.warehouse)),
  );
  return warehouses.map((warehouse) => ({
    warehouse,
    onHand: 0,
    reserved: 0,
    available: availableItems(parts, [warehouse]),
  }));
}

export function partsOf({ sku, parts, levels }: ProductState): readonly StockedPart[] {
  return parts ?? [{ sku, unitsPerItem: 1, levels }];
}

export const targetKey = (key: Pick<StoredShare, "tenantId" | "account" | "target">): string =>
  `${key.tenantId}/${key.account}/${key.target}`;

/** Puts each live target's share, if it has one, in the place of the whole stock. */
export function withShares(
  records: readonly DesiredStockRecord[],
  shares: readonly StoredShare[],
): readonly DesiredStockRecord[] {
  if (shares.length === 0) return records;
  const byTarget = new Map(shares.map((share) => [targetKey(share), share]));
  return records.map((record) => {
    const share = byTarget.get(targetKey(record));
    if (share?.sku !== record.sku || record.mode !== "live") return record;
    const quantity = Math.min(share.quantity, record.quantity);
    // A zero keeps its own reason, which the breaker goes by, and so does a figure that may only fall.
    const keepsReason = record.quantity === 0 || (quantity > 0 && record.reason === "falls-only");
    const reason = keepsReason ? record.reason : quantity > 0 ? "share" : "shared-out";
    return { ...record, quantity, reason, shareId: share.writtenAtMs };
  });
}

export function accountRecords({ version, accounts }: TenantState): AccountRecord[] {
  return accounts.map((account) => ({
    ...pick(account, [
      "tenantId",
      "account",
      "marketplace",
      "sandbox",
      "stockMode",
      "priceMode",
      "contentMode",
    ]),
    version,
    retired: account.detached !== null,
  }));
}
