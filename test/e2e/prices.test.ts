import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { waitFor } from "../stack";
import { charges, holds, pricedShop, pricesOn, refusal, setPrices, shelfsync } from "../support/priced-shop";
import { manySkus } from "../support/shop";

const priceCalls = async (channel) =>
  (await channel.calls({ path: channel.paths.price })).filter((call) => call.method === "POST");

function csvFile(rows) {
  const path = join(mkdtempSync(join(tmpdir(), "shelfsync-prices-")), "prices.csv");
  writeFileSync(path, rows.join("\n"));
  return path;
}

test.concurrent(
  "a list price becomes each account's price, and a rounded one is not sent twice",
  async () => {
    const shop = await pricedShop({ MUG: 400, OVEN: 10_000, JUG: 1000 });
    expect(await priceCalls(shop.ozon)).toEqual([]);
    await shop.sql(
      `WITH ladder AS (INSERT INTO catalog.markup_bands VALUES ($1, $2, 0, 20, 1050), ($1, $2, 500000, 5, 0)),
       fixed AS (UPDATE catalog.listings SET price_minor = 111101 WHERE tenant_id = $1 AND sku = 'JUG')
     UPDATE catalog.accounts SET price_step_minor = 1000, price_ending_minor = 900 WHERE (tenant_id, id) = ($1, $2)`,
      shop.ozon.name,
    );
    await waitFor(async () =>
      expect(await pricesOn(shop.ozon)).toEqual({ MUG: 499, OVEN: 10_509, JUG: 1112 }),
    );
    await charges(shop, { JUG: 1112 });
    expect(await pricesOn(shop.wildberries)).toMatchObject({ MUG: 400, OVEN: 10_000 });

    await shop.setAccounts("max_step_percent = 40, settle_time = '0', reconcile_every = '1 s'");
    await shop.has(
      "SELECT count(*) FROM delivery.ledger WHERE tenant_id = $1 AND kind = 'price' AND detail ->> 'maxStepPercent' = '40' AND agreed_at > confirmed_at",
      [{ count: 6 }],
    );
    for (const channel of shop.channels) expect(await channel.written("JUG", "price")).toEqual([111_200]);
  },
);

test.concurrent(
  "G9: 1,299 typed as 129 is held with its reason until it is corrected or approved",
  async () => {
    const shop = await pricedShop({ OVEN: 1299, LAMP: 1000, MUG: 400 });
    await setPrices(shop, { OVEN: 129, LAMP: 680, MUG: 390 });
    await holds(shop, ["LAMP step-too-large", "OVEN step-too-large"]);
    await charges(shop, { MUG: 390 });
    expect(await shelfsync(shop, "holds")).toContain("1299.00 RUB to 129.00 RUB is a step of more than 30%");

    await setPrices(shop, { OVEN: 1290 });
    await shelfsync(shop, "approve", "--sku", "LAMP");
    await charges(shop, { OVEN: 1290, LAMP: 680 });
    for (const channel of shop.channels) expect(await channel.written("OVEN", "price")).toEqual([129_000]);
  },
);

test.concurrent("G9: a first price is measured against the live one", async () => {
  const shop = await pricedShop(
    { OVEN: 129, MUG: 400 },
    { goLive: false, offer: (sku) => ({ priceMinor: sku === "OVEN" ? 129_900 : 39_000 }) },
  );
  await shop.setAccounts("price_mode = 'live'");
  await holds(shop, ["OVEN step-too-large"]);
  await charges(shop, { MUG: 400 });
  expect(await pricesOn(shop.ozon)).toMatchObject({ OVEN: 1299 });
});

test.concurrent(
  "G9: floor, ceiling, zero and missing prices send nothing, and only the first two can be approved",
  async () => {
    const shop = await pricedShop({ FLOOR: 1000, CEILING: 1000, ZERO: 1000, MISSING: 1000 });
    await shop.setAccounts("min_margin_percent = 10");
    await shop.sql(
      "UPDATE catalog.products SET cost_minor = 85000, max_price_minor = 105000 WHERE tenant_id = $1",
    );
    await setPrices(shop, { FLOOR: 934, CEILING: 1051, ZERO: 0, MISSING: null });
    await holds(shop, ["CEILING above-ceiling", "FLOOR below-floor", "MISSING no-price", "ZERO no-price"]);
    for (const channel of shop.channels) expect(await priceCalls(channel)).toEqual([]);
    expect(await refusal(shop, "approve", "--sku", "FLOOR", "ZERO")).toContain(
      "ZERO has no price above zero",
    );
    await charges(shop, { FLOOR: 934 });
  },
);

