// The shipments in which an FBS shop hands its orders over. Only confirmed ones are stored.
import { z } from "zod";

import { type Call, Refusal } from "../../core/call";
import type { OrderActions } from "../../core/order-actions";
import type { Part } from "../../core/order-book";
import { pdfOf } from "../../core/pdf";
import { DAY_MS, HOUR_MS, within } from "../../core/time";
import type { OrderDesk } from "../orders";
import type { Business, Campaign } from "../settings";
import {
  badRequest,
  dateMs,
  failure,
  moscowMidnightMs,
  moscowTime,
  type Operation,
  type Operations,
  pageOfList,
  pagingOf,
  parseInput,
  success,
} from "../wire";
import { carryOut, type Plan } from "./acts";
import { amendParcel, liveParts, parcelOf, stateOf } from "./parcels";

const SHIPMENTS = "/v2/campaigns/{id}/first-mile/shipments";
/** An id is the shop's, followed by the number of the day or else of the shipment. */
const IDS_PER_SHOP = 100_000;

interface Shipment {
  readonly id: number;
  readonly campaignId: number;
  /** The start of its day, which is also its cutoff. */
  readonly dayMs: number;
  readonly orderIds: readonly string[];
  readonly stage: "open" | "confirmed" | "accepted";
}

const dayFirstMs = z
  .string()
  .transform((date) => date.split("-").reverse().join("-"))
  .pipe(dateMs);
const SEARCH_REQUESTS = {
  "YYYY-MM-DD": z.object({ dateFrom: dateMs, dateTo: dateMs }),
  "DD-MM-YYYY": z.object({ dateFrom: dayFirstMs, dateTo: dayFirstMs }),
};

