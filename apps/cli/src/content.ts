import type { Command } from "@commander-js/extra-typings";

import { api, listAll } from "./api";
import { forAccount, forTenant } from "./options";
import { print, printList } from "./output";

export function addContentCommands(program: Command): void {
  forAccount(program.command("publish"))
    .description("ask for offers to be created on an account's marketplace")
    .requiredOption("--sku <sku...>", "the products to publish")
    .action(async ({ tenant, json, account, sku: skus }) => {
      const body = { account, skus };
      const reply = await api("POST /tenants/:tenant/publications", { params: { tenant }, body });
      print(json, reply, [
        ...reply.alreadyListed.map((sku) => `${sku} has a listing there already.`),
        `Asked for ${new Set(skus).size - reply.alreadyListed.length}. \`shelfsync publications\` shows how they fare.`,
      ]);
    });
  forTenant(program.command("publications"))
    .description("list the offers that were asked for, and what each waits for")
    .action(async ({ json, ...params }) => {
      const rows = (await listAll("GET /tenants/:tenant/publications", { params })).map((row) => {
        const unpublished = row.code ? `${row.code}: ${row.message ?? ""}` : "waiting";
        return { ...row, state: row.offerId ? `published as ${row.offerId}` : unpublished };
      });
      printList(rows, ["account", "sku", "state"], "No offer has been asked for.", json);
    });
  forTenant(program.command("content-diff"))
    .description("list the fields in which listings, as last read, differ from the catalog")
    .option("--account <id>", "only on this account")
    .action(async ({ tenant, json, ...query }) => {
      const short = (text: string): string =>
        text.length > 60 ? `${text.slice(0, 59).toWellFormed()}…` : text;
      printList(
        await listAll("GET /tenants/:tenant/content-differences", { params: { tenant }, query }),
        ["account", "sku", "field", { shown: (row) => short(row.shown), wanted: (row) => short(row.wanted) }],
        "No listing that has been read differs.",
        json,
      );
    });
}
