import { open, rm, writeFile } from "node:fs/promises";

import { Option, type Command } from "commander";

import { api, forTenant, type TenantOptions } from "./api";
import { follow } from "./onboarding";
import { printJson, printList } from "./output";
import { restore } from "./restore";

export function addOffboardCommands(program: Command): void {
  const offboard = program.command("offboard").description("export a seller's data, and let the seller go");
  forTenant(offboard.command("export"))
    .description("save all of a seller's data, without secrets, as lines of JSON")
    .requiredOption("--out <file>", "a file that does not exist yet")
    .action(saveExport);
  forTenant(offboard.command("start"))
    .description(
      "revoke the keys, detach the accounts, erase the credentials and delete the products; needs an export first",
    )
    .addOption(
      new Option("--stock <what>", "set live offers to zero, or leave them on sale")
        .choices(["zero", "leave"])
        .makeOptionMandatory(),
    )
    .requiredOption("--confirm <id>", "the seller's id once more")
    .action(start);
  forTenant(offboard.command("status")).description("show how far it has come").action(showStatus);
  forTenant(offboard.command("restore"))
    .description("put back the products, stock, listings and rules of an export; nothing goes live")
    .requiredOption("--from <file>", "what `offboard export` saved")
    .action(restore);
}

async function saveExport({ tenant, out, json }: TenantOptions & { out: string }): Promise<void> {
  // First, as an export that had nowhere to go would still let the off-boarding start.
  await using file = await open(out, "wx", 0o600);
  const data = await api("GET /tenants/:tenant/export", { params: { tenant } }).catch(
    async (error: unknown) => {
      await rm(out);
      throw error;
    },
  );
  await writeFile(file, data.stream());
  if (json) printJson({ file: out, bytes: data.size });
  else console.log(`Saved ${data.size} bytes to ${out}.`);
}

async function start({
  tenant,
  stock,
  confirm,
  json,
}: TenantOptions & { stock: "zero" | "leave"; confirm: string }): Promise<void> {
  const params = { tenant };
  await api("POST /tenants/:tenant/offboarding", { params, body: { stock, confirm } });
  const status = await follow(
    () => api("GET /tenants/:tenant/offboarding", { params }),
    ({ state, owedTargets }) =>
      state === "done" || state === "none" ? undefined : `${state}: ${owedTargets} targets to go`,
  );
  if (json) printJson(status);
  else console.log(`${tenant} is off-boarded.`);
}

async function showStatus({ tenant, json }: TenantOptions): Promise<void> {
  const status = await api("GET /tenants/:tenant/offboarding", { params: { tenant } });
  if (json) printJson(status);
  else printList([status], ["state", "stock", "owedTargets", "exportedAt", "finishedAt"], "");
}
