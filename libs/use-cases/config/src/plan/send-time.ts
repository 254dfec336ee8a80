// How long writes take at the marketplace's limits, if the account's budget is otherwise idle.

import { readConnectedAccount, type AccountKey } from "@shelfsync/catalog";
import { openAccount, type Context } from "@shelfsync/context";
import { deliveryMs } from "@shelfsync/pricing";
import { marketplaceNamed } from "@shelfsync/registry";

const toSeconds = (ms: number): number => Math.ceil(ms / 100) / 10;

const sends = async ({ database }: Context, key: AccountKey, writes: number): Promise<boolean> =>
  writes > 0 && (await readConnectedAccount(database, key)) !== undefined;

export async function stockSendSeconds(
  context: Context,
  key: AccountKey,
  writes: number,
  zeros: number,
): Promise<number> {
  if (!(await sends(context, key, writes))) return 0;
  const { account, link } = await openAccount(context, key);
  const writer = marketplaceNamed(account.marketplace).stockWriter(link);
  const ms = writer.sendingMs?.(writes, zeros) ?? deliveryMs(writes, { ...writer, callsPerBatch: 1 });
  return toSeconds(ms / account.speed);
}

export async function priceSendSeconds(context: Context, key: AccountKey, writes: number): Promise<number> {
  if (!(await sends(context, key, writes))) return 0;
  const { account, link } = await openAccount(context, key);
  return toSeconds(
    deliveryMs(writes, marketplaceNamed(account.marketplace).priceWriter(link)) / account.speed,
  );
}
