import { sumBy } from "es-toolkit";
import { z } from "zod";

import type { Part } from "../../core/order-book";
import type { Business } from "../settings";
import { badRequest, parseInput } from "../wire";
import { amendParcel, checkOf, codesOf, parcelOf, stateOf, unitsByItem } from "./parcels";

const boxItem = z
  .object({
    id: z.int(),
    fullCount: z.int().positive().optional(),
    partialCount: z.object({ current: z.int().positive(), total: z.int().min(2) }).optional(),
    instances: z
      .array(z.object({ cis: z.string().optional() }))
      .min(1)
      .optional(),
  })
  .refine((item) => !item.fullCount !== !item.partialCount, "needs either fullCount or partialCount");
const layoutRequest = z.object({
  boxes: z.array(z.object({ items: z.array(boxItem).min(1) })).min(1),
  allowRemove: z.boolean().default(false),
});

/** Checks a layout. Gives the units that it drops, by the item's id, and the function that stores it. */
export function planLayout(
  account: Business,
  order: Part,
  body: unknown,
): { dropped: Map<number, number>; store: () => void } {
  const { boxes, allowRemove } = parseInput(layoutRequest, body);
  if (stateOf(account, order) !== "new")
    throw badRequest(`Boxes of order ${order.orderId} can be changed only before READY_TO_SHIP`);
  if (boxes.some(({ items }) => items.length > 1 && items.some((item) => item.partialCount)))
    throw badRequest("A box with a part of an item cannot hold anything else");

  const ordered = unitsByItem(account, order);
  const entries = boxes.flatMap((box) => box.items);
  for (const { id, fullCount = 1, instances } of entries) {
    if (!ordered.has(id)) throw badRequest(`Item ${id} is not found in the order`);
    if (instances && instances.length !== fullCount)
      throw badRequest(`Item ${id} needs one instance for each unit`);
  }
  const dropped = new Map<number, number>();
  for (const [id, count] of ordered) {
    const packed = sumBy(
      entries.filter((entry) => entry.id === id),
      (entry) => entry.fullCount ?? Number(entry.partialCount?.current === 1),
    );
    if (packed > count) throw badRequest(`The count of item ${id} cannot be increased`);
    if (packed < count) dropped.set(id, count - packed);
  }
  if (dropped.size > 0 && !allowRemove) throw badRequest("Items can be removed only with allowRemove");
  if (dropped.size > 0 && ordered.size === 1) throw badRequest("The only item cannot be removed");

  const store = (): void =>
    amendParcel(account, order, {
      boxes: boxes.map(({ items }) => ({ boxId: account.nextKey(), items })),
      checkedMs: account.now() + account.scaled(account.behaviour.codeCheckMs),
    });
  return { dropped, store };
}

export function codeChecks(account: Business, order: Part): object[] {
  const parcel = parcelOf(account, order);
  return [...unitsByItem(account, order).keys()].flatMap((id) => {
    const cis = codesOf(parcel, id).map((value) => ({ value, status: checkOf(account, parcel, value) }));
    return cis.length > 0 ? { id, cis } : [];
  });
}

/** Only FBS orders have their codes checked, and must have boxes. */
export function requirePacked(account: Business, order: Part, isFbs: boolean): void {
  const parcel = parcelOf(account, order);
  if (isFbs && !parcel.boxes) throw badRequest(`Order ${order.orderId} has no boxes`);
  if (!order.marked) return;
  for (const [id, count] of unitsByItem(account, order)) {
    const codes = codesOf(parcel, id);
    if (codes.length < count) throw badRequest(`Item ${id} needs a marking code for each unit`);
    if (isFbs && codes.some((code) => checkOf(account, parcel, code) !== "OK"))
      throw badRequest(`The marking codes of item ${id} have not passed the check`);
  }
}
