// What the person who packs reads and prints.

import type { Command } from "@commander-js/extra-typings";

import { api, listAll } from "../api";
import { choice, forAccount, forTenant, readTime } from "../options";
import { print, printList, saveFile } from "../output";

export function addPackingCommands(order: Command): void {
  forTenant(order.command("to-ship"))
    .description("list the orders that have units to ship, earliest deadline first")
    .option("--account <id>", "only on this account")
    .addOption(
      choice("--stage <stage>", "only at this stage", ["on-hold", "to-pack", "packed", "handed-over"]),
    )
    .option("--scan <code>", "only with this id, label barcode, product barcode or SKU")
    .action(async ({ tenant, json, ...query }) => {
      printList(
        await listAll("GET /tenants/:tenant/orders-to-ship", { params: { tenant }, query }),
        [
          { "ship-by": (row) => `${row.shipBy}${row.shipByIsEstimate ? " (estimate)" : ""}` },
          "account",
          "orderId",
          { stage: (row) => (row.cancellationRequested ? "buyer asks to cancel" : row.stage) },
          "deliveredBy",
          { request: ({ request }) => request && `${request.action} ${request.state}` },
          {
            items: ({ picks }) =>
              picks.map((pick) => `${pick.quantity} × ${pick.sku ?? pick.offerId ?? ""}`).join(", "),
          },
        ],
        "There is no such order.",
        json,
      );
    });
  forTenant(order.command("pick-list"))
    .description("sum up what the orders that are to be packed need from the shelves")
    .option("--account <id>", "only on this account")
    .option("--until <time>", "only orders that must ship by this ISO time with a zone", readTime)
    .action(async ({ tenant, json, ...query }) => {
      printList(
        (await api("GET /tenants/:tenant/pick-list", { params: { tenant }, query })).items,
        [
          "warehouse",
          { sku: (row) => row.sku ?? `${row.offerId ?? ""} (no product)` },
          "quantity",
          "orders",
          "title",
        ],
        "There is nothing to pick.",
        json,
      );
    });
  forAccount(order.command("labels <order-id...>"))
    .description("save the marketplace's labels as one PDF")
    .option("--out <file>", "the file to write", "labels.pdf")
    .action(async (ids, { tenant, account, out, json }) => {
      const body = { items: ids.map((orderId) => ({ account, orderId })) };
      await saveFile(
        out,
        await api("POST /tenants/:tenant/orders/labels", { params: { tenant }, body }),
        json,
      );
    });
  forTenant(order.command("papers <request-id>"))
    .description("save the papers of a hand-over as one PDF")
    .option("--out <file>", "the file to write", "hand-over.pdf")
    .action(async (id, { tenant, out, json }) => {
      await saveFile(
        out,
        await api("GET /tenants/:tenant/order-requests/:id/papers", { params: { tenant, id } }),
        json,
      );
    });
  forAccount(order.command("address <order-id>"))
    .description("fetch the buyer's address; the read is audited, and the address is not stored")
    .action(async (orderId, { tenant, account, json }) => {
      const params = { tenant, account, orderId };
      const address = await api("GET /tenants/:tenant/orders/:account/:orderId/address", { params });
      const { name, lines, phone, comment } = address;
      print(
        json,
        address,
        [name, ...lines, phone, comment].flatMap((line) => line ?? []),
      );
    });
}
