// Every error leaves as application/problem+json (RFC 9457).

import { STATUS_CODES } from "node:http";

import { asRefusal } from "@shelfsync/context";
import type { RefusalKind } from "@shelfsync/runtime";
import { z } from "zod";

export const problemSchema = z.object({
  status: z.int(),
  title: z.string(),
  code: z.string(),
  detail: z.string(),
  errors: z.array(z.object({ at: z.string(), detail: z.string() })).optional(),
});

export type Problem = z.infer<typeof problemSchema>;

const STATUS: Readonly<Record<RefusalKind, number>> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  missing: 404,
  conflict: 409,
  gone: 410,
  "too-large": 413,
  refused: 422,
  busy: 429,
  upstream: 502,
  unavailable: 503,
};

/** Undefined for a fault of ours, whose message stays in the log. */
export function problemOf(error: unknown): Problem | undefined {
  const refusal = asRefusal(error);
  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  const status = refusal ? STATUS[refusal.kind] : statusCode;
  const title = STATUS_CODES[status] ?? "";
  if (refusal) return { status, title, code: refusal.code, detail: refusal.message, errors: refusal.errors };
  // Fastify's and its plugins' own.
  if (status >= 500) return undefined;
  return { status, title, code: title.toLowerCase().replaceAll(" ", "-"), detail: message };
}

export const INTERNAL_ERROR: Problem = {
  status: 500,
  title: "Internal Server Error",
  code: "internal-error",
  detail: "It failed on our side. The API's log has the cause.",
};
