// A message on the wire: where it goes, its body, and one attempt to post it, signed as Standard Webhooks 1.0 says.

import { randomBytes } from "node:crypto";

import type { Keyring } from "@shelfsync/catalog";
import { allowedClient, loginHeader, type AddressPolicy } from "@shelfsync/context";
import { InputError } from "@shelfsync/runtime";
import { Webhook } from "standardwebhooks";
import type { Client } from "undici";
import { z } from "zod";

import type { WebhookKey } from "./queries";

const TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 65_536;

const endpoint = z.object({ url: z.string(), secret: z.string() });
type Endpoint = z.infer<typeof endpoint>;

export const newSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

const ownerOf = ({ tenantId, id }: WebhookKey) => ({ tenantId, account: `webhook/${id}` });

/** The URL is sealed with the secret, as it may hold a token (G12). */
export function sealEndpoint(keyring: Keyring, key: WebhookKey, plain: Endpoint): Buffer {
  return keyring.seal(ownerOf(key), plain);
}

export function openEndpoint(keyring: Keyring, row: WebhookKey & { readonly sealed: Buffer }): Endpoint {
  return endpoint.parse(keyring.open(ownerOf(row), row.sealed));
}

export interface Message {
  readonly type: string;
  readonly timestamp?: Date;
  readonly data: object;
}

export function bodyOf(tenantId: string, { type, timestamp = new Date(), data }: Message): string {
  return JSON.stringify({ type, timestamp, data: { tenant: tenantId, ...data } });
}

export interface QueuedMessage {
  /** The same on every attempt. */
  readonly messageId: string;
  readonly body: string;
}

export interface Failure {
  /** Holds nothing of the URL or of the reply's text: it is logged, and any key may read it. */
  readonly error: string;
  readonly retryAfterMs?: number;
}

/** A connection to one receiver, which a run of messages shares. */
export class Receiver {
  readonly #url: URL;
  readonly #signer: Webhook;
  readonly #policy: AddressPolicy;
  #client: Client | undefined;

  constructor({ url, secret }: Endpoint, policy: AddressPolicy) {
    this.#url = new URL(url);
    this.#signer = new Webhook(secret);
    this.#policy = policy;
  }

  /** Resolves to undefined if the receiver took it. */
  async post(message: QueuedMessage, stopping: AbortSignal): Promise<Failure | undefined> {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    try {
      this.#client ??= await allowedClient(this.#policy, this.#url);
      const { statusCode, headers, body } = await this.#client.request({
        method: "POST",
        path: this.#url.pathname + this.#url.search,
        headers: this.#headers(message),
        body: message.body,
        signal: AbortSignal.any([stopping, timeout]),
      });
      await body.dump({ limit: MAX_REPLY_BYTES });
      if (statusCode >= 200 && statusCode < 300) return undefined;
      return {
        error: `The receiver answered ${statusCode}${statusCode < 400 ? ", and redirects are not followed" : ""}.`,
        retryAfterMs: retryAfterMs(String(headers["retry-after"])),
      };
    } catch (error) {
      if (error instanceof InputError) return { error: error.message };
      if (timeout.aborted) return { error: `No answer came within ${TIMEOUT_MS / 1000} seconds.` };
      const { code, name } = error as NodeJS.ErrnoException;
      return { error: `The connection failed (${code ?? name}).` };
    }
  }

  async close(): Promise<void> {
    await this.#client?.destroy();
  }

  #headers({ messageId, body }: QueuedMessage): Record<string, string> {
    const now = new Date();
    return {
      "content-type": "application/json",
      "user-agent": "Shelfsync",
      "webhook-id": messageId,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": this.#signer.sign(messageId, now, body),
      ...loginHeader(this.#url),
    };
  }
}

function retryAfterMs(header: string): number | undefined {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? ms : undefined;
}
