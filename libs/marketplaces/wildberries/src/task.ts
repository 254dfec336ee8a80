// An assembly task, and the order that it becomes.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  isNumericId,
  lenient,
  offersOrAny,
  type UnclearItem,
  type Unreadable,
  unreadableItem,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Scheme } from "./api";
import { handlingAt, handlingOf } from "./handling";
import { type Fate, labelOf, type TaskStatus } from "./task-states";

/** A task is one unit, so its order has this one line. */
export const LINE_ID = "1";

/** Without its size and its warehouse a unit cannot be reserved, and a stored order never gets them later. */
export const taskSchema = z.object({
  id: wireId.refine(isNumericId),
  chrtId: wireId,
  warehouseId: wireId,
  createdAt: lenient(wireTime),
  convertedPrice: lenient(z.int().nonnegative()),
  convertedCurrencyCode: lenient(z.int()),
  supplyId: lenient(z.string()),
  /** Appears once Wildberries has scanned the parcel in. */
  scanPrice: lenient(z.number()),
  // A supply takes only tasks that agree in these.
  cargoType: lenient(z.int()),
  crossBorderType: lenient(z.int()),
  options: lenient(z.object({ isB2B: lenient(z.boolean()) })),
  // Only the list of new tasks has these.
  requiredMeta: lenient(z.array(z.string())),
  sellerDate: lenient(z.string()),
});

const remainsSchema = z
  .object({ id: lenient(taskSchema.shape.id), chrtId: lenient(wireId), createdAt: lenient(wireTime) })
  .catch({ id: undefined, chrtId: undefined, createdAt: undefined });

/** An unclear task is found again by its date. */
export const retrySchema = z.object({ createdMs: z.number().optional(), isDbs: z.boolean().optional() });

export type Task = z.infer<typeof taskSchema>;

/** By ISO 4217 number. All have two decimals, which is how Wildberries scales prices. */
const CURRENCIES: Readonly<Record<number, string>> = {
  51: "AMD",
  156: "CNY",
  398: "KZT",
  417: "KGS",
  643: "RUB",
  784: "AED",
  840: "USD",
  860: "UZS",
  933: "BYN",
  972: "TJS",
  978: "EUR",
  981: "GEL",
};

const ORDER_STATUS: Record<Fate, OrderSnapshot["status"]> = {
  open: "active",
  left: "active",
  delivered: "delivered",
  freed: "cancelled",
  gone: "cancelled",
};

export const retryOf = (createdAt: Date): z.infer<typeof retrySchema> => ({ createdMs: createdAt.getTime() });

export const idOfUnreadable = (task: Unreadable): string | undefined => remainsSchema.parse(task.raw).id;

export function unclearTask(task: Unreadable): UnclearItem {
  const { id, chrtId, createdAt } = remainsSchema.parse(task.raw);
  const retry = createdAt && retryOf(createdAt);
  return unreadableItem(task, { id, offerIds: offersOrAny([chrtId]), retry });
}

/** The task as an open order: the lists carry no status. */
export function toSnapshot(task: Task, now: Date, scheme: Scheme = "fbs"): OrderSnapshot {
  const currency = CURRENCIES[task.convertedCurrencyCode ?? 0];
  const amountMinor = task.convertedPrice;
  const unitPrice =
    currency !== undefined && amountMinor !== undefined ? { amountMinor, currency } : undefined;
  return {
    orderId: task.id,
    placedAt: task.createdAt ?? now,
    location: task.warehouseId,
    status: "active",
    vendorStatus: "unknown",
    lines: [{ lineId: LINE_ID, offerId: task.chrtId, openQuantity: 1, shippedQuantity: 0, unitPrice }],
    handling: handlingOf(task, scheme),
  };
}

export const hasLeft = (order: OrderSnapshot): boolean =>
  order.lines.some((line) => line.shippedQuantity > 0);

/** A unit that was seen leaving stays shipped. */
export function withFate(order: OrderSnapshot, status: TaskStatus, fate: Fate): OrderSnapshot {
  const shipped = hasLeft(order) || (fate !== "open" && fate !== "freed");
  const units = { openQuantity: Number(fate === "open" && !shipped), shippedQuantity: Number(shipped) };
  return {
    ...order,
    status: ORDER_STATUS[fate],
    vendorStatus: labelOf(status),
    lines: order.lines.map((line) => ({ ...line, ...units })),
    handling: handlingAt(order, status),
  };
}
