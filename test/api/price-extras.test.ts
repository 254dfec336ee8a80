// The seller's figures beside a price: in the dry run, in Postgres and in the inbox.
import { readPriceState } from "@shelfsync/catalog";
import {
  foldDesired,
  openPriceMemory,
  priceTargets,
  priceValue,
  readPrices,
  savePriceReading,
} from "@shelfsync/ledger";
import { ozon } from "@shelfsync/ozon";
import { planWrites } from "@shelfsync/ports";
import { MARKETPLACES } from "@shelfsync/registry";
import { wildberries } from "@shelfsync/wildberries";

import { api } from "../support/api";
import { setPrices, shelfsync } from "../support/priced-shop";
import { database, emptyShop } from "../support/shop";
import { waitFor } from "../stack";
import { priceLane } from "./price-lane";

const rub = (roubles, crossedOut = null) => ({
  priceMinor: roubles * 100,
  crossedOutMinor: crossedOut && crossedOut * 100,
  currency: "RUB",
});

/** A shop with OVEN at 3,000 whose dry run has read the offer. */
async function rehearsal(marketplace, offer) {
  const shop = await emptyShop();
  await shop.addProducts({ OVEN: 5 }, 3000_00);
  const channel = await shop.addChannel(marketplace, [{ sku: "OVEN", priceMinor: 3000_00, ...offer }]);
  await shop.link(channel);
  const path = `/tenants/${shop.id}/accounts/${channel.name}/dry-run`;
  await api("POST", path);
  await waitFor(async () => expect(await api("GET", path)).toMatchObject({ step: "second-reading" }));
  let version = 0;
  /** The finding, the price and what is beside it, once the catalog has this price. */
  async function report(roubles) {
    await setPrices(shop, { OVEN: roubles });
    const state = await readPriceState(database, [{ tenantId: shop.id, sku: "OVEN" }]);
    const stamp = { version: ++version, cause: "products", changedAt: Date.now() };
    const records = priceTargets(state, MARKETPLACES).map((record) => ({ ...record, ...stamp }));
    await foldDesired(database, "price", records, priceValue);
    const [row] = (await api("GET", `${path}/report?kind=price`)).items;
    return [row.finding, row.desired / 100, ...row.extras.map(({ description }) => description)];
  }
  return { shop, channel, report };
}

test.concurrent("a dry run shows what becomes of a Wildberries discount", async () => {
  const { shop, channel, report } = await rehearsal("wildberries", {
    priceMinor: 6000_00,
    discountPercent: 50,
  });
  expect(await report(3000)).toEqual([
    "same",
    3000,
    "crossed-out price stays 6000.00 RUB",
    "discount stays 50%",
  ]);
  expect(await report(2700)).toEqual([
    "change",
    2700,
    "crossed-out price 6000.00 RUB to 5400.00 RUB",
    "discount stays 50%",
  ]);
  await shop.setAccounts("crossed_out_percent = 25");
  expect(await report(3000)).toEqual([
    "change",
    3000,
    "crossed-out price 6000.00 RUB to 3750.00 RUB (ours)",
    "discount 50% to 20% (ours)",
  ]);
  expect(await shelfsync(shop, "dry-run", "--account", channel.name, "--last")).toContain(
    "discount 50% to 20% (ours)",
  );
});

test.concurrent("a card whose discount leaves kopecks is the same as that price in the catalog", async () => {
  const { report } = await rehearsal("wildberries", { priceMinor: 999_00, discountPercent: 33 });
  expect((await report(669.33)).slice(0, 2)).toEqual(["same", 669.33]);
  expect((await report(669)).slice(0, 2)).toEqual(["same", 669.33]);
  expect((await report(671)).slice(0, 2)).toEqual(["change", 671.34]);
});

