// The body of a worker thread, which reads or writes one YAML text and ends. yaml.ts starts it by this file's name.

import { parentPort, workerData } from "node:worker_threads";

import {
  Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Node,
} from "yaml";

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
/** More than an export of the largest size has. The main thread checks them all in one go (G11). */
const MOST_VALUES = 300_000;

function read(text: string): Parsed {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    // As text, an offer id such as 0123 or 1e5 stays what it is.
    stringKeys: true,
    // The library would compare each key with all before it, as it would search the whole file for each anchor.
    uniqueKeys: false,
    merge: true,
    prettyErrors: false,
  });
  const lineOf = (node: unknown): number =>
    lineCounter.linePos((node as { range?: number[] } | null)?.range?.[0] ?? 0).line;
  const faults = [...document.errors, ...document.warnings].map(({ pos, message }) => ({
    line: lineCounter.linePos(pos[0]).line,
    text: message,
  }));
  const fault = (node: unknown, text: string): void => void faults.push({ line: lineOf(node), text });
  const anchors = new Map<string, Node>();
  visit(document, (_index, node) => {
    if (isAlias(node) && !anchors.has(node.source)) fault(node, `No &${node.source} comes before this`);
    if (isNode(node) && node.anchor) anchors.set(node.anchor, node);
    if (isPair(node) && isScalar(node.key)) {
      const { key } = node;
      const value = isAlias(node.value) ? anchors.get(node.value.source) : node.value;
      if (!isScalar(value)) return;
      if (key.source === "<<" && key.type === "PLAIN")
        fault(key, "<< takes a group of settings, not one value");
      // YAML would read 12.00 and 1.000 as whole numbers, and so as cents.
      if (key.source?.endsWith("Minor") && typeof value.value === "number" && value.source?.includes("."))
        fault(key, `${key.source} is in whole minor units, so 12.50 is 1250`);
    }
    if (!isMap(node)) return;
    const seen = new Set<string>();
    for (const { key } of node.items) {
      if (seen.has(String(key))) fault(key, `${String(key)} comes twice, and keys must be unique`);
      seen.add(String(key));
    }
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
    Scalar(_index, scalar) {
      // Bare, it would merge what is under it into its parent.
      if (scalar.value === "<<") scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0 });
}

function asJson({ data, lines, faults }: Parsed): string {
  let values = 0;
  const json = JSON.stringify(data, (_key, value: unknown) => {
    if (++values > MOST_VALUES) throw new RangeError("Too many values");
    // JSON has no Infinity or NaN, and would make them null, which removes a setting.
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  });
  return `{"data":${json},"lines":${JSON.stringify(lines)},"faults":${JSON.stringify(faults)}}`;
}

const job = workerData as Job;
parentPort?.postMessage("read" in job ? asJson(read(job.read)) : write(job.write, job.comment));
