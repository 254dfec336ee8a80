import type { Command } from "@commander-js/extra-typings";
import type { Reply } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";

import { api, listPeriod } from "../api";
import { choice, forAccount, forTenant, LATEST, overPeriod, readTime, type AccountOptions } from "../options";
import { print, printLines, printList } from "../output";
import { addPackingCommands } from "./packing";
import { report } from "./report";
import { addRequestCommands, readLine } from "./requests";

type Order = Reply<"GET /tenants/:tenant/orders/:account/:orderId">;

export function addOrderCommands(program: Command): void {
  const order = program
    .command("order")
    .description("list, enter, ship and cancel orders, and print their labels");
  overPeriod(order.command("list"))
    .description("list orders, newest first")
    .option("--account <id>", "only on this account")
    .addOption(
      choice("--status <status>", "only in this status", ["active", "delivered", "cancelled", "split"]),
    )
    .option("--sku <sku>", "only with this product")
    .option("--oversold", "only with unshipped items sold beyond the stock")
    .option("--parked", "only with a line that matches no product")
    .addOption(choice("--unacknowledged <what>", "only what the ERP has yet to book", ["order", "shipment"]))
    .action(async ({ tenant, json, ...query }) => {
      const items = ({ lines }: Pick<Order, "lines">): string =>
        lines
          .map((line) => `${line.orderedQuantity} × ${line.sku ?? `${line.offerId} (no product)`}`)
          .join(", ");
      printList(
        await listPeriod("GET /tenants/:tenant/orders", { params: { tenant }, query }),
        ["placedAt", "account", "orderId", "status", "bookedAt", { items }],
        "There is no such order.",
        json,
      );
    });
  forAccount(order.command("show <order-id>"))
    .description("show an order with its reservations and returns")
    .action(async (orderId, { tenant, account, json }) => {
      const params = { tenant, account, orderId };
      print(json, await api("GET /tenants/:tenant/orders/:account/:orderId", { params }), printOrder);
    });
  forTenant(order.command("add <order-id>"))
    .description("enter a sale from elsewhere, which reserves its units")
    .requiredOption(
      "--channel <name>",
      "where it was sold, such as shop; other commands take this as --account",
    )
    .requiredOption("--line <sku=count>", "repeat it for each product", readLine)
    .option("--warehouse <id>", "the one that ships it (default: any that is on sale)")
    .option("--placed-at <time>", "an ISO time with a zone (default: now)", readTime)
    .option("--ship-by <time>", "an ISO time with a zone", readTime)
    .action(async (orderId, { tenant, json, line: lines, ...sale }) => {
      const body = { items: [{ ...sale, orderId, lines }] };
      report([orderId], await api("POST /tenants/:tenant/orders", { params: { tenant }, body }), json);
    });
  addPackingCommands(order);
  addRequestCommands(order);
  forTenant(order.command("events"))
    .description("read a page of the order feed, oldest first")
    .option("--cursor <cursor>", "the cursor that the page before gave (default: the oldest event kept)")
    .option("--limit <count>", "the most events to read, up to 1000", Number, LATEST)
    .action(async ({ tenant, json, ...query }) => {
      const page = await api("GET /tenants/:tenant/order-events", { params: { tenant }, query });
      print(json, page, () => {
        printList(page.items, ["position", "at", "account", "orderId", "type"], "There is no new event.");
        console.log(`${page.more ? "More are waiting. Go" : "Later, go"} on with --cursor ${page.cursor}`);
      });
    });
  forAccount(order.command("acknowledge <order-id...>"))
    .description("say that the ERP has booked orders, or a shipment")
    .option(
      "--shipped <count>",
      "how many of the order's items the ERP has booked as shipped, in all",
      Number,
    )
    .option("--at <time>", "when the ERP booked it, as an ISO time with a zone (default: now)")
    .action(async (ids, { tenant, json, account, shipped, at }) => {
      if (shipped !== undefined && !Number.isInteger(shipped))
        throw new InputError("--shipped must be a whole number.");
      const what =
        shipped === undefined
          ? { booked: "order" as const }
          : { booked: "shipment" as const, shippedQuantity: shipped };
      const body = { items: ids.map((orderId) => ({ account, orderId, bookedAt: at, ...what })) };
      report(ids, await api("POST /tenants/:tenant/orders/acknowledge", { params: { tenant }, body }), json);
    });
  forAccount(order.command("dismiss <order-id...>"))
    .description("take unclear orders out of the inbox, once you have checked them on the marketplace")
    .addOption(
      choice(
        "--units <where>",
        "also end the order: never-left frees its reserved units, and left takes them off the shelf",
        ["never-left", "left"],
      ),
    )
    .action((ids, options) => dismiss("order", ids, options));
}

export async function dismiss(
  kind: "order" | "return",
  ids: readonly string[],
  { tenant, account, units, json }: AccountOptions & { units?: "never-left" | "left" },
): Promise<void> {
  const body = { items: ids.map((id) => ({ account, kind, id, units })) };
  report(ids, await api("POST /tenants/:tenant/orders/dismiss", { params: { tenant }, body }), json);
}

function printOrder(order: Order): void {
  printLines([
    `Order ${order.orderId} on ${order.account}, placed ${order.placedAt}: ${order.status} (${order.vendorStatus})`,
    ...(order.stage
      ? [`${order.stage}, and to ship by ${order.shipBy}${order.shipByIsEstimate ? " (an estimate)" : ""}`]
      : []),
    ...(order.cancellationRequested ? ["The buyer asks to cancel it."] : []),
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
