// The shipments that Yandex makes of an FBS shop's orders. We name one as `CAMPAIGN-SHIPMENT`.
import { clip, DAY_MS, HOUR_MS, isoDate, lenient, refusedError, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import { allOf, type Api, numericId, type PagedRead, pageOf, Refusal, resultOf } from "../api";
import { LIMITS } from "../limits";

const MOSCOW_OFFSET_MS = 3 * HOUR_MS;
const DAYS_BACK = 3;
const DAYS_AHEAD = 14;
const CLOSED = [
  "OUTBOUND_CONFIRMED",
  "OUTBOUND_SIGNED",
  "ACCEPTED",
  "ACCEPTED_WITH_DISCREPANCIES",
  "FINISHED",
];

export interface Shipment {
  readonly id: string;
  /** When it is to be handed over, in Moscow. */
  readonly day: string;
  readonly time: string;
  readonly isClosed: boolean;
}

const listedSchema = z.object({
  id: numericId,
  planIntervalFrom: wireTime,
  status: lenient(z.string()),
  orderIds: z.array(z.unknown()),
});
const detailSchema = z.object({
  result: z.object({
    currentStatus: lenient(z.object({ status: z.string() })),
    availableActions: z.array(z.string()),
  }),
});

export const moscowDay = (timeMs: number): string => isoDate(timeMs + MOSCOW_OFFSET_MS);

export function shipmentPath(id: string): string {
  const [, campaignId, shipmentId] = /^(\d+)-(\d+)$/.exec(id) ?? [];
  if (!campaignId || !shipmentId)
    throw refusedError("unknown-hand-over", `${clip(id)} is not a hand-over at Yandex Market`);
  return `/v2/campaigns/${campaignId}/first-mile/shipments/${shipmentId}`;
}

const searchRead = (
  campaignId: string,
  dateFrom: string,
  dateTo: string,
): PagedRead<z.infer<typeof listedSchema>> => ({
  method: "PUT",
  path: `/v2/campaigns/${campaignId}/first-mile/shipments`,
  query: { limit: 30 },
  body: { dateFrom, dateTo, cancelledOrders: false },
  limit: LIMITS.shipmentSearches,
  schema: resultOf(pageOf("shipments", listedSchema)),
});

const dayFirst = (isoDay: string): string => isoDay.split("-").reverse().join("-");

/** Those around today that hold orders, earliest first. */
export async function shipmentsOf(api: Api, campaignId: string, nowMs: number): Promise<Shipment[]> {
  const [from, to] = [moscowDay(nowMs - DAYS_BACK * DAY_MS), moscowDay(nowMs + DAYS_AHEAD * DAY_MS)];
  // The schema asks for ISO dates, and its description for DD-MM-YYYY.
  const { items } = await allOf(api, searchRead(campaignId, from, to)).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.status !== 400) throw error;
    return allOf(api, searchRead(campaignId, dayFirst(from), dayFirst(to)));
  });
  return items
    .filter(({ orderIds, status }) => orderIds.length > 0 && status !== "ERROR")
    .sort((a, b) => a.planIntervalFrom.getTime() - b.planIntervalFrom.getTime())
    .map(({ id, planIntervalFrom, status = "" }) => ({
      id: `${campaignId}-${id}`,
      day: moscowDay(planIntervalFrom.getTime()),
      time: new Date(planIntervalFrom.getTime() + MOSCOW_OFFSET_MS).toISOString().slice(11, 16),
      isClosed: CLOSED.includes(status),
    }));
}

export async function readShipment(api: Api, id: string): Promise<"closed" | "closable" | "forming"> {
  const read = { method: "GET", path: shipmentPath(id), limit: LIMITS.shipmentReads } as const;
  const { currentStatus, availableActions } = (await api.call({ ...read, schema: detailSchema })).result;
  if (CLOSED.includes(currentStatus?.status ?? "")) return "closed";
  return availableActions.includes("CONFIRM") ? "closable" : "forming";
}
