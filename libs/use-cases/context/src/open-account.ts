import {
  readConnectedAccount,
  type AccountIdentity,
  type AccountKey,
  type Credentials,
} from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";
import { found } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import { openAccountLink } from "@shelfsync/workers";

import type { Context } from "./context";

type Purpose = Parameters<typeof openAccountLink>[0]["purpose"];

export async function openAccount(
  context: Context,
  key: AccountKey,
  purpose?: Purpose,
): Promise<{ account: AccountIdentity; link: VendorLink }> {
  const connected = await readConnectedAccount(context.database, key);
  const account = found(connected, `connected account ${key.account}`);
  return {
    account,
    link: linkTo(context, account, context.keyring.open(account, account.sealedCredentials), purpose),
  };
}

export function linkTo(
  { database, keyring, vendorSettings, signal }: Context,
  account: AccountIdentity,
  credentials: Credentials,
  purpose: Purpose = "read-back",
): VendorLink {
  const marketplace = marketplaceNamed(account.marketplace);
  return openAccountLink({
    sql: database,
    settings: vendorSettings,
    account,
    credentials,
    keyring,
    marketplace,
    purpose,
    signal,
  });
}
