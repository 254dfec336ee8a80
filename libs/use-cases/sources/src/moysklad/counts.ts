// A report of changes only says which items to look at. Their stock in all stores is then read anew, as a warehouse
// may have several stores, and no reply grows with the catalog.

import { count, quote, type Entry } from "@shelfsync/import";
import { importStream } from "@shelfsync/importing";
import { Refusal } from "@shelfsync/runtime";
import { chunk, unionBy } from "es-toolkit";

import { readOwnLevels } from "../level-queries";
import { unmappedErrors } from "../unmapped";
import { IDS_PER_CALL, readStock, type StockRow } from "./calls";
import type { Visit } from "./cards";
import { TOO_LARGE } from "./client";
import {
  countUnpriced,
  markAll,
  markChanged,
  readDueItems,
  readTroubles,
  saveCounted,
  type Counted,
  type DueItem,
  type Trouble,
} from "./queries";
import { figuresOf } from "./rules";

const ITEMS_PER_RUN = 20 * IDS_PER_CALL;
const CHANGES_PER_STATEMENT = 2000;

const byItem = (rows: readonly StockRow[]): Map<string, StockRow[]> =>
  Map.groupBy(rows, (row) => row.assortmentId);

export async function findChanges(
  { context: { database }, run, client }: Visit,
  changedSinceMs: number,
): Promise<void> {
  let rows: StockRow[];
  try {
    rows = await readStock(client, run.settings, { changedSinceMs });
  } catch (error) {
    if (error instanceof Refusal && error.code === TOO_LARGE) return markAll(database, run);
    throw error;
  }
  for (const some of chunk([...byItem(rows)], CHANGES_PER_STATEMENT))
    await markChanged(
      database,
      run,
      some.map(([id, own]) => ({
        id,
        emptied: own.flatMap(({ storeId, amount }) => (amount === 0 && storeId) || []),
      })),
    );
}

/** Gives how many products it wrote, and how many of them were new or changed. */
export async function countDueItems({
  context,
  run,
  client,
  company,
}: Visit): Promise<{ read: number; changed: number }> {
  const { settings, startedAt } = run;
  const due = await readDueItems(context.database, run, ITEMS_PER_RUN);
  if (due.length === 0) return { read: 0, changed: 0 };
  // All is read first, so that the seller's other imports never wait for MoySklad.
  const rows: StockRow[] = [];
  const asked = due.flatMap(({ id, sku, isGone }) => (sku === null || isGone ? [] : id));
  for (const ids of chunk(asked, IDS_PER_CALL)) rows.push(...(await readStock(client, settings, { ids })));
  const rowsByItem = byItem(rows);
  const fed = new Set(Object.values(company.warehouses));
  const written = await readOwnLevels(
    context.database,
    run,
    due.flatMap(({ sku }) => sku ?? []),
  );
  const leftBehind = Map.groupBy(
    written.filter(({ warehouse, onHand }) => !fed.has(warehouse) && onHand > 0),
    ({ sku }) => sku,
  );
  const unknownIn = new Map<string, string[]>();

  const entries = due.flatMap(({ id, sku, title, priceMinor, emptiedStores }: DueItem): Entry[] => {
    if (sku === null) return [];
    const emptied = emptiedStores.map((storeId) => ({ assortmentId: id, storeId, amount: 0 }));
    const figures = figuresOf(
      unionBy(rowsByItem.get(id) ?? [], emptied, ({ storeId }) => storeId),
      company.warehouses,
    );
    unknownIn.set(id, [...fed.difference(figures)]);
    // Its stores now go to other warehouses, so these units must not stay on sale twice.
    if (figures.size > 0) for (const { warehouse } of leftBehind.get(sku) ?? []) figures.set(warehouse, 0);
    const fields = { ...(title !== null && { title }), ...(priceMinor !== null && { priceMinor }) };
    return [
      { sku, fields, levels: [...figures].map(([warehouse, onHand]) => ({ line: 0, warehouse, onHand })) },
    ];
  });
  const { figures, assumeBookedAfterSeconds } = settings;
  const stream = { tenantId: run.tenantId, source: run.id, name: "MoySklad", countedAt: startedAt };
  const record = await importStream(context, { ...stream, figures, assumeBookedAfterSeconds }, [{ entries }]);
  const counted = due.map(({ id, sku }): Counted => ({
    id,
    sku,
    isRecalculating: rowsByItem.get(id)?.some(({ amount }) => amount === null) ?? false,
    unknownIn: unknownIn.get(id) ?? [],
  }));
  await saveCounted(context.database, run, counted, startedAt);
  return { read: entries.length, changed: record.newProducts + record.changedProducts };
}

/** Under a name of its own, so that the next change of stock does not take it out of the inbox. */
export async function reportTroubles({ context, run, company }: Visit): Promise<void> {
  const { database } = context;
  const warehouses = Object.values(company.warehouses);
  const troubles = await readTroubles(database, run, warehouses);
  const unpriced = company.pricing ? await countUnpriced(database, run) : 0;
  const notices = [
    ...company.notes,
    ...(unpriced > 0 ? [`No price was taken for ${count(unpriced, "item")} priced at 0.`] : []),
  ];
  const skipped = [
    ...(await unmappedErrors(database, run.tenantId, warehouses)),
    ...troubles.map((trouble) => ({ at: quote(trouble.name), detail: explain(trouble) })),
  ];
  const stream = {
    tenantId: run.tenantId,
    source: run.id,
    name: "MoySklad: left out",
    countedAt: run.startedAt,
  };
  await importStream(context, stream, [{ entries: [], skipped, notices }]);
}

function explain({ skuField, sku, targetSku, problem, isGone }: Trouble): string {
  if (isGone)
    return `It is archived or deleted in MoySklad, but ${quote(targetSku ?? "")} still has stock here. Set that to 0.`;
  if (sku === null || sku === targetSku)
    return (
      problem ??
      `MoySklad has no figure for it, but ${quote(sku ?? "")} has stock here. Set that to 0 if there is none.`
    );
  if (targetSku === null) return `Another item has the ${skuField} ${quote(sku)} too.`;
  return `Its ${skuField} is now ${quote(sku)}. Its stock goes to ${quote(targetSku)} until you rename that product.`;
}
