import { storableOrders, storableReturns } from "./storable";

const line = { lineId: "1", offerId: "MUG", openQuantity: 1, shippedQuantity: 0 };
const order = (orderId: string, more = {}) => ({
  ...{ orderId, placedAt: new Date(0), location: "7", status: "active", vendorStatus: "new", lines: [line] },
  ...more,
});

test.each([
  ["an impossible quantity", { lines: [{ ...line, openQuantity: 2 ** 31 }] }, ["MUG"]],
  ["an impossible quantity", { lines: [{ ...line, shippedQuantity: -1 }] }, ["MUG"]],
  ["two lines with one id", { lines: [line, { ...line, offerId: "JUG" }] }, ["MUG", "JUG"]],
  ["an impossible id", { lines: [{ ...line, offerId: "M\0" }] }, "any"],
  ["an impossible date", { placedAt: new Date(NaN) }, ["MUG"]],
])("an order with %s is set apart, and holds back its offers", (fault, odd, offerIds) => {
  expect(storableOrders({ orders: [order("A"), order("B", odd), order("C")] })).toMatchObject({
    orders: [order("A"), order("C")],
    understoodIds: ["A", "C"],
    unclear: [{ id: "B", message: `It has ${fault}`, offerIds }],
  });
});

test("an odd status or price does not keep an order from being reserved", () => {
  const odd = {
    vendorStatus: "new\0",
    lines: [{ ...line, unitPrice: { amountMinor: 1e20, currency: "RUB" } }],
  };
  expect(storableOrders({ orders: [order("A", odd)] })).toEqual({
    orders: [order("A")],
    understoodIds: ["A"],
    unclear: [],
  });
});

test("a return of nothing is set apart, and holds back no stock", () => {
  const returned = { returnId: "R1", orderId: "A", lineId: "1", quantity: 1 };
  expect(
    storableReturns({ returns: [returned, { ...returned, returnId: "R2", quantity: 0 }] }),
  ).toMatchObject({
    returns: [returned],
    unclear: [{ id: "R2", offerIds: [] }],
  });
});
