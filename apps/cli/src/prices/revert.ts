import type { Command } from "@commander-js/extra-typings";
import { ApiError, type Reply } from "@shelfsync/client";
import { formatMoney } from "@shelfsync/domain";
import { InputError } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";

import { api } from "../api";
import { counted, number, whereOf } from "../config/words";
import { forTenant, withJson } from "../options";
import { print, printLines, printList } from "../output";

const REVERT = "POST /tenants/:tenant/price-changes/:change/revert";
const REVERT_ALL = "POST /config/changes/:change/revert";
const SKIPPED = "The others were edited or reverted since, and stay as they are.";

export function addRevertCommands(program: Command): void {
  forTenant(program.command("price-changes"))
    .description("list the latest imports and edits of prices and price rules")
    .action(async ({ json, ...params }) => {
      const { items } = await api("GET /tenants/:tenant/price-changes", { params });
      printList(items, ["change", "at", "actor", "tables", "rows"], "No price has been changed.", json);
    });
  withJson(program.command("revert <change>"))
    .description(
      "undo a change that `price-changes` or `config changes` lists, and list the orders taken since",
    )
    .option("--tenant <id>", "the seller's id; without it, a rules file is undone for all its sellers")
    .action(async (change, { tenant, json }) => {
      if (tenant === undefined) {
        const reply = await revertForAll(change);
        print(json, reply, printRevertedForAll);
        if (reply.sellers.some(({ notes }) => notes.length > 0)) process.exitCode = 2;
      } else {
        const reply = await api(REVERT, { params: { tenant, change } });
        print(json, reply, printReverted);
        if (reply.notes.length > 0) process.exitCode = 2;
      }
    });
}

const revertForAll = (change: string): Promise<Reply<typeof REVERT_ALL>> =>
  api(REVERT_ALL, { params: { change } }).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.problem.code !== "forbidden") throw error;
    throw new InputError("With a seller's key, name the seller with --tenant.", { cause: error });
  });

function printReverted({ reverted, skipped, orders, notes }: Reply<typeof REVERT>): void {
  printLines([
    `Reverted ${reverted} of ${reverted + skipped} rows.${skipped > 0 && notes.length === 0 ? ` ${SKIPPED}` : ""}`,
    ...notes,
  ]);
  printOrders(orders, []);
}

function printRevertedForAll({ sellers, ruleSets }: Reply<typeof REVERT_ALL>): void {
  const reverted = sumBy(sellers, (seller) => seller.reverted);
  const all = counted(reverted + sumBy(sellers, ({ skipped }) => skipped), "setting");
  const partly = sellers.filter(({ skipped, notes }) => skipped > 0 && notes.length === 0);
  printLines([
    ...(sellers.length > 0 ? [`Reverted ${number(reverted)} of ${all} of ${whereOf(sellers)}.`] : []),
    ...(partly.length > 0 ? [`${whereOf(partly)}: ${SKIPPED}`] : []),
    ...sellers.flatMap(({ tenant, notes }) => notes.map((note) => `${tenant}: ${note}`)),
    ...ruleSets.map(({ name, reverted: isReverted }) =>
      isReverted
        ? `Reverted the rule set ${name}.`
        : `The rule set ${name} stays as it is: it was edited or reverted since, or is new and still followed.`,
    ),
  ]);
  const orders = sellers.flatMap(({ tenant, orders: lines }) => lines.map((line) => ({ ...line, tenant })));
  printOrders(orders, ["tenant"]);
}

function printOrders(
  orders: readonly (Reply<typeof REVERT>["orders"][number] & { tenant?: string })[],
  firstColumns: readonly "tenant"[],
): void {
  console.log(
    "Orders for those listings since the change (run this again for any that are still on their way):",
  );
  const rows = orders.map(({ placedAt, quantity, unitPriceMinor, currency, ...line }) => ({
    ...line,
    placed: placedAt,
    units: quantity,
    paid: unitPriceMinor === null || currency === null ? "" : formatMoney(unitPriceMinor, currency),
  }));
  printList(rows, [...firstColumns, "account", "order", "placed", "sku", "units", "paid"], "None.");
}
