import type { Command } from "@commander-js/extra-typings";
import type { Item } from "@shelfsync/client";

import { api, listAll } from "./api";
import { choice, withJson } from "./options";
import { print, printList } from "./output";

const FIELDS = ["email", "tenant", "role", "subject", "signedInAt", "grantedBy"] as const;
const TENANT_HELP = "the seller (default: the whole fleet)";
const SUBJECT_HELP = "the provider's id of the person, if it does not verify addresses";

const roleOption = () =>
  choice("--role <role>", "what they may do", ["viewer", "warehouse", "manager", "admin", "operator"]);

const inWords = ({ role, tenant }: Item<"GET /people">): string =>
  `the role ${role} for ${tenant ?? "the whole fleet"}`;

export function addPeopleCommands(program: Command): void {
  const people = program.command("people").description("say who may sign in to the console, and as what");
  withJson(people.command("list"))
    .description("list people, once for each of their roles")
    .option("--tenant <id>", "only the roles for this seller")
    .action(async ({ json, ...query }) => {
      printList(await listAll("GET /people", { query }), FIELDS, "Nobody has a role.", json);
    });
  withJson(people.command("invite <email>"))
    .description("give a person a role for a seller, or for the whole fleet")
    .addOption(roleOption().makeOptionMandatory())
    .option("--tenant <id>", TENANT_HELP)
    .option("--subject <id>", SUBJECT_HELP)
    .action(async (email, { json, ...rest }) => {
      const added = await api("POST /people", { body: { ...rest, email } });
      print(
        json,
        added,
        `${added.email} has ${inWords(added)}. No mail is sent, so give them the console's address.`,
      );
    });
  withJson(people.command("set <email>"))
    .description("change one of a person's roles, or say who an invited person is at the provider")
    .addOption(roleOption())
    .option("--tenant <id>", TENANT_HELP)
    .option("--subject <id>", SUBJECT_HELP)
    .action(async (email, { json, ...body }) => {
      const now = await api("PATCH /people/:email", { params: { email }, body });
      print(json, now, `${now.changed ? "" : "Nothing changed. "}${now.email} has ${inWords(now)}.`);
    });
  withJson(people.command("remove <email>"))
    .description("remove a person, or one of their roles, at once")
    .option("--tenant <id>", "only the role for this seller, or with '*' that for the whole fleet")
    .action(async (email, { json, ...query }) => {
      const { removed } = await api("DELETE /people/:email", { params: { email }, query });
      print(json, removed, `${email} no longer has ${removed.map(inWords).join(", or ")}.`);
    });
}
