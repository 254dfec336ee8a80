import { formatMoney } from "@shelfsync/domain";
import type { Command } from "commander";

import { api, forTenant, listAll, type Reply, type TenantOptions } from "./api";
import { printJson, printLines, printList } from "./output";

type Explained = Reply<"GET /tenants/:tenant/explain">;
type Change = Reply<"GET /tenants/:tenant/history">["items"][number];

interface Period extends TenantOptions {
  readonly sku?: string;
  readonly from?: string;
  readonly until?: string;
}

const LATEST = 100;

export function addExplainCommands(program: Command): void {
  forTenant(program.command("explain <sku>"))
    .description("say why each marketplace shows what it does for a product, and what it waits for")
    .action(async (sku: string, { tenant, json }: TenantOptions) => {
      (json ? printJson : printExplained)(
        await api("GET /tenants/:tenant/explain", { params: { tenant }, query: { sku } }),
      );
    });
  overPeriod(program.command("history"))
    .description("list changes to the catalog and who made them")
    .action(async (options: Period) => {
      const changes = await readPeriod("GET /tenants/:tenant/history", options);
      if (options.json) printJson(changes);
      else
        printList(
          changes.map((each) => ({ ...each, change: describeChange(each) })),
          ["at", "actor", "sku", "tableName", "change"],
          "Nothing changed.",
        );
    });
  overPeriod(program.command("audit"))
    .description("list what was sent, with the marketplaces' verdicts")
    .action(async (options: Period) => {
      const outcomes = await readPeriod("GET /tenants/:tenant/audit", options);
      printList(
        outcomes,
        ["at", "account", "sku", "action", "value", "status", "vendorCode", "message"],
        "Nothing was sent.",
        options.json,
      );
    });
}

function overPeriod(command: Command): Command {
  const asInstant = (text: string): string => (/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text);
  return forTenant(command)
    .option("--sku <sku>", "only this product")
    .option(
      "--from <time>",
      `a day in UTC, or an ISO time with a zone; without it, the latest ${LATEST}`,
      asInstant,
    )
    .option("--until <time>", "likewise; not included", asInstant);
}

async function readPeriod<Name extends "GET /tenants/:tenant/history" | "GET /tenants/:tenant/audit">(
  name: Name,
  { tenant, sku, from, until }: Period,
): Promise<Reply<Name>["items"]> {
  const input = { params: { tenant }, query: { sku, from, until, limit: LATEST } } as never;
  return from === undefined ? (await api(name, input)).items : listAll(name, input);
}

function describeChange({ oldRow, newRow }: Change): string {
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

function describeTarget({
  account,
  kind,
  target,
  mode,
  currency,
  steps,
  verdict,
  waitsFor,
  ...facts
}: Explained["targets"][number]): string[] {
  const amount = (value: number | null): string =>
    value === null
      ? "nothing"
      : kind === "content"
        ? "content"
        : currency
          ? formatMoney(value, currency)
          : String(value);
  const fact = (label: string, known: typeof facts.sent): string =>
    `  ${label}: ${known ? `${amount(known.value)} at ${known.at}` : "never"}`;
  return [
    "",
    `${account}, ${kind} of ${target} (${mode})`,
    ...steps.map(({ rule, result }) => `  ${rule}: ${result}`),
    fact("Sent", facts.sent),
    ...(verdict
      ? [`  Verdict: ${[verdict.status, verdict.code, verdict.message].filter(Boolean).join(", ")}`]
      : []),
    fact("Confirmed", facts.confirmed),
    fact("Read back", facts.readBack),
    `  Waits for: ${waitsFor ? waitsFor.message + (waitsFor.until ? ` (until ${waitsFor.until})` : "") : "nothing"}`,
  ];
}
