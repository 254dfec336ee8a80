// The commands that ask a marketplace to do something with an order.

import type { Command } from "@commander-js/extra-typings";
import { CANCEL_REASONS } from "@shelfsync/domain";
import { InputError } from "@shelfsync/runtime";

import { api } from "../api";
import { choice, forAccount, forTenant, LATEST, refuse, wholeNumber, type AccountOptions } from "../options";
import { printList } from "../output";
import { report, reportRequests } from "./report";

export const asRequest = <Args extends unknown[]>(
  command: Command<Args>,
): Command<Args, AccountOptions & { wait: boolean }> =>
  forAccount(command).option(
    "--no-wait",
    "return once it is stored, without waiting up to two minutes for its end",
  );

/** Collects a repeated `SKU=COUNT`. A SKU may have an equals sign of its own. */
export function readLine(
  text: string,
  earlier: { sku: string; quantity: number }[] = [],
): { sku: string; quantity: number }[] {
  const [, sku, count = ""] = /^(.+)=(\d+)$/.exec(text) ?? [];
  return [
    ...earlier,
    { sku: sku ?? refuse("Write it as SKU=COUNT."), quantity: wholeNumber(1, 100_000)(count) },
  ];
}

/** A marking code may end in an equals sign. */
function readCode(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, sku = refuse("Write it as SKU=CODE."), code = ""] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  return { ...earlier, [sku]: [...(new Map(Object.entries(earlier)).get(sku) ?? []), code] };
}

export function addRequestCommands(order: Command): void {
  asRequest(order.command("ship <order-id...>"))
    .description("ship orders, or make them ready for the hand-over")
    .option("--carrier <name>", "where the seller delivers: its usual name, or the marketplace's code")
    .option("--tracking-number <number>", "where the seller delivers")
    .option("--line <sku=count>", "ship only these units; repeat it for each line", readLine)
    .option(
      "--parcel <name>",
      "tells a further part from a repeat, if lines and tracking number are the same",
    )
    .option("--marking-code <sku=code>", "repeat it for each marked unit", readCode)
    .action(async (ids, { tenant, json, wait, line: lines, markingCode: markingCodes, ...terms }) => {
      if (ids.length > 1 && (terms.trackingNumber ?? lines ?? markingCodes))
        throw new InputError("--tracking-number, --line and --marking-code are for one order.");
      const body = { items: ids.map((orderId) => ({ ...terms, orderId, lines, markingCodes })) };
      const reply = await api("POST /tenants/:tenant/orders/ship", { params: { tenant }, body });
      await reportRequests(ids, reply, { tenant, json, wait });
    });
  asRequest(order.command("cancel <order-id...>"))
    .description("cancel the open units of orders")
    .addOption(
      choice(
        "--reason <reason>",
        "out-of-stock keeps the units off sale until the next count",
        CANCEL_REASONS,
      ).makeOptionMandatory(),
    )
    .option("--comment <text>", "for a marketplace that takes one")
    .action(async (ids, { tenant, json, wait, ...terms }) => {
      const body = { items: ids.map((orderId) => ({ ...terms, orderId })) };
      const reply = await api("POST /tenants/:tenant/orders/cancel", { params: { tenant }, body });
      await reportRequests(ids, reply, { tenant, json, wait });
    });
  asRequest(order.command("answer <order-id...>"))
    .description("answer buyers' requests to cancel")
    .addOption(choice("--accept <answer>", "yes cancels the order", ["yes", "no"]).makeOptionMandatory())
    .option("--comment <text>", "for a marketplace that takes one")
    .action(async (ids, { tenant, json, wait, accept, ...terms }) => {
      const body = { items: ids.map((orderId) => ({ ...terms, orderId, accept: accept === "yes" })) };
      const reply = await api("POST /tenants/:tenant/orders/answer-cancellation", {
        params: { tenant },
        body,
      });
      await reportRequests(ids, reply, { tenant, json, wait });
    });
  asRequest(order.command("hand-over"))
    .description("close the day's hand-over of packed orders; `order papers` then prints its papers")
    .option("--location <id>", "only at this location of the marketplace")
    .option("--drop-off-point <id>", "where a refusal asks for it")
    .action(async ({ tenant, json, wait, ...item }) => {
      const reply = await api("POST /tenants/:tenant/orders/hand-over", {
        params: { tenant },
        body: { items: [item] },
      });
      await reportRequests([item.account], reply, { tenant, json, wait });
    });
  forTenant(order.command("requests"))
    .description(`list the latest ${LATEST} requests, and how they ended`)
    .option("--account <id>", "only on this account")
    .option("--order-id <id>", "only of this order")
    .addOption(choice("--state <state>", "only in this state", ["pending", "done", "refused"]))
    .action(async ({ tenant, json, ...filters }) => {
      const query = { ...filters, limit: LATEST };
      printList(
        (await api("GET /tenants/:tenant/order-requests", { params: { tenant }, query })).items,
        ["id", "requestedAt", "account", "orderId", "action", "state", "code", "message"],
        "There is no such request.",
        json,
      );
    });
  forTenant(order.command("dismiss-request <request-id...>"))
    .description("take refusals out of the inbox, or withdraw requests that have not been sent")
    .action(async (ids, { tenant, json }) => {
      const body = { items: ids.map((id) => ({ id: Number(id) })) };
      report(
        ids,
        await api("POST /tenants/:tenant/order-requests/dismiss", { params: { tenant }, body }),
        json,
      );
    });
}
