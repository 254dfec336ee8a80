// What a posting means for stock. A wrong "cancelled" or "shipped" cannot be undone, so doubt keeps units open.
import type { Money, OrderLineSnapshot, OrderSnapshot } from "@shelfsync/domain";
import {
  clip,
  lenient,
  listOf,
  offersOrAny,
  type UnclearItem,
  unknownState,
  Unreadable,
  unreadableItem,
  wireId,
  wireTime,
} from "@shelfsync/ports";
import { z } from "zod";

import { handlingOf, handlingSchema } from "./handling";
import { OUT_OF_STOCK_REASON, type Stage, STATES } from "./states";

const text = z.string().min(1);

export const productIdsSchema = z.object({ sku: lenient(wireId), offer_id: lenient(text) });

const productSchema = productIdsSchema.extend({
  offer_id: text,
  quantity: z.int().nonnegative(),
  // The v4 lists give an object; the v3 single posting gives a string, with the currency beside it.
  price: lenient(z.union([z.string(), z.object({ amount: z.string(), currency: z.string() })])),
  currency_code: lenient(z.string()),
});

export const postingSchema = handlingSchema.extend({
  posting_number: text,
  order_number: lenient(text),
  parent_posting_number: lenient(text),
  in_process_at: lenient(wireTime),
  delivering_date: lenient(text),
  delivery_method: lenient(z.object({ warehouse_id: wireId })),
  cancellation: lenient(
    z.object({
      cancellation_type: lenient(z.string()),
      cancel_reason_id: lenient(wireId),
      cancelled_after_ship: lenient(z.boolean()),
    }),
  ),
  products: listOf(productSchema),
});

export type Posting = z.infer<typeof postingSchema>;
type Product = z.infer<typeof productSchema>;

interface Reading {
  /** Absent if nothing of it can be reserved. A split parent's units are still open. */
  readonly order?: OrderSnapshot;
  readonly unclear?: UnclearItem;
}

export const isSplitParent = (status = ""): boolean => STATES.status.get(status) === "split";

export const unitsOf = (line: OrderLineSnapshot): number => line.openQuantity + line.shippedQuantity;

/** Ozon's SKU, because a seller can rename an offer_id while the order is open. */
export function lineIdOf({ sku, offer_id }: z.infer<typeof productIdsSchema>): string | undefined {
  return sku !== undefined && sku !== "0" ? sku : offer_id;
}

/** `held` is what we have stored of the posting, if it has open units. */
export function readPosting(posting: Posting, now: Date, held?: OrderSnapshot): Reading {
  const id = posting.posting_number;
  const known = stageOf(posting);
  const location = posting.delivery_method?.warehouse_id ?? held?.location;
  const lines = linesOf(posting, held);
  // Whatever a cancelled posting lacks, it has sold nothing unless it left.
  const isVoid = known === "cancelled" && !leftBeforeCancellation(posting);
  const gap = isVoid ? undefined : gapIn(posting, lines, location);
  const state = clip(
    [posting.status ?? "(none)", posting.substatus, cancellationTypeOf(posting)].filter(Boolean).join("/"),
  );
  const unclear = gap ?? (known ? undefined : unknownState(id, state));
  // An order's warehouse is stored once, so it waits until we know it.
  if (gap && (location === undefined || lines.length === 0)) return { unclear };

  const stage = unclear ? "open" : known;
  const left = stage === "left" || stage === "delivered" || (stage === "cancelled" && !isVoid);
  const order: OrderSnapshot = {
    orderId: id,
    parentOrderId: posting.parent_posting_number,
    // Blank while a late payment is pending.
    placedAt: posting.in_process_at ?? held?.placedAt ?? now,
    shippedBy: wireTime.safeParse(posting.delivering_date).data,
    location: location ?? "unknown",
    status: stage === "cancelled" || stage === "delivered" ? stage : "active",
    vendorStatus: posting.status ?? "unknown",
    lines: lines.map((line) => ({
      ...line,
      openQuantity: left || isVoid ? 0 : unitsOf(line),
      shippedQuantity: left ? unitsOf(line) : 0,
    })),
    cancelledForLackOfStock:
      (isVoid && posting.cancellation?.cancel_reason_id === OUT_OF_STOCK_REASON) || undefined,
    handling: handlingOf(posting),
  };
  return { order, unclear };
}

const salvageSchema = z.object({
  posting_number: lenient(text),
  order_number: lenient(text),
  products: lenient(z.array(z.unknown())),
});

