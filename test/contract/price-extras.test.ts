// A price write changes only what we manage, on each marketplace whose write could erase the seller's figures.
import { bol } from "@shelfsync/bol";
import { openReadBack } from "@shelfsync/ports";
import { ozon } from "@shelfsync/ozon";
import { wildberries } from "@shelfsync/wildberries";
import { yandexMarket } from "@shelfsync/yandex-market";
import fc from "fast-check";

import { priceLane } from "./support/price-lane";
import { HOUR_MS } from "./support/time";

const CLIENTS = { wildberries, ozon, "yandex-market": yandexMarket, bol };
type Name = keyof typeof CLIENTS;

/** Amounts that are not named `Minor` are in roubles or euros. */
async function open(name: Name, behaviour = {}) {
  const client = CLIENTS[name];
  const lane = await priceLane(name, client, behaviour);
  const writeOf = (sku: string, price: number, crossedOut?: number) =>
    lane.write(sku, {
      priceMinor: price * 100,
      crossedOutMinor: crossedOut ? crossedOut * 100 : null,
      currency: name === "bol" ? "EUR" : "RUB",
    });
  const offer = async (sku: string) => (await lane.shop.control<object[]>("GET", `offers?sku=${sku}`))[0];
  return {
    ...lane,
    writeOf,
    offer,
    /** Gives the offer as it is afterwards. */
    async set(sku: string, price: number, crossedOut?: number) {
      lane.shop.pass(HOUR_MS);
      expect(await lane.statuses(writeOf(sku, price, crossedOut))).toEqual(["confirmed"]);
      return offer(sku);
    },
    async agrees(sku: string, price: number, crossedOut?: number) {
      const write = writeOf(sku, price, crossedOut);
      const shows = await openReadBack(lane.shop.connection.priceMemory, client.priceRules.keep, [write]);
      return shows(write, (await lane.live(sku))!);
    },
  };
}

describe.each(["personal", "base"])("a Wildberries card at 6,000 less half, with a %s token", (tokenType) => {
  const card = (base: number, discountPercent: number) => ({ priceMinor: base * 100, discountPercent });

  test("keeps its discount through a repeat, a change and a promotion", async () => {
    const lane = await open("wildberries", { tokenType, omittedDiscount: "cleared" });
    await lane.edit("OVEN", card(6000, 50));
    expect(await lane.set("OVEN", 3000)).toMatchObject(card(6000, 50));
    expect(await lane.set("OVEN", 3100)).toMatchObject(card(6200, 50));
    expect(await lane.set("OVEN", 2480, 3100)).toMatchObject(card(3100, 20));
    expect(await lane.set("OVEN", 3100)).toMatchObject(card(6200, 50));
  });

  test("keeps a discount that the seller sets later, and a price that it gives is no drift", async () => {
    const lane = await open("wildberries", { tokenType });
    await lane.edit("OVEN", card(6000, 50));
    await lane.set("OVEN", 3100);
    await lane.edit("OVEN", card(4627, 33));
    expect(await lane.agrees("OVEN", 3100)).toBe(true);
    expect(await lane.set("OVEN", 3000)).toMatchObject({ ...card(4478, 33), buyerPriceMinor: 3000_26 });
  });
});

describe.each([
  ["ozon", "oldPriceMinor", "minPriceMinor"],
  ["yandex-market", "discountBaseMinor", "minimumForBestsellerMinor"],
] as const)("on %s", (name, crossedOutTrait, minimumTrait) => {
  const beside = (crossedOut: number) => ({ [crossedOutTrait]: crossedOut * 100, [minimumTrait]: 900_00 });

  test("the seller's crossed-out price and minimum outlast a change, a promotion and a price too near", async () => {
    const lane = await open(name);
    await lane.edit("OVEN", beside(1500));
    expect(await lane.set("OVEN", 1250)).toMatchObject(beside(1500));
    expect(await lane.set("OVEN", 1000, 1250)).toMatchObject(beside(1250));
    expect(await lane.set("OVEN", 1490)).toMatchObject(beside(0));
    expect(await lane.set("OVEN", 1600)).toMatchObject(beside(0));
    expect(await lane.set("OVEN", 1299)).toMatchObject(beside(1500));
  });

  test("a promotion whose reply is lost does not pass for the seller's own", async () => {
    const lane = await open(name);
    await lane.edit("OVEN", beside(1500));
    const lossy = CLIENTS[name].priceWriter(lane.shop.connection);
    const sent = lossy.write([lane.writeOf("OVEN", 1000, 1299)], async (request) => {
      await lane.shop.connection.call(request);
      throw new Error("lost");
    });
    await expect(sent).rejects.toThrow("lost");
    lane.shop.pass(HOUR_MS);
    expect(await lane.offer("OVEN")).toMatchObject(beside(1299));
    expect(await lane.set("OVEN", 1299)).toMatchObject(beside(1500));
  });

  test("our standing crossed-out price is not gone until the seller's shows", async () => {
    const lane = await open(name);
    await lane.edit("OVEN", beside(1500));
    await lane.set("OVEN", 1299, 2000);
    expect(await lane.agrees("OVEN", 1299)).toBe(false);
    expect(await lane.set("OVEN", 1299)).toMatchObject(beside(1500));
    expect(await lane.agrees("OVEN", 1299)).toBe(true);
  });
});

