import { lockOrderBook, saveClarity, saveOrderPlan } from "@shelfsync/catalog";
import { planOrders } from "@shelfsync/domain";
import { unknownState } from "@shelfsync/ports";

import { api } from "../support/api";
import { shelfsync } from "../support/priced-shop";
import { database, emptyShop } from "../support/shop";

test("a person ends an order that the marketplace left in a state that we do not know", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 10 });
  await shop.connect(await shop.addChannel("ozon", [{ sku: "MUG" }], { speed: 50 }));
  const key = { tenantId: shop.id, account: shop.ozon.name };
  const orders = [1, 2, 4].map((openQuantity) => ({
    ...{ orderId: `of-${openQuantity}`, placedAt: new Date(), location: shop.ozon.locations[0].id },
    ...{ status: "active", vendorStatus: "vanished" },
    lines: [{ lineId: "1", offerId: "MUG", openQuantity, shippedQuantity: 0 }],
  }));
  await database.transaction(async (sql) => {
    await saveOrderPlan(
      sql,
      key,
      planOrders(await lockOrderBook(sql, key, orders, new Date(0)), orders, new Date()),
    );
    const unclear = orders.map(({ orderId }) => unknownState(orderId, "vanished"));
    await saveClarity(sql, key, "order", { unclear, understoodIds: [] });
  });
  const dismiss = (...args) => shelfsync(shop, "order", "dismiss", ...args, "--account", key.account);

  await dismiss("of-1");
  expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 7 });
  await dismiss("of-2", "--units", "never-left");
  expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 5 });
  await dismiss("of-4", "--units", "left");
  expect(await shop.level("MUG")).toEqual({ onHand: 6, reserved: 1 });

  const again = { items: [{ account: key.account, id: "of-4", units: "left" }] };
  expect((await api("POST", `/tenants/${shop.id}/orders/dismiss`, again)).verdicts).toMatchObject([
    { code: "nothing-reserved" },
  ]);
  expect(await shop.level("MUG")).toEqual({ onHand: 6, reserved: 1 });
  expect(await shop.sql("SELECT FROM api.inbox WHERE tenant_id = $1 AND cause = 'unclear-order'")).toEqual(
    [],
  );
});
