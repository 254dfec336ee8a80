// One access token per account, for all services and replicas. A vendor may block an address that asks for
// many, and a refresh token that rotates must be spent by one caller at a time.

import type { AccountIdentity, Keyring, Sql } from "@shelfsync/catalog";
import type { Grant, Tokens } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";
import { pickBy } from "es-toolkit";

import { BLANKED } from "../transport";

/** The rest of a token's life is left for the requests that already carry it. */
const USED_SHARE_OF_LIFE = 0.7;
const RECHECK_MS = 50;

type Renew = Parameters<Tokens["get"]>[0];

interface Stored {
  readonly accessToken?: string;
  readonly refreshToken?: string;
}

interface TokenOptions {
  readonly sql: Sql;
  readonly keyring: Keyring;
  readonly account: AccountIdentity;
  /** Of the credentials, so that new ones never meet the tokens of the old. */
  readonly fingerprint: string;
  readonly renewalMs: number;
  readonly signal: AbortSignal;
}

interface SharedTokens extends Tokens {
  /** Those that this process has seen lately, to blank out of replies (G12). */
  secrets(): readonly string[];
  /** Erases the tokens that the account's earlier credentials earned. */
  readonly dropFormer: () => Promise<void>;
}

const OWN_ROW = "(tenant_id, account, fingerprint) = ($1, $2, $3)";

export function openTokens(options: TokenOptions): SharedTokens {
  const { sql, keyring, account, fingerprint, renewalMs, signal } = options;
  const key = [account.tenantId, account.account, fingerprint];
  let cached: { accessToken: string; sealed: Buffer; untilMs: number } | undefined;
  let fetching: Promise<string> | undefined;
  let seen: string[] = [];

  function open(sealed: Buffer | null): Stored {
    const stored = sealed ? keyring.open(account, sealed) : {};
    seen = [...new Set([...Object.values(stored), ...seen])].slice(0, 6);
    return stored;
  }

  async function fetchToken(renew: Renew): Promise<string> {
    for (;;) {
      const [valid] = await sql.rows<{ sealed: Buffer; leftMs: number }>(
        `SELECT sealed, (extract(epoch FROM renew_at - now()) * 1000)::float8 AS "leftMs"
         FROM delivery.tokens WHERE ${OWN_ROW} AND renew_at > now()`,
        key,
      );
      if (valid) return cache(valid.sealed, valid.leftMs);
      // One caller takes the lock and renews the token. The others wait for it.
      const [locked] = await sql.rows<{ sealed: Buffer | null }>(
        `INSERT INTO delivery.tokens AS t (tenant_id, account, fingerprint, renewing_until)
         VALUES ($1, $2, $3, now() + $4 * interval '1 ms')
         ON CONFLICT (tenant_id, account, fingerprint) DO UPDATE SET renewing_until = excluded.renewing_until
           WHERE t.renewing_until < now() AND t.renew_at <= now()
         RETURNING sealed`,
        [...key, renewalMs],
      );
      if (locked) return renewAndStore(open(locked.sealed), renew);
      await sleep(RECHECK_MS, signal);
      signal.throwIfAborted();
    }
  }

  async function renewAndStore(former: Stored, renew: Renew): Promise<string> {
    let grant: Grant;
    try {
      grant = await renew(former.refreshToken);
    } catch (error) {
      await sql.rows(`UPDATE delivery.tokens SET renewing_until = '-infinity' WHERE ${OWN_ROW}`, key);
      throw error;
    }
    // A token that the vendor gives again is a known secret, and so was blanked out of its reply.
    const { accessToken, refreshToken } = grant;
    const fresh = pickBy({ accessToken, refreshToken }, (token) => !!token && token !== BLANKED);
    const sealed = keyring.seal(account, { ...former, ...fresh });
    const leftMs = (grant.lifetimeMs * USED_SHARE_OF_LIFE) / account.speed;
    await sql.rows(
      `UPDATE delivery.tokens SET sealed = $4, renew_at = now() + $5 * interval '1 ms', renewing_until = '-infinity' WHERE ${OWN_ROW}`,
      [...key, sealed, leftMs],
    );
    return cache(sealed, leftMs);
  }

  function cache(sealed: Buffer, leftMs: number): string {
    cached = { accessToken: open(sealed).accessToken ?? "", sealed, untilMs: performance.now() + leftMs };
    return cached.accessToken;
  }

  return {
    secrets: () => seen,
    async dropFormer() {
      await sql.rows(
        "DELETE FROM delivery.tokens WHERE (tenant_id, account) = ($1, $2) AND fingerprint <> $3",
        key,
      );
    },
    async get(renew) {
      if (cached && performance.now() < cached.untilMs) return cached.accessToken;
      return (fetching ??= fetchToken(renew).finally(() => (fetching = undefined)));
    },
    async drop(accessToken) {
      if (cached?.accessToken !== accessToken) return;
      const { sealed } = cached;
      await sql.rows(`UPDATE delivery.tokens SET renew_at = '-infinity' WHERE ${OWN_ROW} AND sealed = $4`, [
        ...key,
        sealed,
      ]);
      if (cached.sealed === sealed) cached.untilMs = -Infinity;
    },
  };
}
