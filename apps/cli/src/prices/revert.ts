import type { Command } from "@commander-js/extra-typings";
import type { Reply } from "@shelfsync/client";
import { formatMoney } from "@shelfsync/domain";

import { api } from "../api";
import { forTenant } from "../options";
import { print, printLines, printList } from "../output";

const REVERT = "POST /tenants/:tenant/price-changes/:change/revert";

export function addRevertCommands(program: Command): void {
  forTenant(program.command("price-changes"))
    .description("list the latest imports and edits of prices and price rules")
    .action(async ({ json, ...params }) => {
      const { items } = await api("GET /tenants/:tenant/price-changes", { params });
      printList(items, ["change", "at", "actor", "tables", "rows"], "No price has been changed.", json);
    });
  forTenant(program.command("revert <change>"))
    .description("undo the prices of a change that `price-changes` lists, and list the orders taken since")
    .action(async (change, { tenant, json }) => {
      print(json, await api(REVERT, { params: { tenant, change } }), printReverted);
    });
}

function printReverted({ reverted, skipped, orders }: Reply<typeof REVERT>): void {
  printLines([
    `Reverted ${reverted} of ${reverted + skipped} rows.${skipped > 0 ? " The others were edited or reverted since, and stay as they are." : ""}`,
    "Orders for those listings since the change (run this again for any that are still on their way):",
  ]);
  const rows = orders.map(({ placedAt, quantity, unitPriceMinor, currency, ...line }) => ({
    ...line,
    placed: placedAt,
    units: quantity,
    paid: unitPriceMinor === null || currency === null ? "" : formatMoney(unitPriceMinor, currency),
  }));
  printList(rows, ["account", "order", "placed", "sku", "units", "paid"], "None.");
}
