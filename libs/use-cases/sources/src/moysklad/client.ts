// One call to MoySklad, within the limits of its token, which all replicas and sources share (G6).

import { promisify } from "node:util";
import { gunzip } from "node:zlib";

import { openBudget, sellerKey, withInFlightSlot } from "@shelfsync/budgets";
import { hashKey, type Context } from "@shelfsync/context";
import { VendorError, type Limit, type VendorReply } from "@shelfsync/ports";
import { describeIssues, inOneLine, InputError, Refusal } from "@shelfsync/runtime";
import { createTransport } from "@shelfsync/transport";
import { attempt } from "es-toolkit";
import { z } from "zod";

import type { SourceKey } from "../kind";
import type { MoyskladSettings } from "./settings";

/** MoySklad allows a user 11 calls in 3 seconds, and 5 at once. */
const LIMIT: Limit = { name: "calls", requests: 10, perMs: 3000, burst: 1 };
const MOST_AT_ONCE = 4;
const TRIES = 3;
const LONGEST_WAIT_MS = 20_000;
const LONGEST_PAUSE_MS = 3_600_000;
const MOST_REPLY_BYTES = 24 * 2 ** 20;
/** A page of a thousand cards takes far longer than a marketplace's reply. */
const TIMEOUT_FACTOR = 6;

export const TOO_LARGE = "moysklad-reply-too-large";

const errorReply = z.object({ errors: z.array(z.object({ error: z.string(), code: z.int().optional() })) });

interface Request {
  readonly method?: "POST" | "PUT";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number>>;
  readonly body?: object;
}

/** Throws a Refusal that holds no secret. */
export type Client = <Reply>(request: Request, reply: z.ZodType<Reply>) => Promise<Reply>;

const upstream = (message: string, code = "moysklad"): Refusal => new Refusal("upstream", code, message);
const throttled = (): Refusal =>
  upstream("MoySklad asks for a pause: this token's user has made too many calls.");

export function openClient(
  { database, vendorSettings, signal }: Context,
  { tenantId, id }: SourceKey,
  { token, sandbox }: MoyskladSettings,
): Client {
  if (token === undefined) throw new InputError("A MoySklad source needs a `token`.");
  if (sandbox && vendorSettings.sandboxUrl === undefined)
    throw new InputError(`${id} is a sandbox source, but SHELFSYNC_SANDBOX_URL is not set.`);
  const timeoutMs = TIMEOUT_FACTOR * vendorSettings.timeoutMs;
  const sandboxUrl = sandbox ? vendorSettings.sandboxUrl : undefined;
  const transport = createTransport({ sandboxUrl, timeoutMs, secrets: () => [token] });
  const sellerId = hashKey(token).toString("hex", 0, 16);
  const user = { tenantId, account: `source/${id}`, marketplace: "moysklad", sellerId, sandbox, speed: 1 };
  const slots = { key: `${sellerKey(user)}/calls`, count: MOST_AT_ONCE, holdMs: 2 * timeoutMs };
  const headers = {
    authorization: `Bearer ${token}`,
    "accept-encoding": "gzip",
    "x-lognex-remap-beta-feature": "assortmentWithoutStock",
  };

  async function send({ method, path, query = {}, body }: Request): Promise<VendorReply> {
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const request = {
      method: method ?? ("GET" as const),
      host: "api.moysklad.ru",
      path: `/api/remap/1.2${path}${search.length > 0 ? "?" : ""}${search.join("&")}`,
      headers,
      body,
      limits: [LIMIT],
    };
    for (let tries = 0; tries < TRIES; tries++) {
      const patience = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_WAIT_MS)]);
      const budget = openBudget(database, user, "stock", patience);
      const reply = await budget
        .take(request.limits)
        .then(() => withInFlightSlot(database, slots, patience, () => transport(request)))
        .catch((error: unknown) => {
          if (error instanceof VendorError) throw upstream(`MoySklad did not answer: ${error.message}`);
          throw error === patience.reason && !signal.aborted ? throttled() : error;
        });
      if (reply.status !== 429) return reply;
      const askedMs = Number(reply.headers["x-lognex-retry-after"]);
      await budget.pause(LIMIT, askedMs > 0 ? Math.min(askedMs, LONGEST_PAUSE_MS) : LIMIT.perMs);
    }
    throw throttled();
  }

  return async (request, schema) => {
    const { path } = request;
    const reply = await send(request);
    const text = await textOf(reply, path);
    const [, json] = attempt((): unknown => JSON.parse(text));
    if (reply.status !== 200) {
      const [said] = errorReply.safeParse(json).data?.errors ?? [];
      const words =
        said && ` (${said.code ?? reply.status}: ${said.error.replaceAll(token, "[secret]").slice(0, 300)})`;
      throw refusalOf(reply.status, path, words ?? "");
    }
    const parsed = schema.safeParse(json);
    if (parsed.success) return parsed.data;
    throw upstream(`MoySklad's reply to ${path} cannot be read: ${inOneLine(describeIssues(parsed.error))}`);
  };
}

async function textOf({ headers, bytes, text }: VendorReply, path: string): Promise<string> {
  if (headers["content-encoding"] !== "gzip") return text;
  return promisify(gunzip)(bytes, { maxOutputLength: MOST_REPLY_BYTES }).then(String, (error: unknown) => {
    throw error instanceof RangeError
      ? upstream(`MoySklad's reply to ${path} is over ${MOST_REPLY_BYTES / 2 ** 20} MB.`, TOO_LARGE)
      : upstream(`MoySklad's reply to ${path} is cut off or damaged.`);
  });
}

function refusalOf(status: number, path: string, words: string): Refusal {
  if (status === 401)
    return new Refusal(
      "refused",
      "moysklad",
      `MoySklad does not accept the token${words}. Making a new one revokes its user's earlier tokens.`,
    );
  if (status === 403)
    return new Refusal("refused", "moysklad", `MoySklad does not let the token's user use ${path}${words}.`);
  return upstream(`MoySklad answered ${status} to ${path}${words}.`);
}
