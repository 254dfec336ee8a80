import { randomUUID } from "node:crypto";

import { slug } from "@shelfsync/catalog";
import {
  allowedAddresses,
  readAddressPolicy,
  requirePermissions,
  type Caller,
  type Context,
} from "@shelfsync/context";
import { found, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import {
  insertWebhook,
  lockAndCountWebhooks,
  makeDueNow,
  readWebhookRows,
  webhookState,
  type WebhookKey,
  type WebhookRow,
} from "./queries";
import { bodyOf, newSecret, openEndpoint, Receiver, sealEndpoint } from "./receiver";

export const MAX_WEBHOOKS = 10;

export const newWebhook = z.strictObject({
  id: slug.describe("A name of your choosing, such as `erp`"),
  url: z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(2000),
  events: webhookState.shape.events.min(1),
  digestHour: webhookState.shape.digestHour.default(8),
});

export const webhook = webhookState.extend({
  url: z.string().nullable().describe("Null for a read-only key, as it may hold a token"),
});
type Webhook = z.infer<typeof webhook>;

type Call = Pick<Context, "database" | "keyring" | "signal"> & { readonly caller: Caller };

/** Whoever chooses the URL gets the messages, and all but those about holds tell of orders. */
function requireEvents({ caller }: Call, events: Webhook["events"]): void {
  const ofOrders = events.find((event) => event !== "holds");
  if (ofOrders) requirePermissions(caller, ["orders"], `A webhook for \`${ofOrders}\``);
}

export async function listWebhooks(call: Call, tenantId: string): Promise<Webhook[]> {
  return (await readWebhookRows(call.database, tenantId)).map((row) => show(call, row));
}

export async function addWebhook(
  call: Call,
  tenantId: string,
  { url, ...given }: z.infer<typeof newWebhook>,
): Promise<Webhook & { secret: string }> {
  requireEvents(call, given.events);
  const key = { tenantId, id: given.id };
  await allowedAddresses(readAddressPolicy(), new URL(url));
  const secret = newSecret();
  await call.database.transaction(async (sql) => {
    const tooMany = `A seller may have ${MAX_WEBHOOKS} webhooks. Delete one first.`;
    if ((await lockAndCountWebhooks(sql, tenantId)) >= MAX_WEBHOOKS)
      throw new Refusal("refused", "too-many-webhooks", tooMany);
    await insertWebhook(sql, {
      ...given,
      tenantId,
      sealed: sealEndpoint(call.keyring, key, { url, secret }),
    });
  });
  return { ...show(call, await readRow(call, key)), secret };
}

export async function changeWebhookUrl(call: Call, key: WebhookKey, url: string): Promise<Webhook> {
  const row = await readRow(call, key);
  requireEvents(call, row.events);
  const { secret } = openEndpoint(call.keyring, row);
  await allowedAddresses(readAddressPolicy(), new URL(url));
  await makeDueNow(call.database, key, sealEndpoint(call.keyring, key, { url, secret }));
  return show(call, await readRow(call, key));
}

export async function retryWebhook(call: Call, key: WebhookKey): Promise<Webhook> {
  await makeDueNow(call.database, key);
  return show(call, await readRow(call, key));
}

export async function testWebhook(
  call: Call,
  key: WebhookKey,
): Promise<{ delivered: boolean; error: string | null }> {
  const receiver = new Receiver(openEndpoint(call.keyring, await readRow(call, key)), readAddressPolicy());
  const body = bodyOf(key.tenantId, { type: "webhook.test", data: { webhook: key.id } });
  const failure = await receiver.post({ messageId: randomUUID(), body }, call.signal);
  await receiver.close();
  return { delivered: !failure, error: failure?.error ?? null };
}

async function readRow({ database }: Call, { tenantId, id }: WebhookKey): Promise<WebhookRow> {
  return found((await readWebhookRows(database, tenantId, id))[0], `webhook ${id}`);
}

function show({ keyring, caller }: Call, row: WebhookRow): Webhook {
  const url = caller.scope === "read-only" ? null : openEndpoint(keyring, row).url;
  return { ...webhookState.parse(row), url };
}