test("bol's volume prices come back after a promotion, beside one that the seller changed meanwhile", async () => {
  const lane = await open("bol");
  const [two, five] = [
    { quantity: 2, priceMinor: 1249_00 },
    { quantity: 5, priceMinor: 1100_00 },
  ];
  await lane.edit("OVEN", { tiers: [two, five] });
  expect(await lane.set("OVEN", 1150)).toMatchObject({ tiers: [five] });
  const changed = { quantity: 6, priceMinor: 1000_00 };
  await lane.edit("OVEN", { tiers: [changed] });
  expect(await lane.set("OVEN", 1299)).toMatchObject({ tiers: [two, changed] });
});

/** The seller's figure is a number from 1,100 to 1,700, or 0 for none. Our prices are far from the edges of the rules. */
const SELLERS_FIGURE: Record<
  Name,
  { traits(figure: number, price: number): object; isAllowed(figure: number, price: number): boolean }
> = {
  ozon: {
    traits: (figure) => ({ oldPriceMinor: figure * 100 }),
    isAllowed: (figure, price) => figure > price + 50,
  },
  "yandex-market": {
    traits: (figure) => ({ discountBaseMinor: figure * 100 }),
    isAllowed: (figure, price) => figure > price + 50,
  },
  bol: {
    traits: (figure) => ({ tiers: figure ? [{ quantity: 3, priceMinor: figure * 100 }] : [] }),
    isAllowed: (figure, price) => figure < price,
  },
  wildberries: {
    traits: (figure, price) => ({
      discountPercent: figure / 100,
      priceMinor: Math.ceil((price * 100) / (100 - figure / 100)) * 100,
    }),
    isAllowed: () => true,
  },
};

test.each(Object.keys(CLIENTS) as Name[])(
  "on %s the seller's last figure shows whenever it can, through any changes, promotions and edits",
  async (name) => {
    const lane = await open(name);
    const { traits, isAllowed } = SELLERS_FIGURE[name];
    const price = fc.constantFrom(1080, 1200, 1280, 1400);
    const step = fc.oneof(
      fc.record({ price }),
      fc.record({ price, percentOff: fc.constantFrom(20, 50) }),
      fc.record({ figure: fc.constantFrom(0, 1100, 1300, 1500, 1700) }),
    );
    let runs = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 12 }), async (steps) => {
        const sku = `S${runs++}`;
        await lane.list({ sku, priceMinor: 1200_00 });
        let [own, paid, crossedOut] = [0, 1200, undefined as number | undefined];
        const shown = () => (isAllowed(own, paid) ? own : 0);
        for (const each of steps) {
          if ("figure" in each) {
            // The portal takes only what the vendor allows, and what shows already is no edit.
            if (crossedOut || each.figure === shown() || (each.figure && !isAllowed(each.figure, paid)))
              continue;
            own = each.figure;
            await lane.edit(sku, traits(own, paid));
          } else {
            paid = each.price;
            crossedOut =
              "percentOff" in each && name !== "bol" ? (paid * 100) / (100 - each.percentOff) : undefined;
            await lane.set(sku, paid, crossedOut);
          }
          if (crossedOut)
            expect(await lane.live(sku)).toMatchObject({
              priceMinor: paid * 100,
              crossedOutMinor: crossedOut * 100,
            });
          else
            expect(await lane.offer(sku)).toMatchObject({ priceMinor: paid * 100, ...traits(shown(), paid) });
          expect(await lane.agrees(sku, paid, crossedOut)).toBe(true);
        }
      }),
      { seed: 1299, numRuns: 8 },
    );
  },
);
