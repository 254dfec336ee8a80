// Reads a seller's products a page at a time, with no transaction, so a replay's memory does not grow with the catalog.

import {
  readRivalSkus,
  readStockState,
  type CatalogSnapshot,
  type ProductState,
  type Sql,
} from "@shelfsync/catalog";
import { linkedGroups } from "@shelfsync/domain";
import { partsOf } from "@shelfsync/ledger";

import { readShelfRecord, readSkusAfter, type Period, type ShelfRecord } from "./queries";

const PAGE_SKUS = 100;
const PAGE_HISTORY_ROWS = 2000;

export interface Page {
  readonly snapshot: CatalogSnapshot;
  /** The products that share parts, each with the record of its shelves. */
  readonly groups: readonly { readonly products: readonly ProductState[]; readonly shelves: ShelfRecord }[];
}

/** Busy products come in smaller batches, down to one. */
async function* readSkus(sql: Sql, tenantId: string, period: Period): AsyncGenerator<string[]> {
  for (let after = ""; ;) {
    const listed = await readSkusAfter(sql, tenantId, period, after, PAGE_SKUS);
    if (listed.length === 0) return;
    let [batch, batchRows]: [string[], number] = [[], 0];
    for (const { sku, rows } of listed) {
      if (batch.length > 0 && batchRows + rows > PAGE_HISTORY_ROWS) {
        yield batch;
        [batch, batchRows] = [[], 0];
      }
      batch.push(sku);
      batchRows += rows;
      after = sku;
    }
    yield batch;
  }
}

export async function* readPages(sql: Sql, tenantId: string, period: Period): AsyncGenerator<Page> {
  /** Taken along by an earlier page, because they share parts with its products. */
  const ahead = new Set<string>();
  for await (const skus of readSkus(sql, tenantId, period)) {
    const due = new Set(skus.filter((sku) => !ahead.delete(sku)));
    const keys = await readRivalSkus(
      sql,
      [...due].map((sku) => ({ tenantId, sku })),
    );
    const all = keys.map(({ sku }) => sku);
    for (const sku of all) if (!due.has(sku)) ahead.add(sku);

    const snapshot = await readStockState(sql, [tenantId], keys);
    const record = await readShelfRecord(sql, tenantId, all, period);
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
