import type { Command } from "@commander-js/extra-typings";
import { formatMoney } from "@shelfsync/domain";

import { api } from "./api";
import { forTenant, withJson } from "./options";
import { print, printList } from "./output";

const HEALTH_FIELDS = ["health", "stockMode", "priceMode", "owed", "held", "failing", "fault"] as const;
const INBOX_FIELDS = ["atRisk", "tenant", "account", "cause", "code", "count", "example"] as const;

export function addOverviewCommands(program: Command): void {
  withJson(program.command("fleet"))
    .description("show the health of every seller's accounts")
    .option("--tenant <id>", "only this seller")
    .action(async ({ json, ...query }) => {
      const { items } = await api("GET /fleet", { query });
      printList(
        items.flatMap(({ tenant, accounts }) => accounts.map((account) => ({ tenant, ...account }))),
        [
          "tenant",
          "account",
          { marketplace: (row) => row.marketplace + (row.testEnvironment ? " (test)" : "") },
          ...HEALTH_FIELDS,
        ],
        "There is no account.",
        json,
      );
    });
  withJson(program.command("inbox"))
    .description("list what needs a person, most money at risk first")
    .option("--tenant <id>", "only this seller")
    .option("--cause <cause>", "only this cause, such as price-held")
    .action(async ({ json, ...query }) => {
      const { items } = await api("GET /inbox", { query });
      const rows = items.map((group) => ({
        ...group,
        atRisk: formatMoney(group.atRiskMinor, group.currency),
      }));
      printList(rows, INBOX_FIELDS, "Nothing needs a person.", json);
    });
  forTenant(program.command("retry"))
    .description("try failing writes again now")
    .option("--account <id>", "only on this account")
    .action(async ({ tenant, json, ...body }) => {
      const reply = await api("POST /tenants/:tenant/retry", { params: { tenant }, body });
      print(json, reply, `Trying ${reply.targets} again.`);
    });
}
