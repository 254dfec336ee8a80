// An Ид gets its SKU once, so that no later file can move one item's stock to another's product.

import type { Sql } from "@shelfsync/catalog";
import { NO_ARTICLE, SHARED_ARTICLE, variantSkus, type Item, type Texts, type Warn } from "@shelfsync/import";

import type { SourceKey } from "../../kind";
import { giveSkus, readClaims, readItems, readSkusByBarcode, readStocked } from "./item-queries";

export const PARENT = "A product that has variants is not itself a product here";
export const AWAITS_OFFER = "A new product is added with its first offer";

const STRANDED =
  "This item shares its Артикул and has another SKU, so its stock does not reach the product that is on sale as";

export interface Known {
  /** Deleted if an earlier file has said so of it, or of its product. */
  readonly item: Item;
  readonly article: string | null;
  readonly sku: string;
  /** With those from earlier files. */
  readonly texts: Texts;
}

/** If `offersFollow`, products wait for them, as only they show which products have variants. */
export async function withSkus(
  sql: Sql,
  key: SourceKey,
  items: readonly Item[],
  offersFollow: boolean,
  warnOf: (item: Item) => Warn,
): Promise<Known[]> {
  const stored = new Map(
    (
      await readItems(
        sql,
        key,
        items.map(({ id }) => id),
      )
    ).map((row) => [row.id, row]),
  );
  const fresh = items.flatMap((item) => {
    const row = stored.get(item.id);
    if (row?.sku || row?.isDeleted || item.isDeleted) return [];
    if (!row) warnOf(item)("This Ид was in no file of products or offers. Run a full exchange");
    else if (row.hasVariants) warnOf(item)(PARENT);
    else if (item.kind === "product" && offersFollow) warnOf(item)(AWAITS_OFFER);
    else return { ...row, item };
    return [];
  });

  const barcodes = fresh.flatMap(({ isShared, texts }) => (isShared ? (texts.barcode ?? []) : []));
  const products = barcodes.length > 0 ? await readSkusByBarcode(sql, key, barcodes) : [];
  const byBarcode = new Map<string | undefined, string>(products.map(({ barcode, sku }) => [barcode, sku]));
  const choices = fresh.map(({ item, article, isShared, texts }) => ({
    item,
    article,
    own: isShared ? byBarcode.get(texts.barcode) : (article ?? undefined),
    derived: article ? variantSkus(article, { ...item, texts }) : [],
  }));
  const asked = choices.flatMap(({ own, derived }) => (own ? [own, ...derived] : derived));
  const claims = asked.length > 0 ? await readClaims(sql, key, asked) : [];
  const isHeld = new Map(claims.map((claim) => [claim.sku, claim.isHeld]));

  const given = new Map<string, string>();
  for (const { item, article, own, derived } of choices) {
    const sku = own && !isHeld.get(own) ? own : derived.find((each) => !isHeld.has(each));
    if (sku === undefined) {
      warnOf(item)(
        article ? "Other items have every SKU that this one could have" : NO_ARTICLE,
        item.texts.title,
      );
      continue;
    }
    if (sku !== own) warnOf(item)(SHARED_ARTICLE, sku);
    given.set(item.id, sku);
    isHeld.set(sku, true);
  }
  if (given.size > 0) await giveSkus(sql, key, given);

  const taken = new Set(given.values());
  const known = items.flatMap((item) => {
    const { sku: former, texts = {}, article = null, isDeleted = false } = stored.get(item.id) ?? {};
    const sku = former && !taken.has(former) ? former : given.get(item.id);
    return sku === undefined ? [] : { item: { ...item, isDeleted }, article, sku, texts };
  });
  await warnOfStranded(sql, key, known, given, warnOf);
  return known;
}

/** Where another item feeds that product, the seller is told once, as that item's Ид may be one that 1C no longer sends. */
async function warnOfStranded(
  sql: Sql,
  key: SourceKey,
  known: readonly Known[],
  given: ReadonlyMap<string, string>,
  warnOf: (item: Item) => Warn,
): Promise<void> {
  const sharers = Map.groupBy(
    known.filter(({ item, article, sku }) => article && article !== sku && !item.isDeleted),
    ({ article }) => article ?? "",
  );
  if (sharers.size === 0) return;
  for (const { sku, isHeld } of await readStocked(sql, key, [...sharers.keys()])) {
    const sharer = sharers.get(sku)?.find(({ item }) => !isHeld || given.has(item.id));
    if (sharer) warnOf(sharer.item)(STRANDED, sku);
  }
}
