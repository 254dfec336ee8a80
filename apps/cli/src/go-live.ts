import { formatMoney } from "@shelfsync/domain";
import { Option, type Command } from "commander";

import { api, listAll } from "./api";
import { describeJob, follow, forAccount, type AccountOptions } from "./onboarding";
import { printJson, printList, printTable } from "./output";

const KINDS = ["stock", "price", "content"] as const;
const ROWS_SHOWN = 50;

export function addGoLiveCommands(program: Command): void {
  forAccount(program.command("dry-run"))
    .description("read an account's live stock and prices, and show what going live would change")
    .option("--last", "show the last reading instead of starting anew")
    .action(dryRun);
  forAccount(program.command("go-live"))
    .description("make an account live, if it passes the checks; they need a finished dry run")
    .addOption(
      new Option("--kind <kind...>", "what Shelfsync is to write").choices(KINDS).makeOptionMandatory(),
    )
    .option("--check", "only show the checks; the exit code is 2 if one fails")
    .option("--override-other-writer", "you vouch that no other tool writes to the account")
    .action(goLive);
}

async function dryRun({ tenant, account, last, json }: AccountOptions & { last?: boolean }): Promise<void> {
  const params = { tenant, account };
  if (!last) await api("POST /tenants/:tenant/accounts/:account/dry-run", { params });
  const summary = await follow(
    () => api("GET /tenants/:tenant/accounts/:account/dry-run", { params }),
    (status) =>
      status.state === "running" && status.step === "first-reading" ? describeJob(status) : undefined,
  );
  if (summary.state === "failed") throw new Error(summary.error ?? "");
  const report = "GET /tenants/:tenant/accounts/:account/dry-run/report";
  if (json) {
    printJson({ ...summary, items: await listAll(report, { params }) });
    return;
  }
  const { items } = await api(report, { params, query: { limit: ROWS_SHOWN } });
  const shown = (value: number | null, currency: string | null): string | number =>
    value === null ? "" : currency ? formatMoney(value, currency) : value;
  printList(summary.counts, ["finding", "kind", "count"], "No listing has a desired value yet.");
  console.log();
  printTable(
    items.filter(({ finding }) => finding !== "same"),
    {
      FINDING: (row) => row.finding,
      KIND: (row) => row.kind,
      SKU: (row) => row.sku,
      OFFER: (row) => row.offerId,
      LIVE: (row) => shown(row.live, row.liveCurrency),
      DESIRED: (row) => shown(row.desired, row.currency),
      REASON: (row) => row.reason,
      "BESIDE THE PRICE": (row) => row.extras.map(({ description }) => description).join("; "),
    },
    "Nothing differs.",
  );
  if ((items[ROWS_SHOWN - 1]?.finding ?? "same") !== "same")
    console.log(`These are the first ${ROWS_SHOWN}; --json gives all.`);
  if (summary.uncomputed > 0)
    console.log(`${summary.uncomputed} more have no desired value yet. Look again with --last.`);
  if (summary.dueAt) console.log(`The second reading, which \`go-live\` needs, starts at ${summary.dueAt}.`);
}

async function goLive({
  tenant,
  account,
  kind: kinds,
  check,
  overrideOtherWriter,
  json,
}: AccountOptions & {
  kind: (typeof KINDS)[number][];
  check?: boolean;
  overrideOtherWriter?: boolean;
}): Promise<void> {
  const params = { tenant, account };
  const reply = check
    ? await api("GET /tenants/:tenant/accounts/:account/go-live", { params, query: { kinds: kinds.join() } })
    : await api("POST /tenants/:tenant/accounts/:account/go-live", {
        params,
        body: { kinds, overrideOtherWriter },
      });
  if ("ready" in reply && !reply.ready) process.exitCode = 2;
  if (json) printJson(reply);
  else {
    printList(reply.checks, ["name", "passed", "detail"], "");
    if (!check) console.log(`${account} is live for ${kinds.join(" and ")}.`);
  }
}
