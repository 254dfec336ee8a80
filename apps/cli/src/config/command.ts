import type { Command } from "@commander-js/extra-typings";

import { api } from "../api";
import { wholeNumber, withJson, type JsonOptions } from "../options";
import { printJson, printList } from "../output";
import { apply, plan, replay } from "./actions";
import { isTooLarge, SIZE_ADVICE } from "./file";
import { whereOf } from "./words";

export function addConfigCommands(program: Command): void {
  const config = program.command("config").description("sellers' settings as a rules file");
  config
    .command("export")
    .description("print the settings of all sellers as YAML, without secrets or stock")
    .option("--tenant <id>", "only this seller")
    .option("--no-listings", "leave out the listings' own settings")
    .action(async (query) => {
      const yaml = await (await api("GET /config", { query })).text();
      process.stdout.write(yaml);
      if (isTooLarge(yaml)) console.error(`This file cannot be planned or applied, as it ${SIZE_ADVICE}`);
    });
  config
    .command("schema")
    .description("print the JSON Schema of a rules file, for an editor")
    .action(async () => printJson(await api("GET /config/schema.json", {})));
  withJson(config.command("changes"))
    .description("list the latest rules files that were applied")
    .option("--tenant <id>", "only this seller's")
    .action(async ({ json, ...query }) => {
      const { items } = await api("GET /config/changes", { query });
      const sellers = (row: (typeof items)[number]): string =>
        whereOf(row.tenants.map((tenant) => ({ tenant })));
      printList(
        items,
        ["change", "at", "actor", "settings", { sellers }],
        "No rules file was applied.",
        json,
      );
    });

  withFile(program.command("plan"))
    .description("show what a rules file would change, and its effect on today's prices and stock")
    .action(plan);
  withFile(program.command("replay"))
    .description("run the recorded counts and orders through the present rules and a file's")
    .requiredOption("--days <n>", "how many days to go back, at most 90", wholeNumber(1, 90))
    .action(replay);
  withFile(program.command("apply"))
    .description("show a rules file's plan, ask, and apply it wholly or not at all")
    .option("--yes", "do not ask")
    .option("--plan <token>", "refuse unless the plan is still the one that printed this token")
    .action(apply);
}

const withFile = (command: Command): Command<[string], JsonOptions & { tenant?: string[] }> =>
  withJson(command)
    .argument("<file>", "the rules file, or - for standard input")
    .option(
      "--tenant <id>",
      "only this one of the file's sellers; repeat it for more",
      (id, earlier: string[] | undefined) => [...(earlier ?? []), id],
    );
