// Shipping and cancelling. Nothing marks a repeat, so a part that is sent twice ships twice while units are open.
import { sumBy } from "es-toolkit";
import { z } from "zod";

import type { Call, Reply } from "../core/call";
import { OrderActions, type OrderRules } from "../core/order-actions";
import { type Part, type Units, unitsOf } from "../core/order-book";
import type { Table } from "../core/store";
import { iso, MINUTE_MS, SECOND_MS } from "../core/time";
import { defineOrderWrite, type OrderJob } from "./order-writes";
import { openUnits, type OrderView } from "./orders";
import type { Processes } from "./processes";
import type { BolAccount } from "./settings";
import { invalid, listReply, pageNumber, parse, type Route } from "./wire";

const PAGE_SIZE = 50;
const TRANSPORTERS = `BRIEFPOST UPS TNT TNT-EXTRA TNT_BRIEF TNT-EXPRESS DYL DPD-NL DPD-BE BPOST_BE BPOST_BRIEF DHLFORYOU GLS
  FEDEX_NL FEDEX_BE OTHER DHL DHL_DE DHL-GLOBAL-MAIL TSN FIEGE TRANSMISSION PARCEL-NL LOGOIX PACKS COURIER RJP`;
const REASONS = `OUT_OF_STOCK REQUESTED_BY_CUSTOMER BAD_CONDITION HIGHER_SHIPCOST INCORRECT_PRICE NOT_AVAIL_IN_TIME
  NO_BOL_GUARANTEE ORDERED_TWICE RETAIN_ITEM TECH_ISSUE UNFINDABLE_ITEM OTHER`;

const orderItemId = z.string().min(1);
const shipmentRequest = z.object({
  orderItems: z
    .array(z.object({ orderItemId, quantity: z.int().positive().optional() }))
    .min(1)
    .max(100),
  shipmentReference: z.string().min(1).max(90).nullish(),
  transport: z.object({
    transporterCode: z.enum(TRANSPORTERS.split(/\s+/)),
    trackAndTrace: z.string().nullish(),
  }),
});
const cancellationRequest = z.object({
  orderItems: z.tuple([z.object({ orderItemId, reasonCode: z.enum(REASONS.split(/\s+/)) })]),
});
const listQuery = z.object({ page: pageNumber, "order-id": z.string().optional() });

type ShipJob = OrderJob & z.infer<typeof shipmentRequest>;
type CancelJob = OrderJob & z.infer<typeof cancellationRequest>["orderItems"][0];

