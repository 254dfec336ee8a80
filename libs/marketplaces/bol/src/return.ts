// A return on the wire, and what its results mean.
import { lenient, type List, listOf, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, replyWith } from "./api";
import { LIMITS } from "./limits";
import { meaningOf } from "./states";

const text = lenient(z.string().min(1));
const resultSchema = z.object({
  quantity: lenient(z.int().positive()),
  handlingResult: text,
  processingResult: text,
  processingDateTime: lenient(wireTime),
});
const itemSchema = z.object({
  rmaId: wireId,
  orderId: wireId,
  ean: text,
  expectedQuantity: z.int().positive(),
  processingResults: listOf(resultSchema),
});
export type ReturnItem = z.infer<typeof itemSchema>;

const returnSchema = z.object({ registrationDateTime: lenient(wireTime), returnItems: listOf(itemSchema) });
export type Return = z.infer<typeof returnSchema>;
const pageSchema = replyWith({ returns: listOf(returnSchema) });

export async function listReturns(api: Api, handled: boolean, page: number): Promise<List<Return>> {
  const request = {
    path: "/retailer/returns",
    query: { handled, "fulfilment-method": "FBR" },
    limit: LIMITS.returns,
  };
  return (await api.readPage(request, page, pageSchema)).returns;
}

/** The units that are back or may yet come. A result can be replaced, so any that says they are back counts. */
export function unitsComingBack({ expectedQuantity, processingResults }: ReturnItem): number {
  let [back, away] = [0, 0];
  for (const { quantity = expectedQuantity, handlingResult, processingResult } of processingResults.items) {
    if (meaningOf("handlingResult", handlingResult) !== "away") back += quantity;
    else if (meaningOf("processingResult", processingResult) === "stands") away += quantity;
  }
  return Math.min(expectedQuantity, Math.max(back, expectedQuantity - away));
}
