import { z } from "zod";

import { type Call, timeMs } from "../core/call";
import { firstSku, type Part } from "../core/order-book";
import type { Table } from "../core/store";
import { DAY_MS, HOUR_MS, within } from "../core/time";
import { campaignsOf } from "./campaigns";
import { newOrderId, orderRow, returnRow, statusOf } from "./order-shapes";
import type { Business, Campaign } from "./settings";
import {
  badRequest,
  dateMs,
  distinct,
  moscowMidnightMs,
  type Operations,
  pageOf,
  pagingOf,
  parseInput,
  success,
} from "./wire";

const RANGE_MS = 30 * DAY_MS;
/** Where the orders that take nothing from the seller's warehouses are booked. */
const NOWHERE = 0;

const datesFilter = z.object({
  creationDateFrom: dateMs.optional(),
  creationDateTo: dateMs.optional(),
  updateDateFrom: timeMs.optional(),
  updateDateTo: timeMs.optional(),
});
const listRequest = z.object({
  orderIds: distinct(z.union([z.int(), z.bigint()]), 50),
  campaignIds: distinct(z.int(), 50),
  statuses: distinct(z.string(), Infinity),
  programTypes: distinct(z.string(), Infinity),
  fake: z.boolean().default(false),
  dates: datesFilter.default({}),
});
const returnsQuery = z.object({ fromDate: dateMs.default(-Infinity), toDate: dateMs.default(Infinity) });
const foreignOrder = z.strictObject({
  kind: z.enum(["FBY", "LAAS", "test"]),
  sku: z.string(),
  quantity: z.int().positive().default(1),
});

export class OrderDesk {
  private readonly foreignKinds: Table<z.infer<typeof foreignOrder>["kind"]>;

  constructor(private readonly account: Business) {
    this.foreignKinds = account.table("foreign-orders");
  }

  /** An order that Yandex fulfils, or a test order. It moves no stock. */
  placeForeign(input: unknown): object {
    const { kind, sku, quantity } = foreignOrder.parse(input);
    const { offers, orders, nextKey, now } = this.account;
    const { priceMinor } = offers.require(sku);
    const [key, nowMs] = [nextKey(), now()];
    const id = newOrderId(this.account, key);
    this.foreignKinds.put(key, kind);
    orders.save({
      key,
      id,
      orderKey: key,
      orderId: id,
      locationId: NOWHERE,
      placedMs: nowMs,
      listedMs: nowMs,
      statusChangedMs: nowMs,
      placedAgainstZero: false,
      lines: [{ sku, quantity, priceMinor, returned: 0 }],
      state: "new",
      reserving: false,
    });
    return { id };
  }

  operations(): Operations {
    return {
      "POST /v1/businesses/{id}/orders": {
        scope: "INVENTORY_AND_ORDER_PROCESSING",
        quota: { amount: 10_000, perMs: HOUR_MS },
        parallel: 6,
        run: (call) => this.list(call),
      },
      "GET /v2/campaigns/{id}/returns": {
        scope: "INVENTORY_AND_ORDER_PROCESSING",
        quota: { amount: 5000, perMs: HOUR_MS },
        run: (call, campaign) => this.returns(call, campaign()),
      },
    };
  }

  /** The shops of a group share its orders, by the key's one bits: keys can all be even. */
  campaignOf({ orderKey, locationId }: Part, campaigns = campaignsOf(this.account)): Campaign {
    const kind = this.foreignKinds.rows.get(orderKey);
    const fitting = campaigns.filter(({ placementType, warehouse }) =>
      kind ? placementType === kind || (kind === "test" && warehouse) : warehouse?.locationId === locationId,
    );
    const campaign = fitting[orderKey.toString(2).replaceAll("0", "").length % fitting.length];
    if (!campaign) throw new Error(`the order ${orderKey} has no shop`);
    return campaign;
  }

  /** The defaults leave out today's orders and those over 30 days old, even from a search by id. */
  private creationRange(dates: z.infer<typeof datesFilter>): { from: number; to: number } {
    const { creationDateFrom, creationDateTo, updateDateFrom } = dates;
    const nowMs = this.account.now();
    const byUpdateAlone = updateDateFrom !== undefined && (creationDateFrom ?? creationDateTo) === undefined;
    if (byUpdateAlone && this.account.behaviour.updatesOfOldOrders === "listed")
      return { from: -Infinity, to: Infinity };
    const from = creationDateFrom ?? moscowMidnightMs(nowMs) - RANGE_MS;
    const end = Math.max(creationDateTo ?? moscowMidnightMs(nowMs), from + DAY_MS);
    checkRange(from, end);
    return { from, to: end - 1 };
  }

  private list(call: Call): object {
    const { account } = this;
    const { orderIds, campaignIds, statuses, programTypes, fake, dates } = parseInput(listRequest, call.body);
    const { limit, after } = pagingOf(call, 50, 50, "cut");
    const nowMs = account.now();
    const created = this.creationRange(dates);
    const updated = { from: dates.updateDateFrom ?? -Infinity, to: dates.updateDateTo ?? Infinity };
    if (dates.updateDateFrom !== undefined) checkRange(dates.updateDateFrom, dates.updateDateTo ?? nowMs);

    const campaigns = campaignsOf(account);
    const isFake = (order: Part): boolean => this.foreignKinds.rows.get(order.key) === "test";
    const matches = (order: Part): boolean =>
      order.parentId === undefined &&
      order.listedMs <= nowMs &&
      within(order.placedMs, created) &&
      within(order.statusChangedMs, updated) &&
      fake === isFake(order) &&
      (statuses?.includes(statusOf(account, order).status) ?? true) &&
      (campaignIds?.includes(this.campaignOf(order, campaigns).id) ?? true) &&
      (programTypes?.includes(this.campaignOf(order, campaigns).placementType) ?? true);

    const byUpdate = dates.updateDateFrom !== undefined;
    const index = byUpdate ? account.orders.byStatusChange : account.orders.byPlaced;
    const found =
      orderIds
        ?.flatMap((id) => account.orders.part(String(id)) ?? [])
        .filter(({ key }) => key > (after?.[1] ?? 0))
        .sort((a, b) => a.key - b.key)
        .values() ?? index.range({ ...(byUpdate ? updated : created), after });
    const { items, paging } = pageOf(found.filter(matches), account.orderPageSize(limit), index.positionOf);
    const orders = call.surviving(items, firstSku).map((order) => {
      if (orderIds) account.logOrderAct({ order: order.orderId, step: "read" });
      return orderRow(account, order, this.campaignOf(order, campaigns), isFake(order));
    });
    return { orders, paging };
  }

  private returns(call: Call, campaign: Campaign): object {
    const { orders } = this.account;
    const { fromDate, toDate } = parseInput(returnsQuery, call.query);
    const { limit, after } = pagingOf(call, 100, 50, "cut");
    const campaigns = campaignsOf(this.account);
    const found = orders.returnsByTime.range({ from: fromDate, to: toDate - 1, after }).filter((item) => {
      const part = orders.part(item.partId);
      return part && this.campaignOf(part, campaigns).id === campaign.id;
    });
    const size = this.account.orderPageSize(limit);
    const { items, paging } = pageOf(found, size, orders.returnsByTime.positionOf);
    const returns = call.surviving(items).flatMap((item) => {
      const part = orders.part(item.partId);
      return part ? returnRow(item, part) : [];
    });
    return success({ returns, paging });
  }
}

function checkRange(fromMs: number, toMs: number): void {
  if (toMs - fromMs > RANGE_MS)
    throw badRequest("Invalid filters: interval between the dates is more than 30 days.");
}
