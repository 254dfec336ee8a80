import {
  clip,
  type Connection,
  isNumericId,
  lenient,
  type Limit,
  type List,
  parseReply,
  retryHeaderMs,
  type Send,
  tryParseReply,
  VendorError,
  type VendorReply,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

// Ozon's own figures. The budget keeps a little under them.
const ACCOUNT_LIMIT: Limit = { name: "account", requests: 50, perMs: 1000, burst: 1 };
const STOCK_LIMIT: Limit = { name: "stock-writes", requests: 80, perMs: 60_000, burst: 1 };

export const STOCK_PATH = "/v2/products/stocks";

const CIRCUIT_PAUSE_MS = 120_000;
const DEFAULT_PAUSE_MS = 2000;

/** Every method has a limit of its own, so that Ozon throttling one does not make us pause the rest. */
export function limitsOf(path: string): readonly [method: Limit, account: Limit] {
  return [path === STOCK_PATH ? STOCK_LIMIT : { ...ACCOUNT_LIMIT, name: path }, ACCOUNT_LIMIT];
}

export interface Api {
  readonly clientId: string;
  /** Throws a VendorError for anything but a readable 200. */
  post<T>(path: string, body: unknown, schema: z.ZodType<T>, send?: Send): Promise<T>;
  get<T>(path: string, schema: z.ZodType<T>): Promise<T>;
}

/** The HTTP status tells a missing posting from a bad request; Ozon's own code stays in `code`. */
export class Refusal extends VendorError {
  constructor(
    readonly status: number,
    code: string,
    message: string,
  ) {
    super("refused", code, message);
  }
}

const headerValue = z
  .string()
  .trim()
  .regex(/^[!-~]+$/);
const credentialsSchema = z.object({ clientId: headerValue, apiKey: headerValue });
const errorSchema = z.object({ code: lenient(wireId), message: lenient(z.string()) });

export function createApi(connection: Connection): Api {
  const credentials = credentialsSchema.safeParse(connection.credentials).data;
  if (!credentials) {
    throw new VendorError(
      "account",
      "bad-credentials",
      "Ozon needs a clientId and an apiKey, without spaces",
    );
  }
  const headers = { "Client-Id": credentials.clientId, "Api-Key": credentials.apiKey };

  async function ask<T>(
    method: "GET" | "POST",
    path: string,
    body: unknown,
    schema: z.ZodType<T>,
    send: Send,
  ): Promise<T> {
    const reply = await send({
      method,
      host: "api-seller.ozon.ru",
      path,
      headers,
      body,
      limits: limitsOf(path),
    });
    if (isSuccess(reply)) return parseReply(schema, reply);
    throw await failure(connection, path, reply);
  }

  return {
    clientId: credentials.clientId,
    post: (path, body, schema, send = connection.call) => ask("POST", path, body, schema, send),
    get: (path, schema) => ask("GET", path, undefined, schema, connection.call),
  };
}

/** An error's body under a 200 would otherwise read as an empty list. */
function isSuccess(reply: VendorReply): boolean {
  if (reply.status !== 200 && reply.status !== 204) return false;
  // Spares most replies a second parsing.
  if (!/"(code|message)"/.test(reply.text)) return true;
  const { code = "0", message = "" } = tryParseReply(errorSchema, reply) ?? {};
  return code === "0" && message === "";
}

async function failure(connection: Connection, path: string, reply: VendorReply): Promise<VendorError> {
  const { status } = reply;
  const body = tryParseReply(errorSchema, reply);
  const code = clip(body?.code ?? String(status));
  const words = body?.message ?? "";
  const message = `Ozon ${path}: HTTP ${status} ${clip(words)}`.trim();

  // Ozon names these failures by their words and does not say which status each comes with.
  const circuitOpen = /circle is open/i.test(words);
  if (circuitOpen || status === 429) {
    // The words say "per second" whichever limit it is. If it is the account's, each method soon pauses itself.
    const [methodLimit] = limitsOf(path);
    const forMs =
      retryHeaderMs(reply.headers["retry-after"]) ?? (circuitOpen ? CIRCUIT_PAUSE_MS : DEFAULT_PAUSE_MS);
    await connection.pause(methodLimit, forMs);
    return new VendorError("throttled", code, message);
  }
  if (status < 400 || status >= 500 || status === 408 || /internal error/i.test(words)) {
    return new VendorError("unknown", code, message);
  }
  if (status === 401 || status === 403 || /api-key|client-id|offer not signed/i.test(words)) {
    return new VendorError("account", code, message);
  }
  return new Refusal(status, code, message);
}

/** An id that can be sent back as a JSON number. */
export const numericId = wireId.refine(isNumericId, "Not a positive whole number");

export const pagedSchema = z.object({ has_next: z.boolean().nullish(), cursor: z.string().nullish() });

/** The next page's cursor, or undefined at the end. A short page can have more, so its length tells nothing. */
export function nextCursor(page: z.infer<typeof pagedSchema>, sent: string | undefined): string | undefined {
  if (page.has_next === false) return undefined;
  if (page.cursor && page.cursor !== sent) return page.cursor;
  if (!page.has_next) return undefined;
  throw new VendorError("unknown", "stuck-cursor", "Ozon promised another page but gave no way to it");
}

export async function* pages<T extends z.infer<typeof pagedSchema>>(
  api: Api,
  path: string,
  body: object,
  schema: z.ZodType<T>,
): AsyncGenerator<T, undefined> {
  let cursor: string | undefined;
  do {
    const page = await api.post(path, { ...body, cursor }, schema);
    yield page;
    cursor = nextCursor(page, cursor);
  } while (cursor !== undefined);
}

/** For the lists that have no `has_next`. Their `total` is being withdrawn, so it is never read. */
export async function* pagesUntilEmpty<T>(
  read: (cursor: string) => Promise<{ list: List<T>; next: string | null | undefined }>,
): AsyncGenerator<List<T>, undefined> {
  for (let cursor = ""; ;) {
    const { list, next } = await read(cursor);
    if (list.items.length + list.unreadable.length === 0) return;
    yield list;
    if (!next || next === cursor) return;
    cursor = next;
  }
}
