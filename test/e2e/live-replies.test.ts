// What live marketplaces do and tidy ones would not, through the whole stack.
import { waitFor } from "../stack";
import { api } from "../support/api";
import { charges, holds, pricedShop, pricesOn, shelfsync } from "../support/priced-shop";
import { sandbox } from "../support/sandbox";
import { liveChannel } from "../support/shop";

const inboxHas = (shop, items) =>
  shop.has("SELECT cause, code FROM api.inbox WHERE tenant_id = $1 ORDER BY cause, ref", items);

/** The next poll of Wildberries' new tasks gives these instead. */
const listOnce = (channel, orders) =>
  channel.fault("status", { path: "/api/v3/orders/new", status: 200, body: { orders }, count: 1 });

test.concurrent(
  "G4: an order that cannot be read holds raises until it is dismissed, and stops nothing else",
  async () => {
    const { shop, channel } = await liveChannel("wildberries", { MUG: 10, JUG: 10, PAN: 10 });
    await listOnce(channel, [{ article: "no id, and no size" }]);
    await inboxHas(shop, [{ cause: "unclear-order", code: "unreadable" }]);

    await shop.setStock({ MUG: 20, JUG: 0 });
    await channel.buy("PAN", 2);
    await shop.holds("PAN", { onHand: 10, reserved: 2 });
    await channel.shows({ JUG: 0 });
    await shop.ledgerHas(channel, "MUG", { value: 20 });
    await shop.polled(channel);
    await shop.polled(channel);
    expect(await channel.written("MUG")).toEqual([10]);
    expect(await shelfsync(shop, "explain", "MUG")).toContain("An order that cannot be read");

    const [{ id }] = await shop.sql("SELECT id FROM catalog.unclear_items WHERE tenant_id = $1");
    await shelfsync(shop, "order", "dismiss", id, "--account", channel.name);
    await shop.shows({ MUG: 20, JUG: 0, PAN: 8 });
    await inboxHas(shop, []);
    const again = { items: [{ account: channel.name, id: "7" }] };
    expect((await api("POST", `/tenants/${shop.id}/orders/dismiss`, again)).verdicts).toMatchObject([
      { code: "not-found" },
    ]);
  },
);

test.concurrent(
  "an order in a state that we do not know stays reserved, and in the inbox until it moves on",
  async () => {
    const { shop, channel } = await liveChannel("wildberries", { MUG: 10 });
    const order = await channel.buy("MUG", 1);
    await shop.holds("MUG", { onHand: 10, reserved: 1 });
    const orders = [{ id: Number(order.id), supplierStatus: "teleported", wbStatus: "beamed_up" }];
    await channel.fault("status", { path: "/orders/status", status: 200, body: { orders } });
    await inboxHas(shop, [{ cause: "unclear-order", code: "unknown-state" }]);
    await shop.setStock({ MUG: 20 });
    await shop.shows({ MUG: 19 });

    await channel.heal();
    await inboxHas(shop, []);
    expect(await shop.level("MUG")).toEqual({ onHand: 20, reserved: 1 });
  },
);

test.concurrent("an unreadable stock count reaches the inbox, and is not taken for a zero", async () => {
  const { shop, channel } = await liveChannel("wildberries", { MUG: 10 });
  const { chrtId } = (await channel.offer("MUG")).ids;
  const body = { stocks: [{ chrtId, amount: "many" }] };
  await channel.fault("status", { path: "/api/v3/stocks", method: "POST", status: 200, body });
  await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");
  await inboxHas(shop, [{ cause: "unreadable-reply", code: "" }]);
  await shop.ledgerHas(channel, "MUG", { observed_at: expect.anything(), observed_value: null, repairs: 0 });
});

test.concurrent(
  "G10: a write that stays deferred reaches the inbox with the vendor's code, and is still retried",
  async () => {
    const { shop, channel } = await liveChannel("wildberries", { MUG: 10 });
    const body = [{ code: "StoreIsProcessing", message: "The warehouse is being updated" }];
    await channel.fault("status", { ...channel.stockWrites, status: 409, body });
    await shop.setStock({ MUG: 0 });
    await shop.ledgerHas(channel, "MUG", { status: "deferred", overdue_at: expect.anything() });
    await inboxHas(shop, []);

    await shop.sql(
      "UPDATE delivery.ledger SET overdue_at = now() WHERE tenant_id = $1 AND overdue_at IS NOT NULL",
    );
    await inboxHas(shop, [{ cause: "stock-failing", code: "StoreIsProcessing" }]);
    await channel.heal();
    await shop.shows({ MUG: 0 });
    await waitFor(async () => expect(await shop.ledger(channel, "MUG")).toMatchObject({ overdue_at: null }));
    await inboxHas(shop, []);
  },
);

/** Each starts a promotion that sells OVEN at 700, and gives a way to end it. */
const PROMOTIONS = {
  async ozon(channel) {
    await channel.edit("OVEN", { promotion: { title: "Winter", priceMinor: 700_00 } });
    return () => channel.edit("OVEN", { promotion: null });
  },
  async wildberries(channel) {
    const act = (action, body) => sandbox("POST", `accounts/${channel.name}/actions/${action}`, body);
    const { id } = await act("start-promotion", { name: "Winter", skus: ["OVEN"], discountPercent: 30 });
    return () => act("end-promotion", { id });
  },
};

test.concurrent.each(Object.keys(PROMOTIONS))(
  "a promotion of %s is left alone, reported under the floor, and repaired when it ends",
  async (marketplace) => {
    const shop = await pricedShop({ OVEN: 1000, PAN: 1000 }, { marketplaces: [marketplace] });
    const channel = shop[marketplace];
    await shop.sql("UPDATE catalog.products SET cost_minor = 75000 WHERE tenant_id = $1");
    const end = await PROMOTIONS[marketplace](channel);
    await channel.edit("PAN", { priceMinor: 800_00 });
    await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");

    await shop.has("SELECT cause, sku, at_risk_minor FROM api.inbox WHERE tenant_id = $1", [
      { cause: "promotion-under-floor", sku: "OVEN", at_risk_minor: 10 * 50_00 },
    ]);
    await charges(shop, { OVEN: 700, PAN: 1000 });
    expect(await shop.ledger(channel, "OVEN", "price")).toMatchObject({ repairs: 0 });

    await end();
    await charges(shop, { OVEN: 1000 });
    await inboxHas(shop, []);
  },
);

test.concurrent(
  "going live waits for the marketplace's promotion, unless someone approves the price",
  async () => {
    const shop = await pricedShop({ OVEN: 1000 }, { marketplaces: ["ozon"], goLive: false });
    await PROMOTIONS.ozon(shop.ozon);
    await shop.setAccounts("price_mode = 'live'");
    await holds(shop, ["OVEN marketplace-promotion"]);
    expect(await pricesOn(shop.ozon)).toEqual({ OVEN: 700 });
    await shelfsync(shop, "approve", "--sku", "OVEN");
    await charges(shop, { OVEN: 1000 });
  },
);
