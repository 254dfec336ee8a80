// A return on the wire, and what its results mean.
import type { ReturnSnapshot } from "@shelfsync/domain";
import {
  DAY_MS,
  ignore,
  joinLists,
  lenient,
  type List,
  listOf,
  type ReturnFeed,
  type UnclearItem,
  unknownState,
  type Unreadable,
  unreadableItem,
  VendorError,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, readEach, replyWith } from "./api";
import { asItemFault, isBeyondDemo } from "./faults";
import { LIMITS } from "./limits";
import { getOrder, isOurs, type Item } from "./order";
import { meaningOf, unknownStates } from "./states";
import { recentCache } from "./recent";

const text = lenient(z.string().min(1));
const resultSchema = z.object({
  quantity: lenient(z.int().positive()),
  handlingResult: text,
  processingResult: text,
  processingDateTime: lenient(wireTime),
});
const itemSchema = z.object({
  rmaId: wireId,
  orderId: wireId,
  ean: text,
  expectedQuantity: z.int().positive(),
  handled: lenient(z.boolean()),
  processingResults: listOf(resultSchema),
});
export type ReturnItem = z.infer<typeof itemSchema>;

const returnSchema = z.object({
  returnId: lenient(wireId),
  registrationDateTime: lenient(wireTime),
  returnItems: listOf(itemSchema),
});
type Return = z.infer<typeof returnSchema>;
const pageSchema = replyWith({ returns: listOf(returnSchema) });

export async function listReturns(api: Api, handled: boolean, page: number): Promise<List<Return>> {
  const request = {
    path: "/retailer/returns",
    query: { handled, "fulfilment-method": "FBR" },
    limit: LIMITS.returns,
  };
  return (await api.readPage(request, page, pageSchema)).returns;
}

export const getReturn = (api: Api, returnId: string): Promise<Return> =>
  api.read(
    { path: `/retailer/returns/${encodeURIComponent(returnId)}`, limit: LIMITS.oneReturn },
    returnSchema,
  );

/** The units that are back or may yet come. A result can be replaced, so any that says they are back counts. */
function unitsComingBack({ expectedQuantity, processingResults }: ReturnItem): number {
  let [back, away] = [0, 0];
  for (const { quantity = expectedQuantity, handlingResult, processingResult } of processingResults.items) {
    if (meaningOf("handlingResult", handlingResult) !== "away") back += quantity;
    else if (meaningOf("processingResult", processingResult) === "stands") away += quantity;
  }
  return Math.min(expectedQuantity, Math.max(back, expectedQuantity - away));
}

// Returns cannot be searched by time. Each poll reads all that wait, then the handled ones back to the last poll.

const FIRST_WINDOW_MS = 30 * DAY_MS;
const OVERLAP_MS = DAY_MS;
const REMEMBERED_RETURNS = 5000;

const cursorSchema = z.object({
  sinceMs: z.number(),
  /** The pagination that is under way. */
  walk: z.object({ startedAtMs: z.number(), handled: z.boolean(), page: z.int() }).optional(),
});
const idSchema = z.object({ rmaId: lenient(wireId) });

interface Reading {
  readonly found?: ReturnSnapshot;
  readonly unclear?: UnclearItem;
  readonly settledId?: string;
}

/** bol sorts handled returns "by date" without saying which, so either date keeps one recent. */
function isRecent({ registrationDateTime, returnItems }: Return, sinceMs: number): boolean {
  const results = returnItems.items.flatMap((item) => item.processingResults.items);
  const dates = [registrationDateTime, ...results.map((result) => result.processingDateTime)].filter(
    (date) => date !== undefined,
  );
  return dates.length === 0 || dates.some((date) => date.getTime() >= sinceMs);
}

/** A return sells nothing, so it holds no offer back. */
const salvage = (odd: Unreadable): UnclearItem =>
  unreadableItem(odd, { id: idSchema.safeParse(odd.raw).data?.rmaId, offerIds: [] });

/** A return names an order and an EAN, but no line. An order of one line needs no EAN. */
function lineOf(items: readonly Item[], ean: string | undefined, quantity: number): Item | undefined {
  const alike = items.filter((item) =>
    ean === undefined || item.ean === undefined ? items.length === 1 : item.ean === ean,
  );
  const ours = alike.filter(isOurs);
  return ours.find(({ quantityShipped = 0 }) => quantityShipped >= quantity) ?? ours[0] ?? alike[0];
}

export function createReturnFeed(api: Api): ReturnFeed {
  const linesByReturn = recentCache<Item>(REMEMBERED_RETURNS);

  async function findLine({ rmaId, orderId, ean, expectedQuantity }: ReturnItem): Promise<Item | undefined> {
    const remembered = linesByReturn.get(rmaId);
    if (remembered) return remembered;
    const { items, unreadable } = (await getOrder(api, orderId)).orderItems;
    const candidates = unreadable.length > 0 ? items.filter((item) => ean && item.ean === ean) : items;
    const line = lineOf(candidates, ean, expectedQuantity);
    if (line) linesByReturn.set(rmaId, line);
    return line;
  }

  async function read(item: ReturnItem): Promise<Reading> {
    const { rmaId: id, orderId } = item;
    const quantity = unitsComingBack(item);
    if (quantity === 0) return { settledId: id };
    const line = await findLine(item).catch(asItemFault);
    if (line instanceof VendorError)
      return { unclear: { id, code: line.code, message: line.message, offerIds: [] } };
    const message = `It fits no line of order ${orderId}`;
    if (!line) return { unclear: { id, code: "no-line", message, offerIds: [] } };
    if (!isOurs(line)) return { settledId: id };
    const [state] = item.processingResults.items.flatMap(unknownStates);
    return {
      found: { returnId: id, orderId, lineId: line.orderItemId, quantity },
      unclear: state === undefined ? undefined : unknownState(id, state),
    };
  }

  return {
    intervalMs: 300_000,
    async read({ cursor, now }) {
      const nowMs = now.getTime();
      const { sinceMs, ...saved } = cursorSchema.parse(cursor ?? { sinceMs: nowMs - FIRST_WINDOW_MS });
      const { startedAtMs, handled, page } = saved.walk ?? { startedAtMs: nowMs, handled: false, page: 1 };
      const listed = (await listReturns(api, handled, page).catch(ignore(isBeyondDemo))) ?? joinLists([]);
      const wanted = listed.items.filter((each) => !handled || isRecent(each, sinceMs));
      const { items, unreadable: oddItems } = joinLists(wanted.map((each) => each.returnItems));
      const readings = await readEach(items, read);
      const unreadable = [...listed.unreadable, ...oddItems];
      const result = {
        returns: readings.flatMap(({ found }) => found ?? []),
        unclear: [...readings.flatMap(({ unclear }) => unclear ?? []), ...unreadable.map(salvage)],
        settledIds: readings.flatMap(({ settledId }) => settledId ?? []),
      };

      const isLast = wanted.length + listed.unreadable.length === 0;
      if (isLast && handled) return { ...result, cursor: { sinceMs: startedAtMs - OVERLAP_MS }, more: false };
      const next = isLast ? { handled: true, page: 1 } : { handled, page: page + 1 };
      return { ...result, cursor: { sinceMs, walk: { startedAtMs, ...next } }, more: true };
    },
  };
}
