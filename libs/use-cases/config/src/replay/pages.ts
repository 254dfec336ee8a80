// Reads a seller's products a page at a time, with no transaction, so a replay's memory does not grow with the catalog.

import {
  readRivalSkus,
  readStockState,
  type CatalogSnapshot,
  type ProductState,
  type Sql,
} from "@shelfsync/catalog";
import { linkedGroups, SALES_MEMORY_MS } from "@shelfsync/domain";
import { partsOf } from "@shelfsync/ledger";

import { readShelfRecord, readSkusAfter, type Period, type ShelfRecord } from "./queries";

const PAGE_SKUS = 100;

export interface Page {
  readonly snapshot: CatalogSnapshot;
  /** The products that share parts, each with the record of its shelves. */
  readonly groups: readonly { readonly products: readonly ProductState[]; readonly shelves: ShelfRecord }[];
}

export async function* readPages(sql: Sql, tenantId: string, { fromMs }: Period): AsyncGenerator<Page> {
  /** Taken along by an earlier page, because they share parts with its products. */
  const ahead = new Set<string>();
  for (let after = ""; ;) {
    const skus = await readSkusAfter(sql, tenantId, after, PAGE_SKUS);
    if (skus.length === 0) return;
    after = skus.at(-1) ?? after;
    const due = new Set(skus.filter((sku) => !ahead.delete(sku)));
    const keys = await readRivalSkus(
      sql,
      [...due].map((sku) => ({ tenantId, sku })),
    );
    const all = keys.map(({ sku }) => sku);
    for (const sku of all) if (!due.has(sku)) ahead.add(sku);

    const snapshot = await readStockState(sql, [tenantId], keys);
    // A split goes by the sales before the period too.
    const record = await readShelfRecord(sql, tenantId, all, fromMs - SALES_MEMORY_MS);
    const levels = Map.groupBy(record.levels, ({ sku }) => sku);
    const changes = Map.groupBy(record.changes, ({ sku }) => sku);
    const groups = linkedGroups(snapshot.products, (product) => partsOf(product).map(({ sku }) => sku));
    yield {
      snapshot,
      groups: groups.map((products) => ({
        products,
        shelves: {
          levels: products.flatMap(({ sku }) => levels.get(sku) ?? []),
          changes: products.flatMap(({ sku }) => changes.get(sku) ?? []).sort((a, b) => a.atMs - b.atMs),
        },
      })),
    };
  }
}
