import type { OrderAction, TermsByAction } from "@shelfsync/domain";
import { yandexMarket } from "@shelfsync/yandex-market";

import { carryOut, orderWrites } from "./fulfil";
import { type SandboxOrder, shopOn } from "./shop";

export type Desk = Awaited<ReturnType<typeof packingDesk>>;

/** A business that sells MUG and PAN. Yandex delivers from "main", and the seller from "own". */
export async function packingDesk(behaviour = {}) {
  const shop = await shopOn("yandex-market", { sellerDeliversFrom: ["own"], ...behaviour }, ["main", "own"]);
  await shop.list({ sku: "MUG", quantity: 100 }, { sku: "PAN", quantity: 100 });
  const open = () => yandexMarket.fulfilment(shop.connection);
  const feed = yandexMarket.orderFeed(shop.connection);
  const read = async ({ id }: SandboxOrder) =>
    (await feed.lookUp!([id], { now: shop.now(), activeOrders: async () => [] }))[0]!;

  return {
    shop,
    open,
    read,
    fbs: (extra = {}) => shop.buy("MUG", 2, extra),
    dbs: (extra = {}) => shop.buy("MUG", 2, { location: "own", ...extra }),
    ask: async <Action extends OrderAction>(
      action: Action,
      order: SandboxOrder,
      terms: Omit<TermsByAction[Action], "orderId"> | object = {},
    ) =>
      carryOut(shop, open, action, { orderId: order.id, ...terms } as TermsByAction[Action], {
        stored: await read(order),
      }),
    handOver: (terms = {}) => carryOut(shop, open, "hand-over", terms),
    applied: async () =>
      (await orderWrites(shop))
        .filter(({ outcome }) => outcome === "applied")
        .map(({ step, shippedUnits }) => (shippedUnits ? `${step} ${shippedUnits}` : step)),
  };
}
