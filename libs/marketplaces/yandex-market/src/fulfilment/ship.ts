// FBS: boxes, the check of any codes, READY_TO_SHIP. DBS: any codes, the track, READY_TO_SHIP, DELIVERY.
import type { ShipTerms } from "@shelfsync/domain";
import { clip, type NextStep, type RequestStep } from "@shelfsync/ports";
import { sumBy } from "es-toolkit";

import type { Api } from "../api";
import { sellerDelivers, stageOf } from "../handling";
import { fateOf, openUnits, stateOf } from "../order";
import { boxesStep } from "./boxes";
import { awaitCodeChecks, hasUnusedCodes, newCodes } from "./codes";
import { done, type FullOrder, onOrder, refused, statusStep } from "./steps";
import { trackStep } from "./track";

/** Units that are left out of the boxes would be cancelled for good, so only the whole order will do. */
function refusePart(order: FullOrder, { lines }: ShipTerms): RequestStep | undefined {
  if (!lines) return undefined;
  const spare = new Map<string, number>();
  for (const [offerId, items] of Map.groupBy(order.items, (item) => item.offerId))
    spare.set(offerId, sumBy(items, openUnits));
  for (const { lineId, quantity } of lines) {
    const units = spare.get(lineId);
    if (units === undefined) return refused("unknown-line", `The order has no line ${clip(lineId)}`);
    if (quantity > units) return refused("too-many-units", `Too few units of ${clip(lineId)} are open`);
    spare.set(lineId, units - quantity);
  }
  if (spare.values().every((units) => units === 0)) return undefined;
  return refused(
    "no-partial-shipment",
    "Yandex Market ships an order only as a whole. To cancel some units for good, remove them in the portal.",
  );
}

const lastWrite = (order: FullOrder): string => (sellerDelivers(order) ? "dispatch" : "ready");

function finished(order: FullOrder, terms: ShipTerms, sent: readonly string[]): RequestStep {
  const isDbs = sellerDelivers(order);
  if (!sent.includes(lastWrite(order)))
    return done("already-shipped", `The order was ${isDbs ? "shipped" : "packed"} already`);
  if (!isDbs && (terms.carrier ?? terms.trackingNumber) !== undefined)
    return done("tracking-ignored", "Yandex Market delivers this order, so it takes no carrier or tracking");
  if (hasUnusedCodes(order, terms))
    return done("marking-codes-ignored", "Codes were not sent for goods that did not need them");
  return { status: "done" };
}

export const ship = (api: Api): NextStep<ShipTerms> =>
  onOrder(api, async (order, terms, { sent }) => {
    const leftByOurHand = fateOf(order) === "cancelled-late" && sent.includes(lastWrite(order));
    if (order.status === "CANCELLED" && !leftByOurHand)
      return refused("already-cancelled", "The order has been cancelled");
    const [isDbs, stage] = [sellerDelivers(order), stageOf(order)];
    if (fateOf(order) !== "open" || (stage === "packed" && !isDbs)) return finished(order, terms, sent);

    if (order.cancelRequested)
      return refused("cancellation-requested", "The buyer has asked to cancel. Answer that first.");
    if (stage === "on-hold")
      return refused("on-hold", `The order cannot be packed yet: it is ${clip(stateOf(order))}`);
    if (order.delivery.type === "DIGITAL")
      return refused("digital-order", "Deliver digital goods in the portal");
    const part = refusePart(order, terms);
    if (part) return part;

    // Both of these refuse bad terms, so they come before any write.
    const track = isDbs ? await trackStep(api, order, terms) : undefined;
    if (stage === "packed") return track ?? statusStep(api, order, "dispatch");
    const codes = newCodes(order, terms);

    if (codes.size > 0 || (!isDbs && !order.delivery.boxesLayout?.length))
      return boxesStep(api, order, codes);
    return (isDbs ? track : await awaitCodeChecks(api, order)) ?? statusStep(api, order, "ready");
  });
