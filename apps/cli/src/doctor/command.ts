import type { Command } from "@commander-js/extra-typings";
import { InputError } from "@shelfsync/runtime";

import { withJson } from "../options";
import { examineAccount } from "./account";

export function addDoctorCommand(program: Command): void {
  withJson(program.command("doctor"))
    .description(
      "check the deployment, or try every read that an account relies on, and change nothing; exits with 1 on a failure",
    )
    .option("--tenant <id>", "the seller's id")
    .option("--account <id>", "the account's id in Shelfsync")
    .action(async ({ json, tenant, account }) => {
      if (tenant !== undefined && account !== undefined) return examineAccount({ json, tenant, account });
      if (tenant !== undefined || account !== undefined)
        throw new InputError("Give both --tenant and --account, or neither to check the deployment.");
      // Loaded late, as the Kafka client would double the start-up time of every other command.
      return (await import("./deployment.js")).examineDeployment(json);
    });
}
