// bol's public keys. It gives them ten times an hour, and anyone with the URL can name a key that we lack.
import { createPublicKey, type KeyObject, verify } from "node:crypto";

import { DAY_MS, ignore, listOf, MINUTE_MS, readCache, VendorError, wireId } from "@shelfsync/ports";
import { attempt, TimeoutError, withTimeout } from "es-toolkit";
import { z } from "zod";

import { type Api, replyWith } from "../api";
import { LIMITS } from "../limits";

const KEYS = "signature-keys";
const ASKED_LATELY = "signature-keys-asked";
const KEPT_MS = 7 * DAY_MS;
const ASK_EVERY_MS = 15 * MINUTE_MS;
/** In real time, as a notification is answered within a second. */
const WAIT_MS = 700;

const keySchema = z.object({ id: wireId, publicKey: z.string() });
const replySchema = replyWith({ signatureKeys: listOf(keySchema) });

/** By client id. The cache cannot stop requests that come side by side, each with a client of its own. */
const refreshes = new Map<string | undefined, Promise<void>>();

async function fetchKeys(api: Api): Promise<void> {
  const { cache } = api.connection;
  if (await cache.get(ASKED_LATELY)) return;
  // Set first, so that a failure counts too.
  await cache.set(ASKED_LATELY, true, ASK_EVERY_MS);
  const request = { path: "/retailer/subscriptions/signature-keys", limit: LIMITS.signatureKeys };
  const reply = await api.read(request, replySchema).catch(ignore((error) => error instanceof VendorError));
  if (reply?.signatureKeys.items.length) await cache.set(KEYS, reply.signatureKeys.items, KEPT_MS);
}

/** Does nothing if bol was asked lately, or does not answer. */
export function refreshKeys(api: Api): Promise<void> {
  const { clientId } = api.connection.credentials;
  const refresh = refreshes.get(clientId) ?? fetchKeys(api).finally(() => refreshes.delete(clientId));
  refreshes.set(clientId, refresh);
  return refresh;
}

async function cachedKey(api: Api, keyId: string): Promise<KeyObject | undefined> {
  const keys = await readCache(api.connection, KEYS, z.array(keySchema));
  const found = keys?.find(({ id }) => id === keyId);
  if (!found) return undefined;
  const der = Buffer.from(found.publicKey, "base64");
  const [, key] = attempt(() => createPublicKey({ key: der, format: "der", type: "spki" }));
  return key?.asymmetricKeyType === "rsa" ? key : undefined;
}

/** Undefined if bol has not given that key. A signature that fails may be of a key that was replaced under the same id. */
export async function isSigned(
  api: Api,
  keyId: string,
  body: Uint8Array,
  signature: Buffer,
): Promise<boolean | undefined> {
  async function check(): Promise<boolean | undefined> {
    const key = await cachedKey(api, keyId);
    return key && verify("sha256", body, key, signature);
  }
  if (await check()) return true;
  await withTimeout(() => refreshKeys(api), WAIT_MS).catch(ignore((error) => error instanceof TimeoutError));
  return check();
}
