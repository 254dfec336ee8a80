import { randomUUID } from "node:crypto";

import { columnsOf, only, slug, type Sql } from "@shelfsync/catalog";
import type { Caller, Context } from "@shelfsync/context";
import { found, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { readEventRange } from "../orders/events";
import { allowedAddresses, readAddressPolicy } from "./addresses";
import { Line, newSecret, type Endpoint } from "./post";
import { bodyOf, eventKind, openEndpoint, sealEndpoint, type WebhookKey } from "./store";

const MAX_WEBHOOKS = 10;

const url = z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(2000);
const digestHour = z.int().min(0).max(23).describe("When the digest goes, in the seller's time zone");

const state = z.object({
  id: z.string(),
  events: z.array(eventKind),
  digestHour,
  createdAt: z.date(),
  state: z.enum(["ok", "retrying", "failing"]).describe("`failing` from the third failure in a row"),
  waiting: z.int().describe("Messages not yet delivered"),
  deliveredAt: z.date().nullable().describe("When it last took a message"),
  failures: z.int(),
  failingSince: z.date().nullable(),
  error: z.string().nullable(),
  retryAt: z.date().nullable(),
});
const webhook = state.extend({
  url: z.string().nullable().describe("Null for a read-only key, as it may hold a token"),
});
type Webhook = z.infer<typeof webhook>;

export const webhookRoutes = [
  route("GET /tenants/:tenant/webhooks", {
    summary: "List webhooks and how they fare",
    reply: z.object({ items: z.array(webhook) }),
    handle: async (call) => ({ items: await readWebhooks(call, call.params.tenant) }),
  }),
  route("POST /tenants/:tenant/webhooks", {
    summary: `Add a webhook, whose secret is shown this once. A seller may have ${MAX_WEBHOOKS}`,
    body: z.strictObject({
      id: slug.describe("A name of your choosing, such as `erp`"),
      url,
      events: z.array(eventKind).min(1),
      digestHour: digestHour.default(8),
    }),
    reply: webhook.extend({ secret: z.string() }),
    async handle(call) {
      const { database, keyring, params, body } = call;
      const key = { tenantId: params.tenant, id: body.id };
      await allowedAddresses(readAddressPolicy(), new URL(body.url));
      const secret = newSecret();
      const sealed = sealEndpoint(keyring, key, { url: body.url, secret });
      await database.transaction((sql) => addWebhook(sql, key, sealed, body));
      return { ...(await readWebhook(call, key)), secret };
    },
  }),
  route("PATCH /tenants/:tenant/webhooks/:id", {
    summary: "Point a webhook at another URL. It keeps its secret and its waiting messages",
    body: z.strictObject({ url }),
    reply: webhook,
    async handle(call) {
      const key = { tenantId: call.params.tenant, id: call.params.id };
      const { secret } = await readEndpoint(call, key);
      await allowedAddresses(readAddressPolicy(), new URL(call.body.url));
      await call.database.rows(
        "UPDATE api.webhooks SET sealed_secret = $3, retry_at = NULL WHERE (tenant_id, id) = ($1, $2)",
        [key.tenantId, key.id, sealEndpoint(call.keyring, key, { url: call.body.url, secret })],
      );
      return readWebhook(call, key);
    },
  }),
  route("DELETE /tenants/:tenant/webhooks/:id", {
    summary: "Delete a webhook, with the messages that wait for it",
    reply: state.pick({ id: true }),
    async handle({ database, params: { tenant, id } }) {
      const [deleted] = await database.rows<{ id: string }>(
        "DELETE FROM api.webhooks WHERE (tenant_id, id) = ($1, $2) RETURNING id",
        [tenant, id],
      );
      return found(deleted, `webhook ${id}`);
    },
  }),
  route("POST /tenants/:tenant/webhooks/:id/test", {
    summary: "Send a test message now, ahead of any that wait, and say how it went",
    reply: z.object({ delivered: z.boolean(), error: z.string().nullable() }),
    async handle(call) {
      const { tenant: tenantId, id } = call.params;
      const line = new Line(await readEndpoint(call, { tenantId, id }), readAddressPolicy());
      const body = bodyOf(tenantId, { type: "webhook.test", timestamp: new Date(), data: { webhook: id } });
      const failure = await line.post({ messageId: randomUUID(), body }, call.signal);
      await line.close();
      return { delivered: !failure, error: failure?.error ?? null };
    },
  }),
  route("POST /tenants/:tenant/webhooks/:id/retry", {
    summary: "Try a failing webhook again now",
    reply: webhook,
    async handle(call) {
      const { tenant: tenantId, id } = call.params;
      await call.database.rows("UPDATE api.webhooks SET retry_at = NULL WHERE (tenant_id, id) = ($1, $2)", [
        tenantId,
        id,
      ]);
      return readWebhook(call, { tenantId, id });
    },
  }),
];

async function addWebhook(
  transaction: Sql,
  { tenantId, id }: WebhookKey,
  sealed: Buffer,
  { events, digestHour }: Pick<Webhook, "events" | "digestHour">,
): Promise<void> {
  await transaction.rows("SELECT pg_advisory_xact_lock(hashtextextended('shelfsync.webhooks/' || $1, 0))", [
    tenantId,
  ]);
  const { count } = only(
    await transaction.rows<{ count: number }>("SELECT count(*) FROM api.webhooks WHERE tenant_id = $1", [
      tenantId,
    ]),
  );
  if (count >= MAX_WEBHOOKS)
    throw new Refusal(
      "refused",
      "too-many-webhooks",
      `A seller may have ${MAX_WEBHOOKS} webhooks. Delete one first.`,
    );
  await transaction.rows(
    `INSERT INTO api.webhooks (tenant_id, id, sealed_secret, events, digest_hour, digest_day, order_position)
     SELECT id, $2, $3, $4, $5, api.digest_day(now(), time_zone, $5), $6 FROM catalog.tenants WHERE id = $1`,
    [
      tenantId,
      id,
      sealed,
      [...new Set(events)],
      digestHour,
      (await readEventRange(transaction, tenantId)).newest,
    ],
  );
}

type Reader = Context & { readonly caller: Caller };

async function readWebhooks(
  { database, keyring, caller }: Reader,
  tenantId: string,
  id?: string,
): Promise<Webhook[]> {
  const rows = await database.rows<z.infer<typeof state> & { sealed: Buffer }>(
    `SELECT ${columnsOf(state)}, sealed_secret AS sealed FROM api.webhooks w,
       LATERAL (SELECT count(*) AS waiting FROM api.webhook_messages m WHERE (m.tenant_id, m.webhook_id) = (w.tenant_id, w.id)) m
     WHERE tenant_id = $1 AND id = coalesce($2, id) ORDER BY id`,
    [tenantId, id],
  );
  return rows.map(({ sealed, ...row }) => ({
    ...row,
    url: caller.scope === "read-only" ? null : openEndpoint(keyring, { tenantId, id: row.id }, sealed).url,
  }));
}

async function readWebhook(reader: Reader, { tenantId, id }: WebhookKey): Promise<Webhook> {
  return found((await readWebhooks(reader, tenantId, id))[0], `webhook ${id}`);
}

async function readEndpoint({ database, keyring }: Context, key: WebhookKey): Promise<Endpoint> {
  const [row] = await database.rows<{ sealed: Buffer }>(
    "SELECT sealed_secret AS sealed FROM api.webhooks WHERE (tenant_id, id) = ($1, $2)",
    [key.tenantId, key.id],
  );
  return openEndpoint(keyring, key, found(row, `webhook ${key.id}`).sealed);
}
