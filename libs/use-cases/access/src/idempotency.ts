// A request that repeats an Idempotency-Key gets the first one's reply. A refusal is not kept, so it can be
// tried again. After any other failure the write may have committed, and the key stays taken.

import { createHash } from "node:crypto";

import { asRefusal, type Context } from "@shelfsync/context";
import { Refusal, repeat } from "@shelfsync/runtime";

const KEPT_FOR = "interval '24 hours'";
const THIS_REQUEST = "(key_id, idempotency_key) = ($1, $2)";

interface IdempotentRequest {
  readonly keyId: string;
  readonly idempotencyKey: string;
  /** The method and the URL. */
  readonly address: string;
  readonly body: unknown;
}

/** `run` gives the reply as text. It is stored encrypted, as a reply can hold a new key's secret. */
export async function runIdempotently(
  { database, keyring }: Pick<Context, "database" | "keyring">,
  { keyId, idempotencyKey, address, body }: IdempotentRequest,
  run: () => Promise<string>,
): Promise<string> {
  if (!/^[!-~]{1,200}$/.test(idempotencyKey))
    throw new Refusal(
      "invalid",
      "bad-idempotency-key",
      "An Idempotency-Key has 1 to 200 visible ASCII characters.",
    );
  const key = [keyId, idempotencyKey];
  const owner = { tenantId: "", account: keyId };
  const fingerprint = createHash("sha256")
    .update(`${address}\n`)
    .update(Buffer.isBuffer(body) ? body : JSON.stringify(body ?? null))
    .digest();
  const claimed = await database.rows(
    `INSERT INTO api.idempotent_requests (key_id, idempotency_key, fingerprint) VALUES ($1, $2, $3)
     ON CONFLICT (key_id, idempotency_key) DO NOTHING RETURNING 1`,
    [...key, fingerprint],
  );
  if (claimed.length === 0) {
    const [first] = await database.rows<{ fingerprint: Buffer; sealed: Buffer | null }>(
      `SELECT fingerprint, sealed_reply AS sealed FROM api.idempotent_requests WHERE ${THIS_REQUEST}`,
      key,
    );
    if (first && !first.fingerprint.equals(fingerprint))
      throw new Refusal(
        "refused",
        "idempotency-key-reused",
        "This Idempotency-Key was used for another request.",
      );
    if (!first?.sealed)
      throw new Refusal(
        "conflict",
        "in-progress",
        "The first request with this Idempotency-Key is still under way, or failed with an unknown outcome.",
      );
    return keyring.open(owner, first.sealed).reply ?? "";
  }

  const reply = await run().catch(async (error: unknown) => {
    if (asRefusal(error))
      await database.rows(`DELETE FROM api.idempotent_requests WHERE ${THIS_REQUEST}`, key);
    throw error;
  });
  await database.rows(`UPDATE api.idempotent_requests SET sealed_reply = $3 WHERE ${THIS_REQUEST}`, [
    ...key,
    keyring.seal(owner, { reply }),
  ]);
  return reply;
}

export function pruneIdempotentRequests({ database, log, signal }: Context): Promise<void> {
  return repeat({ name: "pruning idempotency keys", log, signal }, async () => {
    await database.rows(`DELETE FROM api.idempotent_requests WHERE started_at < now() - ${KEPT_FOR}`);
    return 600_000;
  });
}
