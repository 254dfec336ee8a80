// One GET of a whole file, through its redirects. No error holds the URL or the reply's text (G12).

import { promisify } from "node:util";
import { gunzip } from "node:zlib";

import {
  allowedClient,
  loginHeader,
  readAddressPolicy,
  type AddressPolicy,
  type Context,
} from "@shelfsync/context";
import { InputError } from "@shelfsync/runtime";
import { Client, type Dispatcher } from "undici";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 5;
const GZIP = "1f8b";

export interface Place {
  readonly url: URL;
  /** Gives the connection for each hop, or refuses it. */
  connect(url: URL): Promise<Client>;
}

export interface Limits {
  /** Both as sent and unpacked. */
  readonly maxBytes: number;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export interface Validators {
  readonly etag?: string;
  readonly lastModified?: string;
}

/** The server says that the copy with the given validators is current. */
export interface NotModified {
  readonly bytes?: undefined;
  /** How long a cache has had it. */
  readonly ageMs: number;
}

export interface Copy extends Pick<NotModified, "ageMs"> {
  readonly bytes: Buffer;
  /** To ask with next time. */
  readonly validators: Validators;
  readonly modifiedAtMs?: number;
}

export const publicPlace = (url: URL, policy: AddressPolicy = readAddressPolicy()): Place => ({
  url,
  connect: (hop) => allowedClient(policy, hop),
});

/** The operator chose the sandbox's address, so the rules for sellers' addresses do not apply, and no hop may leave it. */
export function sandboxPlace({ vendorSettings }: Pick<Context, "vendorSettings">, path: string): Place {
  if (vendorSettings.sandboxUrl === undefined)
    throw new InputError("It is a sandbox source, but SHELFSYNC_SANDBOX_URL is not set.");
  const url = new URL(vendorSettings.sandboxUrl + path);
  return { url, connect: () => Promise.resolve(new Client(url.origin)) };
}

export async function download(
  place: Place,
  limits: Limits,
  known: Validators = {},
): Promise<Copy | NotModified> {
  const timeout = AbortSignal.timeout(limits.timeoutMs);
  try {
    return await follow(place, { ...limits, signal: AbortSignal.any([limits.signal, timeout]) }, known);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (timeout.aborted)
      throw new InputError(`The file did not arrive within ${limits.timeoutMs / 1000} seconds.`);
    const { code, name } = error as NodeJS.ErrnoException;
    if (code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(limits.maxBytes);
    throw new InputError(`The file did not arrive whole (${code ?? name}).`);
  }
}

const tooLarge = (maxBytes: number): InputError =>
  new InputError(`The file is larger than ${maxBytes / 1e6} MB.`);

async function follow(
  place: Place,
  { maxBytes, signal }: Limits,
  known: Validators,
): Promise<Copy | NotModified> {
  let { url } = place;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const client = await place.connect(url);
    try {
      const reply = await client.request({
        method: "GET",
        path: url.pathname + url.search,
        headers: {
          "user-agent": "Shelfsync",
          "accept-encoding": "gzip",
          "cache-control": "no-cache",
          "if-none-match": known.etag,
          "if-modified-since": known.lastModified,
          ...(url.origin === place.url.origin && loginHeader(place.url)),
        },
        signal,
      });
      // A body that is left unread fails when its connection is closed.
      reply.body.on("error", () => undefined);
      const { statusCode, headers } = reply;
      if (statusCode === 200) return await readCopy(reply, maxBytes);
      if (statusCode === 304 && (known.etag ?? known.lastModified)) return { ageMs: ageMsOf(headers) };
      if (!REDIRECTS.has(statusCode)) throw new InputError(`The server answered ${statusCode}.`);
      const next = typeof headers.location === "string" ? URL.parse(headers.location, url.href) : null;
      if (!next || !/^https?:$/.test(next.protocol))
        throw new InputError("The server redirected to something other than an http or https URL.");
      url = next;
    } finally {
      await client.destroy();
    }
  }
  throw new InputError(`The server redirected more than ${MOST_REDIRECTS} times.`);
}

const ageMsOf = ({ age }: Dispatcher.ResponseData["headers"]): number =>
  Number(/^\d{1,8}$/.exec([age].flat()[0] ?? "")?.[0] ?? 0) * 1000;

async function readCopy({ headers, body }: Dispatcher.ResponseData, maxBytes: number): Promise<Copy> {
  const header = (name: string): string | undefined => [headers[name]].flat()[0];
  if (Number(header("content-length")) > maxBytes) throw tooLarge(maxBytes);
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of body as AsyncIterable<Buffer>) {
    if ((size += part.length) > maxBytes) throw tooLarge(maxBytes);
    parts.push(part);
  }
  const sent = Buffer.concat(parts);
  // By its first bytes, as a .gz file has no Content-Encoding.
  const bytes =
    sent.toString("hex", 0, 2) === GZIP ? await promisify(gunzip)(sent, { maxOutputLength: maxBytes }) : sent;
  const modifiedAtMs = Date.parse(header("last-modified") ?? "") || undefined;
  // The file can change again within the second of its Last-Modified, which would then hide that change for good.
  const isSettled = modifiedAtMs !== undefined && Date.parse(header("date") ?? "") > modifiedAtMs;
  return {
    bytes,
    validators: { etag: header("etag"), lastModified: isSettled ? header("last-modified") : undefined },
    modifiedAtMs,
    ageMs: ageMsOf(headers),
  };
}
