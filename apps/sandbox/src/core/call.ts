// A vendor call and its reply, and the small things that every simulator needs to read the one and make the other.
import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  /** A string or a Buffer is sent as it is; anything else as JSON. A `content-type` header is kept. */
  readonly body?: unknown;
}

export interface Call {
  readonly host: string;
  readonly method: string;
  /** Still percent-encoded. */
  readonly path: string;
  readonly query: Record<string, unknown>;
  readonly headers: IncomingHttpHeaders;
  /** Parsed JSON, or the text if it is not JSON. */
  readonly body: unknown;
  /** Orders with a higher key were placed after this call arrived. */
  readonly arrivalKey: number;
  /** Set by a fault: answer as usual, but change nothing. */
  readonly ignored: boolean;
  /** The items of a request or reply, less any that a fault loses. */
  surviving<Item extends { readonly sku: string }>(items: Item[]): Item[];
  surviving<Item>(items: Item[], skuOf: (item: Item) => string | undefined): Item[];
}

/** Thrown by an operation to end the call with this reply. */
export class Refusal extends Error {
  constructor(readonly reply: Reply) {
    super(`refused with ${reply.status}`);
  }
}

export function replyOrRefusal(answer: () => Reply): Reply {
  try {
    return answer();
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

export function parseOrRefuse<T>(schema: z.ZodType<T>, input: unknown, refusal: (why: string) => Reply): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Refusal(refusal(`${issue?.path.join(".") ?? ""}: ${issue?.message ?? ""}`));
}

export const ok = (body?: unknown, status = 200): Reply => ({ status, body });

export const withHeaders = (reply: Reply, headers: Record<string, string>): Reply => ({
  ...reply,
  headers: { ...reply.headers, ...headers },
});

export const formOf = ({ body }: Call): URLSearchParams =>
  new URLSearchParams(typeof body === "string" ? body : "");

/** The parameters of a call that fits a route such as `GET /orders/*`, still percent-encoded. */
export const matchRoute = (route: string, { method, path }: Call): string[] | undefined =>
  new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`).exec(`${method} ${path}`)?.slice(1);

export const timeMs = z.iso.datetime({ offset: true }).transform(Date.parse);

export const decimal = (amountMinor: number): string => (amountMinor / 100).toFixed(2);
