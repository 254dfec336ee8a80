// G5: a reservation ends with the first figure counted after these times, so too early a time sells a unit twice.
// A time is therefore set once, and a shipment's only by an acknowledgement that covers all that has shipped.

import {
  databaseNow,
  inOrderLine,
  instant,
  judgeItems,
  readOrderProgress,
  rejection,
  retryingDeadlocks,
  saveBookings,
  slug,
  takeOrderTurn,
  units,
  validItems,
  type Database,
  type OrderProgress,
  type ParsedItems,
  type Verdict,
  type Verdicts,
} from "@shelfsync/catalog";
import { keyBy } from "es-toolkit";
import { z } from "zod";

import { CLOCK_SKEW_MS, keyOf, vendorId } from "./fields";

const common = {
  account: slug,
  orderId: vendorId,
  bookedAt: instant.optional().describe("By the clock that gives the ERP's `countedAt`. The default is now"),
};
export const acknowledgement = z.discriminatedUnion("booked", [
  z.strictObject({ ...common, booked: z.literal("order") }),
  z.strictObject({
    ...common,
    booked: z.literal("shipment"),
    shippedQuantity: units
      .min(1)
      .describe("How many of the order's items the ERP has booked as shipped, in all"),
  }),
]);
type Acknowledgement = z.infer<typeof acknowledgement>;

export function acknowledgeOrders(
  database: Database,
  tenantId: string,
  items: ParsedItems<Acknowledgement>,
): Promise<Verdicts> {
  return inOrderLine(tenantId, () =>
    retryingDeadlocks(() =>
      database.transaction(async (sql) => {
        // A further shipment must not commit between the judging and the write.
        await takeOrderTurn(sql, tenantId);
        const now = await databaseNow(sql);
        const orders = keyBy(await readOrderProgress(sql, tenantId, validItems(items)), keyOf);
        const { reply, accepted } = judgeItems(items, (item) => judge(item, orders[keyOf(item)], now));
        await saveBookings(sql, tenantId, accepted, now);
        return reply;
      }),
    ),
  );
}

function judge(item: Acknowledgement, order: OrderProgress | undefined, now: Date): Verdict {
  if (!order) return rejection("not-found", `There is no order ${item.orderId} on ${item.account}.`);
  if (item.bookedAt !== undefined) {
    const bookedMs = Date.parse(item.bookedAt);
    const impossible = (when: string): Verdict =>
      rejection("impossible-time", `\`bookedAt\` is ${when}. Check the clock and the time zone.`);
    if (bookedMs > now.getTime() + CLOCK_SKEW_MS) return impossible("in the future");
    if (bookedMs < order.placedAt.getTime() - CLOCK_SKEW_MS) return impossible("before the order was placed");
  }
  const shipped = order.shippedQuantity;
  if (item.booked === "order" || item.shippedQuantity === shipped) return { status: "done" };
  if (item.shippedQuantity < shipped)
    return rejection(
      "shipped-more",
      `${shipped} have shipped by now. Acknowledge those once they are booked.`,
    );
  return rejection(
    "not-shipped",
    `The marketplace has reported ${shipped} shipped so far. Try again after the order's next \`shipped\` event.`,
  );
}
