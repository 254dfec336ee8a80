import {
  accountError,
  allPages,
  clip,
  type Connection,
  hasKind,
  headerValue,
  HOUR_MS,
  HttpError,
  isNumericId,
  joinLists,
  lenient,
  type Limit,
  type List,
  listOf,
  MINUTE_MS,
  orEmpty,
  paginate,
  parseCredentials,
  parseReply,
  type Problem,
  type Send,
  stuckCursor,
  tryParseReply,
  unknownError,
  VendorError,
  type VendorReply,
  type VendorRequest,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { MAX_IN_FLIGHT } from "./limits";

const HOST = "api.partner.market.yandex.ru";
const CROWDED_PAUSE_MS = 1000;
const DEFAULT_PAUSE_MS = 10_000;

export interface Request<Reply> extends Pick<VendorRequest, "path" | "query" | "body"> {
  /** POST if left out. */
  readonly method?: VendorRequest["method"];
  /** The method's own quota, which a 420 pauses. */
  readonly limit: Limit;
  /** Where that quota counts items. */
  readonly items?: number;
  readonly schema: z.ZodType<Reply>;
}

interface Page<Item> extends z.infer<typeof pagedSchema> {
  readonly list: List<Item>;
}

export type PagedRead<Item> = Request<Page<Item>>;

export interface Api {
  readonly businessId: string;
  /** The business's part of a path. */
  readonly business: string;
  readonly connection: Connection;
  /** Throws a VendorError for anything but a readable success. */
  call<T>(request: Request<T>, send?: Send): Promise<T>;
  pdf(request: Pick<Request<unknown>, "path" | "query" | "limit">): Promise<Uint8Array>;
}

/** Keeps every entry of `errors` uncut, as only their text tells which items were at fault. */
export class Refusal extends HttpError {
  constructor(
    status: number,
    readonly faults: readonly Problem[],
    code: string,
    message: string,
  ) {
    super(status, code, message, "refused");
  }
}

/** One shop is switched off, and the business's other shops still work. */
export const isShopClosed = (error: unknown): error is Refusal =>
  error instanceof Refusal && error.status === 403;

const credentialsSchema = z.object({
  businessId: z.string().trim().refine(isNumericId),
  apiKey: headerValue,
});
const errorSchema = z.object({
  status: lenient(z.string()),
  errors: lenient(z.array(z.object({ code: z.string(), message: z.string().catch("") }))),
});

export const okSchema = z.object({ status: z.literal("OK") });
const pagedSchema = z.object({ paging: z.object({ nextPageToken: z.string().nullish() }).nullish() });
export const flag = lenient(z.boolean());
/** An id that goes back to Yandex, in a path or as a JSON number. */
export const numericId = wireId.refine((id) => /^(?:0|-?[1-9]\d*)$/.test(id), "not a whole number");

/** A reply without a result reads as an empty one. */
export function resultOf<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.object({ result: orEmpty(schema) }).transform(({ result }) => result);
}

/** A page whose list goes by this name. */
export function pageOf<Item>(name: string, item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return pagedSchema
    .extend<Record<string, z.ZodType>>({ [name]: listOf(item) })
    .transform((page) => ({ paging: page.paging, list: page[name] }) as Page<Item>);
}

