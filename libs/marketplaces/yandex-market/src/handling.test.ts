import { isNews } from "./handling";
import { toSnapshot } from "./order";
import { orderSchema } from "./order-schema";

const ITEM = { offerId: "MUG", count: 1 };
const snapshotOf = (fields: object) =>
  toSnapshot(
    orderSchema.parse({ orderId: 1, status: "PROCESSING", substatus: "STARTED", items: [ITEM], ...fields }),
    "main",
    new Date(0),
  );

test.each([
  ["UNPAID", "AWAIT_PAYMENT", "on-hold"],
  ["PROCESSING", "PREORDER", "on-hold"],
  ["PROCESSING", "STARTED", "to-pack"],
  ["PROCESSING", "COURIER_SEARCH", "packed"],
  ["PROCESSING", "COURIER_RECEIVED", undefined],
])("%s/%s has the stage %s", (status, substatus, stage) => {
  expect(snapshotOf({ status, substatus }).handling?.stage).toBe(stage);
});

test.each([
  [{ shipment: { shipmentDate: "2026-06-02", shipmentTime: "14:30:00" } }, "2026-06-02T11:30Z", false],
  [{ shipment: { shipmentDate: "2026-06-02", shipmentTime: "25:00" } }, "2026-06-02T20:59Z", true],
  [{ dates: { fromDate: "2026-06-03" } }, "2026-06-03T20:59Z", true],
])("%j must ship by %s", (delivery, at, isEstimate) => {
  expect(snapshotOf({ delivery }).handling?.shipBy).toEqual({ at: new Date(at), isEstimate });
});

test("odd handling fields leave the order readable", () => {
  const delivery = { boxesLayout: 7, deliveryPartnerType: [], dates: { fromDate: "soon" } };
  const items = [{ ...ITEM, requiredInstanceTypes: "CIS" }];
  expect(snapshotOf({ delivery, items, cancelRequested: "yes" }).lines).toMatchObject([{ openQuantity: 1 }]);
});

test.each([
  ["MISSING_ITEM", true],
  ["SHOP_FAILED", undefined],
])("whether %s tells of a lack of stock is %s", (substatus, tells) => {
  expect(snapshotOf({ status: "CANCELLED", substatus }).cancelledForLackOfStock).toBe(tells);
});

test("only a field that is given and differs is news", () => {
  const shipBy = (timeMs: number) => ({ at: new Date(timeMs), isEstimate: true });
  const stored = { barcodes: ["1-1"], shipBy: shipBy(0) };
  expect(isNews({ shipBy: shipBy(0), barcodes: undefined }, stored)).toBe(false);
  expect(isNews({ shipBy: shipBy(1) }, stored)).toBe(true);
});
