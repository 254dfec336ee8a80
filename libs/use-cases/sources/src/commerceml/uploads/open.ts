// Streams a file out of Postgres, whether it was sent as it is or inside a zip.

import { Readable } from "node:stream";
import { crc32 } from "node:zlib";

import type { Sql } from "@shelfsync/catalog";
import { quote } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";
import { fromRandomAccessReaderPromise, RandomAccessReader, type Entry, type ZipFile } from "yauzl";

import { readSlice, type Upload } from "./queries";

const SLICE_BYTES = 262_144;
const MAX_ZIP_ENTRIES = 100_000;
const MAX_UNPACKED_BYTES = 1e9;
/** Real XML shrinks some 10 to 50 times, and a bomb a thousand. */
const MAX_RATIO = 300;

export interface SentFile {
  readonly name: string;
  readonly arrivedAt: Date;
  /** From its start each time. */
  read(): AsyncIterable<Buffer>;
}

class UploadReader extends RandomAccessReader {
  /** A zip's directory is read in many small steps. */
  #cached: { startByte: number; bytes: Buffer } = { startByte: 0, bytes: Buffer.of() };
  /** The database's, which must not pass for damage to the zip. */
  failure: unknown;

  constructor(
    private readonly sql: Sql,
    private readonly upload: Upload,
  ) {
    super();
  }

  async *slices(startByte = 0, endByte = this.upload.sizeBytes): AsyncGenerator<Buffer> {
    for (let at = startByte; at < Math.min(endByte, this.upload.sizeBytes);) {
      let cached = this.#cached;
      if (at < cached.startByte || at >= cached.startByte + cached.bytes.length) {
        const bytes = await readSlice(this.sql, this.upload.id, at, SLICE_BYTES).catch((error: unknown) => {
          this.failure = error;
          throw error;
        });
        if (!bytes?.length) throw new InputError("The file is no longer stored. Send it again.");
        cached = this.#cached = { startByte: at, bytes };
      }
      const slice = cached.bytes.subarray(at - cached.startByte, endByte - cached.startByte);
      at += slice.length;
      yield slice;
    }
  }

  override _readStreamForRange(startByte: number, endByte: number): Readable {
    return Readable.from(this.slices(startByte, endByte), { objectMode: false });
  }

  explain(error: unknown): unknown {
    if (this.failure !== undefined || error instanceof InputError) return this.failure ?? error;
    return new InputError(`${quote(this.upload.name)} is damaged or cut off. Send it again.`, {
      cause: error,
    });
  }
}

/** The XML files among the uploads and inside them, in the uploads' order. */
export async function* filesIn(sql: Sql, uploads: readonly Upload[]): AsyncGenerator<SentFile> {
  for (const upload of uploads) {
    const reader = new UploadReader(sql, upload);
    const { name, arrivedAt, sizeBytes } = upload;
    if (/\.xml$/i.test(name)) {
      yield { name, arrivedAt, read: () => reader.slices() };
      continue;
    }
    try {
      const zip = await fromRandomAccessReaderPromise(reader, sizeBytes, { autoClose: false });
      if (zip.entryCount > MAX_ZIP_ENTRIES)
        throw new InputError(
          `${quote(name)} holds more than ${MAX_ZIP_ENTRIES} files. Turn off pictures in 1C.`,
        );
      for await (const entry of zip.eachEntry())
        if (/\.xml$/i.test(entry.fileName))
          yield { name: entry.fileName, arrivedAt, read: () => unpack(reader, zip, entry) };
    } catch (error) {
      throw reader.explain(error);
    }
  }
}

/** Yauzl holds an entry to its declared size, but does not check its sum. */
async function* unpack(reader: UploadReader, zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.uncompressedSize > Math.min(MAX_UNPACKED_BYTES, 1e6 + MAX_RATIO * entry.compressedSize))
    throw new InputError(
      `The file unpacks to more than ${MAX_UNPACKED_BYTES / 1e9} GB, or to over ${MAX_RATIO} times its size. Nothing was imported.`,
    );
  try {
    let sum = 0;
    for await (const bytes of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      sum = crc32(bytes, sum);
      yield bytes;
    }
    if (sum !== entry.crc32) throw new Error("The checksum differs");
  } catch (error) {
    throw reader.explain(error);
  }
}
