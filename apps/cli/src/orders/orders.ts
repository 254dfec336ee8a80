import type { Query } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";
import { Option, type Command } from "commander";

import { api, forTenant, listAll, type Reply, type TenantOptions } from "../api";
import { printJson, printLines, printList } from "../output";
import { addDismissCommand } from "./dismiss";
import { reportVerdicts } from "./verdict";

type Filters = Query<"GET /tenants/:tenant/orders">;
type Order = Reply<"GET /tenants/:tenant/orders/:account/:orderId">;
type OfAccount = TenantOptions & { readonly account: string };

const LATEST = 100;

export function addOrderCommands(program: Command): void {
  const asInstant = (text: string): string => (/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text);
  const order = program.command("order").description("list orders, follow their events, or acknowledge them");
  forTenant(order.command("list").description("list orders, newest first"))
    .option("--account <id>", "only on this account")
    .addOption(new Option("--status <status>").choices(["active", "delivered", "cancelled", "split"]))
    .option("--sku <sku>", "only with this product")
    .option("--oversold", "only with unshipped items sold beyond the stock")
    .option("--parked", "only with a line that matches no product")
    .addOption(
      new Option("--unacknowledged <what>", "only what the ERP has yet to book").choices([
        "order",
        "shipment",
      ]),
    )
    .option(
      "--from <time>",
      `a day in UTC, or an ISO time with a zone; without it, the latest ${LATEST}`,
      asInstant,
    )
    .option("--until <time>", "likewise; not included", asInstant)
    .action(listOrders);
  forTenant(order.command("show <order-id>").description("show an order with its reservations and returns"))
    .requiredOption("--account <id>", "where it was placed")
    .action(async (orderId: string, { tenant, account, json }: OfAccount) => {
      const found = await api("GET /tenants/:tenant/orders/:account/:orderId", {
        params: { tenant, account, orderId },
      });
      (json ? printJson : printOrder)(found);
    });
  forTenant(order.command("events").description("read a page of the order feed, oldest first"))
    .option("--cursor <cursor>", "the one that the page before gave; without it, from the oldest event kept")
    .option("--limit <count>", "at most this many, up to 1000", Number, LATEST)
    .action(readEvents);
  forTenant(
    order
      .command("acknowledge <order-id...>")
      .description("say that the ERP has booked orders, or a shipment"),
  )
    .requiredOption("--account <id>", "where they were placed")
    .option("--shipped <count>", "it has booked this many of the order's items as shipped, in all", Number)
    .option("--at <time>", "when it did, as an ISO time with a zone (default: now)")
    .action(acknowledge);
  addDismissCommand(order, "order");
}

async function listOrders({ tenant, json, ...filters }: TenantOptions & Filters): Promise<void> {
  const input = { params: { tenant }, query: { ...filters, limit: LATEST } };
  const orders =
    filters.from === undefined
      ? (await api("GET /tenants/:tenant/orders", input)).items
      : await listAll("GET /tenants/:tenant/orders", input);
  if (json) printJson(orders);
  else
    printList(
      orders.map((order) => ({
        ...order,
        items: order.lines
          .map((line) => `${line.orderedQuantity} × ${line.sku ?? `${line.offerId} (no product)`}`)
          .join(", "),
      })),
      ["placedAt", "account", "orderId", "status", "bookedAt", "items"],
      "There is no such order.",
    );
}

function printOrder(order: Order): void {
  printLines([
    `Order ${order.orderId} on ${order.account}, placed ${order.placedAt}: ${order.status} (${order.vendorStatus})`,
    `Booked by the ERP: ${order.bookedAt ?? "no"}`,
    ...(order.shippedAt
      ? [`Last shipped ${order.shippedAt}. Booked by the ERP: ${order.shipmentBookedAt ?? "no"}`]
      : []),
    "",
  ]);
  printList(
    order.lines,
    ["lineId", "offerId", "sku", "orderedQuantity", "openQuantity", "shippedQuantity", "oversoldQuantity"],
    "It has no lines.",
  );
  console.log();
  printList(
    order.reservations.map((row) => ({ ...row, reserved: row.quantity })),
    ["lineId", "sku", "warehouse", "reserved"],
    "It has reserved nothing.",
  );
  console.log();
  printList(
    order.returns,
    ["returnId", "sku", "quantity", "sellable", "restocked"],
    "Nothing has come back.",
  );
}

async function readEvents({
  tenant,
  json,
  ...query
}: TenantOptions & { cursor?: string; limit: number }): Promise<void> {
  const page = await api("GET /tenants/:tenant/order-events", { params: { tenant }, query });
  if (json) printJson(page);
  else {
    printList(page.items, ["position", "at", "account", "orderId", "type"], "There is no new event.");
    console.log(`${page.more ? "More are waiting. Go" : "Later, go"} on with --cursor ${page.cursor}`);
  }
}

async function acknowledge(
  orderIds: string[],
  { tenant, json, account, shipped, at }: OfAccount & { shipped?: number; at?: string },
): Promise<void> {
  if (shipped !== undefined && !Number.isInteger(shipped))
    throw new InputError("--shipped must be a whole number.");
  const what =
    shipped === undefined
      ? { booked: "order" as const }
      : { booked: "shipment" as const, shippedQuantity: shipped };
  const items = orderIds.map((orderId) => ({ account, orderId, bookedAt: at, ...what }));
  reportVerdicts(
    orderIds,
    await api("POST /tenants/:tenant/orders/acknowledge", { params: { tenant }, body: { items } }),
    json,
  );
}
