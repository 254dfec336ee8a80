import {
  databaseNow,
  readRivalSkus,
  readShares,
  readStockState,
  replaceShares,
  skuKey,
  wakeForShares,
  type CatalogSnapshot,
  type Sql,
  type StoredShare,
} from "@shelfsync/catalog";
import { linkedGroups } from "@shelfsync/domain";
import { accountKey, type DesiredStockRecord } from "@shelfsync/events";
import {
  partsOf,
  readTargetFacts,
  skuRecords,
  targetKey,
  withShares,
  type SkuChange,
} from "@shelfsync/ledger";
import { MARKETPLACES_WITH_ORDERS } from "@shelfsync/registry";

import { planShares, type Contender } from "./plan";

/**
 * Moves on the shares of these SKUs and their rivals, and gives the stock records that may have changed. It runs in the snapshot's
 * transaction, whose lock keeps any other replica off the same shares. A marketplace with no orders always mirrors.
 */
export async function splitStock(
  transaction: Sql,
  ofChanges: CatalogSnapshot,
  changes: readonly SkuChange[],
): Promise<readonly DesiredStockRecord[]> {
  const tenantIds = new Set(changes.map((change) => change.tenantId));
  // Only bundles make rivals of different SKUs.
  const hasBundles = ofChanges.products.some(({ tenantId, parts }) => parts && tenantIds.has(tenantId));
  const rivals = hasBundles ? await readRivalSkus(transaction, changes) : changes;
  const nowMs = (await databaseNow(transaction)).getTime();
  const snapshot = hasBundles ? await readStockState(transaction, [...tenantIds], rivals) : ofChanges;
  const stored = await readShares(transaction, rivals);
  // Those that would be published when mirroring keep their own cause.
  const causes = new Map(skuRecords(snapshot, changes).stock.map((record) => [targetKey(record), record]));
  const { stock } = skuRecords(
    snapshot,
    rivals.map((key) => ({ ...key, cause: "shares", changedAtMs: nowMs })),
  );
  const records = stock.map((record) => causes.get(targetKey(record)) ?? record);

  const contenders = await readContenders(
    transaction,
    snapshot,
    stored,
    records.filter(({ marketplace }) => marketplace in MARKETPLACES_WITH_ORDERS),
  );
  const safeties = new Map(snapshot.tenants.map(({ tenantId, splitSafety }) => [tenantId, splitSafety]));
  const plans = linkedGroups(contenders, ({ record, parts }) =>
    parts.map(({ sku }) => skuKey({ ...record, sku })),
  ).flatMap((group) => {
    const safety = safeties.get(group[0]?.record.tenantId ?? "") ?? null;
    return safety === null ? [] : [planShares(group, safety, nowMs)];
  });
  const shares = plans.flatMap((plan) => plan.shares);
  if (stored.length + shares.length > 0) await replaceShares(transaction, rivals, shares);
  const reviews = plans.flatMap((plan) => plan.wakeup ?? []);
  if (reviews.length > 0) await wakeForShares(transaction, reviews);
  const hadShare = new Set(contenders.filter(({ share }) => share).map(({ record }) => record.target));
  return withShares(records, shares).filter(
    (record) => causes.has(targetKey(record)) || record.shareId !== null || hadShare.has(record.target),
  );
}

async function readContenders(
  sql: Sql,
  snapshot: CatalogSnapshot,
  stored: readonly StoredShare[],
  records: readonly DesiredStockRecord[],
): Promise<Contender[]> {
  const products = new Map(snapshot.products.map((product) => [skuKey(product), product]));
  const accounts = new Map(
    snapshot.tenants.flatMap((tenant) => tenant.accounts).map((account) => [accountKey(account), account]),
  );
  const shares = new Map(stored.map((share) => [`${targetKey(share)}/${share.sku}`, share]));
  const known = records.flatMap((record) => {
    const product = products.get(skuKey(record));
    const offer = product?.offers.find(
      ({ account, offerId }) => account === record.account && offerId === record.offerId,
    );
    const mapped = accounts
      .get(accountKey(record))
      ?.locations.find(({ location }) => location === record.location);
    if (!product || !offer || !mapped) return [];
    const share = shares.get(`${targetKey(record)}/${record.sku}`) ?? null;
    return [
      { record, share, parts: partsOf(product), warehouses: mapped.warehouses, lastSaleId: offer.lastSaleId },
    ];
  });
  const facts = await readTargetFacts(
    sql,
    known.map(({ record, share, lastSaleId }) => ({
      ...record,
      lastSaleId,
      seenSaleId: share?.lastSaleId ?? lastSaleId,
      shareId: share?.writtenAtMs ?? null,
    })),
  );
  return known.flatMap((each, index) => (facts[index] ? [{ ...each, facts: facts[index] }] : []));
}
