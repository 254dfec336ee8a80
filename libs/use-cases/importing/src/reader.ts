// Files are read on worker threads, so that one seller's large file stalls no other's requests (G8).

import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

import { FileError, type Entry, type FileSettings } from "@shelfsync/import";
import { InputError, Refusal } from "@shelfsync/runtime";
import pLimit from "p-limit";

import type { Outcome, ReadFile } from "./reader-thread";

const THREADS = 4;
/** Under THREADS, so that one seller cannot take them all. */
const FILES_PER_TENANT = 3;
const HEAP_MB = 1536;
const DEADLINE_SECONDS = 180;

const filesByTenant = new Map<string, number>();
const onFreeThread = pLimit(THREADS);

export async function readInThread(
  tenantId: string,
  bytes: Buffer,
  settings: FileSettings,
): Promise<ReadFile> {
  const files = filesByTenant.get(tenantId) ?? 0;
  if (files >= FILES_PER_TENANT)
    throw new Refusal(
      "busy",
      "too-many-files",
      `${files} of this seller's files are being read. Send this one after them.`,
    );
  filesByTenant.set(tenantId, files + 1);
  try {
    const outcome = await onFreeThread(() => runThread(bytes, settings));
    if ("refusal" in outcome) throw new FileError(outcome.refusal, outcome.problems);
    return outcome.file;
  } finally {
    filesByTenant.set(tenantId, (filesByTenant.get(tenantId) ?? 1) - 1);
  }
}

async function runThread(bytes: Buffer, settings: FileSettings): Promise<Outcome> {
  const thread = new Worker(join(__dirname, "reader-thread.js"), {
    workerData: { bytes, settings },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  try {
    return ((await once(thread, "message", { signal: deadline })) as [Outcome])[0];
  } catch (error) {
    if (!deadline.aborted && (error as { code?: string }).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    throw new InputError(
      `The file cannot be read within ${DEADLINE_SECONDS} seconds and ${HEAP_MB} MB. Split it and import each part.`,
    );
  } finally {
    await thread.terminate();
  }
}

/** Parses as it goes. Await something between chunks, so that the event loop can serve other requests. */
export function* chunksOf({ chunks }: ReadFile): Generator<Entry[]> {
  for (const json of chunks) yield JSON.parse(json) as Entry[];
}