test.concurrent("a dry run shows what the marketplace will not let stay", async () => {
  const { report } = await rehearsal("bol", { tiers: [{ quantity: 2, priceMinor: 2800_00 }] });
  expect(await report(3000)).toEqual(["same", 3000, "price from 2 units stays 2800.00 EUR"]);
  expect(await report(2700)).toEqual([
    "change",
    2700,
    "price from 2 units 2800.00 EUR to none (set aside until the marketplace allows it)",
  ]);
});

/** OVEN is live at 1,000, and the test says what the marketplace shows. */
async function watched({ priceRules }) {
  const lane = await priceLane({ OVEN: 1000 });
  const context = { database, account: lane.key };
  return {
    lane,
    plan: async (wanted, live) =>
      (
        await planWrites(
          openPriceMemory(database, lane.key),
          priceRules.keep,
          [{ ...wanted, target: "OVEN" }],
          () => live,
        )
      ).get("OVEN"),
    /** Gives whether it agrees. */
    async readBack(live, { promotion = undefined, meanwhile = async () => undefined } = {}) {
      const rows = await lane.shop.sql(
        "SELECT target, sku, value, detail FROM delivery.ledger WHERE tenant_id = $1",
      );
      const reader = {
        read: async () => new Map([["OVEN", { ...live, mixed: false }]]),
        promoted: async () => new Map(promotion ? [["OVEN", promotion]] : []),
      };
      const reading = await readPrices(context, reader, priceRules, rows);
      await meanwhile();
      await savePriceReading(context, rows, reading);
      return reading.agreeing.has("OVEN");
    },
    inbox: () => lane.shop.sql("SELECT cause, sku, message FROM api.inbox WHERE tenant_id = $1"),
    remembered: () => lane.shop.sql("SELECT own FROM delivery.displaced_prices WHERE tenant_id = $1"),
  };
}

test("a crossed-out price that is set aside is in the inbox until it is back, and then forgotten", async () => {
  const { lane, plan, readBack, inbox, remembered } = await watched(ozon);
  expect(await readBack(rub(1000, 1200))).toBe(true);
  expect(await plan(rub(1190), rub(1000, 1200))).toEqual(rub(1190));
  await lane.price("OVEN", 1190);
  expect(await readBack(rub(1190))).toBe(true);
  expect(await inbox()).toEqual([
    {
      cause: "price-extras-set-aside",
      sku: "OVEN",
      message: expect.stringContaining("crossed-out price 1200.00 RUB"),
    },
  ]);

  expect(await plan(rub(1050), rub(1190))).toEqual(rub(1050, 1200));
  await lane.price("OVEN", 1050);
  expect(await inbox()).toEqual([]);
  expect(await readBack(rub(1050, 1200))).toBe(true);
  expect(await remembered()).toEqual([]);
});

test("a crossed-out price that the seller sets meanwhile is no drift, and replaces the one set aside", async () => {
  const { lane, plan, readBack, inbox } = await watched(ozon);
  await plan(rub(1190), rub(1000, 1200));
  await lane.price("OVEN", 1190);
  expect(await readBack(rub(1190, 2000))).toBe(true);
  expect(await inbox()).toEqual([]);
  expect(await plan(rub(1000), rub(1190))).toEqual(rub(1000));
});

test("a read-back that a write overtakes forgets nothing", async () => {
  const { lane, plan, readBack, remembered } = await watched(ozon);
  await plan(rub(1190), rub(1000, 1200));
  await readBack(rub(1000, 1200), { meanwhile: () => lane.price("OVEN", 1190) });
  expect(await remembered()).toEqual([{ own: { crossedOutMinor: 1200_00 } }]);
});

test("the discount that a Wildberries promotion leaves behind is not taken for the seller's", async () => {
  const { plan, readBack } = await watched(wildberries);
  const promoted = { ...rub(800, 2000), extras: { discountPercent: 60 } };
  expect(await readBack(promoted, { promotion: "Winter" })).toBe(false);
  expect(await readBack(promoted)).toBe(false);
  expect(await plan(rub(1000), promoted)).toEqual({ ...rub(1000, 2000), extras: { discountPercent: 50 } });
});