export function shipmentOperations(
  account: Business,
  desk: OrderDesk,
  actions: (atMs: number) => OrderActions,
): Operations {
  const closed = account.table<Shipment>("shipments");
  const ordersOf = ({ orderIds }: Shipment): Part[] =>
    orderIds.flatMap((id) => account.orders.part(id) ?? []);

  const scanLater = account.agenda.define<Shipment>("scan-shipment", (shipment, atMs) => {
    const parts = ordersOf(shipment).flatMap((order) => liveParts(account, order));
    const packed = parts.filter((part) => part.state === "packed");
    if (packed.length > 0) actions(atMs).advance(packed, "shipped");
    closed.put(shipment.id, { ...shipment, stage: "accepted" });
  });

  function shipmentsOf({ id: campaignId, placementType }: Campaign): Shipment[] {
    if (placementType !== "FBS")
      throw badRequest("Campaign type is not allowed. Allowed campaign types: 'FBS'");
    const confirmed = [...closed.rows.values()].filter((each) => each.campaignId === campaignId);
    const isDaily = account.behaviour.shipments === "daily";
    const waiting = [...account.orders.unfinished.range({})].filter(
      (part) =>
        (part.state === "packed" || (isDaily && part.state === "new")) &&
        parcelOf(account, part).shipmentId === undefined &&
        desk.campaignOf(part).id === campaignId,
    );
    const byDay = Map.groupBy(waiting, (part) =>
      moscowMidnightMs(isDaily ? part.placedMs + DAY_MS : account.now()),
    );
    const open = [...byDay].map(([dayMs, parts]): Shipment => {
      let id = campaignId * IDS_PER_SHOP + (isDaily ? Math.floor(dayMs / DAY_MS) : confirmed.length);
      while (closed.rows.has(id)) id += 1;
      const orderIds = [...new Set(parts.map((part) => part.orderId))];
      return { id, campaignId, dayMs, orderIds, stage: "open" };
    });
    return [...confirmed, ...open];
  }

  function named(call: Call, campaign: Campaign): Shipment {
    const id = call.path.split("/")[6] ?? "";
    const shipment = shipmentsOf(campaign).find((each) => String(each.id) === id);
    if (!shipment) throw new Refusal(failure(404, `Shipment with ID '${id}' is not found`));
    return shipment;
  }

  const isFormed = ({ dayMs }: Shipment): boolean => dayMs <= account.now();

  function statusOf(shipment: Shipment): string {
    if (shipment.stage !== "open") return shipment.stage === "accepted" ? "ACCEPTED" : "OUTBOUND_CONFIRMED";
    return isFormed(shipment) ? "OUTBOUND_READY_FOR_CONFIRMATION" : "OUTBOUND_CREATED";
  }

  const row = ({ id, dayMs, orderIds, stage }: Shipment): object => ({
    id,
    planIntervalFrom: moscowTime(dayMs + 10 * HOUR_MS),
    planIntervalTo: moscowTime(dayMs + 18 * HOUR_MS),
    shipmentType: "IMPORT",
    orderIds: orderIds.map(BigInt),
    draftCount: orderIds.length,
    plannedCount: stage === "open" ? 0 : orderIds.length,
    factCount: stage === "accepted" ? orderIds.length : 0,
    signature: { signed: stage !== "open" },
  });

  function planConfirmation(shipment: Shipment): Plan {
    const { id, stage } = shipment;
    if (stage !== "open") throw badRequest(`Shipment with ID '${id}' has been confirmed already`);
    if (!isFormed(shipment)) throw badRequest("Cutoff time for shipments has not been reached yet");
    const unpacked = ordersOf(shipment).filter((order) => stateOf(account, order) === "new");
    if (unpacked.length > 0) {
      const ids = unpacked.map((order) => order.orderId).join(", ");
      throw badRequest(
        `Some orders have not been processed yet. Please change the status of orders to READY_TO_SHIP and try again. (shipmentId: '${id}', orderIds: '${ids}').`,
      );
    }
    return {
      apply() {
        closed.put(id, { ...shipment, stage: "confirmed" });
        for (const order of ordersOf(shipment)) amendParcel(account, order, { shipmentId: id });
        scanLater(shipment, account.scaled(account.behaviour.scanDelayMs));
      },
    };
  }

  const operation = (run: Operation["run"], writes?: true): Operation => ({
    scope: "INVENTORY_AND_ORDER_PROCESSING",
    quota: { amount: 200, perMs: HOUR_MS },
    writes,
    run,
  });

  return {
    [`PUT ${SHIPMENTS}`]: operation((call, campaign) => {
      const request = SEARCH_REQUESTS[account.behaviour.shipmentDates];
      const { dateFrom: from, dateTo: to } = parseInput(request, call.body);
      const found = shipmentsOf(campaign()).filter(({ dayMs }) => within(dayMs, { from, to }));
      const { items, paging } = pageOfList(found, pagingOf(call, 30, 15, "cut"));
      return success({ shipments: items.map((each) => ({ ...row(each), status: statusOf(each) })), paging });
    }),
    [`GET ${SHIPMENTS}/{id}`]: operation((call, campaign) => {
      const shipment = named(call, campaign());
      account.logOrderAct({ order: `shipment-${shipment.id}`, step: "read" });
      const whileOpen = isFormed(shipment) ? ["CONFIRM"] : [];
      const availableActions = shipment.stage === "open" ? whileOpen : ["DOWNLOAD_ACT"];
      return success({ ...row(shipment), currentStatus: { status: statusOf(shipment) }, availableActions });
    }),
    [`POST ${SHIPMENTS}/{id}/confirm`]: operation((call, campaign) => {
      const shipment = named(call, campaign());
      carryOut(account, call, `shipment-${shipment.id}`, "hand-over", () => planConfirmation(shipment));
      return success();
    }, true),
    [`GET ${SHIPMENTS}/{id}/act`]: operation((call, campaign) => {
      const { id, stage, orderIds } = named(call, campaign());
      if (stage === "open") throw badRequest(`Shipment with ID '${id}' is not confirmed`);
      return pdfOf([`Act of shipment ${id}: ${orderIds.join(" ")}`], 210, 297);
    }, true),
  };
}
