// The short stock reports, which come whole and name items and stores by id.
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { ok, type Call, type Reply } from "../core/call";
import { DAY_MS } from "../core/time";
import { itemsOf, NO_STORE, type Item } from "./goods";
import { failure, idOf, parseQuery, readFilter, readMoscowTime, type Company } from "./wire";

const reportQuery = z.object({
  stockType: z.enum(["stock", "freeStock", "quantity", "reserve", "inTransit"]).default("stock"),
  include: z.literal("zeroLines").optional(),
  changedSince: z.string().transform(readMoscowTime).optional(),
  withRecalculate: z.stringbool().default(false),
});

function amountOf(item: Item, store: string, type: z.infer<typeof reportQuery>["stockType"]): number {
  if (item.archived === true || item.deleted === true) return 0;
  const [stock, reserve] = [item.stock?.[store] ?? 0, item.reserve?.[store] ?? 0];
  return { stock, reserve, freeStock: stock - reserve, quantity: stock - reserve, inTransit: 0 }[type];
}

export function reportStock(company: Company, call: Call, byStore: boolean): Reply {
  if (!company.behaviour.seesStock)
    return failure(403, 1016, "Доступ запрещен: у вас нет прав на просмотр данного объекта");
  const { stockType, include, changedSince: sinceMs, withRecalculate } = parseQuery(reportQuery, call);
  if (sinceMs !== undefined && (sinceMs > company.now() || sinceMs < company.now() - DAY_MS))
    return failure(400, 1040, "Неверно заданы параметры запроса: changedSince");
  const filter = readFilter(call, ["assortmentId=", "storeId="]);
  const [ids, storeIds] = (["assortmentId=", "storeId="] as const).map((name) =>
    filter.get(name)?.flatMap((list) => list.split(",")),
  );
  const storeIdOf = (store: string): string | null =>
    store === NO_STORE ? null : idOf(company, "store", store);

  function rowsOf(item: Item): { storeId?: string | null; amount: number | null }[] {
    // Only a report of changes is said to tell of what is gone.
    if ((item.archived === true || item.deleted === true) && sinceMs === undefined) return [];
    if (item.type === "bundle" || item.type === "service") return [];
    if (item.recalculating && !(byStore && withRecalculate)) return [];
    const stores = Object.keys(item.movedMs).filter(
      (store) =>
        (store !== NO_STORE || stockType !== "stock") && (storeIds?.includes(storeIdOf(store) ?? "") ?? true),
    );
    const moved = stores.filter((store) => (item.movedMs[store] ?? 0) >= (sinceMs ?? 0));
    if (!byStore)
      return moved.length === 0
        ? []
        : [{ amount: sumBy(stores, (store) => amountOf(item, store, stockType)) }];
    return moved.map((store) => ({
      storeId: storeIdOf(store),
      amount: item.recalculating ? null : amountOf(item, store, stockType),
    }));
  }

  const items = [...itemsOf(company).rows.values()].filter(({ id }) => ids?.includes(id) ?? true);
  return ok(
    call
      .surviving(items, ({ key }) => key)
      .flatMap((item) =>
        rowsOf(item)
          .filter(({ amount }) => amount !== 0 || include !== undefined || sinceMs !== undefined)
          .map(({ storeId, amount }) => ({ assortmentId: item.id, storeId, [stockType]: amount })),
      ),
  );
}
