// Commits an import in short transactions with rests between them, so that it holds up no other seller's changes (G8).

import {
  addWarehouses,
  beginImportChunk,
  outwaitingLocks,
  saveCounts,
  saveProducts,
  takeOrderTurn,
  underPresentSkus,
  type Count,
} from "@shelfsync/catalog";
import { asRefusal, type Context } from "@shelfsync/context";
import { CHUNK_ROWS, type Entry } from "@shelfsync/import";
import { meter, repeat, sleep } from "@shelfsync/runtime";

import { productOf, type Checked } from "./check";
import { chunksOf } from "./reader";
import {
  countOverdueImports,
  failSilentImports,
  isQueued,
  pruneImports,
  recordDone,
  recordFailure,
  recordProgress,
} from "./records";
import { countsOf, rememberCounts, rememberDropped } from "./source";

const SHORTEST_REST_MS = 100;
const LONGEST_REST_MS = 5000;
/** A chunk costs several times as much on its way to the ledger as it does here. */
const REST_PER_WORK = 3;
const QUEUED_REST_MS = 500;
const DROPPED_PER_BATCH = 5000;

interface Job {
  readonly id: string;
  readonly tenant: string;
  readonly checked: Checked;
}

const underWay = new Set<Promise<void>>();

/** Never rejects: the import's record says how it ended. */
export function startWriting(context: Context, job: Job): Promise<void> {
  const { database, log, signal } = context;
  const written = write(context, job)
    .catch((error: unknown) => {
      if (signal.aborted) return recordFailure(database, job.id, "the API was shutting down");
      log.error({ err: error, import: job.id }, "an import failed");
      const refusal = asRefusal(error)?.message.replace(/\.$/, "");
      return recordFailure(
        database,
        job.id,
        refusal ? `the catalog refused a row (${refusal})` : "of a fault that the API's log names",
      );
    })
    .catch((error: unknown) =>
      log.error({ err: error, import: job.id }, "an import's failure was not recorded"),
    )
    .finally(() => underWay.delete(written));
  underWay.add(written);
  return written;
}

async function write({ database, signal }: Context, { id, tenant, checked }: Job): Promise<void> {
  // Otherwise a long file's last chunks would overwrite the prices of a correction sent after it.
  while (!signal.aborted && (await isQueued(database, id))) await sleep(QUEUED_REST_MS, signal);
  let restMs = 0;
  for (const batch of batchesOf(checked)) {
    await sleep(restMs, signal);
    signal.throwIfAborted();
    const startedMs = performance.now();
    await outwaitingLocks(() =>
      database.transaction(async (sql) => {
        await beginImportChunk(sql, tenant, id);
        // A product may have been renamed since the file was checked.
        const entries = await underPresentSkus(sql, tenant, batch.entries);
        const zeros = await underPresentSkus(sql, tenant, batch.zeros);
        await addWarehouses(sql, tenant, checked.newWarehouses);
        await saveProducts(sql, tenant, entries.map(productOf));
        // Read again, as an import that was ahead in the queue may have changed what is a repeat.
        const counts = [...(await countsOf(sql, checked.source, entries)), ...zeros];
        // Taking turns with the orders keeps the two from locking each other's shelves.
        await takeOrderTurn(sql, tenant);
        await saveCounts(sql, tenant, counts);
        await rememberCounts(sql, checked.source, counts);
        await rememberDropped(sql, checked.source, batch.dropped);
        await recordProgress(sql, id, entries.length);
      }),
    );
    // A busy database makes chunks slower, and so earns longer rests.
    restMs = Math.min(
      LONGEST_REST_MS,
      Math.max(SHORTEST_REST_MS, REST_PER_WORK * (performance.now() - startedMs)),
    );
  }
  await recordDone(database, id, checked);
}

interface Batch {
  readonly entries: readonly Entry[];
  readonly zeros: readonly Count[];
  readonly dropped: readonly Count[];
}

/** What has sold out goes first (G7). Each SKU's figures, zeros included, are in one batch. */
function* batchesOf({ file, missing, dropped, countedAt }: Checked): Generator<Batch> {
  const zerosOf = (sku: string): Count[] =>
    missing.bySku.get(sku)?.map(({ warehouse }) => ({ sku, warehouse, onHand: 0, countedAt })) ?? [];
  const none = { entries: [], zeros: [], dropped: [] };
  for (let start = 0; start < missing.absentSkus.length; start += CHUNK_ROWS)
    yield { ...none, zeros: missing.absentSkus.slice(start, start + CHUNK_ROWS).flatMap(zerosOf) };
  for (const entries of chunksOf(file))
    yield { ...none, entries, zeros: entries.flatMap(({ sku }) => zerosOf(sku)) };
  for (let start = 0; start < dropped.length; start += DROPPED_PER_BATCH)
    yield { ...none, dropped: dropped.slice(start, start + DROPPED_PER_BATCH) };
}

/** The gauge covers all tenants, so every replica reports the same figure. */
export async function watchImports({ database, log, signal }: Context): Promise<void> {
  meter()
    .createObservableGauge("shelfsync_overdue_imports", {
      description: "Import profiles whose file is overdue.",
    })
    .addCallback(async (result) => result.observe(await countOverdueImports(database)));
  await Promise.all([
    repeat({ name: "finding lost imports", log, signal }, () => failSilentImports(database).then(() => 5000)),
    repeat({ name: "pruning imports", log, signal }, () => pruneImports(database).then(() => 3_600_000)),
  ]);
  // They stop at their next chunk, and need the database to say so.
  await Promise.all(underWay);
}
