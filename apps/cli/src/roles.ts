import type { Command } from "@commander-js/extra-typings";
import { addSqlRole, listSqlRoles, removeSqlRole } from "@shelfsync/catalog";

import { withDatabase } from "./environment";
import { forTenant, withJson } from "./options";
import { print, printList } from "./output";

const FIELDS = ["name", "tenant", "readOnly", "createdAt", "createdBy"] as const;

/** The operator's address, without whatever in it belongs to the operator's own login or machine. */
function addressFor(databaseUrl: string, login: string, password: string): string {
  const url = new URL(databaseUrl);
  const sslmode = url.searchParams.get("sslmode");
  return Object.assign(url, { username: login, password, search: sslmode ? `sslmode=${sslmode}` : "" }).href;
}

export function addSqlRoleCommands(program: Command): void {
  const role = program
    .command("sql-role")
    .description("list, make or remove database logins that are confined to one seller");
  withJson(role.command("list"))
    .description("list the roles")
    .option("--tenant <id>", "only this seller's")
    .action(async ({ json, tenant }) => {
      const roles = await withDatabase((database) => listSqlRoles(database, tenant));
      printList(roles, FIELDS, "There is no SQL role.", json);
    });
  forTenant(role.command("add <name>"))
    .description("make a role, and print its address once")
    .option("--read-only", "let it change nothing")
    .action((name, { json, tenant, readOnly = false }) =>
      withDatabase(async (database) => {
        const { password, ...added } = await addSqlRole(database, { name, tenant, readOnly });
        const url = addressFor(database.url, added.login, password);
        print(json, { ...added, url }, () => {
          console.log(url);
          console.error("Keep this address: its password cannot be shown again.");
        });
      }),
    );
  role
    .command("remove <name>")
    .description("end a role's sessions, and drop it")
    .action(async (name) => {
      const { loginLeft } = await withDatabase((database) => removeSqlRole(database, name));
      console.log(
        loginLeft
          ? `${name} sees no rows any more, but could not be dropped. Have a superuser drop the role ${loginLeft}.`
          : `Removed ${name}.`,
      );
    });
}
