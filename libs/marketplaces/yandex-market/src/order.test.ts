import { toSnapshot } from "./order";
import { orderSchema } from "./order-schema";
import { fateOfReturn, returnSchema } from "./return-feed";

const linesOf = (status: string, substatus: string, ...items: object[]) =>
  toSnapshot(
    orderSchema.parse({
      orderId: 1,
      campaignId: 2,
      creationDate: "2026-06-01T12:00:00+03:00",
      status,
      substatus,
      items: items.map((item) => ({ offerId: "MUG", count: 3, ...item })),
    }),
    "main",
    new Date(0),
  ).lines;
const units = (counts: Record<string, number>) => ({
  itemStatuses: Object.entries(counts).map(([status, count]) => ({ status, count })),
});

test.each([
  ["UNPAID", "AWAIT_PAYMENT", {}, 3, 0],
  ["A_STATUS_OF_TOMORROW", "UNKNOWN", units({ A_UNIT_STATUS_OF_TOMORROW: 3 }), 3, 0],
  ["PROCESSING", "SHIPPED", {}, 0, 3],
  ["PROCESSING", "STARTED", units({ CREATED: 1, SHIPPED: 1, CANCELLED: 1 }), 1, 1],
  ["PICKUP", "UNKNOWN", units({ CREATED: 2, CANCELLED: 1 }), 0, 2],
  ["RETURNED", "UNKNOWN", units({ RETURNED: 3 }), 0, 3],
  ["CANCELLED", "A_REASON_OF_TOMORROW", units({ CANCELLED: 3 }), 3, 0],
  ["CANCELLED", "USER_CHANGED_MIND", { itemStatuses: [{ status: "SHIPPED" }] }, 3, 0],
  ["CANCELLED", "USER_CHANGED_MIND", units({ REJECTED: 3 }), 0, 3],
  ["CANCELLED", "USER_REFUSED_DELIVERY", units({ CANCELLED: 3 }), 0, 3],
  ["DELIVERY", "A_STAGE_OF_TOMORROW", {}, 0, 3],
  ["CANCELLED", "USER_NOT_PAID", {}, 0, 0],
  ["CANCELLED", "PICKUP_EXPIRED", units({ CANCELLED: 3 }), 0, 3],
  ["CANCELLED", "PICKUP_EXPIRED", units({ CANCELLED: 1, REJECTED: 2 }), 0, 2],
])("%s/%s with %j has %i open and %i shipped", (status, substatus, item, openQuantity, shippedQuantity) => {
  expect(linesOf(status, substatus, item)).toMatchObject([{ openQuantity, shippedQuantity }]);
});

test("items of one SKU make one line, priced by the unit with points and without subsidy", () => {
  const rur = (value: number) => ({ value, currencyId: "RUR" });
  const item = { prices: { payment: rur(290.1), cashback: rur(10.2), subsidy: rur(50) } };
  expect(linesOf("PROCESSING", "STARTED", item, item)).toMatchObject([
    { lineId: "MUG", openQuantity: 6, unitPrice: { amountMinor: 100_10, currency: "RUB" } },
  ]);
});

test("an item without unit statuses left with the others", () => {
  expect(linesOf("CANCELLED", "USER_CHANGED_MIND", units({ REJECTED: 3 }), { offerId: "PAN" })).toMatchObject(
    [{ shippedQuantity: 3 }, { shippedQuantity: 3 }],
  );
});

test.each([
  [{ returnType: "RETURN", refundStatus: "A_STATUS_OF_TOMORROW" }, "unknown"],
  [{ returnType: "UNREDEEMED", refundStatus: "CANCELLED" }, "coming"],
  [{ returnType: "RETURN", refundStatus: "REJECTED" }, "not-coming"],
  [{ returnType: "RETURN", refundStatus: "REJECTED", shipmentStatus: "PICKED" }, "coming"],
  [{ shipmentStatus: "EXPIRED" }, "not-coming"],
  [{ fastReturn: true }, "not-coming"],
])("a return with %j is %s", (fields, fate) => {
  expect(fateOfReturn(returnSchema.parse({ id: 9, orderId: 1, items: [], ...fields }))).toBe(fate);
});
