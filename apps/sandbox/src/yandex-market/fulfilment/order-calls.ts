// The calls under /campaigns/{id}/orders/{id}.
import { sum } from "es-toolkit";
import { z } from "zod";

import { type Call, Refusal } from "../../core/call";
import type { OrderActions } from "../../core/order-actions";
import { buyerOf, type Part } from "../../core/order-book";
import { pdfOf } from "../../core/pdf";
import { HOUR_MS } from "../../core/time";
import { statusOf } from "../order-shapes";
import type { OrderDesk } from "../orders";
import type { Business, Campaign } from "../settings";
import { badRequest, failure, type Operation, type Operations, parseInput, success } from "../wire";
import { carryOut, type Plan } from "./acts";
import { codeChecks, planLayout, requirePacked } from "./boxes";
import * as parcels from "./parcels";

const ORDER = "/v2/campaigns/{id}/orders/{id}";

const DELIVERY_SERVICES = [
  { id: 1003, name: "Почта России" },
  { id: 1004, name: "СДЭК" },
  { id: 1005, name: "Boxberry" },
  { id: 1006, name: "DPD" },
];
const LABEL_SIZES_MM = { A9_HORIZONTALLY: [58, 40], A9: [40, 58], A7: [75, 120], A4: [210, 297] } as const;
/** By the state that is asked for. */
const STEPS: Record<string, string> = {
  "PROCESSING/READY_TO_SHIP": "pack",
  "CANCELLED/SHOP_FAILED": "cancel",
  DELIVERY: "ship",
  DELIVERED: "deliver",
};

const statusRequest = z.object({ order: z.object({ status: z.string(), substatus: z.string().optional() }) });
const trackRequest = z.object({ trackCode: z.string().min(1), deliveryServiceId: z.int() });
const answerRequest = z
  .object({ accepted: z.boolean(), reason: z.enum(["ORDER_DELIVERED", "ORDER_IN_DELIVERY"]).optional() })
  .refine(({ accepted, reason }) => accepted || reason, "a refusal needs a reason");
const labelQuery = z.object({ format: z.enum(["A9_HORIZONTALLY", "A9", "A7", "A4"]).default("A7") });

