import type { Command } from "@commander-js/extra-typings";
import { formatMoney } from "@shelfsync/domain";

import { api, listAll } from "./api";
import { describeJob, follow } from "./jobs";
import { choice, forAccount, type AccountOptions } from "./options";
import { print, printJson, printList } from "./output";

const KINDS = ["stock", "price", "content"] as const;
const ROWS_SHOWN = 50;

export function addGoLiveCommands(program: Command): void {
  forAccount(program.command("dry-run"))
    .description("read an account's live stock and prices, and show what going live would change")
    .option("--last", "show the last dry run instead of starting a new one")
    .action(dryRun);
  forAccount(program.command("go-live"))
    .description("make an account live, if it passes the checks, which need a finished dry run")
    .addOption(choice("--kind <kind...>", "what Shelfsync is to write", KINDS).makeOptionMandatory())
    .option("--check", "only show the checks; exits with 2 if one fails")
    .option("--override-other-writer", "skip the check that no other tool writes to the account")
    .action(async ({ kind: kinds, check, overrideOtherWriter, json, ...params }) => {
      const path = "/tenants/:tenant/accounts/:account/go-live";
      const reply = check
        ? await api(`GET ${path}`, { params, query: { kinds: kinds.join() } })
        : await api(`POST ${path}`, { params, body: { kinds, overrideOtherWriter } });
      if ("ready" in reply && !reply.ready) process.exitCode = 2;
      print(json, reply, () => {
        printList(reply.checks, ["name", "passed", "detail"]);
        if (!check) console.log(`${params.account} is live for ${kinds.join(" and ")}.`);
      });
    });
}

async function dryRun({ last, json, ...params }: AccountOptions & { last?: true }): Promise<void> {
  if (!last) await api("POST /tenants/:tenant/accounts/:account/dry-run", { params });
  const summary = await follow(
    () => api("GET /tenants/:tenant/accounts/:account/dry-run", { params }),
    (status) => status.state === "running" && status.step === "first-reading" && describeJob(status),
  );
  if (summary.state === "failed") throw new Error(summary.error ?? "");
  const report = "GET /tenants/:tenant/accounts/:account/dry-run/report";
  if (json) {
    printJson({ ...summary, items: await listAll(report, { params }) });
    return;
  }
  const { items } = await api(report, { params, query: { limit: ROWS_SHOWN } });
  const shown = (value: number | null, currency: string | null): unknown =>
    value !== null && currency ? formatMoney(value, currency) : value;
  printList(summary.counts, ["finding", "kind", "count"], "No listing has a desired value yet.");
  console.log();
  printList(
    items.filter(({ finding }) => finding !== "same"),
    [
      "finding",
      "kind",
      "sku",
      {
        offer: (row) => row.offerId,
        live: (row) => shown(row.live, row.liveCurrency),
        desired: (row) => shown(row.desired, row.currency),
        reason: (row) => row.reason,
        "beside the price": (row) => row.extras.map(({ description }) => description).join("; "),
      },
    ],
    "Nothing differs.",
  );
  if ((items[ROWS_SHOWN - 1]?.finding ?? "same") !== "same")
    console.log(`These are the first ${ROWS_SHOWN}; --json gives all.`);
  if (summary.uncomputed > 0)
    console.log(`${summary.uncomputed} more have no desired value yet. Look again with --last.`);
  if (summary.dueAt) console.log(`The second reading, which \`go-live\` needs, starts at ${summary.dueAt}.`);
}
