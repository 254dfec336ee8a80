import { bol } from "@shelfsync/bol";
import type { PriceWrite } from "@shelfsync/ports";

import { type BolShop, bolShop } from "./support/bol";

async function setPrice(shop: BolShop, priceMinor: number, extra: Partial<PriceWrite> = {}) {
  const price = bol.priceRules.round({ priceMinor, crossedOutMinor: 1299_00, currency: "EUR" });
  const write = { ...price, target: shop.offerId("OVEN"), previousMinor: null, ...extra };
  return (await bol.priceWriter(shop.connection).write([write], shop.connection.call)).get(write.target);
}

test("a price reads back as it was rounded, to the cent and with nothing crossed out", async () => {
  const shop = await bolShop();
  const target = shop.offerId("OVEN");
  for (const priceMinor of [1169_10, 19_99, 1_15, 50, 9999_00]) {
    expect(await setPrice(shop, priceMinor)).toEqual({ status: "confirmed" });
    const rounded = bol.priceRules.round({ priceMinor, crossedOutMinor: 1299_00, currency: "EUR" });
    const live = await bol.priceReader(shop.connection).read([target, "no id"]);
    expect(live).toEqual(new Map([[target, { ...rounded, mixed: false }]]));
    expect(await shop.offer("OVEN")).toMatchObject({ priceMinor: rounded.priceMinor });
  }
});

test("another currency, or a price outside bol's range, costs no request", async () => {
  const shop = await bolShop();
  expect(await setPrice(shop, 999_00, { currency: "RUB" })).toMatchObject({ code: "invalid-currency" });
  for (const priceMinor of [0, -100, NaN, 100.5, 9999_01])
    expect(await setPrice(shop, priceMinor)).toMatchObject({ status: "rejected", code: "invalid-price" });
  expect(await shop.calls()).toEqual([]);
});

describe.each([true, false])(
  "when a price counts as an update of the stock: %s",
  (priceUpdateResetsStock) => {
    test("our stock goes along in the same call, and nothing else does", async () => {
      const shop = await bolShop({ priceUpdateResetsStock });
      await shop.buy("OVEN", 4);
      await setPrice(shop, 1199_00, { stock: 5 });
      expect(await shop.shown("OVEN")).toBe(5);
      expect(await shop.sent("PATCH")).toEqual([
        {
          pricing: { bundlePrices: [{ quantity: 1, unitPrice: 1199 }] },
          stock: { amount: 5, managedByRetailer: true },
        },
      ]);
    });

    test.each([true, false])(
      "the seller's own stock stays as sold (managedByRetailer %s)",
      async (managed) => {
        const shop = await bolShop({ priceUpdateResetsStock });
        await shop.edit("OVEN", { managedByRetailer: managed });
        await shop.buy("OVEN", 4);
        await setPrice(shop, 1199_00);
        expect(await shop.offer("OVEN")).toMatchObject({
          priceMinor: 1199_00,
          quantity: 6,
          managedByRetailer: managed,
        });
      },
    );
  },
);

describe("volume prices", () => {
  const tiers = [
    { quantity: 2, priceMinor: 1249_00 },
    { quantity: 5, priceMinor: 1100_00 },
  ];

  test("stay while they are under the new price, and the verdict tells when one had to go", async () => {
    const shop = await bolShop();
    await shop.edit("OVEN", { tiers });
    expect(await setPrice(shop, 1279_00)).toEqual({ status: "confirmed" });
    expect(await shop.offer("OVEN")).toMatchObject({ tiers });
    expect(await setPrice(shop, 1249_00)).toEqual({ status: "confirmed", code: "volume-prices-dropped" });
    expect(await shop.offer("OVEN")).toMatchObject({ priceMinor: 1249_00, tiers: tiers.slice(1) });
  });

  test("that bol will not let go of get the price rejected, and not confirmed", async () => {
    const shop = await bolShop({ omittedTiers: "kept" });
    await shop.edit("OVEN", { tiers });
    expect(await setPrice(shop, 1279_00)).toEqual({ status: "confirmed" });
    expect(await setPrice(shop, 1249_00)).toMatchObject({ status: "rejected", code: "400" });
  });

  test("that cannot be read stop the write", async () => {
    const shop = await bolShop();
    await shop.fault("status", { method: "GET", status: 500 });
    await expect(setPrice(shop, 1199_00)).rejects.toMatchObject({ kind: "not-sent" });
    expect(await shop.sent("PATCH")).toEqual([]);
  });
});

test.each([undefined, { amount: 10, correctedStock: 6 }])(
  "a price waits while the seller's own stock reads as %j, but goes with ours",
  async (stock) => {
    const shop = await bolShop();
    await shop.buy("OVEN", 4);
    shop.tamper(/offers$/, (body) => (body.offers[0].stock = stock));
    expect(await setPrice(shop, 1199_00)).toMatchObject({ status: "deferred", code: "unreadable-stock" });
    expect(await shop.shown("OVEN")).toBe(6);
    expect(await setPrice(shop, 1199_00, { stock: 6 })).toEqual({ status: "confirmed" });
  },
);

test("a deleted offer is rejected", async () => {
  const shop = await bolShop();
  await shop.edit("OVEN", { archived: true });
  expect(await setPrice(shop, 1199_00)).toMatchObject({ status: "rejected", code: "404" });
});
