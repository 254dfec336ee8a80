import { ozon } from "@shelfsync/ozon";
import type { OrderPage } from "@shelfsync/ports";

import { connector, orderCases } from "./support/order-cases";
import { DAY_MS, MINUTE_MS } from "./support/time";

const connect = connector("ozon", ozon);
const mugs = (quantity: number) => ({ lines: [{ sku: "MUG", quantity }] });
const unclearIn = (pages: OrderPage[]) => pages.flatMap((page) => page.unclear ?? []);

orderCases(connect, ["buyer", "seller"]);

test("a quiet poll costs two requests", async () => {
  const { shop, book } = await connect();
  await book.poll();
  const before = (await shop.calls()).length;
  await book.poll();
  expect((await shop.calls()).length - before).toBe(2);
});

describe.each([true, false])(
  "when losing units moves the status date: %s",
  (partialCancelMovesStatusDate) => {
    test.each(["keep-parent", "cancel-parent"])(
      "a split (%s) never frees or doubles a unit",
      async (split) => {
        const { shop, book } = await connect({ split, partialCancelMovesStatusDate });
        const order = await shop.buy("MUG", 5, { placedAt: shop.ago(DAY_MS) });
        await book.poll();
        const { parts } = await shop.act(order, "split", mugs(2));
        await book.poll();
        expect(new Set(book.heldAfterPage)).toEqual(new Set([5]));
        expect(book.orders.get(order.id)?.status).toBe(split === "keep-parent" ? "active" : "split");
        expect(book.orders.get(parts.at(-1)!.id)?.parentOrderId).toBe(order.id);

        await shop.act(order, "ship");
        await book.poll();
        expect(book.units()).toEqual({ open: 0, shipped: 5 });
      },
    );

    test.each(["shrink", "split"])(
      "a partial cancellation (%s) frees only its units",
      async (partialCancel) => {
        const { shop, book } = await connect({ partialCancel, partialCancelMovesStatusDate });
        const order = await shop.buy("MUG", 5, { placedAt: shop.ago(DAY_MS) });
        await book.poll();
        await shop.act(order, "cancel", mugs(2));
        await book.poll(MINUTE_MS);
        expect(book.units()).toEqual({ open: 3, shipped: 0 });
        expect(Math.min(...book.heldAfterPage)).toBe(3);
      },
    );
  },
);

test.each(["keep-parent", "cancel-parent"])("a split (%s) holds with its ends pages apart", async (split) => {
  const { shop, book } = await connect({ split });
  const order = await shop.buy("MUG", 5, { placedAt: shop.ago(2 * DAY_MS) });
  const others = await shop.buyMany("MUG", 1500, { placedAt: shop.ago(DAY_MS) });
  await book.poll();
  book.heldAfterPage.length = 0;
  await shop.actOnAll(others, "pack");
  await shop.act(order, "split", mugs(2));
  await book.poll();
  expect(new Set(book.heldAfterPage)).toEqual(new Set([1505]));
});

test("an order placed and split twice between rounds is counted once", async () => {
  const { shop, book } = await connect({ split: "cancel-parent" });
  await book.poll();
  const order = await shop.buy("MUG", 9);
  await shop.act(order, "split", mugs(4));
  await shop.act(order, "split", mugs(1));
  await book.poll();
  expect(book.units()).toEqual({ open: 9, shipped: 0 });
});

test("a posting too old for the list is still followed, and that failing stops no new order", async () => {
  const { shop, book } = await connect();
  const order = await shop.buy("MUG", 1, { placedAt: shop.ago(500 * DAY_MS) });
  await book.poll();
  await shop.act(order, "cancel");
  await shop.fault("status", { path: "/v3/posting/fbs/get", status: 500 });
  await expect(book.poll(MINUTE_MS)).rejects.toMatchObject({ kind: "unknown" });
  await shop.buy("MUG", 2);
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
  expect(book.units().open).toBe(3);

  await shop.clearFaults();
  await book.poll();
  expect(book.units().open).toBe(2);
});

test("a page cursor that Ozon no longer takes starts its search again", async () => {
  const { shop, book } = await connect();
  await book.poll();
  await shop.buyMany("MUG", 1500);
  await book.page();
  await shop.fault("status", { status: 400, count: 1, body: { code: 3, message: "invalid cursor" } });
  await book.poll();
  expect(book.units().open).toBe(1500);
});

