import type { StockWrite } from "@shelfsync/ports";
import { yandexMarket } from "@shelfsync/yandex-market";

import { MINUTE_MS } from "./support/time";
import { configure, stockLane } from "./support/yandex-market";

const CONFIRMED = { status: "confirmed" };
const READ = "/offers/stocks";

/** MUG has shown 5 for a minute. */
async function selling(behaviour = {}) {
  const lane = await stockLane(behaviour);
  await lane.deliver(lane.write("MUG", 5));
  lane.shop.pass(MINUTE_MS);
  const change = (quantity: number): StockWrite => ({ ...lane.write("MUG", quantity), previousQuantity: 5 });
  return { ...lane, change };
}

test.each([
  [7, {}],
  [0, { zeroStockTypes: false }],
  [0, { zeroStockTypes: true, warehouseGroups: true }],
])("a write of %i with %j is pending, and is confirmed by the first read", async (quantity, behaviour) => {
  const { shop, change, send, follow } = await selling(behaviour);
  await shop.buy("MUG");
  expect(await send(change(quantity))).toMatchObject([{ status: "pending" }]);
  const { verdicts, waitedMs } = await follow(change(quantity));
  expect(verdicts).toEqual([CONFIRMED]);
  expect(waitedMs).toBeLessThanOrEqual(2000);
});

test("a write that takes minutes is confirmed when it shows, with few reads", async () => {
  const { shop, change, send, follow } = await selling();
  await configure(shop, { applyDelayMs: 3 * MINUTE_MS });
  await send(change(2));
  const { verdicts, waitedMs } = await follow(change(2));
  expect(verdicts).toEqual([CONFIRMED]);
  expect(waitedMs).toBeGreaterThanOrEqual(3 * MINUTE_MS);
  expect((await shop.calls(READ)).length).toBeLessThan(25);
});

test.each([0, 2, 9])("a write of %i that Yandex takes and drops ends as unknown", async (quantity) => {
  const { shop, change, deliver } = await selling();
  await shop.fault("ignore", { path: "/update" });
  expect(await deliver(change(quantity))).toMatchObject([{ status: "unknown", code: "not-applied" }]);
});

test.each([
  ["a fall", 3, false],
  ["a raise, which the sale takes back to the former figure", 6, false],
  ["a lost write", 9, true],
])("a sale before the read of %s frees the target in seconds, unconfirmed", async (_name, quantity, lost) => {
  const { shop, change, send, follow } = await selling();
  if (lost) await shop.fault("ignore", { path: "/update" });
  await send(change(quantity));
  await shop.buy("MUG");
  const { verdicts, waitedMs } = await follow(change(quantity));
  expect(verdicts).toMatchObject([{ status: "unknown", code: "moved-since" }]);
  expect(waitedMs).toBeLessThan(15_000);
});

test("a sale before a slow write does not end the wait for it", async () => {
  const { shop, change, deliver } = await selling();
  await shop.buy("MUG");
  shop.pass(5000);
  await configure(shop, { applyDelayMs: MINUTE_MS });
  expect(await deliver(change(2))).toEqual([CONFIRMED]);
});

test("a zero that overtakes a slow raise is judged by itself", async () => {
  const { shop, change, send, deliver } = await selling();
  await configure(shop, { applyDelayMs: MINUTE_MS });
  await send(change(9));
  expect(await deliver(change(0))).toEqual([CONFIRMED]);
  expect(await shop.shown("MUG")).toBe(0);
});

test("another process settles the ticket", async () => {
  const { shop, write, change, send } = await selling();
  await shop.fault("omit-item", { path: "/update", sku: "PAN" });
  const writes = [change(2), write("PAN", 2)];
  const [verdict] = await send(...writes);
  const { tickets } = yandexMarket.stockWriter({ ...shop.connection });
  expect(await tickets!.settle(verdict?.status === "pending" ? verdict.ticket : "", writes)).toEqual(
    new Map([[change(2).target, CONFIRMED]]),
  );
});

test("where Yandex has no stock record, the catalogue tells an unknown SKU from an offer with none on sale", async () => {
  const { shop, write, deliver } = await stockLane({ unknownOffers: "ignored" });
  await shop.fault("ignore", { path: "/update" });
  expect(
    await deliver(write("GONE", 1), write("GONE", 0, "north"), write("MUG", 1), write("PAN", 0)),
  ).toMatchObject([
    { status: "rejected", code: "offer-not-found" },
    { status: "rejected", code: "offer-not-found" },
    { status: "unknown", code: "not-applied" },
    { status: "confirmed", code: "no-stock-record" },
  ]);
});

test.each([
  ["an unreadable count", { offerId: "MUG", stocks: [{ type: "AVAILABLE", count: "many" }] }, null],
  ["no stocks", { offerId: "MUG" }, null],
  ["no id", { stocks: [] }, undefined],
])("a row with %s confirms no zero, and spoils no other row", async (_name, row, quantity) => {
  const { shop, write, change, send, follow, read } = await selling();
  const writes = [change(0), write("PAN", 0)];
  await send(...writes);
  const offers = [row, { offerId: "PAN", stocks: [] }];
  await shop.fault("status", { path: READ, status: 200, body: { status: "OK", result: { offers } } });
  expect(await read(...writes)).toEqual([quantity, 0]);
  expect((await follow(...writes)).verdicts).toMatchObject([{ status: "unknown" }, CONFIRMED]);
});

test("a warehouse's id of 19 digits goes back as it came", async () => {
  const { shop, write } = await stockLane();
  const location = "9223372036854775807";
  const bodies: string[] = [];
  const call: typeof shop.connection.call = async (request) => {
    const reply = await shop.connection.call(request);
    if (request.path.includes(READ)) bodies.push(JSON.stringify(request.body));
    return {
      ...reply,
      text: reply.text.replaceAll(`"id":${write("MUG", 1).location},`, `"id":${location},`),
    };
  };
  await shop.fault("status", { path: READ, status: 200, body: { status: "OK" } });
  const writer = yandexMarket.stockWriter({ ...shop.connection, call });
  const writes = [{ ...write("MUG", 1), location }];
  await writer.write(writes, call);
  await writer.tickets!.settle("read-back", writes);
  expect(bodies).toEqual(Array(2).fill(expect.stringContaining(`"partnerWarehouseId":${location},`)));
});
