import type { Command } from "@commander-js/extra-typings";

import { api, listAll } from "../api";
import { choice, forAccount, forTenant, wholeNumber } from "../options";
import { printList } from "../output";
import { dismiss } from "./command";
import { report, reportRequests } from "./report";
import { asRequest } from "./requests";

export function addReturnCommands(program: Command): void {
  const returns = program.command("return").description("list, enter, accept and inspect returns");
  forTenant(returns.command("list"))
    .description("list the returns that wait for inspection")
    .option("--account <id>", "only on this account")
    .option("--all", "also list the inspected returns")
    .action(async ({ tenant, json, account, all }) => {
      const query = { account, inspected: all ? undefined : false };
      printList(
        await listAll("GET /tenants/:tenant/returns", { params: { tenant }, query }),
        ["receivedAt", "account", "returnId", "orderId", "sku", "quantity", "sellable", "restocked"],
        "There is no such return.",
        json,
      );
    });
  forAccount(returns.command("add <return-id>"))
    .description("enter a return that no marketplace reports")
    .requiredOption("--order-id <id>", "its order")
    .option("--sku <sku>", "the product, if the order has several")
    .option("--quantity <count>", "how many came back", wholeNumber(1, 100_000), 1)
    .action(async (returnId, { tenant, json, ...item }) => {
      const body = { items: [{ ...item, returnId }] };
      report([returnId], await api("POST /tenants/:tenant/returns", { params: { tenant }, body }), json);
    });
  asRequest(returns.command("accept <return-id...>"))
    .description("accept returns on the marketplace, which may refund the buyer")
    .action(async (ids, { account, ...options }) => {
      const [params, items] = [{ tenant: options.tenant }, ids.map((returnId) => ({ account, returnId }))];
      await reportRequests(
        ids,
        await api("POST /tenants/:tenant/returns/accept", { params, body: { items } }),
        options,
      );
    });
  forAccount(returns.command("inspect <return-id...>"))
    .description("say whether returned goods can be sold again")
    .addOption(
      choice("--sellable <answer>", "yes restocks them, which cannot be undone", [
        "yes",
        "no",
      ]).makeOptionMandatory(),
    )
    .action(async (ids, { tenant, json, account, sellable }) => {
      const body = { items: ids.map((returnId) => ({ account, returnId, sellable: sellable === "yes" })) };
      report(ids, await api("POST /tenants/:tenant/returns/inspect", { params: { tenant }, body }), json);
    });
  forAccount(returns.command("dismiss <return-id...>"))
    .description("take unclear returns out of the inbox, once you have checked them on the marketplace")
    .action((ids, options) => dismiss("return", ids, options));
}
