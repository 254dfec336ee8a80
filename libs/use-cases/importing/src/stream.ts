// An import by a source that reads its data piece by piece. Unlike a file it is not checked whole: what the catalog
// would refuse is skipped and listed, as one odd product must not keep a seller's whole stock from being updated.

import {
  addWarehouses,
  beginImportChunk,
  compareProducts,
  findUnmappedWarehouses,
  outwaitingLocks,
  readFigures,
  readWarehouseKeepers,
  saveCounts,
  saveProducts,
  saveRows,
  takeOrderTurn,
  underPresentSkus,
  weighCounts,
  type Sql,
} from "@shelfsync/catalog";
import { intoChunks, quote, type Entry } from "@shelfsync/import";
import type { FieldError } from "@shelfsync/runtime";

import { readLastCounts, rememberCounts, type Source } from "./figure-queries";
import { readImport, recordProgress } from "./import-queries";
import { byLevel, keyOf } from "./missing";
import { productOf } from "./product";
import { countsOf } from "./repeats";
import type { ImportRecord } from "./schemas";
import { stockNotices } from "./stock-notices";
import { recordStreamEnd, recordStreamStart, type Tally } from "./stream-queries";
import { awaitTurn, pacer, recordInterruption, type ImportContext } from "./write";

const ERRORS_KEPT = 100;

export interface StreamImport {
  readonly tenantId: string;
  readonly source: string;
  /** For the list of imports. A later import of this name takes this one's skipped items out of the inbox. */
  readonly name: string;
  /** No figure in it is newer. One that is stored with a later time stays. */
  readonly countedAt: Date;
  /** Where the source keeps the count of the warehouses that it writes to (G5). */
  readonly figures?: "gross" | "net";
  readonly assumeBookedAfterSeconds?: number;
}

export interface Piece {
  /** Each SKU once, with all its warehouses. What is left out keeps its stored value. */
  readonly entries: readonly Entry[];
  readonly skipped?: readonly FieldError[];
  readonly notices?: readonly string[];
}

/** Writes at an import's pace, after the seller's earlier imports. What it has written stays if `pieces` throws. */
export async function importStream(
  context: ImportContext,
  stream: StreamImport,
  pieces: AsyncIterable<Piece> | Iterable<Piece>,
): Promise<ImportRecord> {
  const { database } = context;
  const id = await recordStreamStart(database, stream);
  const tally: Tally = {
    products: 0,
    newProducts: 0,
    changedProducts: 0,
    figures: 0,
    skipped: 0,
    errors: [],
    outdated: [],
  };
  const [notices, warehouses] = [new Set<string>(), new Set<string>()];
  const known = await readWarehouseKeepers(database, stream.tenantId);
  const paced = pacer(context.signal);
  try {
    await awaitTurn(context, id);
    for await (const piece of pieces) {
      for (const notice of piece.notices ?? []) if (notices.size < ERRORS_KEPT) notices.add(notice);
      add(tally, { errors: [...(piece.skipped ?? [])] });
      if (piece.entries.length === 0) await recordProgress(database, id, 0);
      for (const entries of intoChunks(piece.entries)) {
        const named = new Set(
          entries.flatMap(({ levels }) =>
            levels.flatMap((level) => (level.onHand === undefined ? [] : level.warehouse)),
          ),
        );
        const fresh = [...named.difference(warehouses)];
        add(
          tally,
          await paced(() =>
            outwaitingLocks(() => database.transaction((sql) => writeChunk(sql, id, stream, entries, fresh))),
          ),
        );
        for (const warehouse of fresh) warehouses.add(warehouse);
      }
    }
  } catch (error) {
    await recordInterruption(context, id, error);
    throw error;
  }
  const unmapped = await findUnmappedWarehouses(database, stream.tenantId, [...warehouses]);
  const allNotices = [
    ...notices,
    ...stockNotices(
      { repeated: [], outdated: tally.outdated, moved: [], doubtful: [], dropped: [] },
      unmapped,
    ),
  ];
  await recordStreamEnd(database, id, tally, [...warehouses.difference(known)], allNotices);
  return readImport(database, stream.tenantId, id);
}

