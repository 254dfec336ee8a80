// A long call lives in its request. It stores nothing, so hanging up is all that it takes to cancel it.

import { PassThrough } from "node:stream";

import type { Caller } from "@shelfsync/context";
import { Refusal } from "@shelfsync/runtime";
import { memoize } from "es-toolkit";
import type { FastifyReply } from "fastify";
import pLimit, { type Limit } from "p-limit";

export const NDJSON = "application/x-ndjson";
/** For each seller, and for each key that sees them all. The rest wait their turn (G8). */
const AT_ONCE = 2;
const PROGRESS_EVERY_MS = 250;

const limitOf = memoize<(owner: string) => Limit>(() => pLimit(AT_ONCE));

export type OnProgress = (done: number, total: number) => void;

/** `work` gets a signal that aborts when the caller has gone or the service stops. */
export async function runLong<Result>(
  { tenantId, keyId }: Caller,
  reply: FastifyReply,
  stopping: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const gone = new AbortController();
  reply.raw.once("close", () => gone.abort());
  if (reply.raw.destroyed) gone.abort();
  const signal = AbortSignal.any([stopping, gone.signal]);
  try {
    return await limitOf(tenantId ?? `/${keyId}`)(() => (signal.throwIfAborted(), work(signal)));
  } catch (error) {
    if (!signal.aborted || error instanceof Refusal) throw error;
    throw new Refusal(
      "unavailable",
      "cancelled",
      "It was stopped before it had changed anything. Try again.",
    );
  }
}

/** Lines of JSON: the progress, and then the reply or the problem. The steady lines keep proxies from hanging up. */
export function streamProgress(
  answer: (onProgress: OnProgress) => Promise<string>,
  problemOf: (error: unknown) => object,
): PassThrough {
  const lines = new PassThrough();
  let progress = { done: 0, total: 0 };
  const timer = setInterval(() => lines.write(`${JSON.stringify({ progress })}\n`), PROGRESS_EVERY_MS);
  void answer((done, total) => (progress = { done, total }))
    .then(
      (json) => `{"reply":${json}}`,
      (error: unknown) => JSON.stringify({ problem: problemOf(error) }),
    )
    .then((last) => {
      clearInterval(timer);
      lines.end(`${last}\n`);
    });
  return lines;
}
