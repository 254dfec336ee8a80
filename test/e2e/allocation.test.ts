import { waitFor } from "../stack";
import { api } from "../support/api";
import { emptyShop, FAST, liveShop } from "../support/shop";

const THREE = ["ozon", "wildberries", "yandex-market"];

/** Its marketplaces act on a write a third of a second late. */
async function splittingShop(stock, options = {}) {
  const shop = await liveShop(stock, { marketplaces: THREE, speed: 200, applyDelayMs: 300, ...options });
  await shop.setAccounts("settle_time = '2 s'");
  await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "split", splitSafety: 50 });
  return shop;
}

const shownOf = (shop, sku) => Promise.all(shop.channels.map((channel) => channel.shown(sku)));
const showsShares = (shop, sku, shares) =>
  waitFor(async () => {
    expect((await shownOf(shop, sku)).toSorted()).toEqual(shares);
    expect(
      await shop.sql(
        "SELECT FROM catalog.stock_shares WHERE (tenant_id, sku, settled) = ($1, $2, true)",
        sku,
      ),
    ).toHaveLength(3);
  }, 60_000);
const holderOf = async (shop, sku) => shop.channels[(await shownOf(shop, sku)).findIndex(Boolean)];

test.concurrent("buyers race for one unit on three marketplaces, and exactly one gets it", async () => {
  const shop = await splittingShop({ LAST: 1, PLENTY: 50 });
  await showsShares(shop, "LAST", [0, 0, 1]);
  await shop.shows({ PLENTY: 50 });
  const tries = await Promise.allSettled(
    [...shop.channels, ...shop.channels].map((channel) => channel.buy("LAST", 1)),
  );
  expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  await shop.holds("LAST", { onHand: 1, reserved: 1 });
  await shop.shows({ LAST: 0 });

  await shop.setStock({ LAST: 30 });
  await shop.shows({ LAST: 29 });
});

test.concurrent(
  "a unit leaves a paused listing only after its zero is confirmed and has had its delay",
  async () => {
    const shop = await splittingShop({ LAST: 1, SENTINEL: 50 });
    await showsShares(shop, "LAST", [0, 0, 1]);
    const giver = await holderOf(shop, "LAST");
    const others = shop.channels.filter((channel) => channel !== giver);
    await api("POST", "/controls", { action: "stop", tenant: shop.id, account: giver.name });
    await api("PATCH", `/tenants/${shop.id}/listings`, {
      items: [{ account: giver.name, offerId: (await shop.ledger(giver, "LAST")).offer_id, paused: true }],
    });
    await shop.ledgerHas(giver, "LAST", { value: 0, dirty: true });
    // The bridge has looked again after a whole delay, and still counts the unit.
    const { version } = await shop.ledger(giver, "LAST");
    await waitFor(async () =>
      expect((await shop.ledger(giver, "LAST")).version).toBeGreaterThan(version + 2e6),
    );
    expect((await api("GET", `/tenants/${shop.id}/explain?sku=LAST`)).targets).toContainEqual(
      expect.objectContaining({
        account: others[0].name,
        value: 0,
        steps: expect.arrayContaining([
          { rule: expect.stringContaining(`${giver.name} may still show 1`), result: "0" },
        ]),
      }),
    );

    await api("POST", "/controls/lift", { tenant: shop.id, account: giver.name });
    await waitFor(async () => expect(others).toContain(await holderOf(shop, "LAST")), 60_000);
    const taker = await holderOf(shop, "LAST");
    expect(
      (await shop.ledger(taker, "LAST")).sent_at - (await shop.ledger(giver, "LAST")).confirmed_at,
    ).toBeGreaterThanOrEqual(2000);
  },
);