test.concurrent(
  "G9: a price waits for its exchange rate, which takes effect and lapses by its dates",
  async () => {
    const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["ozon"], goLive: false });
    await shop.setAccounts("currency = 'KZT', price_mode = 'live'");
    await holds(shop, ["MUG no-exchange-rate"]);
    await shop.sql(
      "INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'KZT', 1.1, now() + interval '1 s', now() + interval '8 s')",
    );
    // The sandbox's account sells in roubles, so a bare number in tenge must not reach it.
    await holds(shop, ["MUG wrong-currency"]);
    expect(await shop.ledger(shop.ozon, "MUG", "price")).toMatchObject({ value: 110_000 });
    await holds(shop, ["MUG no-exchange-rate"]);
    expect(await priceCalls(shop.ozon)).toEqual([]);
  },
);

test.concurrent("G9: sizes of one card that disagree send nothing", async () => {
  const offer = (sku) => ({ card: "TEE", size: sku.at(-1) });
  const shop = await pricedShop(
    { "TEE/S": 1000, "TEE/M": 1000 },
    { marketplaces: ["wildberries"], goLive: false, offer },
  );
  await shop.setAccounts("price_mode = 'live'");
  await setPrices(shop, { "TEE/M": 1100 });
  await shop.has("SELECT code FROM delivery.holds WHERE tenant_id = $1", [{ code: "sizes-disagree" }]);
  expect(await priceCalls(shop.wildberries)).toEqual([]);
  await setPrices(shop, { "TEE/S": 1100 });
  await charges(shop, { "TEE/S": 1100, "TEE/M": 1100 });
});

test.concurrent(
  "what the seller set beside a price outlasts going live, and our crossed-out price",
  async () => {
    const own = {
      wildberries: { priceMinor: 6000_00, discountPercent: 50 },
      ozon: { priceMinor: 3000_00, oldPriceMinor: 5000_00, minPriceMinor: 2000_00 },
    };
    const shop = await pricedShop({ OVEN: 3000 }, { goLive: false });
    const offersAre = async (offers) => {
      for (const name of Object.keys(offers))
        await waitFor(async () => expect(await shop[name].offer("OVEN")).toMatchObject(offers[name]));
    };
    for (const channel of shop.channels) await channel.edit("OVEN", own[channel.marketplace]);
    await shop.setAccounts("price_mode = 'live'");
    for (const channel of shop.channels) {
      await shop.ledgerHas(channel, "OVEN", { vendor_code: "already-shown", dirty: false }, "price");
      expect(await priceCalls(channel)).toEqual([]);
    }

    await shop.setAccounts("crossed_out_percent = 25");
    await offersAre({
      wildberries: { priceMinor: 3750_00, discountPercent: 20 },
      ozon: { oldPriceMinor: 3750_00 },
    });
    await shop.setAccounts("crossed_out_percent = NULL");
    await offersAre(own);
    await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");
    await shop.has("SELECT target FROM delivery.displaced_prices WHERE tenant_id = $1", []);
    await offersAre(own);
  },
);

test.concurrent("the seller's own Wildberries discount does not come off our price as well", async () => {
  const offer = () => ({ priceMinor: 200_000, discountPercent: 50 });
  const shop = await pricedShop({ MUG: 1100 }, { marketplaces: ["wildberries"], offer });
  await charges(shop, { MUG: 1100 });
  await shop.setAccounts("crossed_out_percent = 100");
  await waitFor(async () =>
    expect(await shop.wildberries.offer("MUG")).toMatchObject({
      priceMinor: 220_000,
      buyerPriceMinor: 110_000,
    }),
  );
});

