// A rules file as people save it, and its faults as editors expect them.

import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";

import { ApiError } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";

import { printable } from "../output";

/** The API's limit on a body, less room for the other fields. */
const MOST_BYTES = 5e6 - 10_000;
export const SIZE_ADVICE =
  "is over the API's limit of 5 MB. Export one seller at a time with --tenant, or use --no-listings.";

export const isTooLarge = (text: string): boolean => Buffer.byteLength(JSON.stringify(text)) > MOST_BYTES;

export const nameOf = (path: string): string => (path === "-" ? "stdin" : path);

export async function readRules(path: string): Promise<string> {
  if (path === "-" && process.stdin.isTTY) console.error("Paste the rules, then press Enter and Ctrl-D.");
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error: unknown) => {
    throw new InputError(`Cannot read ${nameOf(path)}: ${(error as Error).message}`, { cause: error });
  });
  const text = decode(bytes);
  if (text === undefined || text.includes("\0"))
    throw new InputError(`${nameOf(path)} is not UTF-8 text. Save it as UTF-8.`);
  if (isTooLarge(text)) throw new InputError(`${nameOf(path)} ${SIZE_ADVICE}`);
  return text.replaceAll(/\r\n?/g, "\n");
}

/** Windows PowerShell's `>` writes UTF-16 with a byte order mark. The decoder drops any mark. */
function decode(bytes: Buffer): string | undefined {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The API's refusal of a file as `FILE:LINE: cause`, and any other error as it is. */
export function locatedIn(path: string, error: unknown): unknown {
  if (!(error instanceof ApiError) || error.problem.code !== "bad-file") return error;
  const faults = (error.problem.errors ?? []).map(({ at, detail }) =>
    printable(`${nameOf(path)}:${at.replace("line ", "")}: ${detail}`),
  );
  // The API lists only so many, and counts them all in its summary.
  const unlisted = Number(/\(and (\d+) more\)\.$/.exec(error.message)?.[1] ?? 0) + 1 - faults.length;
  const rest = unlisted > 0 ? [`There are ${unlisted} more faults.`] : [];
  return new InputError([...faults, ...rest, "Nothing was changed."].join("\n"), { cause: error });
}
