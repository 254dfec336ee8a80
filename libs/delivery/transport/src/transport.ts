// One HTTP exchange, with no retry. Its errors say whether the request may have left (G3).

import { VendorError, type VendorReply, type VendorRequest } from "@shelfsync/ports";
import { httpUrl, positiveInteger, readSettings } from "@shelfsync/runtime";
import { Agent, type Dispatcher } from "undici";

export interface VendorSettings {
  /** A transport that has one sends every request there, with the vendor's host as the first path segment. */
  readonly sandboxUrl: string | undefined;
  readonly timeoutMs: number;
}

export function readVendorSettings(env: NodeJS.ProcessEnv = process.env): VendorSettings {
  const settings = readSettings(
    {
      /** Where the calls of sandbox accounts go. Without it they fail, and never reach the real host. */
      SHELFSYNC_SANDBOX_URL: httpUrl.optional(),
      /** The limit on one call to a marketplace, from connecting to the last byte. */
      SHELFSYNC_VENDOR_TIMEOUT_MS: positiveInteger(10_000),
    },
    env,
  );
  return { sandboxUrl: settings.SHELFSYNC_SANDBOX_URL, timeoutMs: settings.SHELFSYNC_VENDOR_TIMEOUT_MS };
}

interface TransportOptions extends VendorSettings {
  /** Blanked out of every reply and error (G12). */
  readonly secrets: () => readonly string[];
}

/** `mayStart` is asked just before the first byte is written; if it says no, nothing is sent. */
export type Transport = (request: VendorRequest, mayStart?: () => boolean) => Promise<VendorReply>;

/** The code of a request given up because its worker is ending, which is no fault of the account. */
export const STOPPING = "stopping";

export const BLANKED = "[secret]";

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

// No cap on connections per host: one account's hanging calls must not queue another's (G8).
const agent = new Agent({ maxResponseSize: MAX_REPLY_BYTES });

export function createTransport({ sandboxUrl, secrets, timeoutMs }: TransportOptions): Transport {
  return async (request, mayStart = () => true) => {
    const redact = redactor(secrets());
    const url = new URL(
      sandboxUrl === undefined
        ? `https://${request.host}${request.path}`
        : `${sandboxUrl}/${request.host}${request.path}`,
    );
    for (const [name, values] of Object.entries(request.query ?? {}))
      for (const value of [values].flat()) url.searchParams.append(name, String(value));
    const reply = await exchange(url, request, timeoutMs, mayStart).catch((error: unknown) => {
      throw error instanceof VendorError
        ? new VendorError(error.kind, error.code, redact(error.message))
        : error;
    });
    return { ...reply, text: redact(reply.text) };
  };
}

function redactor(secrets: readonly string[]): (text: string) => string {
  const spellings = secrets
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .filter((spelling) => spelling !== "");
  const distinct = [...new Set(spellings)];
  return (text) => distinct.reduce((clean, spelling) => clean.replaceAll(spelling, BLANKED), text);
}

function encodeBody(body: unknown): { type: string; content: string | Uint8Array } | undefined {
  if (body instanceof Uint8Array) return { type: "application/octet-stream", content: body };
  if (body instanceof URLSearchParams)
    return { type: "application/x-www-form-urlencoded", content: body.toString() };
  return body === undefined ? undefined : { type: "application/json", content: JSON.stringify(body) };
}

// undici's handler interface is the only one that tells a request that left from one that never did.
function exchange(
  url: URL,
  request: VendorRequest,
  timeoutMs: number,
  mayStart: () => boolean,
): Promise<VendorReply> {
  return new Promise((resolve, reject) => {
    let started: Dispatcher.DispatchController | undefined;
    let timedOut = false;
    let head: Pick<VendorReply, "status" | "headers"> = { status: 0, headers: {} };
    const chunks: Buffer[] = [];

    const fail = (code: string, message: string): void => {
      clearTimeout(timer);
      reject(
        new VendorError(
          started ? "unknown" : "not-sent",
          code,
          `${request.host}${request.path.replace(/\?.*/s, "")}: ${message}`,
        ),
      );
    };
    const timer = setTimeout(() => {
      timedOut = true;
      fail("timeout", `no reply within ${timeoutMs} ms`);
      started?.abort(new Error("timeout"));
    }, timeoutMs);

    const body = encodeBody(request.body);
    agent.dispatch(
      {
        origin: url.origin,
        path: url.pathname + url.search,
        method: request.method,
        headers: { ...(body && { "content-type": body.type }), ...request.headers },
        body: body?.content ?? null,
        // undici would otherwise repeat a PUT on a broken connection, outside the budget.
        idempotent: false,
      },
      {
        onRequestStart(controller) {
          if (timedOut || !mayStart()) {
            fail("too-late", "its permission to start ran out");
            controller.abort(new Error("too late"));
          } else started = controller;
        },
        onResponseStart(_controller, status, headers) {
          const entries = Object.entries(headers).map(([name, value]) => [name, value?.toString()] as const);
          head = { status, headers: Object.fromEntries(entries) };
        },
        onResponseData(_controller, chunk) {
          chunks.push(chunk);
        },
        onResponseEnd() {
          clearTimeout(timer);
          const bytes = Buffer.concat(chunks);
          resolve({ ...head, bytes, text: bytes.toString() });
        },
        onResponseError(_controller, error: NodeJS.ErrnoException) {
          fail(error.code ?? "network", error.message);
        },
      },
    );
  });
}