test.each(["cancelled_from_split", "cancelled_from_split_pending"])(
  "a parent that is %s gives its units to its children",
  async (splitStatus) => {
    const { shop, book } = await connect({ split: "cancel-parent", splitStatus, largeIds: true });
    const order = await shop.buy("MUG", 5);
    await book.poll();
    await shop.act(order, "split", mugs(2));
    expect(unclearIn(await book.poll())).toEqual([]);
    expect(new Set(book.heldAfterPage)).toEqual(new Set([5]));
    expect(book.orders.get(order.id)?.status).toBe("split");
  },
);

test("an unknown status keeps its units and goes to a person, until a later try knows it", async () => {
  const { shop, book } = await connect();
  const order = await shop.buy("MUG", 2);
  const setStatus = (status: string) =>
    shop.control("POST", "accounts/shop/actions/set-posting-status", { posting: order.id, status });
  await setStatus("teleported");
  const unclear = unclearIn(await book.poll());
  expect(unclear).toMatchObject([{ id: order.id, code: "unknown-state", offerIds: [] }]);
  expect(book.units()).toEqual({ open: 2, shipped: 0 });

  const reread = () =>
    ozon
      .orderFeed(shop.connection)
      .reread(unclear, { now: shop.now(), activeOrders: async () => [...book.orders.values()] });
  expect((await reread()).unclear).toEqual(unclear);
  await setStatus("awaiting_verification");
  expect(await reread()).toMatchObject({ orders: [{ orderId: order.id }], unclear: [] });
});

test("odd postings spoil no other, name what they may have sold, and are read again", async () => {
  const { shop, book } = await connect();
  await book.poll();
  const longAgo = { placedAt: shop.ago(DAY_MS) };
  const [uncounted, unnumbered] = [await shop.buy("MUG", 2, longAgo), await shop.buy("MUG", 3, longAgo)];
  const sound = {
    status: "awaiting_packaging",
    delivery_method: { warehouse_id: 1 },
    products: [{ offer_id: "MUG", quantity: 1 }],
  };
  const postings = [
    { ...sound, posting_number: uncounted.id, products: [{ offer_id: "MUG" }] },
    { ...sound, order_number: unnumbered.id.replace(/-1$/, "") },
    { ...sound, posting_number: "1-1-1" },
  ];
  await shop.fault("status", { status: 200, count: 1, body: { postings } });
  const pages = await book.poll();
  expect([...book.orders.keys()]).toEqual(["1-1-1"]);
  expect(pages[0]?.coveredUntil).toBeDefined();
  const unclear = unclearIn(pages);
  expect(unclear).toMatchObject([{ offerIds: ["MUG"] }, { id: uncounted.id, offerIds: ["MUG"] }]);

  const again = await ozon
    .orderFeed(shop.connection)
    .reread(unclear, { now: shop.now(), activeOrders: async () => [] });
  expect(again).toMatchObject({
    orders: [{ orderId: unnumbered.id }, { orderId: uncounted.id }],
    unclear: [],
    settledIds: [unclear[0]?.id],
  });
});

test("checking a shipped posting frees no unreadable line of its open sibling", async () => {
  const { shop, book } = await connect();
  await book.poll();
  const posting = (posting_number: string, status: string, ...products: object[]) => ({
    posting_number,
    status,
    delivery_method: { warehouse_id: 1 },
    products: [{ offer_id: "MUG", quantity: 1 }, ...products],
  });
  const answer = (pan: object) => ({
    postings: [posting("1-1-1", "delivering"), posting("1-1-2", "awaiting_packaging", pan)],
  });
  await shop.fault("status", { status: 200, count: 1, body: answer({ offer_id: "PAN", quantity: 2 }) });
  await book.poll();
  expect(book.units()).toEqual({ open: 3, shipped: 1 });

  await shop.fault("status", { path: "/list", status: 200, body: answer({ offer_id: "PAN" }) });
  await book.poll(DAY_MS);
  expect(book.units()).toEqual({ open: 3, shipped: 1 });
});

test("a page inside `result` is read, an empty reply is no orders, and an error under a 200 covers nothing", async () => {
  const { shop, book } = await connect();
  await book.poll();
  const answer = (body: unknown) => shop.fault("status", { status: 200, count: 1, body });
  const posting = {
    posting_number: "1-1-1",
    status: "awaiting_packaging",
    delivery_method: { warehouse_id: 1 },
    products: [{ offer_id: "MUG", quantity: 1 }],
  };
  await answer({ result: { postings: [posting], has_next: false } });
  await answer({});
  await book.poll();
  expect(book.units().open).toBe(1);
  await answer({ code: 13, message: "Internal error" });
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown", code: "13" });
});
