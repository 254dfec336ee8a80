// A shop's list of returns and uncollected parcels, and what each entry says of the goods.
import type { ReturnSnapshot } from "@shelfsync/domain";
import {
  clip,
  DAY_MS,
  isoDate,
  lenient,
  type List,
  MINUTE_MS,
  type ReturnFeed,
  type ReturnPage,
  unknownState,
  unreadableItem,
  wireId,
} from "@shelfsync/ports";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import {
  type Api,
  atPage,
  flag,
  isShopClosed,
  nextToken,
  type PagedRead,
  pageOf,
  Refusal,
  resultOf,
} from "./api";
import { isOpen, isSellers, layoutOf } from "./layout";
import { LIMITS } from "./limits";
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

const pageSchema = resultOf(pageOf("returns", returnSchema));

export function returnsRead(shopId: string, updatedFromMs: number): PagedRead<Row> {
  return {
    method: "GET",
    path: `/v2/campaigns/${shopId}/returns`,
    // The filter takes whole days, in a time zone that it does not name.
    query: { limit: 100, fromDate: isoDate(updatedFromMs - DAY_MS) },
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
      quantity: sumBy(same, (item) => item.count),
    }))
    .filter(({ quantity }) => quantity > 0);
}

function classifyReturns({ items, unreadable }: List<Row>): Omit<ReturnPage, "cursor" | "more"> {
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

const FIRST_WINDOW_MS = 30 * DAY_MS;

const cursorSchema = z.object({
  /** By shop: when its last finished reading began. */
  readToMs: z.record(z.string(), z.number()),
  /** The shops that are left in this poll. */
  queue: z.array(z.string()),
  page: z.object({ startedAtMs: z.number(), token: z.string() }).optional(),
});
type Cursor = z.infer<typeof cursorSchema>;

async function shopsToRead(api: Api): Promise<string[]> {
  const { shops } = await layoutOf(api).get();
  return shops.filter((shop) => isOpen(shop) && isSellers(shop)).map((shop) => shop.id);
}

export function createReturnFeed(api: Api): ReturnFeed {
  return {
    intervalMs: 5 * MINUTE_MS,
    async read({ cursor, now }) {
      const { readToMs, page, ...saved } = cursorSchema.parse(cursor ?? { readToMs: {}, queue: [] });
      const queue = saved.queue.length > 0 ? saved.queue : await shopsToRead(api);
      const [shopId, ...others] = queue;
      const done = (cursor: Cursor): ReturnPage => ({ returns: [], cursor, more: cursor.queue.length > 0 });
      if (shopId === undefined) return done({ readToMs, queue });

      const startedAtMs = page?.startedAtMs ?? now.getTime();
      const fromMs = Math.min(readToMs[shopId] ?? startedAtMs - FIRST_WINDOW_MS, startedAtMs);
      try {
        const reply = await api.call(atPage(returnsRead(shopId, fromMs), page?.token));
        const token = nextToken(reply, page?.token);
        const next =
          token === undefined
            ? { readToMs: { ...readToMs, [shopId]: startedAtMs }, queue: others }
            : { readToMs, queue, page: { startedAtMs, token } };
        return { ...done(next), ...classifyReturns(reply.list) };
      } catch (error) {
        // A shop that has closed, or a token that has expired, is tried afresh in the next poll.
        const skips = error instanceof Refusal && (page !== undefined || error.status === 404);
        if (skips || isShopClosed(error)) return done({ readToMs, queue: others });
        throw error;
      }
    },
  };
}
