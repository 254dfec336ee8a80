// The lists of FBS and DBS tasks.
import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply } from "../core/call";
import { buyerOf, firstSku, type Part } from "../core/order-book";
import { takePage } from "../core/sorted-index";
import { DAY_MS, SECOND_MS } from "../core/time";
import type { Cards } from "./cards";
import { type Desk, OVERSIZED } from "./fulfilment/desk";
import { DBS, FBS, type WbAccount } from "./settings";
import { badParameter, isoSeconds, moscowTime, type Operations, queryInt } from "./wire";

const WINDOW_SECONDS = (30 * DAY_MS) / SECOND_MS;
const HISTORY_MS = 90 * DAY_MS;
const ROUBLE = 643;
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

export const ridOf = (taskId: string): string => `rid.${taskId}.0.0`;

export const newTaskId = ({ behaviour }: WbAccount, key: number): string =>
  String(FIRST_TASK_ID[behaviour.longTaskIds ? "long" : "usual"] + BigInt(key));

const sellerDateOf = ({ placedMs }: Part): string =>
  moscowTime(placedMs + 2 * DAY_MS)
    .slice(0, 10)
    .split("-")
    .reverse()
    .join(".");

export function orderOperations(desk: Desk, cards: Cards): Operations {
  const { account } = desk;
  const { orders, offers, now } = account;

  function task(part: Part, scheme: number): object {
    const offer = offers.require(firstSku(part));
    const card = cards.of(offer.sku);
    const buyer = buyerOf(part.orderKey);
    const dbsType = account.behaviour.dbsToPickupPoints ? "dbsPickupPoint" : "dbs";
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
      deliveryType: scheme === FBS ? "fbs" : dbsType,
      cargoType: desk.cargoTypeOf(part),
      ...(scheme === FBS && {
        scanPrice: part.shippedMs === undefined ? null : account.behaviour.scanPriceMinor,
      }),
      isZeroOrder: part.placedAgainstZero,
      address: { fullAddress: `${buyer.city}, ${buyer.address}`, longitude: 0, latitude: 0 },
      comment: buyer.comment,
    };
  }

  function listNew(call: Call, scheme: number): Reply {
    const declined = account.behaviour.newOrdersKeepsTasks ? orders.declinedUnpacked.range() : [];
    const parts = call.surviving(
      [...orders.unpacked.range(), ...declined].filter((part) => desk.isListed(part, scheme)),
      firstSku,
    );
    return ok({
      orders: parts.map((part) => {
        const finalPrice = part.lines[0]?.priceMinor;
        return {
          ...task(part, scheme),
          finalPrice,
          convertedFinalPrice: finalPrice,
          requiredMeta: part.marked ? ["sgtin"] : [],
          sellerDate: scheme === FBS && desk.cargoTypeOf(part) === OVERSIZED ? sellerDateOf(part) : undefined,
        };
      }),
    });
  }

  function list(call: Call, scheme: number): Reply {
    // The DBS list has only the tasks that have ended.
    const isListed = (part: Part): boolean =>
      desk.isListed(part, scheme) &&
      (scheme === FBS || part.state === "delivered" || part.state === "cancelled");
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
        .map((part) => ({ ...task(part, scheme), supplyId: desk.supplies.of(part)?.id })),
    });
  }

  return {
    "GET /api/v3/orders/new": { group: "orders", run: (call) => listNew(call, FBS) },
    "GET /api/v3/orders": { group: "orders", run: (call) => list(call, FBS) },
    "GET /api/v3/dbs/orders/new": { group: "orders", run: (call) => listNew(call, DBS) },
    "GET /api/v3/dbs/orders": { group: "orders", run: (call) => list(call, DBS) },
  };
}
