import type { Command } from "@commander-js/extra-typings";

import { api } from "./api";
import { choice, forTenant } from "./options";
import { print, printList } from "./output";

const EVENTS = ["orders", "oversells", "requests", "holds", "digest"] as const;

export function addWebhookCommands(program: Command): void {
  const webhook = program
    .command("webhook")
    .description("send orders, oversells, ended requests, holds and a daily digest to a URL");
  forTenant(webhook.command("list"))
    .description("list the webhooks, and whether their messages arrive")
    .action(async ({ json, ...params }) => {
      printList(
        (await api("GET /tenants/:tenant/webhooks", { params })).items,
        [
          "id",
          { events: (row) => row.events.join(" ") },
          "state",
          "waiting",
          "deliveredAt",
          "retryAt",
          "error",
          "url",
        ],
        "There is no webhook.",
        json,
      );
    });
  forTenant(webhook.command("add <id>"))
    .description("add a webhook and print its signing secret, which is never shown again")
    .requiredOption("--url <url>", "where to send the messages")
    .addOption(choice("--events <kind...>", "what to send", EVENTS).makeOptionMandatory())
    .option(
      "--digest-hour <hour>",
      "when to send the digest: 0 to 23, in the seller's time zone (default: 8)",
      Number,
    )
    .action(async (id, { tenant, json, ...rest }) => {
      const added = await api("POST /tenants/:tenant/webhooks", {
        params: { tenant },
        body: { ...rest, id },
      });
      print(json, added, added.secret);
    });
  forTenant(webhook.command("set <id>"))
    .description("change a webhook's URL, keeping its secret and its waiting messages")
    .requiredOption("--url <url>", "where to send the messages")
    .action(async (id, { tenant, json, ...body }) => {
      const changed = await api("PATCH /tenants/:tenant/webhooks/:id", { params: { tenant, id }, body });
      print(json, changed, `Changed ${id}.`);
    });
  forTenant(webhook.command("test <id>"))
    .description("send a test message; exits with 1 if the receiver does not accept it")
    .action(async (id, { tenant, json }) => {
      const outcome = await api("POST /tenants/:tenant/webhooks/:id/test", { params: { tenant, id } });
      print(json, outcome, outcome.error ?? "The receiver took it.");
      if (!outcome.delivered) process.exitCode = 1;
    });
  forTenant(webhook.command("retry <id>"))
    .description("try a failing webhook again now")
    .action(async (id, { tenant, json }) => {
      const retried = await api("POST /tenants/:tenant/webhooks/:id/retry", { params: { tenant, id } });
      print(json, retried, `${retried.waiting} waiting. \`shelfsync webhook list\` shows how it fares.`);
    });
  forTenant(webhook.command("delete <id>"))
    .description("delete a webhook, with the messages that wait for it")
    .action(async (id, { tenant, json }) => {
      const deleted = await api("DELETE /tenants/:tenant/webhooks/:id", { params: { tenant, id } });
      print(json, deleted, `Deleted ${id}.`);
    });
}
