import type { AccountKey, Sql } from "./database";
import { sharedRows } from "./sql/shared-statements";

export interface AccountIdentity extends AccountKey {
  readonly marketplace: string;
  readonly sellerId: string;
  readonly sandbox: boolean;
  readonly speed: number;
}

export interface ConnectedAccount extends AccountIdentity {
  readonly sealedCredentials: Buffer;
}

/** Starts the seller id of an account in a vendor's test environment, where the same id may be a real seller's too. */
export const TEST_SELLER_PREFIX = "test/";

export const isTestAccount = ({ sellerId }: Pick<AccountIdentity, "sellerId">): boolean =>
  sellerId.startsWith(TEST_SELLER_PREFIX);

/** A trigger says on this channel that an account, or its credentials, changed. The payload is `tenant/account`. */
export const ACCOUNT_CHANGED_CHANNEL = "shelfsync_account_changed";

export interface AccountRevision extends AccountKey {
  /** Differs after any change to the account or its credentials. */
  readonly revision: string;
}

const REVISION = `a.tenant_id AS "tenantId", a.id AS account, a.xmin::text || '/' || c.xmin::text AS revision`;
const CONNECTED =
  "catalog.accounts a JOIN catalog.account_credentials c ON (c.tenant_id, c.account) = (a.tenant_id, a.id)";
const SELECT_CONNECTED = `SELECT ${REVISION}, a.marketplace, a.seller_id AS "sellerId", a.sandbox, a.sandbox_speed AS speed,
  c.sealed AS "sealedCredentials" FROM ${CONNECTED}`;

export function listAccountRevisions(sql: Sql): Promise<AccountRevision[]> {
  return sql.rows(`SELECT ${REVISION} FROM ${CONNECTED}`);
}

export function readConnectedAccounts(sql: Sql): Promise<ConnectedAccount[]> {
  return sql.rows(SELECT_CONNECTED);
}

export async function readConnectedAccount(
  sql: Sql,
  { tenantId, account }: AccountKey,
): Promise<(ConnectedAccount & AccountRevision) | undefined> {
  const select = `${SELECT_CONNECTED} WHERE (a.tenant_id, a.id) = ($1, $2)`;
  return (await sharedRows<ConnectedAccount & AccountRevision>(sql, select, [tenantId, account]))[0];
}

/** Adds the account, or replaces its credentials with others of the same seller. */
export async function saveAccount(
  transaction: Sql,
  account: ConnectedAccount,
  expiresAt: Date | undefined,
): Promise<void> {
  await transaction.rows(
    `INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, sandbox_speed)
     VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (tenant_id, id) DO UPDATE
       SET marketplace = excluded.marketplace, seller_id = excluded.seller_id, sandbox = excluded.sandbox,
         sandbox_speed = excluded.sandbox_speed`,
    [
      account.tenantId,
      account.account,
      account.marketplace,
      account.sellerId,
      account.sandbox,
      account.speed,
    ],
  );
  await transaction.rows(
    `INSERT INTO catalog.account_credentials (tenant_id, account, sealed, expires_at) VALUES ($1, $2, $3, $4)
     ON CONFLICT (tenant_id, account) DO UPDATE SET sealed = excluded.sealed, expires_at = excluded.expires_at`,
    [account.tenantId, account.account, account.sealedCredentials, expiresAt],
  );
}
