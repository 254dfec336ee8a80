import {
  accountError,
  clip,
  type Connection,
  headerValue,
  HttpError,
  isNumericId,
  lenient,
  type List,
  paginate,
  parseCredentials,
  parseReply,
  retryHeaderMs,
  type Send,
  sizeOf,
  stuckCursor,
  tryParseReply,
  unknownError,
  VendorError,
  type VendorReply,
  type VendorRequest,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { limitsOf } from "./limits";

const CIRCUIT_PAUSE_MS = 120_000;
const DEFAULT_PAUSE_MS = 2000;

export interface Api {
  readonly connection: Connection;
  readonly clientId: string;
  /** Throws a VendorError for anything but a readable 200. */
  post<T>(path: string, body: unknown, schema: z.ZodType<T>, send?: Send): Promise<T>;
  get<T>(path: string, schema: z.ZodType<T>): Promise<T>;
  /** Posts, and leaves the reply unparsed. */
  file(path: string, body: unknown): Promise<VendorReply>;
}

const credentialsSchema = z.object({ clientId: headerValue, apiKey: headerValue });
const errorSchema = z.object({ code: lenient(wireId), message: lenient(z.string()) });

export function createApi(connection: Connection): Api {
  const help = "Ozon needs a clientId and an apiKey, without spaces";
  const { clientId, apiKey } = parseCredentials(connection, credentialsSchema, help);
  const headers = { "Client-Id": clientId, "Api-Key": apiKey };

  async function ask(
    request: Pick<VendorRequest, "method" | "path" | "body">,
    send = connection.call,
  ): Promise<VendorReply> {
    const reply = await send({
      ...request,
      host: "api-seller.ozon.ru",
      headers,
      limits: limitsOf(request.path),
    });
    if (isSuccess(reply)) return reply;
    throw await failure(connection, request.path, reply);
  }

  return {
    connection,
    clientId,
    post: async (path, body, schema, send) =>
      parseReply(schema, await ask({ method: "POST", path, body }, send)),
    get: async (path, schema) => parseReply(schema, await ask({ method: "GET", path })),
    file: (path, body) => ask({ method: "POST", path, body }),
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
  if (/internal error/i.test(words)) return unknownError(code, message);
  const error = new HttpError(status, code, message);
  const isAboutKey = error.kind === "refused" && /api-key|client-id|offer not signed/i.test(words);
  return isAboutKey ? accountError(code, message) : error;
}

/** An id that can be sent back as a JSON number. */
export const numericId = wireId.refine(isNumericId, "Not a positive whole number");

export const pagedSchema = z.object({ has_next: z.boolean().nullish(), cursor: z.string().nullish() });

/** The next page's cursor, or undefined at the end. A short page can have more, so its length tells nothing. */
export function nextCursor(page: z.infer<typeof pagedSchema>, sent: string | undefined): string | undefined {
  if (page.has_next === false) return undefined;
  if (page.cursor && page.cursor !== sent) return page.cursor;
  if (!page.has_next) return undefined;
  throw stuckCursor("Ozon promised another page but gave no way to it");
}

export function pages<T extends z.infer<typeof pagedSchema>>(
  api: Api,
  path: string,
  body: object,
  schema: z.ZodType<T>,
): AsyncGenerator<T, undefined> {
  return paginate("Ozon", (cursor) => api.post(path, { ...body, cursor }, schema), nextCursor);
}

/** For the lists that have no `has_next`. Their `total` is being withdrawn, so it is never read. */
export async function* pagesUntilEmpty<T>(
  read: (cursor: string) => Promise<{ list: List<T>; next: string | null | undefined }>,
): AsyncGenerator<List<T>, undefined> {
  for (let cursor = ""; ;) {
    const { list, next } = await read(cursor);
    if (sizeOf(list) === 0) return;
    yield list;
    if (!next || next === cursor) return;
    cursor = next;
  }
}
