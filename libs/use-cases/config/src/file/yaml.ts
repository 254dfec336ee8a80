// YAML is slow to read and write, so that happens on a worker thread, where it stalls no other's request (G8).

import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

import { Refusal } from "@shelfsync/runtime";
import { Semaphore } from "es-toolkit";

import type { Remark } from "../checks";
import { child } from "../tree";
import { rulesFile, type RulesFile } from "./schema";
import type { Job, Lines, Parsed } from "./yaml-thread";

const HEAP_MB = 1024;
const DEADLINE_MS = 60_000;
/** A file of the largest size stays well under this, unless its aliases multiply it. */
const MOST_PARSED_BYTES = 30e6;
const ERRORS_SHOWN = 100;
/** Bounds their memory. One caller takes at most two. */
const threads = new Semaphore(6);

export interface ReadFile {
  readonly file: RulesFile;
  readonly lines: Lines;
}

interface Located {
  readonly line: number;
  readonly text: string;
}

async function onThread(job: Job, signal: AbortSignal): Promise<string> {
  await threads.acquire();
  try {
    signal.throwIfAborted();
    return await runThread(job, signal);
  } finally {
    threads.release();
  }
}

async function runThread(job: Job, signal: AbortSignal): Promise<string> {
  const thread = new Worker(join(__dirname, "yaml-thread.js"), {
    workerData: job,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  try {
    const until = AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]);
    return ((await once(thread, "message", { signal: until })) as [string])[0];
  } finally {
    await thread.terminate();
  }
}

export const writeYaml = (data: object, comment: string, signal: AbortSignal): Promise<string> =>
  onThread({ write: JSON.stringify(data), comment }, signal);

export async function readRulesFile(text: string, signal: AbortSignal): Promise<ReadFile> {
  const json = await onThread({ read: text }, signal).catch(() => undefined);
  signal.throwIfAborted();
  if (json === undefined || json.length > MOST_PARSED_BYTES)
    throw new Refusal(
      "too-large",
      "file-too-large",
      "The file is too large or too deeply nested once its aliases are filled in. Split it.",
    );
  const { data, lines, faults } = JSON.parse(json) as Parsed;
  if (faults.length > 0) throw fileRefusal(faults);
  if (data === null) throw fileRefusal([{ line: 1, text: "The file is empty" }]);
  const { data: file, error } = rulesFile.safeParse(data);
  if (file) return { file, lines };
  const remarks = error.issues.flatMap(({ path, ...issue }): Remark[] =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: [...path.map(String), key], text: "there is no such setting here" }))
      : [
          {
            path: path.map(String),
            text: (issue.code === "invalid_key" && issue.issues[0]?.message) || issue.message,
          },
        ],
  );
  throw refusalAt(lines, remarks);
}

/** Of the path, or of as much of it as the file has. */
export function lineAt(lines: Lines, path: readonly string[]): { line: number; depth: number } {
  const next = path[0] === undefined ? undefined : child(lines.under, path[0]);
  if (!next) return { line: lines.line, depth: 0 };
  const { line, depth } = lineAt(next, path.slice(1));
  return { line, depth: depth + 1 };
}

export const refusalAt = (lines: Lines, remarks: readonly Remark[]): Refusal =>
  fileRefusal(
    remarks.map(({ path, text }) => ({
      line: lineAt(lines, path).line,
      text: path.length > 0 ? `${path.join(".")}: ${text}` : text,
    })),
  );

function fileRefusal(faults: readonly Located[]): Refusal {
  const errors = faults
    .toSorted((a, b) => a.line - b.line)
    .slice(0, ERRORS_SHOWN)
    .map(({ line, text }) => ({ at: `line ${line}`, detail: text }));
  const first = errors.map(({ at, detail }) => `${at}: ${detail.replace(/\.$/, "")}`)[0] ?? "";
  const others = faults.length > 1 ? ` (and ${faults.length - 1} more)` : "";
  return new Refusal(
    "refused",
    "bad-file",
    `Nothing was changed. ${first.replace("line", "Line")}${others}.`,
    errors,
  );
}
