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

export async function openAccount(
  context: Context,
  key: AccountKey,
): Promise<{ account: AccountIdentity; link: VendorLink }> {
  const connected = await readConnectedAccount(context.database, key);
  const account = found(connected, `connected account ${key.account}`);
  return {
    account,
    link: linkTo(context, account, context.keyring.open(account, account.sealedCredentials)),
  };
}

export function linkTo(
  { database, keyring, vendorSettings, signal }: Context,
  account: AccountIdentity,
  credentials: Credentials,
): VendorLink {
  const marketplace = marketplaceNamed(account.marketplace);
  return openAccountLink({
    sql: database,
    settings: vendorSettings,
    account,
    credentials,
    keyring,
    marketplace,
    purpose: "read-back",
    signal,
  });
}