test.concurrent(
  "a share runs down with no write and no repair, and mirroring comes back when asked",
  async () => {
    const shop = await splittingShop({ FEW: 6 }, { marketplaces: ["ozon", "wildberries", "bol"] });
    await api("PATCH", `/tenants/${shop.id}`, { splitSafety: 100 });
    await showsShares(shop, "FEW", [2, 2, 2]);
    const [{ id }] = await shop.sql("SELECT max(id) AS id FROM delivery.audit WHERE tenant_id = $1");
    await shop.bol.buy("FEW", 1);
    await shop.ledgerHas(shop.bol, "FEW", { value: 1, confirmed_value: 2, dirty: false });
    await shop.setAccounts("reconcile_every = '2 s'");
    await shop.ledgerHas(shop.bol, "FEW", { observed_value: 1 });
    await shop.setAccounts("reconcile_every = '1 hour'");
    expect(
      await shop.sql(
        "SELECT * FROM delivery.audit WHERE tenant_id = $1 AND id > $2 AND action LIKE '%-stock'",
        id,
      ),
    ).toEqual([]);

    await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "mirror" });
    await shop.shows({ FEW: 5 });
  },
);

test.concurrent("a run of sales in the seller's own shop has the rest split", async () => {
  const shop = await liveShop({ HOT: 30 });
  await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "split", splitSafety: 50 });
  const sale = (_, id) => ({ channel: "shop", orderId: String(id), lines: [{ sku: "HOT", quantity: 1 }] });
  await api("POST", `/tenants/${shop.id}/orders`, { items: Array.from({ length: 10 }, sale) });
  await shop.has(
    "SELECT count(*), sum(quantity) <= 20 AS fit FROM catalog.stock_shares WHERE tenant_id = $1",
    [{ count: 2, fit: true }],
  );
});

test.concurrent(
  "a product that sells keeps a few units from each marketplace, until there is plenty",
  async () => {
    const shop = await liveShop({ WARM: 22 });
    await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "split" });
    const sale = (_, id) => ({ channel: "shop", orderId: String(id), lines: [{ sku: "WARM", quantity: 1 }] });
    await api("POST", `/tenants/${shop.id}/orders`, { items: Array.from({ length: 2 }, sale) });
    await shop.shows({ WARM: 18 });
    await shop.has("SELECT DISTINCT overlapping FROM catalog.stock_shares WHERE tenant_id = $1", [
      { overlapping: true },
    ]);
    await shop.setStock({ WARM: 102 });
    await shop.shows({ WARM: 100 });
  },
);

test.concurrent("a bundle and its part share the part's last units", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ PART: 2, PAIR: null });
  await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'PAIR', 'PART', 2)");
  await shop.connect(
    await shop.addChannel("wildberries", [{ sku: "PART" }, { sku: "PAIR" }], { speed: FAST }),
    FAST,
  );
  await shop.setAccounts("stock_mode = 'live', price_mode = 'unmanaged'");
  await shop.shows({ PART: 2, PAIR: 1 });
  await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "split", splitSafety: 50 });
  await shop.has(
    "SELECT sum(quantity * CASE sku WHEN 'PAIR' THEN 2 ELSE 1 END) AS units FROM catalog.stock_shares WHERE tenant_id = $1",
    [{ units: 2 }],
  );
  const shares = await shop.sql("SELECT sku, quantity FROM catalog.stock_shares WHERE tenant_id = $1");
  await shop.shows(Object.fromEntries(shares.map(({ sku, quantity }) => [sku, quantity])));
});

test.concurrent("an offer that refuses writes keeps the last unit until it is read as empty", async () => {
  const shop = await liveShop({ LAST: 40 });
  await shop.setAccounts("settle_time = '0', reconcile_every = '10 s'");
  await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "split", splitSafety: 50 });
  await shop.ozon.edit("LAST", { refuseStock: "PRODUCT_IS_ARCHIVED" });
  await shop.setStock({ LAST: 1 });
  await shop.ledgerHas(shop.wildberries, "LAST", { value: 0, dirty: false, reason: "shared-out" });
  await shop.ozon.edit("LAST", { quantity: 0 });
  await shop.wildberries.shows({ LAST: 1 });
});
