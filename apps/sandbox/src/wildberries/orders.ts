// A task's two statuses follow from its part's state, unless an action has set a rarer pair.
import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply } from "../core/call";
import { ControlError } from "../core/control-error";
import { buyerOf, firstSku, type Part, type PartState } from "../core/order-book";
import { takePage } from "../core/sorted-index";
import type { Table } from "../core/store";
import { DAY_MS, SECOND_MS } from "../core/time";
import type { Cards } from "./cards";
import { deliveryTypeOf, FBS, type WbAccount } from "./settings";
import { isoSeconds, marketplaceError, type Operations, queryInt } from "./wire";

interface Statuses {
  readonly supplierStatus: string;
  readonly wbStatus: string;
}

const USUAL: Record<PartState, Statuses> = {
  new: { supplierStatus: "new", wbStatus: "waiting" },
  packed: { supplierStatus: "confirm", wbStatus: "waiting" },
  shipped: { supplierStatus: "complete", wbStatus: "sorted" },
  delivered: { supplierStatus: "complete", wbStatus: "sold" },
  cancelled: { supplierStatus: "cancel", wbStatus: "canceled" },
};

const request = z.strictObject({ task: z.string(), supplierStatus: z.string(), wbStatus: z.string() });

export class TaskStatuses {
  /** Each lasts while the part stays in the state that it had. */
  private readonly table: Table<{ readonly state: PartState; readonly statuses: Statuses }>;

  constructor(private readonly account: WbAccount) {
    this.table = account.table("task-statuses");
  }

  of({ id, state, cancellation }: Part): Statuses {
    const set = this.table.rows.get(id);
    if (set?.state === state) return set.statuses;
    if (cancellation?.by !== "buyer") return USUAL[state];
    // A buyer's cancellation leaves the seller's status where it was.
    const wbStatus = cancellation.from === "new" ? "declined_by_client" : "canceled_by_client";
    return { ...USUAL[cancellation.from], wbStatus };
  }

  set(input: unknown): Statuses {
    const { task, ...statuses } = request.parse(input);
    const part = this.account.orders.part(task);
    if (!part) throw new ControlError(404, `there is no task ${task}`);
    this.table.put(task, { state: part.state, statuses });
    return statuses;
  }
}

const WINDOW_SECONDS = (30 * DAY_MS) / SECOND_MS;
const HISTORY_MS = 90 * DAY_MS;
const ROUBLE = 643;
const SUPPLY_PREFIX = "WB-GI-";
const FIRST_TASK_ID = { usual: 5_000_000_000n, long: 9_000_000_000_000_000_000n };
/** Turns a task id into a cursor of 19 digits, and back. */
const CURSOR_MASK = 1_790_123_456_789_012_345n;

const listQuery = z.object({
  limit: queryInt(1, 1000),
  next: z
    .string()
    .regex(/^\d{1,19}$/)
    .transform(BigInt),
  dateFrom: queryInt(0).optional(),
  dateTo: queryInt(0).optional(),
});
const statusRequest = z.object({
  orders: z
    .array(z.union([z.int(), z.bigint()]))
    .min(1)
    .max(1000),
});

const badParameter = (why: string): Reply => marketplaceError(400, "IncorrectParameter", why);

export const ridOf = (taskId: string): string => `rid.${taskId}.0.0`;

export const newTaskId = ({ behaviour }: WbAccount, key: number): string =>
  String(FIRST_TASK_ID[behaviour.longTaskIds ? "long" : "usual"] + BigInt(key));

/** Every packed task has a supply of its own, and stays in it when cancelled. */
const hasSupply = ({ state, cancellation }: Part): boolean => (cancellation?.from ?? state) !== "new";

