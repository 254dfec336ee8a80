import * as webhooks from "@shelfsync/webhooks";
import { z } from "zod";

import { byContent } from "../http/needs";
import { route } from "../http/route";

const { newWebhook, webhook } = webhooks;
const keyOf = ({ tenant, id }: { tenant: string; id: string }) => ({ tenantId: tenant, id });

export const webhookRoutes = [
  route("GET /tenants/:tenant/webhooks", {
    summary: "List webhooks and how they fare",
    needs: "settings",
    reply: z.object({ items: z.array(webhook) }),
    handle: async (call) => ({ items: await webhooks.listWebhooks(call, call.params.tenant) }),
  }),
  route("POST /tenants/:tenant/webhooks", {
    summary: `Add a webhook, whose secret is shown this once. A seller may have ${webhooks.MAX_WEBHOOKS}`,
    needs: byContent("settings"),
    body: newWebhook,
    reply: webhook.extend({ secret: z.string() }),
    handle: (call) => webhooks.addWebhook(call, call.params.tenant, call.body),
  }),
  route("PATCH /tenants/:tenant/webhooks/:id", {
    summary: "Point a webhook at another URL. It keeps its secret and its waiting messages",
    needs: byContent("settings"),
    body: newWebhook.pick({ url: true }),
    reply: webhook,
    handle: (call) => webhooks.changeWebhookUrl(call, keyOf(call.params), call.body.url),
  }),
  route("DELETE /tenants/:tenant/webhooks/:id", {
    summary: "Delete a webhook, with the messages that wait for it",
    needs: "settings",
    reply: webhook.pick({ id: true }),
    handle: ({ database, params }) => webhooks.deleteWebhook(database, keyOf(params)),
  }),
  route("POST /tenants/:tenant/webhooks/:id/test", {
    summary: "Send a test message now, ahead of any that wait, and say how it went",
    needs: "settings",
    reply: z.object({ delivered: z.boolean(), error: z.string().nullable() }),
    handle: (call) => webhooks.testWebhook(call, keyOf(call.params)),
  }),
  route("POST /tenants/:tenant/webhooks/:id/retry", {
    summary: "Try a failing webhook again now",
    needs: "settings",
    reply: webhook,
    handle: (call) => webhooks.retryWebhook(call, keyOf(call.params)),
  }),
];