export function orderOperations(account: Business, desk: OrderDesk, actions: () => OrderActions): Operations {
  const live = (order: Part): Part[] => parcels.liveParts(account, order);

  function onOrder(amount: number, run: (call: Call, order: Part, isDbs: boolean) => object): Operation {
    return {
      scope: "INVENTORY_AND_ORDER_PROCESSING",
      quota: { amount, perMs: HOUR_MS },
      run: (call, campaign) => run(call, find(call, campaign()), campaign().placementType === "DBS"),
    };
  }

  function find(call: Call, campaign: Campaign): Part {
    const id = call.path.split("/")[5] ?? "";
    const order = account.orders.part(id);
    if (order?.orderId === id && order.listedMs <= account.now() && desk.campaignOf(order).id === campaign.id)
      return order;
    throw new Refusal(failure(404, `Order not found: '${id}'`));
  }

  const writing = (step: string, amount: number, plan: typeof planTrack): Operation => ({
    ...onOrder(amount, (call, order, isDbs) => {
      carryOut(account, call, order.orderId, step, () => plan(call, order, isDbs));
      return success();
    }),
    writes: true,
  });

  function requireOwnDelivery(order: Part, isDbs: boolean): void {
    if (!isDbs) throw badRequest("Campaign type is not allowed. Allowed campaign types: 'DBS'");
    if (["cancelled", "delivered"].includes(parcels.stateOf(account, order)))
      throw badRequest(`Order ${order.orderId} must be in status PROCESSING, DELIVERY or PICKUP`);
  }

  function planBoxes(call: Call, order: Part): Plan {
    const { dropped, store } = planLayout(account, order, call.body);
    const skus = new Set(live(order).flatMap((part) => part.lines.map(({ sku }) => sku)));
    const lines = [...skus]
      .map((sku) => ({ sku, quantity: dropped.get(account.offers.require(sku).key) ?? 0 }))
      .filter(({ quantity }) => quantity > 0);
    return {
      apply() {
        store();
        if (lines.length > 0) actions().cancel(live(order), "seller", lines);
      },
    };
  }

  /** A repeat adds a second track. */
  function planTrack(call: Call, order: Part, isDbs: boolean): Plan {
    const track = parseInput(trackRequest, call.body);
    requireOwnDelivery(order, isDbs);
    if (!DELIVERY_SERVICES.some(({ id }) => id === track.deliveryServiceId))
      throw badRequest(`Unknown delivery service ${track.deliveryServiceId}`);
    const tracks = [...(parcels.parcelOf(account, order).tracks ?? []), track];
    return { apply: () => parcels.amendParcel(account, order, { tracks }) };
  }

  function planAnswer(call: Call, order: Part): Plan {
    const { accepted } = parseInput(answerRequest, call.body);
    if (!parcels.isCancelRequested(account, order))
      throw badRequest(`Order ${order.orderId} has no cancellation request`);
    if (parcels.stateOf(account, order) === "delivered")
      throw badRequest(`Order ${order.orderId} is delivered`);
    return {
      apply() {
        if (accepted) actions().cancel(live(order), "buyer", undefined);
        else actions().setCancellationRequested(live(order), false);
      },
    };
  }

  function planStatus(step: string, order: Part, isDbs: boolean): Plan {
    const move = `${parcels.stateOf(account, order)} ${step}`;
    const units = sum([...parcels.unitsByItem(account, order).values()]);
    if (!isDbs && (step === "ship" || step === "deliver")) throw badRequest("No permission to set status");
    switch (move) {
      case "new pack":
        requirePacked(account, order, !isDbs);
        return {
          apply: () => actions().advance(live(order), "packed"),
          shippedUnits: isDbs ? undefined : units,
        };
      case "packed ship":
        return { apply: () => actions().advance(live(order), "shipped"), shippedUnits: units };
      case "shipped deliver":
        return { apply: () => actions().advance(live(order), "delivered") };
      case "new cancel":
      case "packed cancel":
        return { apply: () => actions().cancel(live(order), "seller", undefined, "SHOP_FAILED") };
      default: {
        const { status, substatus } = statusOf(account, order);
        throw badRequest(`No transition found for order ${order.orderId} from ${status} ${substatus}`);
      }
    }
  }

  function setStatus(call: Call, order: Part, isDbs: boolean): object {
    const { status, substatus = "" } = parseInput(statusRequest, call.body).order;
    const step = STEPS[`${status}/${substatus}`] ?? STEPS[status] ?? `status/${status}`;
    carryOut(account, call, order.orderId, step, () => planStatus(step, order, isDbs));
    // The order in the reply is optional, and has the shape of a list that is being withdrawn.
    return {};
  }

  function labels(call: Call, order: Part): Buffer {
    const [widthMm, heightMm] = LABEL_SIZES_MM[parseInput(labelQuery, call.query).format];
    const state = parcels.stateOf(account, order);
    const { boxes } = parcels.parcelOf(account, order);
    if (state === "cancelled") throw badRequest(`Order ${order.orderId} is cancelled`);
    if (state === "new" && !boxes) throw badRequest(`Order ${order.orderId} has no boxes`);
    const pages = Array.from({ length: boxes?.length ?? 1 }, (_, box) => parcels.boxBarcode(order, box));
    return pdfOf(pages, widthMm, heightMm);
  }

  return {
    [`PUT ${ORDER}/boxes`]: writing("boxes", 10_000, planBoxes),
    [`POST ${ORDER}/delivery/track`]: writing("track", 10_000, planTrack),
    [`PUT ${ORDER}/cancellation/accept`]: writing("answer-cancellation", 500, planAnswer),
    [`PUT ${ORDER}/status`]: { ...onOrder(10_000, setStatus), writes: true },
    // It changes nothing, but a read-only key may not call it.
    [`GET ${ORDER}/delivery/labels`]: { ...onOrder(10_000, labels), writes: true },
    [`POST ${ORDER}/identifiers/status`]: onOrder(1000, (_call, order) =>
      success({ items: codeChecks(account, order) }),
    ),
    [`GET ${ORDER}/buyer`]: onOrder(3000, (_call, order, isDbs) => {
      requireOwnDelivery(order, isDbs);
      const { name, phone } = buyerOf(order.orderKey);
      const [lastName, firstName] = name.split(" ");
      return success({ type: "PERSON", lastName, firstName, phone });
    }),
    "GET /v2/delivery/services": {
      quota: { amount: 5000, perMs: HOUR_MS },
      run: () => ({ result: { deliveryService: DELIVERY_SERVICES } }),
    },
  };
}
