import { countBy } from "es-toolkit";

import { ok, type Call, type Reply } from "../core/call";
import { itemsOf, type Item } from "./goods";
import { idOf, metaOf, moscowTime, page, readFilter, readMoscowTime, type Company } from "./wire";

export const listStores = (company: Company, call: Call): Reply =>
  page(call, company.row.locations, ({ name }) => {
    const id = idOf(company, "store", name);
    return { meta: metaOf("store", id), id, name, archived: false };
  });

export const listCurrencies = (company: Company, call: Call): Reply =>
  page(call, company.behaviour.currencies, (isoCode) => {
    const id = idOf(company, "currency", isoCode);
    const isDefault = isoCode === company.behaviour.currencies[0];
    return { meta: metaOf("currency", id), id, name: isoCode, isoCode, archived: false, default: isDefault };
  });

function describePriceType(company: Company, name: string): object {
  const id = idOf(company, "pricetype", name);
  return { meta: metaOf("pricetype", id, "context/companysettings"), id, name, externalCode: id };
}

export const listPriceTypes = (company: Company): Reply =>
  ok(company.behaviour.priceTypes.map((name) => describePriceType(company, name)));

/** The endpoint without stock, which is to replace the older one. */
export function listAssortment(company: Company, call: Call): Reply {
  const filter = readFilter(call, ["id=", "type=", "archived=", "updated>=", "updated<="]);
  const [fromMs = -Infinity] = (filter.get("updated>=") ?? []).map(readMoscowTime);
  const [toMs = Infinity] = (filter.get("updated<=") ?? []).map(readMoscowTime);
  const all = [...itemsOf(company).rows.values()].filter(({ deleted }) => !deleted);
  const variantCounts = countBy(all, ({ parent }) => parent ?? "");
  const chosen = all.filter(
    ({ id, type = "product", archived = false, updatedMs }) =>
      (filter.get("archived=") ?? ["false"]).includes(String(archived)) &&
      (filter.get("id=")?.includes(id) ?? true) &&
      (filter.get("type=")?.includes(type) ?? true) &&
      updatedMs >= fromMs &&
      updatedMs <= toMs,
  );
  return page(call, chosen, (item) => describeItem(company, item, variantCounts[item.key] ?? 0));
}

function describeItem(company: Company, item: Item, variantsCount: number): object {
  const { id, type = "product", name, archived = false } = item;
  const parent = item.parent === undefined ? undefined : itemsOf(company).rows.get(item.parent);
  // A variant with no prices of its own shows its product's.
  const priced = parent && Object.keys(item.prices ?? {}).length === 0 ? parent : item;
  const currency = priced.currency ?? company.behaviour.currencies[0] ?? "";
  return {
    meta: metaOf(type, id),
    id,
    accountId: idOf(company, "account", ""),
    updated: moscowTime(item.updatedMs),
    name,
    code: item.code ?? undefined,
    article: item.article ?? undefined,
    externalCode: id.slice(0, 8),
    archived,
    salePrices: company.behaviour.priceTypes.map((priceType) => ({
      value: priced.prices?.[priceType] ?? 0,
      currency: { meta: metaOf("currency", idOf(company, "currency", currency)) },
      priceType: describePriceType(company, priceType),
    })),
    ...(type === "product" && { variantsCount }),
    ...(parent && { product: { meta: metaOf("product", parent.id) } }),
  };
}
