// A shop's list of returns and uncollected parcels, and what each entry says of the goods.
import type { ReturnSnapshot } from "@shelfsync/domain";
import {
  clip,
  lenient,
  type List,
  listOf,
  type ReturnPage,
  unknownState,
  unreadableItem,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { flag, type PagedRead, pagedSchema, resultOf } from "./api";
import { dateOf } from "./order-queries";
import { DAY_MS, LIMITS } from "./quotas";
import { STATES } from "./states";

export const returnSchema = z.object({
  id: wireId,
  orderId: wireId,
  returnType: lenient(z.string()),
  refundStatus: lenient(z.string()),
  shipmentStatus: lenient(z.string()),
  fastReturn: flag,
  items: z.array(z.object({ shopSku: z.string(), count: z.int() })),
});
type Row = z.infer<typeof returnSchema>;

const pageSchema = resultOf(pagedSchema.extend({ returns: listOf(returnSchema) })).transform(
  ({ paging, returns }) => ({ paging, list: returns }),
);

export function returnsRead(shopId: string, updatedFromMs: number): PagedRead<Row> {
  return {
    method: "GET",
    path: `/v2/campaigns/${shopId}/returns`,
    // The filter takes whole days, in a time zone that it does not name.
    query: { limit: 100, fromDate: dateOf(updatedFromMs - DAY_MS) },
    limit: LIMITS.returns,
    schema: pageSchema,
  };
}

export const stateOfReturn = ({ shipmentStatus, refundStatus }: Row): string =>
  clip([shipmentStatus, refundStatus].filter(Boolean).join("/"));

export function fateOfReturn(row: Row): "coming" | "not-coming" | "unknown" {
  // After a fast return the buyer keeps the goods.
  if (row.fastReturn) return "not-coming";
  const parcel = STATES.returnShipment.get(row.shipmentStatus ?? "CREATED") ?? "unknown";
  if (parcel !== "not-sent") return parcel;
  // A parcel that was never collected has no refund.
  if (row.returnType === "UNREDEEMED" || row.refundStatus === undefined) return "coming";
  return STATES.refund.get(row.refundStatus) ?? "unknown";
}

function toSnapshots({ id, orderId, items }: Row): ReturnSnapshot[] {
  return [...Map.groupBy(items, (item) => item.shopSku)]
    .map(([sku, same]) => ({
      returnId: `${id}/${sku}`,
      orderId,
      lineId: sku,
      quantity: same.reduce((sum, item) => sum + item.count, 0),
    }))
    .filter(({ quantity }) => quantity > 0);
}

export function sortReturns({ items, unreadable }: List<Row>): Omit<ReturnPage, "cursor" | "more"> {
  const { coming = [], "not-coming": notComing = [], unknown = [] } = Object.groupBy(items, fateOfReturn);
  const idOf = (raw: unknown): string | undefined => z.object({ id: wireId }).safeParse(raw).data?.id;
  return {
    returns: coming.flatMap(toSnapshots),
    unclear: [
      ...unknown.map((row) => unknownState(row.id, stateOfReturn(row))),
      ...unreadable.map((entry) => unreadableItem(entry, { id: idOf(entry.raw), offerIds: [] })),
    ],
    // A snapshot's id has its SKU too, so it would not clear an entry that was unclear as a whole.
    settledIds: [...coming, ...notComing].map(({ id }) => id),
  };
}
