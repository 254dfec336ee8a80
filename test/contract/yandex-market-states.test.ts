import { readFileSync } from "node:fs";

import { yandexMarket } from "@shelfsync/yandex-market";

import { STATES } from "../../libs/marketplaces/yandex-market/src/states";
import { testWithSpecs } from "./specs";
import { OrderBook } from "./support/order-book";
import { type Shop, shopOn } from "./support/shop";
import { DAY_MS } from "./support/time";

async function connect(behaviour = {}) {
  const shop = await shopOn("yandex-market", behaviour);
  await shop.list({ sku: "MUG", quantity: 100 });
  const reread = (items: Parameters<ReturnType<typeof yandexMarket.orderFeed>["reread"]>[0]) =>
    yandexMarket.orderFeed(shop.connection).reread(items, { now: shop.now(), activeOrders: async () => [] });
  return { shop, book: new OrderBook(yandexMarket, shop), reread };
}

const replyOnce = (shop: Shop, path: string, body: unknown) =>
  shop.fault("status", { path, status: 200, count: 1, body });

testWithSpecs.each([
  ["status", "OrderStatusType"],
  ["substatus", "OrderSubstatusType"],
  ["unit", "OrderItemUnitStatusType"],
  ["returnShipment", "ReturnShipmentStatusType"],
  ["refund", "RefundStatusType"],
] as const)("the table of %s has every value of %s, and no other", (name, schema) => {
  const path = `${process.env.SHELFSYNC_SHARED_DIR}/specs/yandex-market.openapi.json`;
  const { components } = JSON.parse(readFileSync(path, "utf8"));
  expect([...STATES[name].keys()].sort()).toEqual(components.schemas[schema].enum.sort());
});

test.each([
  ["USER_REFUSED_DELIVERY", ["may-have-left"]],
  ["DELIVERY_SERVICE_FAILED", ["may-have-left"]],
  ["CUSTOMS_FAILED_MARKET", []],
])(
  "goods shipped and cancelled as %s between two polls stay sold, and give %j",
  async (cancelReason, codes) => {
    const { shop, book, reread } = await connect({ cancelReason, itemStatuses: "absent" });
    const order = await shop.buy("MUG", 2);
    await book.poll();
    await shop.act(order, "ship");
    await shop.act(order, "cancel");
    const unclear = (await book.poll()).flatMap((page) => page.unclear ?? []);
    expect(book.units()).toEqual({ open: 0, shipped: 2 });
    expect(unclear.map(({ code }) => code)).toEqual(codes);
    expect((await reread(unclear)).unclear).toHaveLength(codes.length);
    shop.pass(8 * DAY_MS);
    expect((await reread(unclear)).unclear).toEqual([]);
  },
);

test("such a reason before the day of shipment frees the units", async () => {
  const { shop, book } = await connect({ cancelReason: "USER_REFUSED_DELIVERY", itemStatuses: "absent" });
  await shop.act(await shop.buy("MUG", 2), "cancel");
  expect((await book.poll(0)).flatMap((page) => page.unclear ?? [])).toEqual([]);
  expect([...book.orders.values()]).toMatchObject([{ status: "cancelled", lines: [{ shippedQuantity: 0 }] }]);
});

test("odd orders spoil only themselves, and are read again under their own dates", async () => {
  const { shop, book, reread } = await connect();
  await book.poll();
  const real = await shop.buy("MUG", 2);
  const fby = await shop.control<{ id: string }>("POST", "accounts/shop/actions/foreign-order", {
    kind: "FBY",
    sku: "MUG",
  });
  const items = [{ offerId: "MUG", count: 1 }];
  await replyOnce(shop, "/orders", {
    orders: [
      { orderId: 1, status: "PROCESSING", items },
      { orderId: 2, status: "CANCELLED", substatus: "A_REASON_OF_TOMORROW", items },
      { orderId: 3, fake: true, status: "PROCESSING", items },
      { orderId: 4, programType: "FBY", items: [] },
      { orderId: real.id, status: "PROCESSING", items: [...items, { offerId: "PAN" }] },
      { orderId: fby.id },
      { items },
    ],
  });
  shop.pass(10_000);
  const { coveredUntil, unclear = [] } = await book.page();
  expect(coveredUntil).toEqual(shop.now());
  expect([...book.orders.keys()]).toEqual(["1", "2"]);
  expect(book.units()).toEqual({ open: 2, shipped: 0 });
  expect(unclear).toMatchObject([
    { id: "2", code: "unknown-state", message: expect.stringContaining("A_REASON_OF_TOMORROW") },
    { id: real.id, code: "unreadable", offerIds: ["MUG", "PAN"] },
    { id: fby.id, code: "unreadable", offerIds: "any" },
    { code: "unreadable", offerIds: ["MUG"] },
  ]);

  shop.pass(60 * DAY_MS);
  expect(await reread(unclear)).toMatchObject({
    orders: [{ orderId: real.id, lines: [{ openQuantity: 2 }] }],
    unclear: [],
    settledIds: [fby.id],
  });
});

test("an error inside a 200 is no empty list", async () => {
  const { shop, book } = await connect();
  await replyOnce(shop, "/orders", { status: "ERROR", errors: [{ code: "INTERNAL_ERROR" }] });
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown", code: "INTERNAL_ERROR" });
  expect(book.coveredUntil).toBeUndefined();
});

test("odd returns spoil only themselves", async () => {
  const { shop } = await connect();
  const row = { orderId: 1, items: [{ shopSku: "MUG", count: 1 }] };
  const returns = [
    { ...row, id: 1 },
    { ...row, id: 2, shipmentStatus: "LOST" },
    { ...row, id: 3, shipmentStatus: "A_STATUS_OF_TOMORROW" },
    { id: 4, items: [] },
  ];
  await replyOnce(shop, "/returns", { status: "OK", result: { returns } });
  expect(
    await yandexMarket.returnFeed(shop.connection).read({ cursor: null, now: shop.now() }),
  ).toMatchObject({
    returns: [{ returnId: "1/MUG" }],
    settledIds: ["1", "2"],
    unclear: [
      { id: "3", code: "unknown-state" },
      { id: "4", code: "unreadable" },
    ],
  });
});