export function orderOperations(account: WbAccount, cards: Cards, taskStatuses: TaskStatuses): Operations {
  const { orders, offers, now } = account;
  const isListed = (part: Part): boolean =>
    part.listedMs <= now() && deliveryTypeOf(account, part.locationId) === FBS;

  function task(part: Part): object {
    const offer = offers.require(firstSku(part));
    const card = cards.of(offer.sku);
    const buyer = buyerOf(part.orderKey);
    const price = part.lines[0]?.priceMinor;
    return {
      id: BigInt(part.id),
      orderUid: `basket-${part.orderKey}`,
      rid: ridOf(part.id),
      createdAt: isoSeconds(part.placedMs),
      warehouseId: part.locationId,
      nmId: card.nmId,
      chrtId: offer.key,
      article: card.vendorCode,
      skus: [offer.barcode],
      price,
      convertedPrice: price,
      currencyCode: ROUBLE,
      convertedCurrencyCode: ROUBLE,
      deliveryType: "fbs",
      cargoType: 1,
      scanPrice: part.shippedMs === undefined ? null : account.behaviour.scanPriceMinor,
      isZeroOrder: part.placedAgainstZero,
      address: { fullAddress: `${buyer.city}, ${buyer.address}`, longitude: 0, latitude: 0 },
      comment: buyer.comment,
    };
  }

  function listNew(call: Call): Reply {
    const declined = account.behaviour.newOrdersKeepsTasks ? orders.declinedUnpacked.range() : [];
    const parts = call.surviving([...orders.unpacked.range(), ...declined].filter(isListed), firstSku);
    return ok({
      orders: parts.map((part) => {
        const finalPrice = part.lines[0]?.priceMinor;
        return { ...task(part), finalPrice, convertedFinalPrice: finalPrice };
      }),
    });
  }

  function list(call: Call): Reply {
    const query = parseOrRefuse(listQuery, call.query, badParameter);
    const { dateFrom = Math.floor(now() / SECOND_MS) - WINDOW_SECONDS } = query;
    // `dateFrom` alone gives one window, not everything since.
    const { dateTo = dateFrom + WINDOW_SECONDS } = query;
    if (dateTo < dateFrom || dateTo - dateFrom > WINDOW_SECONDS)
      return badParameter("The period must be 30 days at most");
    const mask = account.behaviour.longCursors ? CURSOR_MASK : 0n;
    const previous = orders.part(String(query.next ^ mask));
    if (query.next !== 0n && !previous) return badParameter("next is not from an earlier reply");
    const found = orders.byPlaced.range({
      from: Math.max(dateFrom * SECOND_MS, now() - HISTORY_MS),
      to: (dateTo + 1) * SECOND_MS - 1,
      after: previous && orders.byPlaced.positionOf(previous),
    });
    const { items } = takePage(found.filter(isListed), account.orderPageSize(query.limit));
    const last = items.at(-1);
    return ok({
      next: last ? BigInt(last.id) ^ mask : 0,
      orders: call
        .surviving(items, firstSku)
        .map((part) => ({ ...task(part), supplyId: hasSupply(part) ? SUPPLY_PREFIX + part.id : undefined })),
    });
  }

  function statuses(call: Call): Reply {
    const request = parseOrRefuse(statusRequest, call.body, (why) =>
      marketplaceError(400, "IncorrectRequestBody", why),
    );
    const parts = [...new Set(request.orders)]
      .flatMap((id) => orders.part(String(id)) ?? [])
      .filter(isListed);
    return ok({
      orders: call.surviving(parts, firstSku).map((part) => ({
        id: BigInt(part.id),
        isCancellable: part.state === "new" || part.state === "packed",
        ...taskStatuses.of(part),
      })),
    });
  }

  function supply({ path }: Call): Reply {
    const [, taskId = ""] = path.split(SUPPLY_PREFIX);
    const part = orders.part(taskId);
    if (!part || !hasSupply(part)) return marketplaceError(404, "NotFound", "There is no such supply");
    const scanDt = part.shippedMs === undefined ? null : isoSeconds(part.shippedMs);
    const done = scanDt !== null || taskStatuses.of(part).supplierStatus === "complete";
    return ok({ id: SUPPLY_PREFIX + part.id, done, createdAt: isoSeconds(part.placedMs), scanDt });
  }

  return {
    "GET /api/v3/orders/new": { group: "orders", run: listNew },
    "GET /api/v3/orders": { group: "orders", run: list },
    "POST /api/v3/orders/status": { group: "orders", run: statuses },
    "GET /api/v3/supplies/{id}": { group: "orders", run: supply },
  };
}