test.concurrent(
  "Wildberries: a task is settled before the next upload, and a partly applied one item by item",
  async () => {
    const shop = await pricedShop(
      { MUG: 1000, SALE: 1000 },
      { marketplaces: ["wildberries"], behaviour: { taskSettleMs: 100_000 } },
    );
    const channel = shop.wildberries;
    await channel.edit("SALE", { clearance: true });
    await setPrices(shop, { MUG: 1100, SALE: 1100 });
    await waitFor(async () => expect(await priceCalls(channel)).toHaveLength(1));
    await setPrices(shop, { MUG: 1200 });
    await charges(shop, { MUG: 1200 });
    await shop.ledgerHas(
      channel,
      "SALE",
      { dirty: true, status: expect.stringMatching(/rejected|pending/), confirmed_value: 100_000 },
      "price",
    );
    const audit = await shop.sql(
      "SELECT value / 100 || ' ' || status AS step FROM delivery.audit WHERE tenant_id = $1 AND sku = 'MUG' AND value > 100000 ORDER BY id",
    );
    expect(audit.map(({ step }) => step)).toEqual([
      "1100 pending",
      "1100 confirmed",
      "1200 pending",
      "1200 confirmed",
    ]);
  },
);

test.concurrent("Wildberries: a task that is never settled is released after its hour", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["wildberries"], speed: 1000 });
  await shop.wildberries.fault("status", {
    path: "/api/v2/history",
    status: 200,
    body: { data: null, error: false, errorText: "" },
  });
  await setPrices(shop, { MUG: 1100 });
  await shop.has(
    "SELECT DISTINCT status FROM delivery.audit WHERE tenant_id = $1 AND vendor_code = 'lease-expired'",
    [{ status: "unknown" }],
  );
  await shop.wildberries.heal();
  await charges(shop, { MUG: 1100 });
});

test.concurrent(
  "Wildberries: a base token's four calls an hour carry a price through with no 429",
  async () => {
    const shop = await pricedShop(
      { MUG: 1000 },
      { marketplaces: ["wildberries"], speed: 600, behaviour: { tokenType: "base" } },
    );
    await shop.setAccounts("settle_time = '0', reconcile_every = '1 s'");
    await setPrices(shop, { MUG: 1100 });
    await charges(shop, { MUG: 1100 });
    await waitFor(async () =>
      expect((await shop.ledger(shop.wildberries, "MUG", "price")).observed_value).toBe(110_000),
    );
    expect(
      (await shop.wildberries.calls({ path: "/api/v2/" })).filter((call) => call.status === 429),
    ).toEqual([]);
  },
);

test.concurrent("Ozon: the tenth change of an hour is kept back for a correction", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["ozon"], speed: 10 });
  for (let change = 1; change <= 9; change++) {
    await setPrices(shop, { MUG: 1000 + change });
    await charges(shop, { MUG: 1000 + change });
  }
  await setPrices(shop, { MUG: 1010 });
  await holds(shop, ["MUG hourly-limit"]);
  await shelfsync(shop, "approve", "--sku", "MUG");
  await charges(shop, { MUG: 1010 });
  expect(await shop.ozon.counters()).toMatchObject({ itemThrottles: 0 });
});

test.concurrent.each([
  ["ozon", 200],
  ["wildberries", 600],
])(
  "%s: a quarantined price shows as quarantined until the seller releases it",
  async (marketplace, roubles) => {
    const shop = await pricedShop({ MUG: 1000 }, { marketplaces: [marketplace] });
    const [channel] = shop.channels;
    await shop.setAccounts("max_step_percent = 100, settle_time = '0', reconcile_every = '1 s'");
    await setPrices(shop, { MUG: roubles });
    await shop.ledgerHas(
      channel,
      "MUG",
      { status: "quarantined", dirty: true, confirmed_value: 100_000 },
      "price",
    );
    await channel.edit("MUG", { releaseQuarantine: true });
    await charges(shop, { MUG: roubles });
  },
);

test.concurrent("G11: the kill switch and zeros-only stop prices too", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["ozon"] });
  await shelfsync(shop, "zeros-only");
  await setPrices(shop, { MUG: 1010 });
  await shop.ledgerHas(shop.ozon, "MUG", { value: 101_000, stage: "send" }, "price");
  for (let polls = 0; polls < 3; polls++) await shop.polled(shop.ozon);
  expect(await priceCalls(shop.ozon)).toEqual([]);
  await shelfsync(shop, "resume");
  await charges(shop, { MUG: 1010 });
});

