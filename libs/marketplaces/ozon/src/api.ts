import {
  clip,
  type Connection,
  lenient,
  type Limit,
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

/** Every method has a limit of its own, so that Ozon blocking one does not make us pause the rest. */
export function limitsOf(path: string): readonly [method: Limit, account: Limit] {
  return [path === STOCK_PATH ? STOCK_LIMIT : { ...ACCOUNT_LIMIT, name: path }, ACCOUNT_LIMIT];
}

export interface Api {
  readonly clientId: string;
  /** Throws a VendorError for anything but a readable 200. */
  post<T>(path: string, body: unknown, schema: z.ZodType<T>, send?: Send): Promise<T>;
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
  return {
    clientId: credentials.clientId,
    async post(path, body, schema, send = connection.call) {
      const limits = limitsOf(path);
      const reply = await send({ method: "POST", host: "api-seller.ozon.ru", path, headers, body, limits });
      if (reply.status === 200) return parseReply(schema, reply);
      throw await failure(connection, path, reply);
    },
  };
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
    const [methodLimit, accountLimit] = limitsOf(path);
    const forMs =
      retryHeaderMs(reply.headers["retry-after"]) ?? (circuitOpen ? CIRCUIT_PAUSE_MS : DEFAULT_PAUSE_MS);
    await connection.pause(methodLimit, forMs);
    if (/per second/i.test(words)) await connection.pause(accountLimit, forMs);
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

export const pagedSchema = z.object({ has_next: z.boolean(), cursor: z.string().nullish() });

/** The next page's cursor, or undefined at the end. Only `has_next` tells: a short page can have more. */
export function nextCursor(page: z.infer<typeof pagedSchema>, sent: string | undefined): string | undefined {
  if (!page.has_next) return undefined;
  if (page.cursor && page.cursor !== sent) return page.cursor;
  throw new VendorError("unknown", "stuck-cursor", "Ozon promised another page but gave no way to it");
}

export async function* pages<T extends z.infer<typeof pagedSchema>>(
  api: Api,
  path: string,
  body: object,
  schema: z.ZodType<T>,
): AsyncGenerator<T> {
  let cursor: string | undefined;
  do {
    const page = await api.post(path, { ...body, cursor }, schema);
    yield page;
    cursor = nextCursor(page, cursor);
  } while (cursor !== undefined);
}

/** A list that Ozon may leave out when it is empty. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}