export function createApi(connection: Connection): Api {
  const help = "Yandex Market needs a businessId, which is a whole number, and an apiKey without spaces";
  const { businessId, apiKey } = parseCredentials(connection, credentialsSchema, help);

  async function exchange(
    { method = "POST", limit, items = 1, ...request }: Omit<Request<unknown>, "schema">,
    send?: Send,
  ): Promise<VendorReply> {
    // A read takes all of its items at once. A lane has taken a write's first before it knew how many there are.
    const taken = send || items <= 1 ? limit : { ...limit, perMs: limit.perMs * items };
    const chargeItems = (): Promise<void> =>
      send && items > 1 ? connection.charge(limit, items - 1) : Promise.resolve();
    // Yandex caps each business and each campaign separately, by the one in the URL.
    const inFlight = { name: /campaigns\/\d+/.exec(request.path)?.[0] ?? "business", max: MAX_IN_FLIGHT };
    const headers = { "Api-Key": apiKey };
    const reply = await (send ?? connection.call)({
      ...request,
      method,
      host: HOST,
      headers,
      limits: [taken],
      inFlight,
    }).catch(async (error: unknown) => {
      if (hasKind(error, "unknown")) await chargeItems();
      throw error;
    });
    await chargeItems();
    if (isSuccess(reply)) return reply;
    throw await failure(connection, request.path, limit, reply);
  }

  return {
    businessId,
    business: `businesses/${businessId}`,
    connection,
    call: async ({ schema, ...request }, send) => parseReply(schema, await exchange(request, send)),
    async pdf(request) {
      const { bytes } = await exchange({ ...request, method: "GET" });
      if (new TextDecoder().decode(bytes.subarray(0, 5)) === "%PDF-") return bytes;
      throw unknownError("unreadable-reply", `Yandex Market ${request.path}: the reply is not a PDF`);
    },
  };
}

/** An error inside a 200 would otherwise read as an empty list. */
function isSuccess(reply: VendorReply): boolean {
  if (reply.status !== 200 && reply.status !== 204) return false;
  // Spares most replies a second parse.
  if (!/"(?:ERROR|errors)"/.test(reply.text)) return true;
  const { status, errors = [] } = tryParseReply(errorSchema, reply) ?? {};
  return status !== "ERROR" && errors.length === 0;
}

/** The header is a date, so it is measured against Yandex's own clock where the reply gives that. */
export function msUntilReset(headers: VendorReply["headers"], nowMs: number): number | undefined {
  const waitMs =
    Date.parse(headers["x-ratelimit-resource-until"] ?? "") - (Date.parse(headers.date ?? "") || nowMs);
  // No quota has a window of more than an hour.
  return waitMs > 0 ? Math.min(waitMs, HOUR_MS) : undefined;
}

async function failure(
  connection: Connection,
  path: string,
  limit: Limit,
  reply: VendorReply,
): Promise<VendorError> {
  const { status } = reply;
  const faults = tryParseReply(errorSchema, reply)?.errors ?? [];
  const code = clip(faults[0]?.code ?? String(status));
  const words = faults.map((fault) => fault.message).join("; ");
  const message = `Yandex Market ${path}: HTTP ${status} ${clip(words)}`.trim();
  const throttled = async (forMs: number): Promise<VendorError> => {
    await connection.pause(limit, forMs);
    return new VendorError("throttled", code, message);
  };

  if (status === 420 || status === 429) {
    // Every reply has the date, but it says nothing of when another request will end.
    if (/parallel/i.test(words)) return throttled(CROWDED_PAUSE_MS / connection.speed);
    return throttled(msUntilReset(reply.headers, Date.now()) ?? DEFAULT_PAUSE_MS / connection.speed);
  }
  if (status === 423 && /migration/i.test(words)) return throttled(MINUTE_MS / connection.speed);
  if (status < 400 || status === 408 || status >= 499) return unknownError(code, message);
  const closedShop = path.includes("/campaigns/") && /API for campaign|No access to campaign/i.test(words);
  if (status === 401 || (status === 403 && !closedShop)) return accountError(code, message);
  return new Refusal(status, faults, code, message);
}

/** Undefined at the end. Only the token tells: a short page can have more. */
export function nextToken(page: z.infer<typeof pagedSchema>, sent: string | undefined): string | undefined {
  const token = page.paging?.nextPageToken;
  if (!token) return undefined;
  if (token !== sent) return token;
  throw stuckCursor("Yandex Market gave the same page token again");
}

/** The token goes in the query string, even on a POST. */
export const atPage = <T>(request: Request<T>, pageToken: string | undefined): Request<T> =>
  pageToken === undefined ? request : { ...request, query: { ...request.query, pageToken } };

export const pages = <Item>(api: Api, read: PagedRead<Item>): AsyncGenerator<Page<Item>> =>
  paginate("Yandex Market", (token) => api.call(atPage(read, token)), nextToken);

export const allOf = async <Item>(api: Api, read: PagedRead<Item>): Promise<List<Item>> =>
  joinLists((await allPages(pages(api, read))).map(({ list }) => list));
