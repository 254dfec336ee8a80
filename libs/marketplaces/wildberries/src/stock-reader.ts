import {
  isNumericId,
  jsonInteger,
  lenient,
  listOf,
  type LiveStock,
  type StockReader,
  VendorError,
  wireId,
} from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import type { Api } from "./api";

const stocksSchema = z.object({ stocks: listOf(z.object({ chrtId: wireId, amount: lenient(z.int()) })) });

/** The amount of each of up to 1000 sizes in one warehouse, and null where it cannot be read. */
export async function amountsOf(
  api: Api,
  warehouseId: string,
  chrtIds: readonly string[],
): Promise<Map<string, number | null>> {
  const body = { chrtIds: [...new Set(chrtIds)].map(jsonInteger) };
  const call = { group: "marketplace", method: "POST", path: `/api/v3/stocks/${warehouseId}`, body } as const;
  const { items, unreadable } = (await api.read(call, stocksSchema)).stocks;
  // A size that was never set is left out. But a row that names no size may be any of those.
  const amounts = new Map(
    chrtIds.map((chrtId) => [chrtId, unreadable.length > 0 ? null : 0] as [string, number | null]),
  );
  for (const { chrtId, amount } of items)
    amounts.set(chrtId, amount === undefined ? null : Math.max(0, amount));
  return amounts;
}

/** One warehouse that is gone must not hide the others. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof VendorError && error.kind === "refused" && error.code === "NotFound") return;
  throw error;
}

export function createStockReader(api: Api): StockReader {
  return {
    async read(targets) {
      const wellFormed = targets.filter(
        ({ offerId, location }) => isNumericId(offerId) && isNumericId(location),
      );
      const quantities = new Map<string, LiveStock>();
      for (const [warehouseId, ofWarehouse] of Map.groupBy(wellFormed, (target) => target.location)) {
        for (const batch of chunk(ofWarehouse, 1000)) {
          const chrtIds = batch.map((target) => target.offerId);
          const amounts = await amountsOf(api, warehouseId, chrtIds).catch(unlessGone);
          if (!amounts) break;
          for (const { target, offerId } of batch)
            quantities.set(target, { quantity: amounts.get(offerId) ?? null });
        }
      }
      return quantities;
    },
  };
}
