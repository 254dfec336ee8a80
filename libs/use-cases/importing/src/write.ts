// Commits an import in short transactions with delays between them, so that it holds up no other seller's changes (G8).

import {
  addWarehouses,
  beginImportChunk,
  outwaitingLocks,
  saveCounts,
  saveProducts,
  takeOrderTurn,
  underPresentSkus,
  type Count,
  type Sql,
} from "@shelfsync/catalog";
import { asRefusal, type Context } from "@shelfsync/context";
import { CHUNK_ROWS, type Entry } from "@shelfsync/import";
import { sleep } from "@shelfsync/runtime";
import { chunk, clamp } from "es-toolkit";

import type { Checked } from "./check";
import { rememberCounts, rememberDropped } from "./figure-queries";
import { isQueued, recordDone, recordFailure, recordProgress } from "./import-queries";
import { productOf } from "./product";
import { chunksOf } from "./reader";
import { countsOf } from "./repeats";

/** At most 1,600 rows a second, as a batch costs about twice as much on its way to the ledger as it does here. */
const BATCH_EVERY_MS = 125;
/** A busy database makes batches slower, and so gets longer delays. */
const DELAY_PER_WORK = 0.5;
const LONGEST_DELAY_MS = 5000;
const QUEUED_POLL_MS = 500;
const DROPPED_PER_BATCH = 5000;

export type ImportContext = Pick<Context, "database" | "log" | "signal">;

/** The imports that this process is writing. */
export const underWay = new Set<Promise<void>>();

/** Never rejects: the import's record says how it ended. */
export function startWriting(context: ImportContext, id: string, checked: Checked): Promise<void> {
  const written = write(context, id, checked)
    .catch((error: unknown) => recordInterruption(context, id, error))
    .finally(() => underWay.delete(written));
  underWay.add(written);
  return written;
}

/** A reason to abort an import other than a shutdown. Its message follows "because". */
export class Interruption extends Error {}

/** Never rejects. */
export async function recordInterruption(
  { database, log, signal }: ImportContext,
  id: string,
  error: unknown,
): Promise<void> {
  if (!signal.aborted) log.error({ err: error, import: id }, "an import failed");
  const refusal = asRefusal(error)?.message.replace(/\.$/, "");
  const cause = refusal ? `of a refusal (${refusal})` : "of a fault that the API's log names";
  const stop = signal.reason instanceof Interruption ? signal.reason.message : "the API was shutting down";
  await recordFailure(database, id, signal.aborted ? stop : cause).catch((failure: unknown) =>
    log.error({ err: failure, import: id }, "an import's failure was not recorded"),
  );
}

/** Otherwise a long file's last batches would overwrite the prices of a correction sent after it. */
export async function awaitTurn({ database, signal }: ImportContext, id: string): Promise<void> {
  while (!signal.aborted && (await isQueued(database, id))) await sleep(QUEUED_POLL_MS, signal);
}

/** Gives a function that runs each batch after the delay that the one before it has earned. */
export function pacer(signal: AbortSignal): <T>(batch: () => Promise<T>) => Promise<T> {
  let dueAtMs = 0;
  return async (batch) => {
    await sleep(dueAtMs - performance.now(), signal);
    signal.throwIfAborted();
    const startedMs = performance.now();
    const result = await batch();
    const workMs = performance.now() - startedMs;
    dueAtMs = startedMs + workMs + clamp(DELAY_PER_WORK * workMs, BATCH_EVERY_MS - workMs, LONGEST_DELAY_MS);
    return result;
  };
}

async function write(context: ImportContext, id: string, checked: Checked): Promise<void> {
  const { database, signal } = context;
  await awaitTurn(context, id);
  const paced = pacer(signal);
  for (const batch of batchesOf(checked))
    await paced(() =>
      outwaitingLocks(() => database.transaction((sql) => writeBatch(sql, id, checked, batch))),
    );
  await recordDone(database, id, checked);
}

async function writeBatch(
  sql: Sql,
  id: string,
  { source, newWarehouses }: Checked,
  batch: Batch,
): Promise<void> {
  const { tenantId } = source;
  await beginImportChunk(sql, tenantId, id);
  // A product may have been renamed since the file was checked.
  const entries = await underPresentSkus(sql, tenantId, batch.entries ?? []);
  const zeros = batch.zeros?.length ? await underPresentSkus(sql, tenantId, batch.zeros) : [];
  if (newWarehouses.length > 0) await addWarehouses(sql, tenantId, newWarehouses);
  await saveProducts(sql, tenantId, entries.map(productOf));
  // Read again, as an import that was ahead in the queue may have changed what is a repeat.
  const counts = [...(await countsOf(sql, source, entries)), ...zeros];
  // Orders take the same lock, so that the two cannot deadlock on stock rows.
  await takeOrderTurn(sql, tenantId);
  await saveCounts(sql, tenantId, counts);
  await rememberCounts(sql, source, counts);
  if (batch.dropped) await rememberDropped(sql, source, batch.dropped);
  await recordProgress(sql, id, entries.length);
}

interface Batch {
  readonly entries?: readonly Entry[];
  readonly zeros?: readonly Count[];
  readonly dropped?: readonly Count[];
}

/** What has sold out goes first (G7). Each SKU's figures, zeros included, are in one batch. */
function* batchesOf({ file, missing, dropped, source: { countedAt } }: Checked): Generator<Batch> {
  const zerosOf = (sku: string): Count[] =>
    missing.bySku.get(sku)?.map(({ warehouse }) => ({ sku, warehouse, onHand: 0, countedAt })) ?? [];
  for (const skus of chunk(missing.absentSkus, CHUNK_ROWS)) yield { zeros: skus.flatMap(zerosOf) };
  for (const entries of chunksOf(file)) yield { entries, zeros: entries.flatMap(({ sku }) => zerosOf(sku)) };
  for (const part of chunk(dropped, DROPPED_PER_BATCH)) yield { dropped: part };
}
