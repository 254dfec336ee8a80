import { lenient, listOf, type LiveStock, type StockReader, wireId } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import { type Api, pagedSchema, pages } from "./api";
import { rejectMalformed } from "./stock-target";

const PATH = "/v2/product/info/stocks-by-warehouse/fbs";
const MAX_ITEMS = 1000;

const rowSchema = z.object({
  offer_id: z.string(),
  warehouse_id: lenient(wireId),
  free_stock: lenient(z.int()),
  present: lenient(z.int()),
  reserved: lenient(z.int()),
});
const stocksSchema = pagedSchema.extend({ products: listOf(rowSchema) });

type Row = z.infer<typeof rowSchema>;

export function stockPages(
  api: Api,
  offerIds: readonly string[],
): AsyncGenerator<z.infer<typeof stocksSchema>, undefined> {
  return pages(api, PATH, { offer_id: offerIds, limit: MAX_ITEMS }, stocksSchema);
}

/** `present` counts reserved units too, so it never compares with what we wrote. Undefined if the row does not say. */
export function freeUnits({ warehouse_id, free_stock, present, reserved }: Row): number | undefined {
  const free =
    free_stock ?? (present === undefined || reserved === undefined ? undefined : present - reserved);
  return warehouse_id === undefined || free === undefined ? undefined : Math.max(0, free);
}

/** An offer has a row for each of its SKUs in a warehouse. A row that names no warehouse may be this one's. */
function stockAt(location: string, ofOffer: readonly Row[]): LiveStock | undefined {
  const counts = ofOffer.filter((row) => (row.warehouse_id ?? location) === location).map(freeUnits);
  if (counts.length === 0) return undefined;
  return { quantity: counts.every((count) => count !== undefined) ? counts.reduce((a, b) => a + b) : null };
}

export function createStockReader(api: Api): StockReader {
  return {
    async read(targets) {
      const wellFormed = targets.filter((target) => !rejectMalformed(target));
      const rows: Row[] = [];
      for (const offerIds of chunk([...new Set(wellFormed.map((target) => target.offerId))], MAX_ITEMS)) {
        for await (const { products } of stockPages(api, offerIds)) rows.push(...products.items);
      }
      const byOffer = Map.groupBy(rows, (row) => row.offer_id);
      return new Map(
        wellFormed.flatMap(({ target, offerId, location }) => {
          const stock = stockAt(location, byOffer.get(offerId) ?? []);
          return stock ? [[target, stock]] : [];
        }),
      );
    },
  };
}
