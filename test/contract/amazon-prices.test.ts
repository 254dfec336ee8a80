import { amazon } from "@shelfsync/amazon";

import { amazonShop, DE, NL, SE } from "./support/amazon";
import { skus } from "./support/shop";
import { MINUTE_MS } from "./support/time";

const price = (target: string, priceMinor: number, currency = "EUR") => ({
  ...amazon.priceRules.round({ priceMinor, crossedOutMinor: priceMinor * 2, currency }),
  target,
  previousMinor: null,
});

test.each([
  { mergesPrices: false, replaceDropsOthers: true },
  { mergesPrices: true, replaceDropsOthers: false },
])(
  "a price reads back exactly, in its store alone, and keeps the seller's other fields (%j)",
  async (behaviour) => {
    const shop = await amazonShop(
      { ...behaviour, stores: ["NL", "DE"] },
      { minPriceMinor: 5_00, businessPriceMinor: 9_00 },
    );
    const [consumers, business] = (await shop.offer()).stores.NL.attributes.purchasable_offer;
    const write = price(`MUG@${NL}`, 1299_07);
    expect(await (await shop.send(amazon.priceWriter, [write])).status()).toBe("confirmed");
    expect((await shop.offer()).stores.NL.attributes.purchasable_offer).toEqual([
      { ...consumers, our_price: [{ schedule: [{ value_with_tax: 1299.07 }] }] },
      business,
    ]);
    expect([
      ...(await amazon.priceReader(shop.connection).read([write.target, `MUG@${DE}`])).values(),
    ]).toEqual([
      {
        priceMinor: 1299_07,
        crossedOutMinor: write.crossedOutMinor,
        currency: "EUR",
        mixed: false,
        extras: { minimumMinor: 5_00 },
      },
      { priceMinor: 12_99, crossedOutMinor: null, currency: "EUR", mixed: false },
    ]);
  },
);

test("euros never reach a store in crowns, nor a price the seller's minimum forbids", async () => {
  const shop = await amazonShop({ stores: ["NL", "SE"] }, { minPriceMinor: 10_00 });
  const sent = await shop.send(amazon.priceWriter, [price(`MUG@${SE}`, 15_00), price(`MUG@${NL}`, 9_99)]);
  expect(await sent.settle()).toMatchObject([{ code: "wrong-currency" }, { code: "outside-allowed-prices" }]);
  expect(await shop.count("PATCH")).toBe(0);
  expect(await (await shop.send(amazon.priceWriter, [price(`MUG@${SE}`, 169_00, "SEK")])).status()).toBe(
    "confirmed",
  );
});

test("a sale price of the seller's is kept, and named as the reason", async () => {
  const shop = await amazonShop({}, { salePriceMinor: 8_00 });
  const sent = await shop.send(amazon.priceWriter, [price(`MUG@${NL}`, 15_00)]);
  expect(await sent.settle()).toMatchObject([{ status: "rejected", code: "sale-price" }]);
  expect((await shop.offer()).priceMinor).toBe(8_00);
});

test("a sale price over our price is no drift, and one over another price is", async () => {
  const shop = await amazonShop({}, { salePriceMinor: 8_00 });
  const [reader, target] = [amazon.priceReader(shop.connection), `MUG@${NL}`];
  const shown = (await reader.read([target])).get(target)!;
  const explained = (priceMinor: number) =>
    reader.promoted!([{ target, shown, wanted: price(target, priceMinor) }], shop.now());
  expect(await explained(12_99)).toEqual(new Map([[target, "Sale price in Seller Central"]]));
  expect(await explained(15_00)).toEqual(new Map());
});

test("bulk prices go by a feed for one store", async () => {
  const shop = await amazonShop({ stores: ["NL", "DE"] });
  await shop.list(...skus(30).map((sku) => ({ sku, priceMinor: 1_00 })));
  const inGermany = skus(30).map((sku) => price(`${sku}@${DE}`, 2_50));
  const writer = amazon.priceWriter(shop.connection);
  const many = skus(1600).map((sku, index) => price(`${sku}@${index < 700 ? NL : DE}`, 2_50));
  expect(writer.pick(many)).toEqual(many.slice(700));

  const sent = await shop.send(
    () => ({ ...writer, pick: (all) => all }),
    [...inGermany, price(`MUG@${NL}`, 3_00)],
  );
  const statuses = (await sent.settle(3 * MINUTE_MS)).map(({ status }) => status);
  expect(statuses).toEqual([...inGermany.map(() => "confirmed"), "deferred"]);
  expect((await shop.offer("S29")).stores).toMatchObject({
    NL: { priceMinor: 1_00 },
    DE: { priceMinor: 2_50 },
  });
});
