// The body of a worker thread, which reads or writes one YAML text and ends. yaml.ts starts it by this file's name.

import { parentPort, workerData } from "node:worker_threads";

import { Document, isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";

/** The line of a key or an item, and of what is under it. */
export interface Lines {
  readonly line: number;
  readonly under?: Readonly<Record<string, Lines>>;
}

export interface Parsed {
  readonly data: unknown;
  readonly lines: Lines;
  readonly faults: readonly { readonly line: number; readonly text: string }[];
}

export type Job = { readonly read: string } | { readonly write: string; readonly comment: string };

/** Enough for a few anchors to serve every account of a large fleet. */
const MOST_ALIASES = 50_000;

function read(text: string): Parsed {
  const lineCounter = new LineCounter();
  // As text, an offer id such as 0123 or 1e5 stays what it is.
  const document = parseDocument(text, { lineCounter, stringKeys: true, merge: true, prettyErrors: false });
  const lineOf = (node: unknown): number =>
    lineCounter.linePos((node as { range?: number[] } | null)?.range?.[0] ?? 0).line;
  const faults = [...document.errors, ...document.warnings].map(({ pos, message }) => ({
    line: lineCounter.linePos(pos[0]).line,
    text: message,
  }));
  visit(document, {
    Pair(_index, { key, value }) {
      // YAML would read 12.00 and 1.000 as whole numbers, and so as cents.
      if (
        isScalar(key) &&
        isScalar(value) &&
        String(key.value).endsWith("Minor") &&
        value.source?.includes(".")
      )
        faults.push({
          line: lineOf(key),
          text: `${String(key.value)} is in whole minor units, so 12.50 is 1250`,
        });
    },
    Alias(_index, alias) {
      if (!alias.resolve(document))
        faults.push({ line: lineOf(alias), text: `No &${alias.source} comes before this` });
    },
  });

  function linesOf(node: unknown, line: number): Lines {
    const entries = isMap(node)
      ? node.items.map(({ key, value }) => [String(key), linesOf(value, lineOf(key))] as const)
      : isSeq(node)
        ? node.items.map((item, index) => [`${index}`, linesOf(item, lineOf(item))] as const)
        : undefined;
    return { line, under: entries && Object.fromEntries(entries) };
  }

  const data: unknown = faults.length > 0 ? null : document.toJS({ maxAliasCount: MOST_ALIASES });
  return { data, lines: linesOf(document.contents, 1), faults };
}

function write(json: string, comment: string): string {
  const document = new Document(JSON.parse(json));
  document.commentBefore = comment;
  visit(document, {
    Map(_index, map, path) {
      if (isSeq(path.at(-1))) map.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}

/** JSON has no Infinity or NaN, and would make them null, which removes a setting. */
const keepingNumbers = (_key: string, value: unknown): unknown =>
  typeof value === "number" && !Number.isFinite(value) ? String(value) : value;

const job = workerData as Job;
parentPort?.postMessage(
  "read" in job ? JSON.stringify(read(job.read), keepingNumbers) : write(job.write, job.comment),
);
