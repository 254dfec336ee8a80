import { formatMoney } from "@shelfsync/domain";
import { InputError } from "@shelfsync/runtime";
import type { Command } from "commander";

import { api, forTenant, listAll, withJson, type Reply, type TenantOptions } from "../api";
import { printJson, printTable } from "../output";
import { addReleaseCommand, printReleaseCommands } from "./release";

type HeldRow = Reply<"GET /holds">["items"][number];

export function addHoldCommands(program: Command): void {
  withJson(program.command("holds"))
    .description("list what the price guards, the breaker and the marketplaces' quarantines are holding")
    .option("--tenant <id>", "only this seller")
    .action(async ({ tenant, json }: Partial<TenantOptions>) => {
      const holds = await listAll("GET /holds", { query: { tenant } });
      (json ? printJson : printHolds)(holds);
      if (!json) printReleaseCommands(holds);
    });
  forTenant(program.command("approve"))
    .description("let held prices go as they are")
    .requiredOption("--sku <sku...>", "the products")
    .option("--account <id>", "only on this account")
    .action(approve);
  addReleaseCommand(program);
}

async function approve({
  tenant,
  json,
  sku,
  account,
}: TenantOptions & { sku: string[]; account?: string }): Promise<void> {
  const holds = (await listAll("GET /holds", { query: { tenant, account } })).filter(
    (hold) => hold.kind === "price" && sku.includes(hold.sku),
  );
  if (holds.length === 0) throw new InputError("No such price is held. `shelfsync holds` lists what is.");
  const items = holds.map((hold) => ({ account: hold.account, target: hold.target, value: hold.value }));
  const { verdicts } = await api("POST /tenants/:tenant/holds/approve", {
    params: { tenant },
    body: { items },
  });
  const approved = holds.filter((_, index) => verdicts[index]?.status === "done");
  if (json) printJson(approved);
  else if (approved.length > 0) {
    printHolds(approved);
    console.log(`Approved ${approved.length}.`);
  }
  const rest = holds.flatMap((hold, index) =>
    approved.includes(hold) ? [] : `  ${hold.account} ${hold.sku}: ${verdicts[index]?.detail ?? ""}`,
  );
  if (rest.length > 0)
    throw new InputError(["Approval cannot help these; put their cause right instead:", ...rest].join("\n"));
}

function printHolds(holds: readonly HeldRow[]): void {
  printTable(
    holds,
    {
      TENANT: (hold) => hold.tenant,
      ACCOUNT: (hold) => hold.account,
      SKU: (hold) => hold.sku,
      WANTED: ({ kind, value, currency }) =>
        kind === "content"
          ? "content"
          : currency === null
            ? `${value} in stock`
            : formatMoney(value, currency),
      HOLD: (hold) => (hold.status === "quarantined" ? hold.status : hold.code),
      WHY: (hold) => hold.message,
    },
    "Nothing is held.",
  );
}
