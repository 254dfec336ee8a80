import type { Command } from "@commander-js/extra-typings";

import { api, listAll } from "./api";
import { choice, refuse, withJson } from "./options";
import { print, printList } from "./output";

const TENANT_FIELDS = ["id", "name", "currency", "timeZone", "stockPolicy", "splitSafety"] as const;
const KEY_FIELDS = [
  "id",
  "name",
  "scope",
  "tenant",
  { permissions: ({ permissions }: { permissions: string[] | null }) => permissions?.join(",") ?? "all" },
  "createdAt",
  "revokedAt",
] as const;

const PERMISSIONS = ["stock", "orders", "prices", "content", "settings", "approve", "reports"] as const;
type Permission = (typeof PERMISSIONS)[number];

function addPermissions(text: string, earlier: Permission[] = []): Permission[] {
  const named = text
    .split(",")
    .map(
      (name) =>
        PERMISSIONS.find((known) => known === name.trim()) ??
        refuse(`The permissions are ${PERMISSIONS.join(", ")}.`),
    );
  return [...earlier, ...named];
}

export function addTenantCommands(program: Command): void {
  const tenant = program.command("tenant").description("list, add or change sellers");
  withJson(tenant.command("list"))
    .description("list the sellers")
    .action(async ({ json }) => {
      printList(await listAll("GET /tenants", {}), TENANT_FIELDS, "There is no seller.", json);
    });
  withJson(tenant.command("add <id>"))
    .description("add a seller")
    .requiredOption("--currency <code>", "the currency of its list prices, which cannot be changed later")
    .option("--name <text>", "its name (default: the id)")
    .option("--time-zone <name>", "its time zone, such as Europe/Moscow", "UTC")
    .action(async (id, { json, name = id, ...rest }) => {
      const added = await api("POST /tenants", { body: { ...rest, id, name } });
      print(json, added, () => printList([added], TENANT_FIELDS));
    });
  withJson(tenant.command("set <id>"))
    .description("change a seller's settings")
    .option("--name <text>", "its name")
    .option("--time-zone <name>", "its time zone, such as Europe/Moscow")
    .addOption(
      choice("--stock-policy <policy>", "show scarce stock on every account, or split it", [
        "mirror",
        "split",
      ]),
    )
    .option(
      "--split-safety <0-100>",
      "0 splits for the most sales, and 100 for the least overselling",
      Number,
    )
    .action(async (id, { json, ...body }) => {
      const changed = await api("PATCH /tenants/:tenant", { params: { tenant: id }, body });
      print(json, changed, () => printList([changed], TENANT_FIELDS));
    });
}

export function addKeyCommands(program: Command): void {
  const key = program.command("key").description("list, make or revoke API keys");
  withJson(key.command("list"))
    .description("list the keys")
    .action(async ({ json }) => {
      printList(await listAll("GET /keys", {}), KEY_FIELDS, "There is no stored key.", json);
    });
  withJson(key.command("add <name>"))
    .description("make a key and print its secret, which is never shown again")
    .addOption(
      choice("--scope <scope>", "what it may do", ["operator", "tenant", "read-only"]).makeOptionMandatory(),
    )
    .option("--tenant <id>", "the only seller that it can reach")
    .option(
      "--permission <name>",
      `narrow it to this, and to each further one given: ${PERMISSIONS.join(", ")} (default: all)`,
      addPermissions,
    )
    .option("--permissions <names>", "the same, with commas between them", addPermissions)
    .action(async (name, { json, permission = [], permissions = [], ...rest }) => {
      const named = [...permission, ...permissions];
      const added = await api("POST /keys", {
        body: { ...rest, name, permissions: named.length > 0 ? named : undefined },
      });
      print(json, added, added.secret);
    });
  withJson(key.command("revoke <id>"))
    .description("revoke a key at once")
    .action(async (id, { json }) => {
      const revoked = await api("DELETE /keys/:id", { params: { id } });
      print(json, revoked, `Revoked ${revoked.name}.`);
    });
}
