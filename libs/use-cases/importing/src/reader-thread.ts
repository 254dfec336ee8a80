// The body of a worker thread, which reads one file and ends. reader.ts starts it by this file's name.

import { parentPort, workerData } from "node:worker_threads";

import {
  FileError,
  intoChunks,
  PREVIEW_ROWS,
  readCatalogFile,
  type CatalogFile,
  type FileSettings,
  type LineProblem,
} from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

export interface ReadFile extends Omit<CatalogFile, "entries"> {
  readonly products: number;
  /** Each is an Entry[] as JSON: taking over half a million objects at once would itself stall the main thread. */
  readonly chunks: readonly string[];
}

export type Outcome =
  { readonly file: ReadFile } | { readonly refusal: string; readonly problems: readonly LineProblem[] };

async function read({ bytes, settings }: { bytes: Uint8Array; settings: FileSettings }): Promise<Outcome> {
  try {
    const { entries, rows, ...file } = await readCatalogFile(
      Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
      settings,
    );
    const chunks = intoChunks(entries).map((chunk) => JSON.stringify(chunk));
    return { file: { ...file, rows: rows.slice(0, PREVIEW_ROWS), products: entries.length, chunks } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refusal: error.message, problems: error instanceof FileError ? error.problems : [] };
  }
}

void read(workerData as Parameters<typeof read>[0]).then((outcome) => parentPort?.postMessage(outcome));
