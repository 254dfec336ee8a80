// What a request to act on an order looks like in the API.

import { bulkReply, requestState, slug } from "@shelfsync/catalog";
import { CANCEL_REASONS } from "@shelfsync/domain";
import { z } from "zod";

import { lineName, MOST_LINES, orderKey, quantity, vendorId } from "../fields";

/** A form or a spreadsheet gives an empty field for none. */
const optionalText = (most: number) =>
  z
    .string()
    .trim()
    .max(most)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must have no control characters")
    .nullish()
    .transform((text) => (text === "" ? undefined : (text ?? undefined)));

// oxlint-disable-next-line no-control-regex -- the group separator is part of a GS1 code
const markingCode = z.string().regex(/^[ -~\x1d]{1,255}$/, "must be as scanned with a Latin keyboard layout");

export const shipItem = orderKey.extend({
  carrier: optionalText(100).describe("Where the seller delivers: its usual name, or the marketplace's code"),
  trackingNumber: optionalText(100),
  lines: z
    .array(
      z
        .strictObject({
          ...lineName,
          quantity: quantity.optional().describe("All that are open, if left out"),
        })
        .refine(({ lineId, sku }) => (lineId ?? sku) !== undefined, "needs a `lineId` or a `sku`"),
    )
    .min(1)
    .max(MOST_LINES)
    .optional()
    .describe("To ship a part"),
  parcel: optionalText(100).describe(
    "Tells a further part from a repeat, where lines and tracking number are the same",
  ),
  markingCodes: z
    .record(vendorId, z.array(markingCode).max(1000))
    .optional()
    .describe("By `lineId` or SKU, one for each unit"),
});
export type ShipItem = z.output<typeof shipItem>;

export const cancelItem = orderKey.extend({ reason: z.enum(CANCEL_REASONS), comment: optionalText(500) });
export const answerItem = orderKey.extend({ accept: z.boolean(), comment: optionalText(500) });
export const returnItem = z.strictObject({ account: slug, returnId: vendorId });

export const handOverItem = z.strictObject({
  account: slug,
  location: vendorId.optional().describe("All of the account's, if left out"),
  dropOffPoint: optionalText(100).describe("Only where a refusal asks for it"),
});

export const requestReply = bulkReply.extend({
  verdicts: z
    .array(
      bulkReply.shape.verdicts.element.extend({
        requestId: z
          .int()
          .optional()
          .describe("`done` means that it is stored. Read the request to see how it ends"),
        state: requestState.optional(),
      }),
    )
    .describe("One for each item, in their order"),
});
export type RequestReply = z.infer<typeof requestReply>;
