// What every order feed promises, whichever marketplace it reads.
import type { HasOrders } from "@shelfsync/ports";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import { OrderBook } from "./order-book";
import { type Shop, shopOn } from "./shop";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./time";

export type Connect = (behaviour?: object) => Promise<{ shop: Shop; book: OrderBook }>;

/** A shop that sells MUG, and a book that has not read yet. */
export function connector(marketplace: "ozon" | "wildberries", client: HasOrders): Connect {
  return async (behaviour) => {
    const shop = await shopOn(marketplace, behaviour);
    await shop.list({ sku: "MUG", quantity: 100, priceMinor: 149_900 });
    return { shop, book: new OrderBook(client, shop) };
  };
}

/** `lateCancellers` are those whose cancellation still shows that the goods had left. */
export function orderCases(connect: Connect, lateCancellers: readonly string[]): void {
  test("a sale is found before the round claims to cover it, and nothing of the buyer is kept", async () => {
    const { shop, book } = await connect();
    await book.poll();
    const order = await shop.buy("MUG");
    const soldAt = shop.now();
    shop.pass(1);
    while (Number(book.coveredUntil) <= Number(soldAt)) await book.page();

    expect(book.orders.get(order.id)).toMatchObject({
      placedAt: expect.any(Date),
      location: shop.account.locations[0]?.id,
      status: "active",
      lines: [
        {
          offerId: shop.offerId("MUG"),
          openQuantity: 1,
          unitPrice: { amountMinor: 149_900, currency: "RUB" },
        },
      ],
    });
    expect(JSON.stringify(await shop.calls())).toContain(BUYER_MARKER);
    expect(JSON.stringify([...book.orders.values()])).not.toContain(BUYER_MARKER);
  });

  test.each([
    [["pack"], "active", 1, 0],
    [["ship"], "active", 0, 1],
    [["deliver"], "delivered", 0, 1],
    [["cancel"], "cancelled", 0, 0],
    [["pack", "cancel"], "cancelled", 0, 0],
    [["ship", "cancel"], "cancelled", 0, 1],
  ])(
    "after %j between two polls an order is %s, %i open and %i shipped",
    async (actions, status, open, shipped) => {
      for (const by of shipped > 0 ? lateCancellers : ["buyer", "seller"]) {
        const { shop, book } = await connect();
        const order = await shop.buy("MUG", 1, { placedAt: shop.ago(30 * MINUTE_MS) });
        await book.poll();
        for (const action of actions) await shop.act(order, action, action === "cancel" ? { by } : {});
        await book.poll();
        expect({ by, status: book.orders.get(order.id)?.status, ...book.units() }).toEqual({
          by,
          status,
          open,
          shipped,
        });
      }
    },
  );

  test("goods seen leaving stay shipped when the seller then cancels", async () => {
    const { shop, book } = await connect();
    const order = await shop.buy("MUG");
    await shop.act(order, "ship");
    await book.poll();
    await shop.act(order, "cancel", { by: "seller" });
    await book.poll(HOUR_MS);
    expect(book.orders.get(order.id)?.status).toBe("cancelled");
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("a shipped order is followed until the buyer has it", async () => {
    const { shop, book } = await connect();
    const order = await shop.buy("MUG");
    await shop.act(order, "ship");
    await book.poll();
    await book.poll(3 * DAY_MS);
    await shop.act(order, "deliver");
    await book.poll(HOUR_MS);
    expect(book.orders.get(order.id)?.status).toBe("delivered");
  });

  test("a first connection finds open orders of any age before it claims coverage", async () => {
    const { shop, book } = await connect();
    for (const days of [1, 45, 200, 800]) await shop.buy("MUG", 1, { placedAt: shop.ago(days * DAY_MS) });
    await shop.act(await shop.buy("MUG", 1, { placedAt: shop.ago(85 * DAY_MS) }), "pack");
    while (!book.coveredUntil) await book.page();
    expect(book.units()).toEqual({ open: 5, shipped: 0 });
  });

  test("an outage of months is caught up, across an empty month", async () => {
    const { shop, book } = await connect();
    const before = await shop.buy("MUG");
    await book.poll();
    shop.pass(DAY_MS);
    await shop.act(before, "cancel");
    await shop.act(await shop.buy("MUG", 2), "deliver");
    shop.pass(70 * DAY_MS);
    await shop.act(await shop.buy("MUG", 4), "cancel");
    await shop.buy("MUG", 8);
    book.restart();
    await book.poll(5 * DAY_MS);
    expect(book.units()).toEqual({ open: 8, shipped: 2 });
    expect(book.orders.get(before.id)?.status).toBe("cancelled");
  });

  test.each([false, true])(
    "a crash in mid-reading loses nothing, days later (shortPages %s)",
    async (shortPages) => {
      const { shop, book } = await connect({ shortPages });
      await book.poll();
      const coveredBefore = book.coveredUntil;
      const orders = await shop.buyMany("MUG", 2500);
      await shop.actOnAll(orders, "pack");
      shop.pass(10_000);
      while (book.orders.size === 0) await book.page();
      expect(book.coveredUntil).toEqual(coveredBefore);

      shop.pass(DAY_MS);
      await shop.buy("MUG");
      book.restart();
      await book.poll(3 * DAY_MS);
      expect(book.units()).toEqual({ open: 2501, shipped: 0 });
    },
  );

  test("a quiet poll returns none of thousands of open orders, and their shipping comes in pages", async () => {
    const { shop, book } = await connect();
    const orders = await shop.buyMany("MUG", 2500, { placedAt: shop.ago(2 * DAY_MS) });
    await book.poll();
    expect((await book.poll()).flatMap((page) => page.orders)).toEqual([]);
    await shop.actOnAll(orders, "ship");
    await book.poll();
    expect(book.units()).toEqual({ open: 0, shipped: 2500 });
  });

  test("an order that is listed half a minute late is found by the next round", async () => {
    const { shop, book } = await connect({ orderDelayMs: 30_000 });
    await book.poll();
    await shop.buy("MUG");
    await book.poll(25_000);
    expect(book.units().open).toBe(0);
    await book.poll();
    expect(book.units().open).toBe(1);
  });

  test("an order that is listed hours late, and already shipped, is swept up", async () => {
    const { shop, book } = await connect();
    await book.poll();
    const longAgo = shop.ago(3 * HOUR_MS);
    await shop.act(await shop.buy("MUG", 1, { placedAt: longAgo }), "ship", { at: longAgo });
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("an unreadable reply covers nothing and skips nothing", async () => {
    const { shop, book } = await connect();
    await book.poll();
    const coveredBefore = book.coveredUntil;
    await shop.buy("MUG");
    await shop.fault("garbage", { count: 1 });
    await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
    expect(book.coveredUntil).toEqual(coveredBefore);
    await book.poll(10 * MINUTE_MS);
    expect(book.units().open).toBe(1);
  });

  test("a return names its order's line, and keeps its id when read again or after an outage", async () => {
    const { shop, book } = await connect();
    const order = await shop.buy("MUG");
    await shop.act(order, "deliver");
    await book.poll();
    expect(await book.returns()).toEqual([]);
    shop.pass(DAY_MS);
    await shop.act(order, "return");
    shop.pass(70 * DAY_MS);

    const returns = [...(await book.returns()), ...(await book.returns())];
    const lineId = book.orders.get(order.id)?.lines[0]?.lineId;
    expect(returns[0]).toMatchObject({ orderId: order.id, lineId, quantity: 1 });
    expect(new Set(returns.map((item) => item.returnId)).size).toBe(1);
  });
}