test.concurrent(
  "the breaker holds an import that zeroes an account, but no zero that an order causes",
  async () => {
    const shop = await pricedShop({ ...manySkus(60, 500), LAST: 500 });
    await shelfsync(
      shop,
      "import",
      csvFile(["sku,on_hand", ...Object.keys(manySkus(60)).map((sku) => `${sku},0`)]),
    );
    await shop.has("SELECT count(*), min(code) AS code FROM delivery.holds WHERE tenant_id = $1", [
      { count: 120, code: "mass-change" },
    ]);
    await shop.ozon.buy("LAST", 10);
    await shop.wildberries.shows({ LAST: 0, ...manySkus(60, 10) });

    await shop.setStock({ "SKU-0": 7 });
    await shelfsync(shop, "release");
    await shop.shows({ ...manySkus(60, 0), "SKU-0": 7 });
  },
);

test.concurrent(
  "a small seller's price column taken for stock and 30% cut are held, while a lone sell-out goes",
  async () => {
    const shop = await pricedShop({ ...manySkus(9, 1000), LAST: 1000 }, { marketplaces: ["ozon"] });
    const rows = Object.keys(manySkus(9)).map((sku) => `${sku},1000,700`);
    await shelfsync(shop, "import", csvFile(["sku,on_hand,price", ...rows]));
    await shop.has(
      "SELECT kind, count(*) FROM delivery.holds WHERE (tenant_id, code) = ($1, 'mass-change') GROUP BY 1 ORDER BY 1",
      [
        { kind: "price", count: 9 },
        { kind: "stock", count: 9 },
      ],
    );
    await shop.setStock({ LAST: 0 });
    await shop.ozon.shows({ ...manySkus(9, 10), LAST: 0 });
    expect(await pricesOn(shop.ozon)).toMatchObject(manySkus(9, 1000));

    await shop.setStock(manySkus(9, 8));
    await shelfsync(shop, "release", "--kind", "price");
    await shop.shows(manySkus(9, 8));
    await charges(shop, manySkus(9, 700));
  },
);

test.concurrent(
  "an import that reprices an account is held, released, and reverted with the orders taken meanwhile",
  async () => {
    const shop = await pricedShop(manySkus(40, 1000));
    const rows = Object.keys(manySkus(40)).map((sku) => `${sku},800`);
    const { importId } = JSON.parse(
      await shelfsync(shop, "import", csvFile(["sku,price", ...rows]), "--json"),
    );
    await shop.has("SELECT count(*), min(code) AS code FROM delivery.holds WHERE tenant_id = $1", [
      { count: 80, code: "mass-change" },
    ]);
    await shelfsync(shop, "release", "--kind", "price");
    await charges(shop, manySkus(40, 800));
    const order = await shop.ozon.buy("SKU-1", 2);
    await shop.holds("SKU-1", { onHand: 10, reserved: 2 });
    await setPrices(shop, { "SKU-0": 850 });
    await charges(shop, { "SKU-0": 850 });
    // So that the way back is both a mass change and too large a step.
    await shop.setAccounts("max_step_percent = 10");

    expect(JSON.parse(await shelfsync(shop, "revert", importId, "--json"))).toMatchObject({
      ...{ reverted: 39, skipped: 1 },
      orders: [{ order: order.id, sku: "SKU-1", quantity: 2, unitPriceMinor: 80_000 }],
    });
    await charges(shop, { ...manySkus(40, 1000), "SKU-0": 850 });
  },
);

test.concurrent("a change of rules is reverted as one", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["ozon"] });
  await shop.sql(
    "INSERT INTO catalog.markup_bands VALUES ($1, $2, 0, 10), ($1, $2, 500000, 5)",
    shop.ozon.name,
  );
  await charges(shop, { MUG: 1100 });
  await shop.sql(
    `WITH dropped AS (DELETE FROM catalog.markup_bands WHERE tenant_id = $1 AND from_minor > 0),
       added AS (INSERT INTO catalog.markup_bands VALUES ($1, $2, 50000, -10))
     UPDATE catalog.markup_bands SET percent = 1 WHERE tenant_id = $1 AND from_minor = 0`,
    shop.ozon.name,
  );
  await charges(shop, { MUG: 900 });
  const [latest] = JSON.parse(await shelfsync(shop, "price-changes", "--json"));
  expect(await shelfsync(shop, "revert", latest.change)).toContain("Reverted 3 of 3 rows");
  await charges(shop, { MUG: 1100 });
  expect(
    await shop.sql("SELECT percent::int FROM catalog.markup_bands WHERE tenant_id = $1 ORDER BY from_minor"),
  ).toEqual([{ percent: 10 }, { percent: 5 }]);
});

