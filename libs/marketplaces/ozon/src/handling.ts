// What a posting tells the person who packs. Every field may be missing or odd, and then says nothing.
import type { Handling, OrderSnapshot } from "@shelfsync/domain";
import { lenient, wireId, wireTime } from "@shelfsync/ports";
import { isEqual } from "es-toolkit";
import { z } from "zod";

import { type Delivery, STATES } from "./states";

const text = lenient(z.string().min(1));
const skus = lenient(z.array(wireId));

export const handlingSchema = z.object({
  status: text,
  substatus: text,
  shipment_date: lenient(wireTime),
  tpl_integration_type: text,
  tracking_number: text,
  available_actions: lenient(z.array(z.string())),
  barcodes: lenient(z.object({ upper_barcode: text, lower_barcode: text })),
  /** The label's code, in replies later than the specification. */
  scanit: text,
  requirements: lenient(
    z.object({
      products_requiring_mandatory_mark: skus,
      products_requiring_country: skus,
      products_requiring_change_country: skus,
      products_requiring_gtd: skus,
      products_requiring_rnpt: skus,
      products_requiring_jw_uin: skus,
      products_requiring_imei: skus,
      products_requiring_weight: skus,
    }),
  ),
});

type Fields = z.infer<typeof handlingSchema>;

export const isRfbs = ({ tpl_integration_type: type = "ozon" }: Fields): boolean => type !== "ozon";

export const deliveryOf = (posting: Fields): Delivery | undefined =>
  STATES.delivery.get(posting.tpl_integration_type ?? "");

export function packingStageOf({ status = "", substatus }: Fields): Handling["stage"] {
  const stage = STATES.packing.get(status);
  if (stage === "packed" && substatus === "posting_in_carriage") return "handed-over";
  const where = STATES.status.get(status);
  return where === "left" || where === "delivered" ? "handed-over" : stage;
}

export function handlingOf(posting: Fields): Handling {
  const { shipment_date: at, barcodes, scanit, requirements, status = "" } = posting;
  const delivery = deliveryOf(posting);
  // A posting that has no label yet has "0".
  const codes = [barcodes?.upper_barcode, barcodes?.lower_barcode, scanit].flatMap((code) =>
    code && code !== "0" ? [code] : [],
  );
  const isOver = ["cancelled", "delivered"].includes(STATES.status.get(status) ?? "");
  return {
    stage: packingStageOf(posting),
    // A date that is not set yet comes as the year 1.
    shipBy: at && at.getTime() > 0 ? { at, isEstimate: false } : undefined,
    deliveredBy: delivery && (delivery === "ozon" ? "marketplace" : "seller"),
    // Requests are in a list of their own.
    cancellationRequested: isOver ? false : undefined,
    needsMarkingCodes: requirements && Boolean(requirements.products_requiring_mandatory_mark?.length),
    barcodes: codes.length > 0 ? [...new Set(codes)] : undefined,
  };
}

/** A field that is left out keeps its stored value, and so is no change. */
export const changesHandling = (
  { handling = {} }: OrderSnapshot,
  stored: OrderSnapshot | undefined,
): boolean =>
  Object.entries(handling).some(
    ([field, value]) => value !== undefined && !isEqual(value, stored?.handling?.[field as keyof Handling]),
  );
