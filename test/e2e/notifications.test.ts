import { api } from "../support/api";
import { liveShop } from "../support/shop";

test("a push brings an order in, and its sell-out reaches the other marketplace, with no poll to find it", async () => {
  const shop = await liveShop({ MUG: 1 }, { marketplaces: ["bol", "ozon"] });
  await api("POST", `/tenants/${shop.id}/accounts/${shop.bol.name}/notifications`);
  // An idle account reads only the list. This poll hangs, and no other starts meanwhile.
  await shop.bol.caught(await shop.bol.fault("hold", { ...shop.bol.orderReads, count: 1 }));

  const order = await shop.bol.buy("MUG", 1);
  await shop.holds("MUG", { onHand: 1, reserved: 1 });
  expect(
    await shop.sql(
      `SELECT o.order_id AS id, f.covered_until < $2 AS "isAheadOfPolls"
       FROM catalog.orders o JOIN catalog.order_feeds f USING (tenant_id, account) WHERE tenant_id = $1`,
      order.placedAt,
    ),
  ).toEqual([{ id: order.id, isAheadOfPolls: true }]);
  await shop.ozon.shows({ MUG: 0 });
  await shop.bol.release();
});
