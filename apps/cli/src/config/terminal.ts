// Progress, cancelling and asking.

import { createInterface } from "node:readline/promises";

import type { CallOptions } from "@shelfsync/client";

import { Cancelled } from "../failure";
import { number } from "./words";

const ERASE_LINE = "\r\u001B[K";

/** Shows a long call's progress to a person. Ctrl-C closes the connection, which stops the API's work too. */
export async function watch<Result>(
  activity: string,
  whenCancelled: string,
  call: (options: CallOptions) => Promise<Result>,
): Promise<Result> {
  const show = (text: string): unknown => process.stderr.isTTY && process.stderr.write(ERASE_LINE + text);
  const stop = new AbortController();
  const cancel = (): void => stop.abort(new Cancelled(whenCancelled));
  process.on("SIGINT", cancel);
  show(`${activity}...`);
  try {
    return await call({
      signal: stop.signal,
      onProgress: (done, total) =>
        total > 0 && show(`${activity}: ${number(done)} of ${number(total)} products`),
    });
  } finally {
    process.off("SIGINT", cancel);
    show("");
  }
}

/** Ctrl-C and Ctrl-D are a no. */
export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => undefined);
  terminal.close();
  if (answer === undefined) console.log();
  return /^\s*y(es)?\s*$/i.test(answer ?? "");
}
