import type { Command } from "@commander-js/extra-typings";
import type { Item } from "@shelfsync/client";
import { formatMoney } from "@shelfsync/domain";
import { InputError } from "@shelfsync/runtime";

import { api, listAll } from "../api";
import { choice, forTenant, withJson } from "../options";
import { print, printList } from "../output";

type Hold = Item<"GET /holds">;

export function addHoldCommands(program: Command): void {
  withJson(program.command("holds"))
    .description("list what the price guards, the breaker and the marketplaces' quarantines are holding")
    .option("--tenant <id>", "only this seller")
    .action(async ({ json, ...query }) => {
      print(json, await listAll("GET /holds", { query }), (holds) => {
        printHolds(holds);
        printReleaseCommands(holds);
      });
    });
  forTenant(program.command("approve"))
    .description("send held prices as they are")
    .requiredOption("--sku <sku...>", "the products whose prices to approve")
    .option("--account <id>", "only on this account")
    .action(async ({ json, sku, ...query }) => {
      const all = await listAll("GET /holds", { query });
      const holds = all.filter((hold) => hold.kind === "price" && sku.includes(hold.sku));
      if (holds.length === 0) throw new InputError("No such price is held. `shelfsync holds` lists what is.");
      const { verdicts } = await api("POST /tenants/:tenant/holds/approve", {
        params: { tenant: query.tenant },
        body: { items: holds.map(({ account, target, value }) => ({ account, target, value })) },
      });
      const approved = holds.filter((_, index) => verdicts[index]?.status === "done");
      print(json, approved, () => {
        if (approved.length === 0) return;
        printHolds(approved);
        console.log(`Approved ${approved.length}.`);
      });
      const refused = holds.flatMap((hold, index) =>
        approved.includes(hold) ? [] : `  ${hold.account} ${hold.sku}: ${verdicts[index]?.detail ?? ""}`,
      );
      if (refused.length > 0)
        throw new InputError(
          `Approval cannot help these; put their cause right instead:\n${refused.join("\n")}`,
        );
    });
  forTenant(program.command("release"))
    .description("send a mass change that the breaker holds")
    .option("--account <id>", "only on this account")
    .addOption(choice("--kind <kind>", "only stock, or only prices", ["stock", "price"]))
    .option("--seen-up-to <time>", "only what was held by this time, as `shelfsync holds` prints it")
    .action(async ({ tenant, json, ...body }) => {
      const { items, stillHeld } = await api("POST /tenants/:tenant/holds/release", {
        params: { tenant },
        body,
      });
      if (items.length === 0) {
        const when = stillHeld.length > 0 ? "that was held by then" : "there";
        throw new InputError(`The breaker holds nothing ${when}. \`shelfsync holds\` lists what is held.`);
      }
      print(
        json,
        items,
        items.map((each) => `${each.account}: let go ${changes(each)}.`),
      );
      for (const each of stillHeld)
        console.error(
          `${each.account}: still holding ${changes(each)} that came later. See \`shelfsync holds\`.`,
        );
    });
}

const changes = ({ kind, targets }: { kind: string; targets: number }): string =>
  `${targets} ${kind} change${targets === 1 ? "" : "s"}`;

function printHolds(holds: readonly Hold[]): void {
  const wanted = ({ kind, value, currency }: Hold): string =>
    kind === "content" ? "content" : currency === null ? `${value} in stock` : formatMoney(value, currency);
  const hold = ({ status, code }: Hold): string => (status === "quarantined" ? status : code);
  printList(
    holds,
    ["tenant", "account", "sku", { wanted, hold, why: (row) => row.message }],
    "Nothing is held.",
  );
}

/** Prints the commands that release these holds and no later ones. */
function printReleaseCommands(holds: readonly Hold[]): void {
  for (const [tenant, ofTenant] of Map.groupBy(holds, (hold) => hold.tenant)) {
    const times = ofTenant.flatMap(({ heldAt }) => heldAt ?? []).sort();
    const latest = times.at(-1);
    if (latest)
      console.log(
        `To send the ${times.length} held as mass-change: shelfsync release --tenant ${tenant} --seen-up-to ${latest}`,
      );
  }
}
