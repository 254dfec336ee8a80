// Packs a posting. Where the seller delivers, it then gets its tracking number and is set on its way.
import type { ShipTerms } from "@shelfsync/domain";
import { type Attempt, MINUTE_MS, type RequestStep } from "@shelfsync/ports";
import { isEqual } from "es-toolkit";

import type { Api } from "../api";
import { deliveryOf, packingStageOf } from "../handling";
import { PACK_PART, packPart, tracePart } from "./part";
import { meetRequirements } from "./requirements";
import {
  BEING_PACKED,
  DONE,
  doneWith,
  isBeingPacked,
  readAfresh,
  type ReadPosting,
  refused,
  SPLIT,
  unansweredRequest,
  waiting,
  write,
  writeWithVerdict,
} from "./steps";
import { productId, sumUnits, unitsIn } from "./units";

export async function ship(api: Api, terms: ShipTerms, attempt: Attempt): Promise<RequestStep> {
  const posting = await readAfresh(api, terms.orderId);
  if (isBeingPacked(posting)) return BEING_PACKED;
  const traced =
    terms.lines && attempt.sent.includes(PACK_PART)
      ? await tracePart(api, posting, sumUnits(terms.lines), attempt)
      : undefined;
  // A part that was never split off shipped nothing.
  if (!traced)
    return shipPosting(api, posting, terms, {
      ...attempt,
      sent: attempt.sent.filter((name) => name !== PACK_PART),
    });
  if ("step" in traced) return traced.step;

  const { child, memo } = traced;
  const step = isBeingPacked(child)
    ? BEING_PACKED
    : await shipPosting(api, child, { ...terms, lines: undefined }, attempt);
  if (step.status === "refused")
    return refused(step.code, `The part was split off as posting ${child.posting_number}. ${step.message}`);
  return step.status === "write" || step.status === "waiting" ? { ...step, memo } : step;
}

async function shipPosting(
  api: Api,
  posting: ReadPosting,
  terms: ShipTerms,
  attempt: Attempt,
): Promise<RequestStep> {
  const { posting_number } = posting;
  if (posting.stage === "split") return SPLIT;
  const leftByOurHand = posting.delivering_date !== undefined && attempt.sent.includes("delivering");
  if (posting.stage === "cancelled" && !leftByOurHand)
    return refused("already-cancelled", `Posting ${posting_number} is cancelled on Ozon`);
  const stage = packingStageOf(posting);
  const delivery = deliveryOf(posting);
  const isPacked = stage === "packed" || stage === "handed-over";
  if (!delivery && posting.stage === "open")
    return refused(
      "unknown-delivery",
      "Shelfsync does not know how this posting is delivered, so ship it in the portal",
    );

  const needsTracking = delivery === "seller" || delivery === "seller-registers";
  const trackingNumber = terms.trackingNumber?.trim() || posting.tracking_number;
  const isTracked = trackingNumber !== undefined && trackingNumber === posting.tracking_number;
  const isReady = isPacked && (!needsTracking || (isTracked && delivery !== "seller"));
  if (posting.stage !== "open" || isReady) {
    if (attempt.sent.length === 0) return doneWith("already-shipped", "It was shipped on Ozon already");
    const isIgnored = needsTracking
      ? terms.trackingNumber && !isTracked
      : (terms.carrier ?? terms.trackingNumber);
    const why = needsTracking
      ? "It left with another tracking number"
      : "Ozon delivers it, so carrier and tracking were not used";
    return isIgnored ? doneWith("tracking-ignored", why) : DONE;
  }

  if (await unansweredRequest(api, posting))
    return refused("cancellation-requested", "The buyer has asked to cancel. Accept or refuse that first.");
  if (needsTracking && trackingNumber === undefined)
    return refused("tracking-needed", "You deliver this posting, so give its trackingNumber");
  if (stage === "on-hold")
    return waiting("on-hold", "Ozon has not released it for packing yet", 5 * MINUTE_MS);

  const all = unitsIn(posting);
  const units = terms.lines ? sumUnits(terms.lines) : all;
  const [lineId] = [...units].find(([id, quantity]) => quantity > (all.get(id) ?? 0)) ?? [];
  if (lineId !== undefined)
    return refused("too-many-units", `The posting has ${all.get(lineId) ?? 0} units of line ${lineId}`);
  const isPart = !isEqual(units, all);

  if (!isPacked) {
    const readiness = await meetRequirements(api, posting, units, terms, isPart);
    if ("step" in readiness) return readiness.step;
    if (isPart) return packPart(api, posting, units, readiness.exemplarIds, attempt);
    const products = [...units].map(([id, quantity]) => ({ product_id: productId(id), quantity }));
    // After `ship_failed` this is named again, and so is repeated.
    return write(api, "pack", "/v4/posting/fbs/ship", { posting_number, packages: [{ products }] });
  }
  if (isPart)
    return refused(
      "no-partial-shipment",
      "The posting is packed as a whole, so it can only be shipped whole",
    );
  return isTracked
    ? writeWithVerdict(api, "delivering", "/v2/fbs/posting/delivering", { posting_number: [posting_number] })
    : writeWithVerdict(api, "tracking", "/v2/fbs/posting/tracking-number/set", {
        tracking_numbers: [{ posting_number, tracking_number: trackingNumber }],
      });
}