test.concurrent(
  "a typo stays held when its correction is reverted, and when it was approved once and withdrawn",
  async () => {
    const shop = await pricedShop({ OVEN: 1299 }, { marketplaces: ["ozon"] });
    await setPrices(shop, { OVEN: 129 });
    await holds(shop, ["OVEN step-too-large"]);
    await setPrices(shop, { OVEN: 1290 });
    await charges(shop, { OVEN: 1290 });
    await shelfsync(shop, "revert", JSON.parse(await shelfsync(shop, "price-changes", "--json"))[0].change);
    await holds(shop, ["OVEN step-too-large"]);

    await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");
    await shelfsync(shop, "approve", "--sku", "OVEN");
    await setPrices(shop, { OVEN: 1290 });
    await charges(shop, { OVEN: 1290 });
    await shelfsync(shop, "resume", "--action", "stop");
    await setPrices(shop, { OVEN: 129 });
    await holds(shop, ["OVEN step-too-large"]);
    expect(await shop.ozon.written("OVEN", "price")).toEqual([1290_00]);
  },
);

test.concurrent(
  "G9: a promotion ends on the last regular price, while a slip in the new one stays held",
  async () => {
    const shop = await pricedShop({ OVEN: 1000 }, { marketplaces: ["ozon", "wildberries", "bol"] });
    await shop.sql(
      "INSERT INTO catalog.promotions VALUES ($1, 'sale', 'OVEN', now(), now() + interval '1 day', 25)",
    );
    await charges(shop, { OVEN: 750 });
    await setPrices(shop, { OVEN: 100 });
    await holds(shop, ["OVEN step-too-large"]);
    await shop.sql("UPDATE catalog.promotions SET ends_at = now() + interval '1 s' WHERE tenant_id = $1");
    for (const channel of shop.channels) {
      await shop.ledgerHas(
        channel,
        "OVEN",
        { value: 100_00, confirmed_value: 1000_00, stage: "held" },
        "price",
      );
      expect(await pricesOn(channel)).toEqual({ OVEN: 1000 });
    }
    await holds(shop, ["OVEN step-too-large"]);
  },
);

test.concurrent("a promotion that would be held at either end is refused when it is scheduled", async () => {
  const shop = await pricedShop({ MUG: 1000, JUG: 1000 }, { speed: 1 });
  await shop.sql("UPDATE catalog.tenants SET time_zone = 'Europe/Amsterdam' WHERE id = $1");
  await shop.sql("UPDATE catalog.products SET cost_minor = 95000 WHERE tenant_id = $1 AND sku = 'JUG'");
  const year = new Date().getFullYear() + 1;
  const lastSundayOfMarch = 31 - new Date(Date.UTC(year, 2, 31)).getUTCDay();
  const add = (sku, percent, ...more) => [
    "promotion",
    "add",
    "sale",
    "--sku",
    sku,
    "--percent-off",
    percent,
    "--start",
    `${year}-01-10T00:00`,
    "--end",
    `${year}-01-11T00:00`,
    ...more,
  ];

  expect(await refusal(shop, ...add("JUG", "10"))).toContain("at the start: 900.00 RUB is under JUG's floor");
  expect(await refusal(shop, ...add("MUG", "32"))).toContain("--allow-large-steps");
  expect(await refusal(shop, ...add("MUG", "40", "--allow-large-steps"))).toContain(
    "at the end: ozon would put 600.00 RUB to 1000.00 RUB in quarantine",
  );
  expect(await refusal(shop, ...add("MUG", "10", "--max-delay-minutes", "0"))).toContain(
    "sending 1 price takes up to",
  );
  expect(
    await refusal(shop, ...add("MUG", "10", "--start", `${year}-03-${lastSundayOfMarch}T02:30`)),
  ).toContain("twice or never");
  expect(await shop.sql("SELECT FROM catalog.promotions WHERE tenant_id = $1")).toEqual([]);
  expect(await shelfsync(shop, ...add("MUG", "10"))).toContain(`from ${year}-01-09T23:00:00.000Z`);
});