/** One without a number can be found again only by its order's. */
export function unreadablePosting(posting: Unreadable): UnclearItem {
  const salvaged = salvageSchema.safeParse(posting.raw).data;
  const offerIds = offersAmong(salvaged?.products ?? []);
  return unreadableItem(posting, { id: salvaged?.posting_number, offerIds, retry: salvaged?.order_number });
}

const idsIn = (product: unknown): z.infer<typeof productIdsSchema> =>
  productIdsSchema.safeParse(product).data ?? { sku: undefined, offer_id: undefined };

const offersAmong = (products: readonly unknown[]): UnclearItem["offerIds"] =>
  offersOrAny(products.map((product) => idsIn(product).offer_id));

/** What keeps some of its units from being reserved, if anything does. */
function gapIn(
  { posting_number: id, status, products }: Posting,
  lines: readonly OrderLineSnapshot[],
  location: string | undefined,
): UnclearItem | undefined {
  const gap = (problem: string, unreserved: readonly unknown[]): UnclearItem =>
    unreadableItem(problem, { id, offerIds: offersAmong(unreserved) });
  const odd = products.unreadable.map(({ raw }) => raw);
  if (location === undefined)
    return gap("delivery_method.warehouse_id is missing", [...products.items, ...odd]);
  if (products.unreadable[0]) return gap(`products: ${products.unreadable[0].problem}`, odd);
  return lines.length === 0 && !isSplitParent(status) ? gap("products is empty", []) : undefined;
}

function cancellationTypeOf({ cancellation }: Posting): string {
  return cancellation?.cancellation_type?.toLowerCase() ?? "";
}

/** Undefined if any part of its state is not in the table. */
function stageOf(posting: Posting): Stage | undefined {
  const stage = STATES.status.get(posting.status ?? "");
  if (posting.substatus !== undefined && !STATES.substatus.has(posting.substatus)) return undefined;
  return stage === "cancelled" && !STATES.cancellationType.has(cancellationTypeOf(posting))
    ? undefined
    : stage;
}

function leftBeforeCancellation(posting: Posting): boolean {
  const { delivering_date, substatus = "", cancellation } = posting;
  const signs = [
    STATES.substatus.get(substatus),
    STATES.cancellationType.get(cancellationTypeOf(posting)),
    STATES.cancelReason.get(cancellation?.cancel_reason_id ?? ""),
  ];
  // Ozon's "after ship" only means packed.
  const packed = cancellation?.cancelled_after_ship === true;
  return (
    delivering_date !== undefined || signs.includes("left") || (packed && signs.includes("left-if-packed"))
  );
}

/** A stored line never grows back, so one that cannot be read whole is neither shrunk nor begun. */
function linesOf(
  { products: { items, unreadable } }: Posting,
  held: OrderSnapshot | undefined,
): readonly OrderLineSnapshot[] {
  if (items.length > 0 && unreadable.length === 0) return openLines(items);
  const kept = held?.lines ?? [];
  const odd = unreadable.map(({ raw }) => idsIn(raw));
  const isNewAndWhole = ({ lineId, offerId }: OrderLineSnapshot): boolean =>
    !kept.some((line) => line.lineId === lineId) &&
    !odd.some((ids) => ids.sku === lineId || ids.offer_id === offerId);
  return [...kept, ...openLines(items).filter(isNewAndWhole)];
}

function openLines(products: readonly Product[]): OrderLineSnapshot[] {
  const lines = new Map<string, OrderLineSnapshot>();
  for (const product of products) {
    const lineId = lineIdOf(product) ?? product.offer_id;
    const earlier = lines.get(lineId);
    const price = priceOf(product);
    lines.set(lineId, {
      lineId,
      offerId: product.offer_id,
      openQuantity: (earlier?.openQuantity ?? 0) + product.quantity,
      shippedQuantity: 0,
      unitPrice: !earlier || earlier.unitPrice?.amountMinor === price?.amountMinor ? price : undefined,
    });
  }
  return [...lines.values()];
}

function priceOf({ price, currency_code }: Product): Money | undefined {
  const { amount, currency } = typeof price === "object" ? price : { amount: price, currency: currency_code };
  const [, major, minor = ""] = /^(\d{1,13})(?:\.(\d{1,2})0*)?$/.exec(amount ?? "") ?? [];
  if (major === undefined || currency === undefined || !/^[A-Z]{3}$/.test(currency)) return undefined;
  return { amountMinor: Number(major + minor.padEnd(2, "0")), currency };
}
