// G5: a reservation ends with the first figure counted after these times, so too early a time sells a unit twice.
// A time is therefore set once, and a shipment's only by an acknowledgement that covers all that has shipped.

import {
  bulkReply,
  databaseNow,
  instant,
  retryingDeadlocks,
  slug,
  takeOrderTurn,
  units,
  type Sql,
} from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { SHIPPED_QUANTITY } from "./orders";
import { keyOf, vendorId, verdictsOf, type Verdict } from "./verdicts";

const CLOCK_SKEW_MS = 300_000;

const common = {
  account: slug,
  orderId: vendorId,
  bookedAt: instant.optional().describe("By the clock that gives the ERP's `countedAt`. The default is now"),
};
const acknowledgement = z.discriminatedUnion("booked", [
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

interface Progress {
  readonly placedAt: Date;
  readonly shippedQuantity: number;
}

export const acknowledgeRoute = route("POST /tenants/:tenant/orders/acknowledge", {
  summary: "Say that the ERP has booked orders or their shipments. A repeat changes nothing",
  body: bulkOf(acknowledgement),
  reply: bulkReply,
  handle: ({ database, params: { tenant }, body }) =>
    retryingDeadlocks(() =>
      database.transaction(async (sql) => {
        // A further shipment must not commit between the judging and the write.
        await takeOrderTurn(sql, tenant);
        const now = await databaseNow(sql);
        const orders = await readProgress(
          sql,
          tenant,
          body.flatMap(({ data }) => data ?? []),
        );
        const reply = verdictsOf(body, (item) =>
          judge(item, orders.get(keyOf(item.account, item.orderId)), now),
        );
        const accepted = body.flatMap(({ data }, index) =>
          data && reply.verdicts[index]?.status === "done" ? [data] : [],
        );
        await saveBookings(sql, tenant, accepted, now);
        return reply;
      }),
    ),
});

function judge(item: Acknowledgement, order: Progress | undefined, now: Date): Verdict {
  const rejected = (code: string, detail: string): Verdict => ({ status: "rejected", code, detail });
  if (!order) return rejected("not-found", `There is no order ${item.orderId} on ${item.account}.`);
  if (item.bookedAt !== undefined) {
    const bookedMs = Date.parse(item.bookedAt);
    if (bookedMs > now.getTime() + CLOCK_SKEW_MS)
      return rejected("impossible-time", "`bookedAt` is in the future. Check the clock and the time zone.");
    if (bookedMs < order.placedAt.getTime() - CLOCK_SKEW_MS)
      return rejected(
        "impossible-time",
        "`bookedAt` is before the order was placed. Check the clock and the time zone.",
      );
  }
  if (item.booked === "order" || item.shippedQuantity === order.shippedQuantity) return { status: "done" };
  return item.shippedQuantity < order.shippedQuantity
    ? rejected(
        "shipped-more",
        `${order.shippedQuantity} have shipped by now. Acknowledge those once they are booked.`,
      )
    : rejected(
        "not-shipped",
        `The marketplace has reported ${order.shippedQuantity} shipped so far. Try again after the order's next \`shipped\` event.`,
      );
}

async function readProgress(
  sql: Sql,
  tenantId: string,
  items: readonly Acknowledgement[],
): Promise<Map<string, Progress>> {
  const rows = await sql.rows<Progress & { account: string; id: string }>(
    `SELECT account, order_id AS id, placed_at AS "placedAt", ${SHIPPED_QUANTITY} AS "shippedQuantity" FROM catalog.orders o
     WHERE tenant_id = $1 AND account = ANY($2) AND order_id = ANY($3)`,
    [tenantId, [...new Set(items.map(({ account }) => account))], items.map(({ orderId }) => orderId)],
  );
  return new Map(rows.map((row) => [keyOf(row.account, row.id), row]));
}

/** Whoever has booked a shipment has booked its order. Of two times for one thing, the later is the safe one. */
async function saveBookings(
  sql: Sql,
  tenantId: string,
  items: readonly Acknowledgement[],
  now: Date,
): Promise<void> {
  await sql.rows(
    `UPDATE catalog.orders o
     SET booked_at = coalesce(o.booked_at, n.order_at, n.shipment_at), shipment_booked_at = coalesce(o.shipment_booked_at, n.shipment_at)
     FROM (
       SELECT account, "orderId", max("bookedAt") FILTER (WHERE booked = 'order') AS order_at,
         max("bookedAt") FILTER (WHERE booked = 'shipment') AS shipment_at
       FROM jsonb_to_recordset($2) AS given(account text, "orderId" text, booked text, "bookedAt" timestamptz) GROUP BY 1, 2) n
     WHERE (o.tenant_id, o.account, o.order_id) = ($1, n.account, n."orderId")
       AND (o.booked_at IS NULL OR (o.shipment_booked_at IS NULL AND n.shipment_at IS NOT NULL))`,
    [tenantId, JSON.stringify(items.map((item) => ({ ...item, bookedAt: item.bookedAt ?? now })))],
  );
}
