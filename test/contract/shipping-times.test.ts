// G5: a shipment that is read late keeps its own time, so that a count made in between does not lose it twice.
import { amazon } from "@shelfsync/amazon";
import { bol } from "@shelfsync/bol";
import { ozon } from "@shelfsync/ozon";
import { yandexMarket } from "@shelfsync/yandex-market";

import { amazonShop } from "./support/amazon";
import { bolShop } from "./support/bol";
import { OrderBook } from "./support/order-book";
import { shopOn } from "./support/shop";
import { HOUR_MS } from "./support/time";

async function withMug(marketplace) {
  const shop = await shopOn(marketplace);
  await shop.list({ sku: "MUG", quantity: 100, priceMinor: 149_900 });
  return shop;
}

test.each([
  ["ozon", ozon, () => withMug("ozon"), "MUG"],
  ["yandex-market", yandexMarket, () => withMug("yandex-market"), "MUG"],
  ["bol", bol, bolShop, "OVEN"],
  ["amazon", amazon, amazonShop, "MUG"],
])("%s says by when an order had shipped", async (_name, client, open, sku) => {
  const shop = await open();
  const book = new OrderBook(client, shop);
  const order = await shop.buy(sku, 1, { placedAt: shop.ago(HOUR_MS) });
  await book.poll();
  shop.pass(HOUR_MS);
  await shop.act(order, "ship");
  const shippedMs = Number(shop.now());
  shop.pass(5 * HOUR_MS);
  await book.poll();
  const lateByMs = Number(book.orders.get(order.id)?.shippedBy) - shippedMs;
  expect(lateByMs).toBeGreaterThanOrEqual(0);
  expect(lateByMs).toBeLessThan(1000);
});
