import { Command } from "@commander-js/extra-typings";

import { addKeyCommands, addTenantCommands } from "./access";
import { addAccountCommands } from "./accounts";
import { addCatalogCommands } from "./catalog";
import { addConfigCommands } from "./config/command";
import { addContentCommands } from "./content";
import { addControlCommands } from "./controls";
import { addDemoCommand } from "./demo/command";
import { addDoctorCommand } from "./doctor/command";
import { withDatabase } from "./environment";
import { addExplainCommands } from "./explain";
import { addEncryptionCommands } from "./encryption";
import { addErpCommands } from "./erp";
import { addGoLiveCommands } from "./go-live";
import { addImportCommand } from "./import/command";
import { addNotificationCommands } from "./notifications";
import { addOffboardCommands } from "./offboard";
import { addOrderCommands } from "./orders/command";
import { addReturnCommands } from "./orders/returns";
import { addOverviewCommands } from "./overview";
import { addPeopleCommands } from "./people";
import { addHoldCommands } from "./prices/holds";
import { addPromotionCommands } from "./prices/promotions";
import { addRevertCommands } from "./prices/revert";
import { addReportCommands } from "./report";
import { addSqlRoleCommands } from "./roles";
import { addSourceCommands } from "./sources/command";
import { addStackCommands } from "./stack/commands";
import { addTriageCommands } from "./triage";
import { addWebhookCommands } from "./webhooks";

/** Builds the `shelfsync` command without running it. The CLI's reference page is generated from this. */
export function buildProgram(): Command {
  const program = new Command("shelfsync")
    .description("Keeps sellers' stock and prices true on their marketplaces.")
    .showHelpAfterError()
    // A wrong flag is bad input like any other.
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  addStackCommands(program);
  addOverviewCommands(program);
  addExplainCommands(program);
  addTenantCommands(program);
  addKeyCommands(program);
  addSqlRoleCommands(program);
  addPeopleCommands(program);
  addCatalogCommands(program);
  addImportCommand(program);
  addSourceCommands(program);
  addErpCommands(program);
  addAccountCommands(program);
  addDoctorCommand(program);
  addTriageCommands(program);
  addGoLiveCommands(program);
  addOffboardCommands(program);
  addEncryptionCommands(program);
  addControlCommands(program);
  addHoldCommands(program);
  addPromotionCommands(program);
  addConfigCommands(program);
  addRevertCommands(program);
  addContentCommands(program);
  addOrderCommands(program);
  addReturnCommands(program);
  addReportCommands(program);
  addNotificationCommands(program);
  addWebhookCommands(program);
  program
    .command("migrate")
    .description("bring the database, topics, schemas and connectors up to date (`up` does this by itself)")
    // Loaded late, as the Kafka client would double the start-up time of every other command.
    .action(async () => withDatabase((await import("./migrate.js")).migrate));
  addDemoCommand(program);
  return program;
}
