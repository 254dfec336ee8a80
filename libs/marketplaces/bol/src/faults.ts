import {
  clip,
  type Connection,
  hasKind,
  hasStatus,
  HttpError,
  ignore,
  isRefusal,
  lenient,
  type Limit,
  retryHeaderMs,
  tryParseReply,
  VendorError,
  type VendorReply,
} from "@shelfsync/ports";
import { z } from "zod";

import { LIMITS } from "./limits";

const problemSchema = z.object({
  title: lenient(z.string()),
  detail: lenient(z.string()),
  violations: lenient(z.array(z.object({ name: lenient(z.string()), reason: z.string() }))),
});

/** The demo has replies for a few requests only, and answers the rest with a 400. */
export const isBeyondDemo = (error: unknown): boolean =>
  isRefusal(error, 400) && /demo environment resource is not available/i.test(error.message);

/** For `catch`: what bol does not have becomes undefined. */
export const unlessMissing = ignore((error) => isRefusal(error, 404) || isBeyondDemo(error));

/** A 403 to a token that bol had accepted. It may concern one offer, or the whole account. */
export const isForbidden = (error: unknown): error is HttpError => hasStatus(error, 403);

/** For `catch`, on a read about one item of many: gives a fault that may be that item's alone, and throws any other. */
export function asItemFault(error: unknown): VendorError {
  if (hasKind(error, "refused", "unknown")) return error;
  throw error;
}

export async function pauseFor(connection: Connection, limit: Limit, reply: VendorReply): Promise<void> {
  const { headers } = reply;
  // The second header is taken to be in seconds too.
  const toldMs = retryHeaderMs(headers["retry-after"]) ?? retryHeaderMs(headers["x-ratelimit-reset"]);
  // With the batches' limit paused too, a lane waits before it leases rows.
  for (const paused of limit === LIMITS.offer ? [limit, LIMITS.offerBatch] : [limit])
    await connection.pause(paused, toldMs ?? limit.perMs / connection.speed);
}

/** The seller's other tools draw on the same budgets, and bol frowns on 429s. A window of a second passes by itself. */
export async function pauseIfSpent(connection: Connection, limit: Limit, reply: VendorReply): Promise<void> {
  if (limit.perMs > 1000 && reply.headers["x-ratelimit-remaining"] === "0")
    await pauseFor(connection, limit, reply);
}

export function faultOf(path: string, reply: VendorReply): VendorError {
  const { status } = reply;
  const problem = tryParseReply(problemSchema, reply);
  const violations = problem?.violations?.map(({ name, reason }) => (name ? `${name}: ${reason}` : reason));
  const words = violations?.length ? violations.join("; ") : (problem?.detail ?? problem?.title ?? "");
  const message = `bol ${path}: HTTP ${status} ${clip(words)}`.trim();
  // bol's errors have no code of their own.
  return new HttpError(status, String(status), message);
}
