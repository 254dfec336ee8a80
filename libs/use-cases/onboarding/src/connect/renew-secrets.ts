import * as catalog from "@shelfsync/catalog";
import type { ConnectedAccount, Credentials } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { MARKETPLACE_NAMES } from "@shelfsync/registry";
import { repeat } from "@shelfsync/runtime";

import { readApplication } from "./applications";
import { connect } from "./connect";

/** Accounts keep a sealed copy of our application's secret. Once, at start, those with a former one get the present one. */
export function renewApplicationSecrets(context: Context): Promise<void> {
  const { database, log } = context;
  const applications = new Map(MARKETPLACE_NAMES.map((name) => [name, readApplication(name, false)]));
  const done = new AbortController();
  const signal = AbortSignal.any([context.signal, done.signal]);
  return repeat({ name: "renewing applications' secrets", log, signal }, async () => {
    for (const account of await catalog.readConnectedAccounts(database)) {
      if (account.sandbox || signal.aborted) continue;
      await renewSecret(context, account, applications.get(account.marketplace)).catch((error: unknown) => {
        const fields = { err: error, tenant: account.tenantId, account: account.account };
        log.error(fields, "an account keeps the application's former secret");
      });
    }
    done.abort();
    return 0;
  });
}

async function renewSecret(
  context: Context,
  account: ConnectedAccount,
  { clientId, clientSecret }: Credentials = {},
): Promise<void> {
  if (clientSecret === undefined) return;
  const former = context.keyring.open(account, account.sealedCredentials);
  if (former.clientId !== clientId || former.clientSecret === clientSecret) return;
  const stored = await catalog.readStoredCredentials(catalog.accountSql(context.database, account));
  // Someone may have replaced or erased the credentials meanwhile.
  if (!stored?.sealed.equals(account.sealedCredentials)) return;
  // Where refresh tokens rotate, the one in the credentials is long out of date.
  const { refreshToken } = stored.sealedTokens ? context.keyring.open(account, stored.sealedTokens) : former;
  const credentials = { ...former, clientSecret, ...(refreshToken && { refreshToken }) };
  await connect(context, account, credentials, { consentEndsAt: stored.expiresAt ?? undefined });
}
