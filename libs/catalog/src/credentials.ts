import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";

import { commaList, readSettings } from "@shelfsync/runtime";
import { z } from "zod";

import type { AccountKey } from "./database";

export type Credentials = Readonly<Record<string, string>>;

export interface Keyring {
  /** How all that the first key has sealed begins. */
  readonly currentHeader: Buffer;
  seal(owner: AccountKey, credentials: Credentials): Buffer;
  open(owner: AccountKey, sealed: Buffer): Credentials;
}

// Sealed bytes: format (1), key fingerprint (4), nonce (12), tag (16), AES-256-GCM ciphertext.
// The tag covers the owner, so bytes that are copied to another account do not open.
const FORMAT = 1;
const [NONCE_AT, TAG_AT, TEXT_AT] = [5, 17, 33];

const keySetting = z
  .base64()
  .transform((text) => Buffer.from(text, "base64"))
  .refine((key) => key.length === 32, "each key must be 32 bytes in base64 (openssl rand -base64 32)");

/** The first key seals; any of them opens. */
export function openKeyring(env: NodeJS.ProcessEnv = process.env): Keyring {
  const { SHELFSYNC_ENCRYPTION_KEYS: keys } = readSettings(
    {
      /** Keys for credentials and tokens, separated by commas: `openssl rand -base64 32`. The first encrypts and any decrypts. */
      SHELFSYNC_ENCRYPTION_KEYS: commaList
        .transform((list): unknown => list)
        .pipe(z.tuple([keySetting], keySetting)),
    },
    env,
  );
  return {
    currentHeader: header(keys[0]),
    seal(owner, credentials) {
      const nonce = randomBytes(TAG_AT - NONCE_AT);
      const cipher = createCipheriv("aes-256-gcm", keys[0], nonce).setAAD(ownerBytes(owner));
      const text = Buffer.concat([cipher.update(JSON.stringify(credentials)), cipher.final()]);
      return Buffer.concat([header(keys[0]), nonce, cipher.getAuthTag(), text]);
    },
    open(owner, sealed) {
      const key = keys.find((candidate) => header(candidate).equals(sealed.subarray(0, NONCE_AT)));
      if (!key)
        throw new Error("The credentials were sealed with a key that is not in SHELFSYNC_ENCRYPTION_KEYS");
      const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(NONCE_AT, TAG_AT));
      decipher.setAAD(ownerBytes(owner)).setAuthTag(sealed.subarray(TAG_AT, TEXT_AT));
      const text = Buffer.concat([decipher.update(sealed.subarray(TEXT_AT)), decipher.final()]);
      return JSON.parse(text.toString()) as Credentials;
    },
  };
}

function header(key: Buffer): Buffer {
  return Buffer.concat([Buffer.of(FORMAT), createHash("sha256").update(key).digest()], NONCE_AT);
}

// Binds the ciphertext to its row: copied to another account, it does not open.
function ownerBytes({ tenantId, account }: AccountKey): Buffer {
  return Buffer.from(`${tenantId}/${account}`);
}
