// confirmShipment. A package is one of the core's parts.
import { z } from "zod";

import { type Call, ok, timeMs } from "../core/call";
import type { OrderActions } from "../core/order-actions";
import { type Part, type Units, unitsOf } from "../core/order-book";
import type { Listings } from "./listings";
import { confirmationsOf, isOpen, itemIdOf, listedOrder, statusOf, storeOfOrder } from "./orders";
import { type AmazonAccount, STORES } from "./settings";
import { type Operation, parse, rate, refuse } from "./wire";

/** The European ones among the codes in Amazon's feed schema. */
const CARRIER_CODES =
  "Amazon Shipping,Chronopost,Deutsche Post,DHL,DHL Global Mail,DPD,Fastway,FedEx,GLS,GO!,Hermes Logistik Gruppe,La Poste,Parcelforce,Poste Italiane,Royal Mail,SDA,TNT,UPS,Yodel,Other";

const confirmation = z.object({
  marketplaceId: z.string(),
  packageDetail: z.object({
    packageReferenceId: z.string().regex(/^0*[1-9]\d*$/),
    carrierCode: z.enum(CARRIER_CODES.split(",")),
    carrierName: z.string().min(1).optional(),
    trackingNumber: z.string().min(1),
    shipDate: timeMs,
    orderItems: z
      .array(
        z.object({
          orderItemId: z.string(),
          quantity: z.int().positive(),
          transparencyCodes: z.array(z.string()).default([]),
        }),
      )
      .min(1),
  }),
});

const countOf = (units: readonly Units[]): number => units.reduce((sum, { quantity }) => sum + quantity, 0);

export function shipmentOperation(
  account: AmazonAccount,
  listings: Listings,
  actionsAt: (atMs: number) => OrderActions,
): Operation {
  const confirmations = confirmationsOf(account);

  /** Returns the parts that hold exactly these units, splitting where it must. */
  function setApart(open: Part[], wanted: Units[]): Part[] {
    const missing = new Map(wanted.map(({ sku, quantity }) => [sku, quantity]));
    return open.flatMap((part) => {
      const taken = part.lines.flatMap(({ sku, quantity: held }) => {
        const quantity = Math.min(held, missing.get(sku) ?? 0);
        missing.set(sku, (missing.get(sku) ?? 0) - quantity);
        return quantity > 0 ? { sku, quantity } : [];
      });
      if (taken.length === 0) return [];
      if (countOf(taken) === countOf(part.lines)) return part;
      actionsAt(account.now()).split([part], taken);
      return account.orders.partsOf(part.orderId).slice(-1);
    });
  }

  /** Returns the units that it shipped. */
  function confirm(call: Call, first: Part): number {
    const { marketplaceId, packageDetail } = parse(confirmation, call.body);
    const { packageReferenceId, carrierCode, carrierName, trackingNumber, orderItems } = packageDetail;
    const parts = account.orders.partsOf(first.orderId);
    if (marketplaceId !== STORES[storeOfOrder(listings, first)].id)
      refuse(400, "The order is not of this marketplace");
    if (account.behaviour.shipPlus) refuse(400, "A Ship+ order cannot be confirmed");
    const carrier = carrierCode === "Other" ? carrierName : carrierCode;
    if (carrier === undefined) refuse(400, "carrierName is required when carrierCode is Other");
    if (packageDetail.shipDate < first.placedMs) refuse(400, "shipDate is before the order");
    const record = (packed: Part[]): void => {
      for (const { key } of packed) confirmations.put(key, { packageReferenceId, carrier, trackingNumber });
    };

    const edited = parts.filter(
      ({ key }) => confirmations.rows.get(key)?.packageReferenceId === packageReferenceId,
    );
    // Where Amazon does not keep the reference, it cannot know a repeat by it either.
    if (edited.length > 0 && account.behaviour.packageIds !== "amazons") {
      if (!call.ignored) record(edited);
      return 0;
    }

    const open = parts.filter(isOpen);
    if (statusOf(account, parts) === "PENDING") refuse(400, "The order is pending");
    if (open.length === 0)
      refuse(400, "The order is already fulfilled or cancelled: PackageToUpdateNotFound");
    const skus = new Map(
      open.flatMap(({ lines }) => lines).map(({ sku }) => [itemIdOf(account, first, sku), sku]),
    );
    const wanted = orderItems.map(({ orderItemId, quantity, transparencyCodes }) => {
      const sku = skus.get(orderItemId);
      skus.delete(orderItemId);
      if (sku === undefined || quantity > unitsOf(open, sku))
        refuse(400, `Item ${orderItemId} has too few units to ship`);
      if (first.marked && transparencyCodes.length !== quantity)
        refuse(400, "Each unit needs a transparency code");
      return { sku, quantity };
    });
    if (call.ignored) return 0;
    const packed = setApart(open, wanted);
    record(packed);
    actionsAt(account.now()).advance(packed, "shipped");
    return countOf(wanted);
  }

  return {
    route: "POST /orders/v0/orders/*/shipmentConfirmation",
    rate: rate(2, 10),
    run(call, orderId) {
      const first = listedOrder(account, orderId) ?? refuse(404, "There is no such order");
      const reference = confirmation.safeParse(call.body).data?.packageDetail.packageReferenceId;
      const act = { order: orderId, step: `ship/${reference ?? ""}` };
      try {
        const shippedUnits = confirm(call, first) || undefined;
        account.logOrderAct({ ...act, outcome: call.ignored ? "ignored" : "applied", shippedUnits });
      } catch (error) {
        account.logOrderAct({ ...act, outcome: "refused" });
        throw error;
      }
      return ok(undefined, 204);
    },
  };
}
