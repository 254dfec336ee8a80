import { readAccount, readConnectedAccounts, type AccountKey, type Sql } from "@shelfsync/catalog";
import { Refusal } from "@shelfsync/runtime";

interface Params {
  readonly tenant: string;
  readonly account: string;
}

export const keyOf = ({ tenant, account }: Params): AccountKey => ({ tenantId: tenant, account });

/** For work that calls the marketplace. */
export async function requireConnected(sql: Sql, params: Params): Promise<void> {
  const { detached } = await readAccount(sql, params);
  if (detached) throw new Refusal("conflict", "detached", `The account ${params.account} is detached.`);
  if ((await readConnectedAccounts(sql, keyOf(params))).length === 0)
    throw new Refusal("conflict", "not-connected", `The account ${params.account} has no credentials.`);
}
