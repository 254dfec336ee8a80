import { code, slug } from "@shelfsync/catalog";
import { z } from "zod";

/** An order's or a return's id. Postgres would refuse the whole batch for one control character. */
export const vendorId = code.regex(/^[^\p{Cc}\p{Cs}]*$/u, "must have no control characters");

/** Far beyond any real line, and far enough under 2^31 for a bundle's parts. */
export const quantity = z.int().min(1).max(100_000);
export const MOST_LINES = 200;

/** How far a caller's clock may be from ours. */
export const CLOCK_SKEW_MS = 300_000;

export const orderKey = z.strictObject({
  account: slug.describe("Or the channel of a sale from elsewhere"),
  orderId: vendorId,
});
export type OrderKey = z.infer<typeof orderKey>;

export const keyOf = ({ account, orderId }: OrderKey): string => `${account}/${orderId}`;

/** Names a line by either field. */
export const lineName = { lineId: vendorId.optional(), sku: vendorId.optional() };
