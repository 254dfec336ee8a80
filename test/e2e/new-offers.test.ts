import { runCli, waitFor } from "../stack";
import { api } from "../support/api";
import { inbox } from "../support/onboarding";
import { liveChannel, liveShop } from "../support/shop";

test.concurrent.each(["ozon", "bol", "amazon"])(
  "G4: a new offer on %s reserves its orders, and only falls until it is accepted",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await shop.setAccounts("price_mode = 'live'");
    await shop.addProducts({ JUG: 4 }, 11_000);
    await channel.addOffers([{ sku: "JUG", quantity: 8, priceMinor: 10_000 }]);
    await channel.buy("JUG", 1);
    await shop.holds("JUG", { onHand: 4, reserved: 1 });
    await shop.shows({ JUG: 3 });

    await shop.setStock({ JUG: 20 });
    await shop.ledgerHas(channel, "JUG", { value: 19, status: "withheld", dirty: false });
    expect(await channel.offer("JUG")).toMatchObject({ quantity: 3, priceMinor: 10_000 });
    const { targets } = await api("GET", `/tenants/${shop.id}/explain?sku=JUG`);
    expect(targets.find(({ kind }) => kind === "stock").waitsFor.code).toBe("acceptance");

    // The reconciler takes back what the stock does not cover.
    await channel.edit("JUG", { quantity: 30 });
    await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");
    await shop.shows({ JUG: 19 });
    await channel.edit("JUG", { quantity: 2 });
    await shop.ledgerHas(channel, "JUG", { observed_value: 2, differs_since: null, repair_wanted: false });

    const [{ ref }] = await inbox(shop, "new-offer");
    expect(
      await runCli(["triage", "accept", "--tenant", shop.id, "--account", channel.name, "--offer", ref]),
    ).toMatchObject({ exitCode: 0 });
    await shop.shows({ JUG: 19 });
    await waitFor(async () => expect(await channel.offer("JUG")).toMatchObject({ priceMinor: 11_000 }));
    expect(await inbox(shop, "new-offer")).toEqual([]);
  },
);

test.concurrent(
  "a scarce unit does not lie idle with a new offer that cannot be raised to show it",
  async () => {
    const shop = await liveShop({ MUG: 10 });
    const { ozon, wildberries } = shop;
    await shop.addProducts({ JUG: 9 });
    await ozon.addOffers([{ sku: "JUG", quantity: 0 }]);
    await wildberries.addOffers([{ sku: "JUG", quantity: 5 }]);
    await shop.setAccounts("reconcile_every = '1 s', settle_time = '1 s'");
    for (const channel of shop.channels) await shop.ledgerHas(channel, "JUG", { status: "withheld" });
    await api("PATCH", `/tenants/${shop.id}`, { stockPolicy: "split" });
    await shop.setStock({ JUG: 1 });
    await shop.has(
      "SELECT account, settled FROM catalog.stock_shares WHERE tenant_id = $1 AND quantity > 0",
      [{ account: wildberries.name, settled: true }],
    );
    expect([await ozon.shown("JUG"), await wildberries.shown("JUG")]).toEqual([0, 1]);
  },
);
