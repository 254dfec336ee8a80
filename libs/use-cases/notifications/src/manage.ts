import { randomBytes } from "node:crypto";

import { accountSql, isStopped, readAccount, type AccountKey } from "@shelfsync/catalog";
import { hashKey, openAccount, type Context } from "@shelfsync/context";
import { permittedSend } from "@shelfsync/lanes";
import { VendorError } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { addHook, confirmHook, deleteHooks, readHookTimes } from "./queries";
import { readQueueSettings } from "./queues";
import { forgetTokens } from "./receiver";

export const notificationStatus = z.object({
  available: z.boolean().describe("Whether the marketplace has notifications"),
  on: z.boolean(),
  since: z.date().nullable(),
  lastAt: z.date().nullable().describe("When the last one came, to within a minute"),
});
type Status = z.infer<typeof notificationStatus>;

export const subscription = z.object({
  url: z.string().nullable().describe("A secret, shown this once. Null where the marketplace fills a queue"),
  subscribed: z.boolean().describe("False where the seller has to enter the URL in the portal"),
  message: z.string().describe("What is left for the seller to do"),
});

export async function showNotifications({ database }: Context, key: AccountKey): Promise<Status> {
  const { marketplace } = await readAccount(database, { tenant: key.tenantId, account: key.account });
  const times = await readHookTimes(accountSql(database, key));
  return { available: "notifications" in marketplaceNamed(marketplace), on: times.since !== null, ...times };
}

export async function turnOnNotifications(
  context: Context,
  key: AccountKey,
): Promise<z.infer<typeof subscription>> {
  const db = accountSql(context.database, key);
  const { account, link } = await openAccount(context, key);
  const marketplace = marketplaceNamed(account.marketplace);
  const { displayName } = marketplace;
  const port = marketplace.notifications?.(link);
  if (!port)
    throw new Refusal(
      "refused",
      "no-notifications",
      `${displayName} has no notifications that Shelfsync can use.`,
    );

  const token = randomBytes(32).toString("base64url");
  const url = port.receive ? pushUrl(context, token) : null;
  const address = url ?? queueUrl(marketplace.name);
  if (port.subscribe && (await isStopped(context.database, key)))
    throw new Refusal(
      "conflict",
      "stopped",
      "Writes to this account are stopped, and subscribing is one. Resume them first.",
    );

  const send = permittedSend(link, async () => !(await isStopped(context.database, key)));
  await addHook(db, hashKey(token));
  // After a failure both URLs work, since the marketplace may have taken the new one all the same.
  await port.subscribe?.(address, send).catch(throwWithoutTokens);
  const isConfirmed = await confirmHook(db, hashKey(token));
  forgetTokens();
  if (!isConfirmed)
    throw new Refusal(
      "conflict",
      "changed-meanwhile",
      "Another request changed this account's notifications meanwhile. Try again.",
    );

  const subscribed = port.subscribe !== undefined;
  const message = subscribed
    ? `${displayName} now notifies Shelfsync of orders. Nothing is left to do.`
    : `Have ${displayName} send its notifications about orders to ${url ? "this URL" : "the operator's queue"}, in the seller's portal.`;
  return { url, subscribed, message };
}

/** The marketplace is not told. It gives up by itself on a URL that keeps failing. */
export async function turnOffNotifications(context: Context, key: AccountKey): Promise<Status> {
  const status = await showNotifications(context, key);
  if (!(await deleteHooks(accountSql(context.database, key))))
    throw new Refusal("missing", "notifications-off", `Notifications are off for ${key.account} already.`);
  forgetTokens();
  return { ...status, on: false, since: null, lastAt: null };
}

/** The transport cannot blank them out, as a client looks for its URL in the marketplace's list (G12). */
function throwWithoutTokens(error: unknown): never {
  if (!(error instanceof VendorError)) throw error;
  const message = error.message.replaceAll(/(notifications(?:\\?\/|%2F))[\w-]+/gi, "$1SECRET");
  throw new VendorError(error.kind, error.code, message);
}

function pushUrl({ settings: { publicUrl } }: Context, token: string): string {
  if (publicUrl) return `${publicUrl}/v1/notifications/${token}`;
  throw new Refusal(
    "refused",
    "no-public-url",
    "For notifications the operator must set SHELFSYNC_PUBLIC_URL.",
  );
}

function queueUrl(marketplace: string): string {
  const queue = readQueueSettings().find((each) => each.marketplace === marketplace);
  if (queue) return queue.url;
  throw new Refusal(
    "refused",
    "no-notification-queue",
    `For notifications the operator must add ${marketplace}=URL to SHELFSYNC_NOTIFICATION_QUEUES.`,
  );
}
