import type { Command } from "commander";

import { api, forTenant, type TenantOptions } from "../api";
import { reportVerdicts } from "./verdict";

export function addDismissCommand(parent: Command, kind: "order" | "return"): void {
  forTenant(parent.command(`dismiss <${kind}-id...>`))
    .description(`take unclear ${kind}s out of the inbox, once you have looked into them`)
    .requiredOption("--account <id>", "where they were ordered")
    .action(async (ids: string[], { tenant, account, json }: TenantOptions & { account: string }) => {
      const items = ids.map((id) => ({ account, kind, id }));
      reportVerdicts(
        ids,
        await api("POST /tenants/:tenant/orders/dismiss", { params: { tenant }, body: { items } }),
        json,
      );
    });
}