function add(tally: Tally, { errors = [], outdated = [], ...counts }: Partial<Tally>): void {
  for (const name of ["products", "newProducts", "changedProducts", "figures"] as const)
    tally[name] += counts[name] ?? 0;
  tally.outdated.push(...outdated);
  tally.skipped += errors.length;
  tally.errors.push(...errors.slice(0, ERRORS_KEPT - tally.errors.length));
}

async function writeChunk(
  sql: Sql,
  id: string,
  stream: StreamImport,
  given: readonly Entry[],
  freshWarehouses: readonly string[],
): Promise<Partial<Tally>> {
  const { tenantId, countedAt } = stream;
  await beginImportChunk(sql, tenantId, id);
  if (freshWarehouses.length > 0) await adoptWarehouses(sql, stream, freshWarehouses);
  const errors: FieldError[] = [];
  const skip = (sku: string, why: string): [] => (errors.push({ at: `sku ${quote(sku)}`, detail: why }), []);

  const bySku = Map.groupBy(await underPresentSkus(sql, tenantId, given), ({ sku }) => sku);
  const distinct = [...bySku].flatMap(([sku, same]) =>
    same.length > 1 ? skip(sku, "Two items have this SKU, or its former one.") : same,
  );
  const stored = new Map(
    (await compareProducts(sql, tenantId, distinct.map(productOf))).map((product) => [product.sku, product]),
  );
  // A bundle's stock comes from its parts, whatever its system says of it.
  const entries = distinct.map((entry) =>
    stored.get(entry.sku)?.isBundle ? { ...entry, levels: [] } : entry,
  );
  await saveProducts(sql, tenantId, entries.map(productOf));

  // An ERP's unchanged figure ends reservations. Elsewhere it is the same count, and must not bring back what has shipped.
  const keptByErp = [...(await readWarehouseKeepers(sql, tenantId))].flatMap(([warehouse, keeper]) =>
    keeper === "shelfsync" ? [] : warehouse,
  );
  const source: Source = {
    tenantId,
    profile: `source:${stream.source}`,
    fileName: "",
    countedAt,
    recounted: new Set(keptByErp),
  };
  const offered = await countsOf(sql, source, entries);
  // If an old figure were remembered, the next fresh one to equal it would pass for its repeat, and be refused too.
  const last = byLevel(await readLastCounts(sql, source, [...bySku.keys()]));
  const counts = offered.filter((count) => (last.get(keyOf(count))?.countedAt ?? countedAt) <= countedAt);
  // Orders take the same lock, so that the two cannot deadlock on stock rows.
  await takeOrderTurn(sql, tenantId);
  const before = byLevel(await readFigures(sql, tenantId, [...bySku.keys()]));
  const { moved = [], outdated = [] } = Object.groupBy(await weighCounts(sql, tenantId, offered), (count) => {
    const figure = before.get(keyOf(count));
    if (figure?.onHand === count.result) return "same";
    if (!figure || figure.countedAt < count.countedAt) return "moved";
    return count.isRepeat ? "same" : "outdated";
  });
  await saveCounts(sql, tenantId, counts);
  await rememberCounts(sql, source, counts);
  await recordProgress(sql, id, entries.length);

  const changed = new Set(
    [...moved, ...stored.values().filter(({ differs }) => differs)].map(({ sku }) => sku),
  );
  return {
    errors,
    outdated: outdated.map(({ sku }) => sku),
    products: entries.length,
    newProducts: entries.length - stored.size,
    changedProducts: changed.intersection(stored).size,
    figures: counts.length,
  };
}

async function adoptWarehouses(
  sql: Sql,
  { tenantId, figures, assumeBookedAfterSeconds }: StreamImport,
  ids: readonly string[],
): Promise<void> {
  await addWarehouses(sql, tenantId, ids);
  if (!figures) return;
  const keeping = {
    countKeptBy: `erp-${figures}`,
    ...(assumeBookedAfterSeconds !== undefined && { assumeBookedAfterSeconds }),
  };
  await saveRows(
    sql,
    { name: "catalog.warehouses", key: ["id"] },
    tenantId,
    ids.map((id) => ({ id, ...keeping })),
  );
}
