import { formatMoney } from "@shelfsync/domain";
import type { Command } from "commander";

import { api, forTenant, withJson, type TenantOptions } from "./api";
import { printJson, printList } from "./output";

export function addOverviewCommands(program: Command): void {
  withJson(program.command("fleet").description("show the health of every seller's accounts"))
    .option("--tenant <id>", "only this seller")
    .action(async ({ tenant, json }: Partial<TenantOptions>) => {
      const { items } = await api("GET /fleet", { query: { tenant } });
      const rows = items.flatMap((seller) =>
        seller.accounts.map((account) => ({
          tenant: seller.tenant,
          ...account,
          ...(account.testEnvironment && !json && { marketplace: `${account.marketplace} (test)` }),
        })),
      );
      printList(
        rows,
        [
          "tenant",
          "account",
          "marketplace",
          "health",
          "stockMode",
          "priceMode",
          "owed",
          "held",
          "failing",
          "fault",
        ],
        "There is no account.",
        json,
      );
    });
  withJson(program.command("inbox").description("list what needs a person, most money at risk first"))
    .option("--tenant <id>", "only this seller")
    .option("--cause <cause>", "only this cause")
    .action(async ({ json, ...query }: Partial<TenantOptions> & { cause?: string }) => {
      const { items } = await api("GET /inbox", { query });
      const rows = items.map((group) => ({
        ...group,
        atRisk: formatMoney(group.atRiskMinor, group.currency),
      }));
      printList(
        rows,
        ["atRisk", "tenant", "account", "cause", "code", "count", "example"],
        "Nothing needs a person.",
        json,
      );
    });
  forTenant(program.command("retry").description("try failing writes again now"))
    .option("--account <id>", "only on this account")
    .action(async ({ tenant, json, account }: TenantOptions & { account?: string }) => {
      const reply = await api("POST /tenants/:tenant/retry", { params: { tenant }, body: { account } });
      if (json) printJson(reply);
      else console.log(`Trying ${reply.targets} again.`);
    });
}
