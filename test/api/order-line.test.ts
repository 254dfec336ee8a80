import { randomUUID } from "node:crypto";

import { openDatabase, takeOrderTurn } from "@shelfsync/catalog";
import { systemClock } from "@shelfsync/runtime";
import { takePartitions } from "@shelfsync/workers";

import { orderReader } from "../../services/order-ingest/src/poll-orders";
import { stackEnvironment, waitFor } from "../stack";
import { quietShelf } from "../support/quiet-shelf";
import { database } from "../support/shop";

test("G8: polls that wait for their seller's turn leave the connections to other sellers", async () => {
  const [busy, bystander] = [await quietShelf({ MUG: 9 }), await quietShelf({ MUG: 9 })];
  const [fence] = await takePartitions(database, randomUUID(), randomUUID(), [0]);
  const pool = openDatabase("test", { ...stackEnvironment(), SHELFSYNC_DATABASE_POOL_SIZE: "2" });
  let pagesRead = 0;
  function poll(shop, orderId) {
    const lines = [{ lineId: "1", offerId: "MUG", openQuantity: 1, shippedQuantity: 0 }];
    const order = {
      orderId,
      location: "here",
      status: "active",
      vendorStatus: "",
      placedAt: new Date(),
      lines,
    };
    const feed = { read: async () => (pagesRead++, { orders: [order], cursor: null, more: false }) };
    const account = { tenantId: shop.id, account: "shop", marketplace: "ozon", speed: 1 };
    const { signal } = new AbortController();
    const context = { database: pool, account, fence, clock: systemClock, log: { debug() {} }, signal };
    return orderReader(context, feed, undefined).poll(() => false);
  }

  try {
    let waiting;
    await database.transaction(async (sql) => {
      await takeOrderTurn(sql, busy.id);
      waiting = Promise.all(["1", "2", "3"].map((orderId) => poll(busy, orderId)));
      await waitFor(() => expect(pagesRead).toBe(3));
      await poll(bystander, "1");
      expect([await busy.level("MUG"), await bystander.level("MUG")]).toMatchObject([
        { reserved: 0 },
        { reserved: 1 },
      ]);
    });
    await waiting;
    expect(await busy.level("MUG")).toEqual({ onHand: 9, reserved: 3 });
  } finally {
    await pool.close();
  }
});
