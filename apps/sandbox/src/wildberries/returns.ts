import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply } from "../core/call";
import { buyerOf, type Return } from "../core/order-book";
import { DAY_MS } from "../core/time";
import type { Cards } from "./cards";
import { ridOf } from "./orders";
import type { WbAccount } from "./settings";
import { MOSCOW_OFFSET_MS, moscowTime, type Operations, queryInt, reportError } from "./wire";

const CLAIM_HISTORY_MS = 14 * DAY_MS;
/** A return waits this long for the seller, and then moves to the archive. */
const ACTIVE_MS = 7 * DAY_MS;
const APPROVED_AND_GOING_TO_SELLER = { status: 2, status_ex: 10 };

const claimsQuery = z.object({
  is_archive: z.stringbool(),
  id: z.string().optional(),
  nm_id: queryInt(1).optional(),
  limit: queryInt(1, 200).default(50),
  offset: queryInt(0).default(0),
});
const dayStartMs = z.iso.date().transform((date) => Date.parse(date) - MOSCOW_OFFSET_MS);
const reportQuery = z.object({
  dateFrom: dayStartMs,
  dateTo: dayStartMs,
  status: z.enum(["active", "archive"]).default("active"),
  limit: queryInt(0, 1000).default(1000),
  offset: queryInt(0).default(0),
});

const badQuery = (why: string): Reply => reportError(400, why);
const claimIdOf = (item: Return): string => `00000000-0000-4000-8000-${String(item.key).padStart(12, "0")}`;

export function returnOperations({ orders, offers, now }: WbAccount, cards: Cards): Operations {
  const orderTime = (item: Return): string => moscowTime(orders.part(item.partId)?.placedMs ?? item.atMs);

  function claims(call: Call): Reply {
    const query = parseOrRefuse(claimsQuery, call.query, badQuery);
    // A return here is already approved, and a decided claim is in the archive.
    const recent = query.is_archive
      ? [...orders.returnsByTime.range({ from: now() - CLAIM_HISTORY_MS })]
      : [];
    const found = recent.filter(
      (item) =>
        item.cause === "buyer" &&
        (query.id === undefined || query.id === claimIdOf(item)) &&
        (query.nm_id === undefined || query.nm_id === cards.of(item.sku).nmId),
    );
    const page = call.surviving(found.slice(query.offset, query.offset + query.limit));
    return ok({
      total: found.length,
      claims: page.map((item) => ({
        ...APPROVED_AND_GOING_TO_SELLER,
        id: claimIdOf(item),
        claim_type: 1,
        nm_id: cards.of(item.sku).nmId,
        srid: ridOf(item.partId),
        user_comment: buyerOf(item.key).comment,
        dt: moscowTime(item.atMs),
        dt_update: moscowTime(item.atMs),
        order_dt: orderTime(item),
        price: item.priceMinor / 100,
        currency_code: "643",
        actions: [],
      })),
    });
  }

  function report(call: Call): Reply {
    const { dateFrom, dateTo, status, limit, offset } = parseOrRefuse(reportQuery, call.query, badQuery);
    if (dateTo < dateFrom) return badQuery("The period ends before it starts");
    const isActive = status === "active";
    const found = [...orders.returnsByTime.range({ from: dateFrom, to: dateTo + DAY_MS - 1 })].filter(
      (item) => now() < item.atMs + ACTIVE_MS === isActive,
    );
    const page = call.surviving(found.slice(offset, offset + limit));
    if (page.length === 0) return { status: 204 };
    return ok({
      count: found.length,
      report: page.map((item) => ({
        orderId: BigInt(item.partId),
        srid: ridOf(item.partId),
        shkId: item.key,
        stickerId: String(item.key),
        nmId: cards.of(item.sku).nmId,
        sku: offers.require(item.sku).barcode,
        brand: "",
        subjectName: "",
        techSize: "0",
        kiz: null,
        dstOfficeId: 1,
        dstOfficeAddress: "",
        orderDt: moscowTime(item.atMs).slice(0, 10),
        returnType: "Возврат товара",
        returnStatus: isActive ? "В пути в пвз" : "Выдано",
        readyToReturnDt: null,
        expiredDt: null,
        completedDt: isActive ? null : moscowTime(item.atMs + ACTIVE_MS).replace("T", " "),
      })),
    });
  }

  return {
    "GET /api/v1/claims": { group: "claims", run: claims },
    "GET /api/analytics/v1/item-returns": { group: "report", run: report },
  };
}
