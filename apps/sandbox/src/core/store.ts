// State is a journal with one line per request, written before the reply. A kill can therefore lose only
// a request that nobody saw succeed, and an id that was handed out is never handed out again.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { chunk } from "es-toolkit";

import { parseJson, stringifyJson } from "./json";

const HEADER = JSON.stringify({ format: 1 });
const MIN_BYTES_BEFORE_COMPACTION = 64 * 2 ** 20;
const ROWS_PER_SNAPSHOT_LINE = 1000;

type Key = string | number;
type Entry = [table: string, key: Key, row: unknown];

export class Table<Row> {
  readonly rows = new Map<Key, Row>();

  constructor(private readonly touch: (key: Key) => void) {}

  /** Call it again after changing a row in place. */
  put(key: Key, row: Row): void {
    this.rows.set(key, row);
    this.touch(key);
  }

  delete(key: Key): void {
    this.rows.delete(key);
    this.touch(key);
  }
}

export class Store {
  private readonly tables = new Map<string, Table<unknown>>();
  private readonly dirty = new Map<string, Set<Key>>();
  private readonly file: string | undefined;
  private bytesUntilCompaction = 0;

  constructor(dataDir: string | undefined) {
    if (dataDir === undefined) return;
    mkdirSync(dataDir, { recursive: true });
    this.file = join(dataDir, "state.jsonl");
    if (existsSync(this.file)) this.replay(this.file);
    this.compact(this.file);
  }

  table<Row>(name: string): Table<Row> {
    let table = this.tables.get(name);
    if (!table) {
      table = new Table((key) => this.dirty.set(name, (this.dirty.get(name) ?? new Set<Key>()).add(key)));
      this.tables.set(name, table);
    }
    return table as Table<Row>;
  }

  flush(): void {
    if (this.dirty.size === 0) return;
    if (this.file !== undefined) {
      const entries = [...this.dirty].flatMap(([name, keys]) =>
        [...keys].map((key): Entry => [name, key, this.table(name).rows.get(key) ?? null]),
      );
      const line = `${stringifyJson(entries)}\n`;
      appendFileSync(this.file, line);
      this.bytesUntilCompaction -= line.length;
      if (this.bytesUntilCompaction < 0) this.compact(this.file);
    }
    this.dirty.clear();
  }

  private replay(file: string): void {
    const lines = completeLines(readFileSync(file));
    if (lines.next().value !== HEADER) {
      throw new Error(`${file} is not in the format ${HEADER}. Remove it to start an empty sandbox.`);
    }
    for (const line of lines) {
      for (const [name, key, row] of parseJson(line) as Entry[]) {
        const { rows } = this.table(name);
        if (row === null) rows.delete(key);
        else rows.set(key, row);
      }
    }
  }

  private compact(file: string): void {
    const draft = `${file}.new`;
    let bytes = 0;
    writeFileSync(draft, `${HEADER}\n`);
    for (const [name, table] of this.tables) {
      const entries = [...table.rows].map(([key, row]): Entry => [name, key, row]);
      for (const some of chunk(entries, ROWS_PER_SNAPSHOT_LINE)) {
        const line = `${stringifyJson(some)}\n`;
        appendFileSync(draft, line);
        bytes += line.length;
      }
    }
    renameSync(draft, file);
    this.bytesUntilCompaction = Math.max(bytes, MIN_BYTES_BEFORE_COMPACTION);
  }
}

/** Leaves out a last line that a kill cut short. */
function* completeLines(data: Buffer): Generator<string, undefined> {
  for (let start = 0, end = data.indexOf(10); end >= 0; start = end + 1, end = data.indexOf(10, start)) {
    yield data.toString("utf8", start, end);
  }
}
