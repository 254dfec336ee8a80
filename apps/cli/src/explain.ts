import type { Command } from "@commander-js/extra-typings";
import type { Item, Reply } from "@shelfsync/client";
import { formatMoney } from "@shelfsync/domain";

import { api, listPeriod } from "./api";
import { forTenant, overPeriod } from "./options";
import { print, printLines, printList } from "./output";

type Explained = Reply<"GET /tenants/:tenant/explain">;
type Target = Explained["targets"][number];

export function addExplainCommands(program: Command): void {
  forTenant(program.command("explain <sku>"))
    .description("say why each marketplace shows what it does for a product, and what it waits for")
    .action(async (sku, { json, ...params }) => {
      print(json, await api("GET /tenants/:tenant/explain", { params, query: { sku } }), printExplained);
    });
  overPeriod(program.command("history"))
    .description("list changes to the catalog and who made them")
    .option("--sku <sku>", "only this product")
    .action(async ({ tenant, json, ...query }) => {
      const rows = await listPeriod("GET /tenants/:tenant/history", { params: { tenant }, query });
      printList(
        rows,
        ["at", "actor", "sku", "tableName", { change: describeChange }],
        "Nothing changed.",
        json,
      );
    });
  overPeriod(program.command("audit"))
    .description("list what was sent, with the marketplaces' verdicts")
    .option("--sku <sku>", "only this product")
    .action(async ({ tenant, json, ...query }) => {
      printList(
        await listPeriod("GET /tenants/:tenant/audit", { params: { tenant }, query }),
        ["at", "account", "sku", "action", "value", "status", "vendorCode", "message"],
        "Nothing was sent.",
        json,
      );
    });
}

function describeChange({ oldRow, newRow }: Item<"GET /tenants/:tenant/history">): string {
  if (!oldRow || !newRow) return newRow ? "added" : "deleted";
  return Object.keys(newRow)
    .map((column) => [column, JSON.stringify(oldRow[column]), JSON.stringify(newRow[column])])
    .filter(([column, before, after]) => before !== after && column !== "counted_at")
    .map(([column = "", before = "", after = ""]) => `${column} ${before} → ${after}`)
    .join(", ");
}

function printExplained({ sku, title, parts, levels, targets }: Explained): void {
  printLines([`${sku}  ${title}`, ...parts.map((part) => `  takes ${part.unitsPerItem} of ${part.sku}`), ""]);
  printList(
    levels,
    ["sku", "warehouse", "onHand", "reserved", "available", "countedAt"],
    "It has no stock figure.",
  );
  printLines(targets.length > 0 ? targets.flatMap(describeTarget) : ["", "It has no listing."]);
}

function describeTarget({ kind, currency, verdict, waitsFor, ...facts }: Target): string[] {
  const amount = (value: number | null): string => {
    if (value === null) return "nothing";
    if (kind === "content") return "content";
    return currency ? formatMoney(value, currency) : String(value);
  };
  const fact = (label: string, known: typeof facts.sent): string =>
    `  ${label}: ${known ? `${amount(known.value)} at ${known.at}` : "never"}`;
  return [
    "",
    `${facts.account}, ${kind} of ${facts.target} (${facts.mode})`,
    ...facts.steps.map(({ rule, result }) => `  ${rule}: ${result}`),
    fact("Sent", facts.sent),
    ...(verdict
      ? [`  Verdict: ${[verdict.status, verdict.code, verdict.message].filter(Boolean).join(", ")}`]
      : []),
    fact("Confirmed", facts.confirmed),
    fact("Read back", facts.readBack),
    `  Waits for: ${waitsFor ? waitsFor.message + (waitsFor.until ? ` (until ${waitsFor.until})` : "") : "nothing"}`,
  ];
}
