import type { Command } from "@commander-js/extra-typings";
import type { Reply } from "@shelfsync/client";

import { api } from "./api";
import { forAccount } from "./options";
import { print } from "./output";

const ROUTE = "/tenants/:tenant/accounts/:account/notifications";

function describe({ available, on, lastAt }: Reply<`GET ${typeof ROUTE}`>): string {
  if (!available) return "This marketplace has no notifications. Its orders are polled.";
  return on ? `On. The last came: ${lastAt ?? "none yet"}.` : "Off. Orders are polled.";
}

export function addNotificationCommands(program: Command): void {
  const notifications = program
    .command("notifications")
    .description("have a marketplace announce orders, so that they are read sooner");
  forAccount(notifications.command("on"))
    .description("subscribe with a new secret URL, which replaces the former")
    .action(async ({ json, ...params }) => {
      const reply = await api(`POST ${ROUTE}`, { params });
      print(json, reply, [...(reply.url ? [reply.url] : []), reply.message]);
    });
  for (const [name, method, description] of [
    ["show", "GET", "say whether they are on, and when the last came"],
    ["off", "DELETE", "stop taking them"],
  ] as const) {
    forAccount(notifications.command(name))
      .description(description)
      .action(async ({ json, ...params }) => {
        const status = await api(`${method} ${ROUTE}`, { params });
        print(json, status, describe(status));
      });
  }
}
