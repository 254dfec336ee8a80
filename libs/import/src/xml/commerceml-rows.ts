// One CommerceML file on its own, with each offer's total in one warehouse.
import type { CatalogRow, RowSettings } from "../rows";
import type { Item, Part, PriceType } from "./commerceml";
import {
  choosePriceType,
  NO_ARTICLE,
  priceOf,
  SHARED_ARTICLE,
  totalOf,
  variantSkus,
} from "./commerceml-rules";
import type { Warn } from "./values";

export function commerceMlRows(
  parts: readonly Part[],
  { currency, warehouse }: RowSettings,
  priceTypeName: string | undefined,
  warnAt: (line: number) => Warn,
): { rows: CatalogRow[]; notices: string[]; spared: Set<string> } {
  const items = parts.filter((part) => "line" in part);
  const types = new Map<string, PriceType>();
  for (const { prices } of items) for (const { typeId: id = "" } of prices) types.set(id, { id, name: id });
  for (const part of parts) if (part.kind === "price-type") types.set(part.id, part);
  const { type, doubt } =
    priceTypeName === "" ? {} : choosePriceType([...types.values()], priceTypeName, "`columns`");

  // A file may hold the products as well as their offers.
  const products = new Map(items.flatMap((item) => (item.kind === "product" ? [[item.id, item]] : [])));
  const offered = new Set(items.flatMap(({ kind, id }) => (kind === "offer" ? id : [])));
  const articles = new Map(items.flatMap(({ id, article }) => (id && article ? [[id, article]] : [])));
  const articleOf = ({ id, parentId = "" }: Item): string | undefined =>
    articles.get(id) ?? articles.get(parentId);
  const parents = new Set(items.map(({ parentId }) => parentId));
  const distinct = [...new Map(items.map((item) => [item.id, item])).values()];
  const sharers = Map.groupBy(distinct, articleOf);
  const claims = Map.groupBy(
    distinct.flatMap((item) => [...new Set(variantSkus(articleOf(item) ?? "", item))]),
    (sku) => sku,
  );

  function skuOf(item: Item, warn: Warn): string | undefined {
    const article = articleOf(item);
    if (parents.has(item.id)) warn("A product whose variants are listed was skipped", item.texts.title);
    else if (!item.id) warn("An item with no Ид was skipped", item.texts.title);
    else if (!article) warn(NO_ARTICLE, item.texts.title ?? item.id);
    else if (sharers.get(article)?.length === 1) return article;
    else {
      const sku = variantSkus(article, item).find(
        (each) => claims.get(each)?.length === 1 && !sharers.has(each),
      );
      warn(sku ? SHARED_ARTICLE : "An item that cannot be told from others was skipped", sku ?? article);
      return sku;
    }
    return undefined;
  }

  const spared = new Set<string>();
  const rows = items.flatMap((item): CatalogRow[] => {
    if (item.kind === "product" && offered.has(item.id)) return [];
    const warn = warnAt(item.line);
    const sku = skuOf(item, warn);
    const article = articleOf(item) ?? "";
    if (sku === undefined) {
      if (article) for (const each of [article, ...variantSkus(article, item)]) spared.add(each);
      return [];
    }
    for (const [cause, value] of item.warnings) warn(cause, value);
    const { description, brand } = products.get(item.parentId ?? "")?.texts ?? {};
    const texts = { description, brand, ...products.get(item.id)?.texts, ...item.texts };
    const priceMinor = type && priceOf(item, type, currency, warn);
    // With this, the catalog is asked whether it knows the variant by its size or its barcode.
    const sizedSku = sku === article ? item.parentId && variantSkus(article, item)[0] : sku;
    return [{ line: item.line, sku, sizedSku, ...texts, priceMinor, onHand: totalOf(item, warn), warehouse }];
  });
  return { rows, notices: doubt ? [doubt] : [], spared };
}
