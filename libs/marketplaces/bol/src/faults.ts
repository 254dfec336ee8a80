import {
  clip,
  type Connection,
  lenient,
  type Limit,
  retryHeaderMs,
  tryParseReply,
  VendorError,
  type VendorReply,
} from "@shelfsync/ports";
import { z } from "zod";

const problemSchema = z.object({
  title: lenient(z.string()),
  detail: lenient(z.string()),
  violations: lenient(z.array(z.object({ name: lenient(z.string()), reason: z.string() }))),
});

/** bol's errors have no code of their own, so `code` is the HTTP status. */
export const isRefusal = (error: unknown, status: number): error is VendorError & { kind: "refused" } =>
  error instanceof VendorError && error.kind === "refused" && error.code === String(status);

/** The demo has replies for a few requests only, and answers the rest with a 400. */
export const isBeyondDemo = (error: unknown): boolean =>
  isRefusal(error, 400) && /demo environment resource is not available/i.test(error.message);

/** For `catch`: what bol does not have becomes undefined. */
export function unlessMissing(error: unknown): undefined {
  if (isRefusal(error, 404) || isBeyondDemo(error)) return undefined;
  throw error;
}

/** For `catch`, on a read about one item of many: gives a fault that may be that item's alone, and throws any other. */
export function asItemFault(error: unknown): VendorError {
  if (error instanceof VendorError && (error.kind === "refused" || error.kind === "unknown")) return error;
  throw error;
}

/** A 403 to a token that bol had accepted. It may concern one offer, or the whole account. */
export class Forbidden extends VendorError {
  constructor(message: string) {
    super("account", "403", message);
  }
}

/** For `catch`, on a step before a write: however that step ended, the write itself has not left. */
export function asNotSent(error: unknown): never {
  if (error instanceof VendorError && (error.kind === "unknown" || error.kind === "refused"))
    throw new VendorError("not-sent", error.code, error.message);
  throw error;
}

export async function pauseFor(
  connection: Connection,
  limit: Limit,
  { headers }: VendorReply,
): Promise<void> {
  const toldMs = retryHeaderMs(headers["retry-after"]) ?? retryHeaderMs(headers["x-ratelimit-reset"]);
  await connection.pause(limit, toldMs ?? limit.perMs / connection.speed);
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
  const code = String(status);
  if (status === 429) return new VendorError("throttled", code, message);
  if (status === 403) return new Forbidden(message);
  if (status === 401) return new VendorError("account", code, message);
  const isRefused = status >= 400 && status < 500 && status !== 408;
  return new VendorError(isRefused ? "refused" : "unknown", code, message);
}
