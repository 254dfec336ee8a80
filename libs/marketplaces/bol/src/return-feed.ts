// Returns cannot be searched by time. Each round reads all that wait, then the handled ones back to the last round.
import type { ReturnSnapshot } from "@shelfsync/domain";
import {
  lenient,
  type ReturnFeed,
  type UnclearItem,
  unknownState,
  type Unreadable,
  unreadableItem,
  VendorError,
  wireId,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, readEach } from "./api";
import { asItemFault, isBeyondDemo } from "./faults";
import { getOrder, type Item } from "./order";
import { isOurs } from "./order-items";
import { DAY_MS } from "./order-windows";
import { Recent } from "./recent";
import { listReturns, type Return, type ReturnItem, unitsComingBack } from "./return";
import { unknownStates } from "./states";

const FIRST_WINDOW_MS = 30 * DAY_MS;
const OVERLAP_MS = DAY_MS;
const REMEMBERED_RETURNS = 5000;

const cursorSchema = z.object({
  sinceMs: z.number(),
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
  const linesByReturn = new Recent<Item>(REMEMBERED_RETURNS);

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
    if (!line)
      return {
        unclear: { id, code: "no-line", message: `It fits no line of order ${orderId}`, offerIds: [] },
      };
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
      const { sinceMs, walk = { startedAtMs: nowMs, handled: false, page: 1 } } = cursorSchema.parse(
        cursor ?? { sinceMs: nowMs - FIRST_WINDOW_MS },
      );
      const { handled, page } = walk;
      const listed = await listReturns(api, handled, page).catch((error: unknown) => {
        if (isBeyondDemo(error)) return { items: [], unreadable: [] };
        throw error;
      });
      const wanted = listed.items.filter((each) => !handled || isRecent(each, sinceMs));
      const readings = await readEach(
        wanted.flatMap((each) => each.returnItems.items),
        read,
      );
      const unreadable = [...listed.unreadable, ...wanted.flatMap((each) => each.returnItems.unreadable)];
      const result = {
        returns: readings.flatMap(({ found }) => found ?? []),
        unclear: [...readings.flatMap(({ unclear }) => unclear ?? []), ...unreadable.map(salvage)],
        settledIds: readings.flatMap(({ settledId }) => settledId ?? []),
      };

      const isLast = wanted.length + listed.unreadable.length === 0;
      if (isLast && handled)
        return { ...result, cursor: { sinceMs: walk.startedAtMs - OVERLAP_MS }, more: false };
      const next = isLast ? { handled: true, page: 1 } : { page: page + 1 };
      return { ...result, cursor: { sinceMs, walk: { ...walk, ...next } }, more: true };
    },
  };
}