export function fulfilmentRoutes(
  account: BolAccount,
  view: OrderView,
  processes: Processes,
  rules: OrderRules,
): Route[] {
  const { orders } = account;
  /** By part. One that was shipped in the portal has no row, and is a shipment of its own. */
  const shipments: Table<{ key: number; reference: string }> = account.table("shipments");
  const openParts = (orderId = ""): Part[] =>
    orders.partsOf(orderId).filter(({ state }) => state === "new" || state === "packed");

  /** Text is why nothing can be done with the item. */
  function openUnitsOf(orderId: string | undefined, itemId: string): Units | string {
    const item = view.find(orderId ?? "")?.items.find(({ id }) => id === itemId);
    if (item?.method !== "FBR") return `Order item ${itemId} is not yours to fulfil in this order.`;
    if (openUnits(item) === 0) return `Order item ${itemId} has already been shipped or cancelled.`;
    return { sku: item.offer.sku, quantity: openUnits(item) };
  }

  /** Gives parts that hold just these units, and splits where it must. */
  function setApart(actions: OrderActions, parts: Part[], wanted: Map<string, number>): Part[] {
    return parts.flatMap((part) => {
      const taken = part.lines.flatMap(({ sku, quantity: held }) => {
        const quantity = Math.min(held, wanted.get(sku) ?? 0);
        wanted.set(sku, (wanted.get(sku) ?? 0) - quantity);
        return quantity > 0 ? [{ sku, quantity }] : [];
      });
      if (taken.length === 0) return [];
      if (
        part.lines.every(({ sku, quantity }) => taken.some((t) => t.sku === sku && t.quantity === quantity))
      )
        return [part];
      actions.split([part], taken);
      return orders.partsOf(part.orderId).slice(-1);
    });
  }

  const ship = defineOrderWrite(account, processes, "CREATE_SHIPMENT", (job: ShipJob, atMs) => {
    const wanted = new Map<string, number>();
    for (const item of job.orderItems) {
      const open = openUnitsOf(job.orderId, item.orderItemId);
      if (typeof open === "string") return open;
      const quantity = (wanted.get(open.sku) ?? 0) + (item.quantity ?? open.quantity);
      if (quantity > open.quantity) return `Order item ${item.orderItemId} has only ${open.quantity} open.`;
      wanted.set(open.sku, quantity);
    }
    return () => {
      const actions = new OrderActions(account, rules, atMs);
      const parts = setApart(actions, openParts(job.orderId), new Map(wanted));
      const shipment = { key: account.nextKey(), reference: job.shipmentReference ?? "" };
      for (const part of parts) shipments.put(part.id, shipment);
      actions.advance(parts, "shipped");
      return { entityId: String(shipment.key), shippedUnits: sumBy([...wanted], ([, units]) => units) };
    };
  });

  const cancel = defineOrderWrite(account, processes, "CANCEL_ORDER", (job: CancelJob, atMs) => {
    const open = openUnitsOf(job.orderId, job.orderItemId);
    if (typeof open === "string") return open;
    return () => {
      const by = job.reasonCode === "REQUESTED_BY_CUSTOMER" ? "buyer" : "seller";
      new OrderActions(account, rules, atMs).cancel(openParts(job.orderId), by, [open], job.reasonCode);
      return {};
    };
  });

  function list(call: Call): Reply {
    const { page, "order-id": orderId } = parse(listQuery, call.query);
    if (orderId !== undefined && "fulfilment-method" in call.query)
      throw invalid("order-id", "It is only valid without fulfilment-method");
    const shipped = (orderId === undefined ? [...orders.byPlaced.range()] : orders.partsOf(orderId))
      .filter((part) => part.shippedMs !== undefined)
      .sort((a, b) => (b.shippedMs ?? 0) - (a.shippedMs ?? 0));
    const all = [...Map.groupBy(shipped, (part) => shipments.rows.get(part.id)?.key ?? part.key)];
    const shown = all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    const shapes = call
      .surviving(shown, ([, parts]) => parts[0]?.lines[0]?.sku)
      .flatMap(([key, parts]) =>
        parts.slice(0, 1).map((part) => ({
          shipmentId: String(key),
          shipmentDateTime: iso(part.shippedMs ?? 0),
          shipmentReference: shipments.rows.get(part.id)?.reference ?? "",
          order: { orderId: part.orderId, orderPlacedDateTime: iso(part.placedMs) },
          shipmentItems: (view.find(part.orderId)?.items ?? [])
            .filter(({ offer }) => unitsOf(parts, offer.sku) > 0)
            .map(({ id, offer }) => ({ orderItemId: id, ean: offer.barcode })),
          transport: { transportId: String(key) },
        })),
      );
    return listReply(account, "shipments", shapes);
  }

  return [
    {
      route: "POST /retailer/shipments",
      rule: { name: "ship", count: 25, perMs: SECOND_MS },
      run(call) {
        const request = parse(shipmentRequest, call.body);
        const itemId = request.orderItems[0]?.orderItemId ?? "";
        const found = view.findItem(itemId);
        return ship(call, { ...request, orderId: found?.orderId, step: "ship" }, itemId, found?.sku);
      },
    },
    {
      route: "GET /retailer/shipments",
      rule: { name: "shipment-list", count: 25, perMs: MINUTE_MS },
      run: list,
    },
    {
      route: "PUT /retailer/orders/cancellation",
      rule: { name: "cancel", count: 25, perMs: SECOND_MS },
      run(call) {
        const [item] = parse(cancellationRequest, call.body).orderItems;
        const found = view.findItem(item.orderItemId);
        const job = { ...item, orderId: found?.orderId, step: `cancel/${item.orderItemId}` };
        return cancel(call, job, item.orderItemId, found?.sku);
      },
    },
  ];
}
