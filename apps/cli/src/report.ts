import type { Command } from "@commander-js/extra-typings";
import type { Reply } from "@shelfsync/client";
import { formatAmount } from "@shelfsync/domain";

import { api } from "./api";
import { choice, wholeNumber, withJson, type JsonOptions } from "./options";
import { print, saveFile, tableOf } from "./output";

type Options = JsonOptions & { tenant?: string; from?: string; to?: string; limit?: number; csv?: string };
type Sales = Reply<"GET /reports/sales">;
type Figures = Sales["totals"][number];

const SKU = ["--sku <sku>", "only this product"] as const;

export function addReportCommands(program: Command): void {
  const group = program
    .command("report")
    .description("sales, stock-outs, oversells and freshness, for a seller or the fleet");
  const report = (name: string, description: string): Command<[], Options> =>
    withJson(group.command(name).description(description))
      .option("--tenant <id>", "the seller's id (default: every seller that the key sees)")
      .option("--from <day>", "the first day, in the seller's time zone (default: 30 days in all)")
      .option("--to <day>", "the last day (default: today)")
      .option("--limit <rows>", "how many rows to print (default: 100)", wholeNumber(1, 1000))
      .option("--csv <file>", "save all the rows in this file instead");

  report("sales", "units and money, with days of stock left")
    .addOption(
      choice("--by <what>", "what a row is", ["sku", "day", "marketplace", "account"]).default(
        "sku" as const,
      ),
    )
    .option("--account <id>", "only this account, or channel of the seller's own")
    .option(...SKU)
    .action(async ({ json, csv, limit, by, ...query }) => {
      if (csv) return saveFile(csv, await api("GET /reports/sales.csv", { query: { ...query, by } }), json);
      const sales = await api("GET /reports/sales", { query: { ...query, limit } });
      const totals = sales.totals.map(
        (total) => `${total.units} units for ${money(total.revenueMinor, total.currency)}`,
      );
      print(json, sales, [heading(sales, totals.join(", ") || "no sales"), ...salesTable(sales, by)]);
    });

  report("stock-outs", "what is or was out of stock, and an estimate of the sales that it cost")
    .option(...SKU)
    .action(async ({ json, csv, limit, ...query }) => {
      if (csv) return saveFile(csv, await api("GET /reports/stock-outs.csv", { query }), json);
      const outs = await api("GET /reports/stock-outs", { query: { ...query, limit } });
      print(json, outs, [
        heading(outs, `${outs.total} out of stock, ${outs.stillOut} of them still`),
        ...table(outs, [
          "tenant",
          "sku",
          {
            from: ({ startedAt }) => startedAt ?? "before the history",
            until: ({ endedAt }) => endedAt ?? "still out",
            "hours in period": ({ secondsInPeriod }) => (secondsInPeriod / 3600).toFixed(1),
            "estimated lost units": ({ estimatedLoss }) => estimatedLoss?.units ?? "no basis",
            worth: ({ estimatedLoss }) =>
              estimatedLoss?.money.map((lost) => money(lost.amountMinor, lost.currency)).join(", "),
          },
        ]),
      ]);
    });

  report("oversells", "each line that was sold beyond the stock, with what the marketplaces showed and why")
    .option(...SKU)
    .action(async ({ json, csv, limit, ...query }) => {
      if (csv) return saveFile(csv, await api("GET /reports/oversells.csv", { query }), json);
      const cases = await api("GET /reports/oversells", { query: { ...query, limit } });
      print(json, cases, [
        heading(cases, `${cases.oversoldUnits} oversold`),
        ...table(cases, [
          ...([
            "placedAt",
            "tenant",
            "account",
            "orderId",
            "sku",
            "oversoldUnits",
            "cause",
            "evidence",
          ] as const),
          {
            shown: ({ shown }) =>
              shown.map((one) => `${one.account} ${one.confirmedQuantity ?? "?"} (${one.state})`).join(", "),
          },
        ]),
      ]);
    });

  report("freshness", "how long changes took to be confirmed, and what still waits").action(
    async ({ json, csv, limit, ...query }) => {
      if (csv) return saveFile(csv, await api("GET /reports/freshness.csv", { query }), json);
      const lanes = await api("GET /reports/freshness", { query: { ...query, limit } });
      print(json, lanes, [
        heading(lanes, "from change to confirmation"),
        ...table(lanes, [
          "tenant",
          "account",
          "kind",
          "confirmed",
          "medianMs",
          "p95Ms",
          "p99Ms",
          "waiting",
          "held",
          "longestWaitMs",
        ]),
      ]);
    },
  );
}

const money = (amountMinor: number, currency: string): string =>
  `${formatAmount(amountMinor, currency)} ${currency}`;

const heading = ({ from, to }: { from: string; to: string }, summary: string): string =>
  `${from} to ${to}: ${summary}.`;

function table<Row>(
  { items, total = items.length }: { items: readonly Row[]; total?: number },
  columns: Parameters<typeof tableOf<Row>>[1],
): string[] {
  const rest =
    total > items.length ? [`These are the first ${items.length} of ${total}. --csv saves them all.`] : [];
  return items.length === 0 ? [] : [...tableOf(items, columns), ...rest];
}

const FIGURES = {
  units: ({ units }: Figures) => units,
  revenue: ({ revenueMinor, currency }: Figures) => money(revenueMinor, currency),
  unpriced: ({ unpricedUnits }: Figures) => unpricedUnits,
  cancelled: ({ cancelledUnits }: Figures) => cancelledUnits,
  returned: ({ returnedUnits }: Figures) => returnedUnits,
};

function salesTable(sales: Sales, by: "sku" | "day" | "marketplace" | "account"): string[] {
  switch (by) {
    case "day":
      return table({ items: sales.byDay }, ["day", FIGURES]);
    case "marketplace":
      return table({ items: sales.byMarketplace }, [
        { marketplace: (row) => row.marketplace ?? "own channels" },
        FIGURES,
      ]);
    case "account":
      return table(sales.byAccount, ["tenant", "account", FIGURES]);
    case "sku":
      return table(sales.bySku, [
        "tenant",
        { sku: ({ sku }) => sku ?? "(no product)" },
        FIGURES,
        "available",
        "daysLeft",
      ]);
  }
}
