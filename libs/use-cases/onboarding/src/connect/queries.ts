// `api.consents` has the consent links that have not been used.

import { only, type Credentials, type Sql } from "@shelfsync/catalog";
import type { Caller } from "@shelfsync/context";

import type { UnidentifiedAccount } from "./form";

type PendingConsent = UnidentifiedAccount & { readonly fields: Credentials };

interface Hashes {
  readonly state: Buffer;
  /** The operator's key is a setting, and so is not in `api.keys`. */
  readonly operatorKey: Buffer | null;
}

/** Gives the time at which the link expires. */
export async function saveConsent(
  sql: Sql,
  consent: PendingConsent,
  { keyId, isPerson }: Caller,
  hashes: Hashes,
): Promise<Date> {
  const { tenantId, account, marketplace, sandbox, speed, fields } = consent;
  const [operatorKey, roleId] = isPerson ? [null, keyId] : [hashes.operatorKey, null];
  const saved = await sql.rows<{ expiresAt: Date }>(
    `WITH pruned AS (DELETE FROM api.consents WHERE expires_at < now())
     INSERT INTO api.consents (state_hash, tenant_id, account, marketplace, sandbox, sandbox_speed, fields, key_hash, role_id, expires_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce((SELECT hash FROM api.keys WHERE id::text = $8), $9), $10, now() + interval '1 day') RETURNING expires_at AS "expiresAt"`,
    [hashes.state, tenantId, account, marketplace, sandbox, speed, fields, keyId, operatorKey, roleId],
  );
  return only(saved).expiresAt;
}

/** Uses the link up. There is no row if it has expired, or if the key or role that made it no longer works. */
export const takeConsent = (
  sql: Sql,
  hashes: Hashes,
): Promise<(PendingConsent & { requestedBy: string })[]> =>
  sql.rows(
    `DELETE FROM api.consents WHERE state_hash = $1 AND expires_at > now()
       AND (key_hash IS NULL OR key_hash = $2 OR key_hash IN (SELECT hash FROM api.keys WHERE revoked_at IS NULL))
     RETURNING tenant_id AS "tenantId", account, marketplace, sandbox, sandbox_speed AS speed, fields, requested_by AS "requestedBy"`,
    [hashes.state, hashes.operatorKey],
  );
