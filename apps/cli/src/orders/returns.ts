import { Option, type Command } from "commander";

import { api, forTenant, listAll, type TenantOptions } from "../api";
import { printList } from "../output";
import { addDismissCommand } from "./dismiss";
import { reportVerdicts } from "./verdict";

export function addReturnCommands(program: Command): void {
  const returns = program.command("return").description("list returns, or say whether they are sellable");
  forTenant(returns.command("list").description("list the returns that wait for inspection"))
    .option("--account <id>", "only on this account")
    .option("--all", "the inspected ones too")
    .action(async ({ tenant, json, account, all }: TenantOptions & { account?: string; all?: boolean }) => {
      printList(
        await listAll("GET /tenants/:tenant/returns", {
          params: { tenant },
          query: { account, inspected: all ? undefined : false },
        }),
        ["receivedAt", "account", "returnId", "orderId", "sku", "quantity", "sellable", "restocked"],
        "There is no such return.",
        json,
      );
    });
  forTenant(
    returns.command("inspect <return-id...>").description("say whether returned goods can be sold again"),
  )
    .requiredOption("--account <id>", "where they were ordered")
    .addOption(
      new Option("--sellable <answer>", "yes puts them back into stock, for good")
        .choices(["yes", "no"])
        .makeOptionMandatory(),
    )
    .action(
      async (
        returnIds: string[],
        { tenant, json, account, sellable }: TenantOptions & { account: string; sellable: string },
      ) => {
        const items = returnIds.map((returnId) => ({ account, returnId, sellable: sellable === "yes" }));
        reportVerdicts(
          returnIds,
          await api("POST /tenants/:tenant/returns/inspect", { params: { tenant }, body: { items } }),
          json,
        );
      },
    );
  addDismissCommand(returns, "return");
}
