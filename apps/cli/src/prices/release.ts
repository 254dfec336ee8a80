import { InputError } from "@shelfsync/runtime";
import { Option, type Command } from "commander";

import { api, forTenant, type Reply, type TenantOptions } from "../api";
import { printJson } from "../output";

interface ReleaseOptions extends TenantOptions {
  readonly account?: string;
  readonly kind?: "stock" | "price";
  readonly seenUpTo?: string;
}

export function addReleaseCommand(program: Command): void {
  forTenant(program.command("release"))
    .description("release a mass change that the breaker holds")
    .option("--account <id>", "only on this account")
    .addOption(new Option("--kind <kind>", "only stock, or only prices").choices(["stock", "price"]))
    .option("--seen-up-to <time>", "only what was held by then, as `shelfsync holds` prints it")
    .action(release);
}

/** Under a list of holds, the commands that release just those. */
export function printReleaseCommands(holds: Reply<"GET /holds">["items"]): void {
  for (const [tenant, ofTenant] of Map.groupBy(holds, (hold) => hold.tenant)) {
    const times = ofTenant.flatMap(({ heldAt }) => heldAt ?? []).sort();
    const latest = times.at(-1);
    if (latest)
      console.log(
        `To send the ${times.length} held as mass-change: shelfsync release --tenant ${tenant} --seen-up-to ${latest}`,
      );
  }
}

const changes = ({ kind, targets }: { kind: string; targets: number }): string =>
  `${targets} ${kind} change${targets === 1 ? "" : "s"}`;

async function release({ tenant, json, ...body }: ReleaseOptions): Promise<void> {
  const { items, stillHeld } = await api("POST /tenants/:tenant/holds/release", { params: { tenant }, body });
  if (items.length === 0) {
    const when = stillHeld.length > 0 ? "that was held by then" : "there";
    throw new InputError(`The breaker holds nothing ${when}. \`shelfsync holds\` lists what is held.`);
  }
  if (json) printJson(items);
  else for (const each of items) console.log(`${each.account}: let go ${changes(each)}.`);
  for (const each of stillHeld)
    console.error(
      `${each.account}: still holding ${changes(each)} that came later. See \`shelfsync holds\`.`,
    );
}
