import { Option, type Command } from "commander";

import { api, forTenant, type TenantOptions } from "../api";
import { reportVerdicts } from "./verdict";

type Options = TenantOptions & { account: string; units?: "never-left" | "left" };

export function addDismissCommand(parent: Command, kind: "order" | "return"): void {
  const command = forTenant(parent.command(`dismiss <${kind}-id...>`))
    .description(`take unclear ${kind}s out of the inbox, once you have looked into them`)
    .requiredOption("--account <id>", "where they were ordered")
    .action(async (ids: string[], { tenant, account, units, json }: Options) => {
      const items = ids.map((id) => ({ account, kind, id, units }));
      reportVerdicts(
        ids,
        await api("POST /tenants/:tenant/orders/dismiss", { params: { tenant }, body: { items } }),
        json,
      );
    });
  if (kind === "order")
    command.addOption(
      new Option(
        "--units <where>",
        "end an order that is over, and free its reserved units or take them off the shelf",
      ).choices(["never-left", "left"]),
    );
}
