// The cookie holds the key, sealed. So any replica can open it, and it ends when the key does.

import { randomUUID } from "node:crypto";

import type { AccountKey, Keyring } from "@shelfsync/catalog";

export const EXCHANGE_COOKIE = "shelfsync_exchange";
const LIFETIME_MS = 86_400_000;

const ownerOf = (tenantId: string): AccountKey => ({ tenantId, account: "commerceml/cookie" });

export const sealCookie = (keyring: Keyring, tenantId: string, key: string, now: Date): string =>
  keyring
    .seal(ownerOf(tenantId), { key, exchangeId: randomUUID(), endsAtMs: String(now.getTime() + LIFETIME_MS) })
    .toString("base64url");

export function openCookie(
  keyring: Keyring,
  tenantId: string,
  cookie: string,
  now: Date,
): { key?: string; exchangeId?: string } {
  try {
    const { key, exchangeId, endsAtMs } = keyring.open(ownerOf(tenantId), Buffer.from(cookie, "base64url"));
    return Number(endsAtMs) > now.getTime() ? { key, exchangeId } : {};
  } catch {
    return {};
  }
}
