// From one snapshot of the catalog to the records that it implies. Pure.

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
  stockTargetKey,
  type StockedPart,
  type StockLevel,
  type StockRules,
} from "@shelfsync/domain";
import type { AccountRecord, DesiredStockRecord, InventoryRecord } from "@shelfsync/events";

/** A reason to look at a SKU. */
export interface SkuChange extends SkuKey {
  readonly cause: string;
  readonly changedAtMs: number;
}

export interface SkuRecords {
  readonly inventory: readonly InventoryRecord[];
  readonly stock: readonly DesiredStockRecord[];
}

export function skuRecords(snapshot: CatalogSnapshot, looks: readonly SkuChange[]): SkuRecords {
  const tenants = new Map(snapshot.tenants.map((tenant) => [tenant.tenantId, tenant]));
  const looksBySku = new Map(looks.map((look) => [`${look.tenantId}/${look.sku}`, look]));
  const subjects = snapshot.products.flatMap((product) => {
    const tenant = tenants.get(product.tenantId);
    // A bundle may be here for the sake of a part.
    const look = [product, ...(product.parts ?? [])]
      .map(({ sku }) => looksBySku.get(`${product.tenantId}/${sku}`))
      .find(Boolean);
    return tenant && look ? [{ tenant, product, look }] : [];
  });
  return { inventory: subjects.map(inventoryRecord), stock: subjects.flatMap(stockRecords) };
}

export function accountRecords({ version, accounts }: TenantState): AccountRecord[] {
  return accounts.map(
    ({ tenantId, account, marketplace, sandbox, stockMode, priceMode, contentMode, detached }) => ({
      tenantId,
      account,
      version,
      marketplace,
      sandbox,
      stockMode,
      priceMode,
      contentMode,
      retired: detached !== null,
    }),
  );
}

interface Subject {
  readonly tenant: TenantState;
  readonly product: ProductState;
  readonly look: SkuChange;
}

function inventoryRecord({ tenant, product, look }: Subject): InventoryRecord {
  const { parts } = product;
  const listed = ({ levels }: Pick<StockedPart, "levels">): StockLevel[] =>
    levels.filter(({ missing, reserved }) => !missing || reserved > 0);
  return {
    tenantId: product.tenantId,
    sku: product.sku,
    version: tenant.version,
    retired: !product.exists,
    bundle: parts !== null,
    warehouses: parts
      ? [...new Set(parts.flatMap((part) => listed(part).map((level) => level.warehouse)))].map(
          (warehouse) => ({
            warehouse,
            onHand: 0,
            reserved: 0,
            available: availableItems(parts, [warehouse]),
          }),
        )
      : listed(product).map(({ warehouse, onHand, reserved }) => ({
          warehouse,
          onHand,
          reserved,
          available: onHand - reserved,
        })),
    listPriceMinor: product.listPriceMinor,
    currency: tenant.currency,
    changedAt: look.changedAtMs,
  };
}

export function partsOf({ sku, parts, levels }: ProductState): readonly StockedPart[] {
  return parts ?? [{ sku, unitsPerItem: 1, levels }];
}

export const targetKey = ({
  tenantId,
  account,
  target,
}: Pick<StoredShare, "tenantId" | "account" | "target">): string => `${tenantId}/${account}/${target}`;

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
    // A zero keeps its own reason, which the breaker goes by.
    const reason = record.quantity === 0 ? record.reason : quantity > 0 ? "share" : "shared-out";
    return { ...record, quantity, reason, shareId: share.writtenAtMs };
  });
}

function stockRecords({ tenant, product, look }: Subject): DesiredStockRecord[] {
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
          ...desiredStock({ parts, warehouses, ...stockSettings(account, offer) }),
          orderSequence: offer.orderSequence,
          shareId: null,
          cause: look.cause,
          changedAt: look.changedAtMs,
        })),
      ),
  );
}

function stockSettings(
  account: AccountState,
  offer: OfferState,
): Omit<Parameters<typeof desiredStock>[0], "parts" | "warehouses"> {
  return {
    listing: offer.listing,
    offSale: account.offSale,
    detached: account.detached,
    mode: offer.stockMode ?? account.stockMode,
    rules: stockRulesOf(account, offer),
  };
}

export function stockRulesOf(account: AccountState, offer: OfferState): StockRules {
  return {
    buffer: offer.stockBuffer ?? account.stockBuffer,
    percent: offer.stockPercent ?? account.stockPercent,
    cap: offer.stockCap ?? account.stockCap,
  };
}
