import { open, rm, writeFile } from "node:fs/promises";

import type { Command } from "@commander-js/extra-typings";

import { api } from "./api";
import { follow } from "./jobs";
import { choice, forTenant } from "./options";
import { print, printList } from "./output";
import { restore } from "./restore";

export function addOffboardCommands(program: Command): void {
  const offboard = program.command("offboard").description("export a seller's data, and remove the seller");
  forTenant(offboard.command("export"))
    .description("save all of a seller's data, without secrets, as lines of JSON")
    .requiredOption("--out <file>", "the file to write, which must not exist yet")
    .action(async ({ out, json, ...params }) => {
      // First, as an export that had nowhere to go would still let the off-boarding start.
      await using file = await open(out, "wx", 0o600);
      const data = await api("GET /tenants/:tenant/export", { params }).catch(async (error: unknown) => {
        await rm(out);
        throw error;
      });
      await writeFile(file, data.stream());
      print(json, { file: out, bytes: data.size }, `Saved ${data.size} bytes to ${out}.`);
    });
  forTenant(offboard.command("start"))
    .description(
      "revoke the keys and SQL roles, detach the accounts, erase the credentials and delete the products; needs an export first",
    )
    .addOption(
      choice("--stock <what>", "zero live offers, or leave them on sale", [
        "zero",
        "leave",
      ]).makeOptionMandatory(),
    )
    .requiredOption("--confirm <id>", "the seller's id once more")
    .action(async ({ stock, confirm, json, ...params }) => {
      await api("POST /tenants/:tenant/offboarding", { params, body: { stock, confirm } });
      const status = await follow(
        () => api("GET /tenants/:tenant/offboarding", { params }),
        ({ state, owedTargets }) =>
          state !== "done" && state !== "none" && `${state}: ${owedTargets} targets to go`,
      );
      print(json, status, `${params.tenant} is off-boarded.`);
    });
  forTenant(offboard.command("status"))
    .description("show how far the off-boarding has come")
    .action(async ({ json, ...params }) => {
      const status = await api("GET /tenants/:tenant/offboarding", { params });
      print(json, status, () =>
        printList([status], ["state", "stock", "owedTargets", "exportedAt", "finishedAt"]),
      );
    });
  forTenant(offboard.command("restore"))
    .description("put back the products, stock, listings and rules of an export; nothing goes live")
    .requiredOption("--from <file>", "the file that `offboard export` saved")
    .action(restore);
}
