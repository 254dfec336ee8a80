// One request is one package, confirmed under the request's reference. Amazon takes a repeat of that as an edit.
import type { ShipTerms } from "@shelfsync/domain";
import { type Attempt, refusedError, type RequestStep } from "@shelfsync/ports";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import type { Api } from "../api";
import { LIMITS } from "../limits";
import { orderPath } from "../order";
import { isAskedToCancel, isPending, needsCodes } from "../order-handling";
import { carrierOf } from "./carriers";
import { readStanding, refused, type Standing, type StandingItem } from "./standing";

/** The order as it was before the confirmation left. */
const memoSchema = z.object({
  packageIds: z.array(z.string()),
  /** By item, how many units will have been shipped once it is applied. */
  shippedAfter: z.record(z.string(), z.int()),
});

interface Packed {
  readonly item: StandingItem;
  readonly quantity: number;
}

/** Amazon does not promise to show our reference, so a new package is also known by its tracking number. */
function showsOurPackage({ order, items }: Standing, terms: ShipTerms, attempt: Attempt): boolean {
  const packages = order.packages.items.filter(({ packageStatus }) => packageStatus?.status !== "CANCELLED");
  if (packages.some(({ packageReferenceId }) => Number(packageReferenceId) === Number(attempt.reference)))
    return true;
  const before = memoSchema.safeParse(attempt.memo).data;
  if (!before) return false;
  const added = packages.filter(
    ({ packageReferenceId = "" }) => !before.packageIds.includes(packageReferenceId),
  );
  const plain = (tracking = ""): string => tracking.replaceAll(/[\s-]/g, "").toUpperCase();
  if (added.some(({ trackingNumber }) => plain(trackingNumber) === plain(terms.trackingNumber))) return true;
  // The counts may move before the package or its tracking is listed.
  return (
    added.every(({ trackingNumber }) => !trackingNumber) &&
    items.every(({ orderItemId, shipped }) => shipped >= (before.shippedAfter[orderItemId] ?? 0))
  );
}

/** Spreads each line's units over its items. */
function pack({ openItems }: Standing, lines: ShipTerms["lines"]): Packed[] {
  if (!lines) return openItems.map((item) => ({ item, quantity: item.open }));
  return [...Map.groupBy(lines, ({ lineId }) => lineId)].flatMap(([lineId, asked]) => {
    const items = openItems.filter((item) => item.lineId === lineId);
    const open = sumBy(items, (item) => item.open);
    let wanted = sumBy(asked, ({ quantity }) => quantity);
    if (wanted > open)
      throw refusedError("too-few-units", `The line ${lineId} has ${open} to ship, not ${wanted}`);
    return items.flatMap((item) => {
      const quantity = Math.min(wanted, item.open);
      wanted -= quantity;
      return quantity > 0 ? { item, quantity } : [];
    });
  });
}

function orderItemsOf(packed: readonly Packed[], given: ShipTerms["markingCodes"] = {}): object[] {
  return [...Map.groupBy(packed, ({ item }) => item.lineId)].flatMap(([lineId, ofLine]) => {
    const codes = Object.hasOwn(given, lineId) ? [...(given[lineId] ?? [])] : [];
    const units = sumBy(ofLine, ({ quantity }) => quantity);
    const isMarked = codes.length > 0 || ofLine.some(({ item }) => needsCodes(item.wire));
    if (isMarked && codes.length !== units) {
      const message = `Give one Transparency code for each unit of ${lineId}: ${units}, not ${codes.length}`;
      throw refusedError("marking-codes-needed", message);
    }
    return ofLine.map(({ item: { orderItemId }, quantity }) => ({
      orderItemId,
      quantity,
      ...(isMarked && { transparencyCodes: codes.splice(0, quantity) }),
    }));
  });
}

function obstacleTo(
  { order, items, openItems, end }: Standing,
  { lines }: ShipTerms,
): RequestStep | undefined {
  if (end === "cancelled") return refused("already-cancelled", "The order is cancelled. Do not send it");
  const wanted = items.filter((item) => lines?.some(({ lineId }) => lineId === item.lineId) ?? true);
  if (end && wanted.some(({ shipped, wire }) => shipped < wire.quantityOrdered))
    return refused("already-cancelled", "What had not been shipped is cancelled. Do not send it");
  if (end === "shipped")
    return {
      status: "done",
      code: "already-shipped",
      message: "It was shipped already, and keeps its tracking",
    };
  if (openItems.some(({ wire }) => isAskedToCancel(wire))) {
    const message = "The buyer has asked to cancel. Accept that, or confirm the shipment in Seller Central";
    return refused("cancellation-requested", message);
  }
  if (isPending(order))
    return refused("on-hold", "Amazon has not released the order yet. Do not send it until then");
  if (order.programs?.includes("FBM_SHIP_PLUS"))
    return refused("label-from-amazon", "Buy this Ship+ order's label in Seller Central, which confirms it");
  return undefined;
}

export async function ship(api: Api, terms: ShipTerms, attempt: Attempt): Promise<RequestStep> {
  const standing = await readStanding(api, terms.orderId);
  if (showsOurPackage(standing, terms, attempt)) return { status: "done" };
  const obstacle = obstacleTo(standing, terms);
  if (obstacle) return obstacle;
  const carrier = terms.carrier?.trim();
  const trackingNumber = terms.trackingNumber?.trim();
  if (!carrier || !trackingNumber)
    return refused(
      "tracking-needed",
      "Give a carrier and a tracking number. Amazon needs both, even for untracked post",
    );
  if (carrier.toLowerCase() === "other")
    return refused("unknown-carrier", "Give the carrier's name, which Amazon shows to the buyer");

  const packed = pack(standing, terms.lines);
  const packageDetail = {
    packageReferenceId: attempt.reference,
    ...carrierOf(carrier),
    trackingNumber,
    shipDate: attempt.now.toISOString(),
    orderItems: orderItemsOf(packed, terms.markingCodes),
  };
  const memo: z.infer<typeof memoSchema> = {
    packageIds: standing.order.packages.items.map(({ packageReferenceId = "" }) => packageReferenceId),
    shippedAfter: Object.fromEntries(
      packed.map(({ item, quantity }) => [item.orderItemId, item.shipped + quantity]),
    ),
  };
  const path = `${orderPath(terms.orderId, "/orders/v0/orders")}/shipmentConfirmation`;
  const body = { marketplaceId: standing.storeId, packageDetail };
  return {
    status: "write",
    name: "confirm",
    memo,
    async send(send) {
      await api.call({ method: "POST", path, body, limits: [LIMITS.shipment] }, z.object({}), send);
    },
  };
}
