import { api } from "../support/api";
import { charges, holds, pricedShop } from "../support/priced-shop";

const SKUS = ["A", "B", "C", "D", "E", "F"];

test.concurrent("the services send and hold what a plan said that they would", async () => {
  const shop = await pricedShop(Object.fromEntries(SKUS.map((sku) => [sku, 1000])), {
    marketplaces: ["ozon"],
  });
  async function planAndApply(rules) {
    const file = JSON.stringify({ sellers: { [shop.id]: { accounts: { [shop.ozon.name]: rules } } } });
    const { plan, effects } = await api("POST", "/config/plan", { file });
    await api("POST", "/config/apply", { file, plan });
    return effects[0];
  }

  const { stock, prices } = await planAndApply({
    listings: {
      A: { markupPercent: 5, stockBuffer: 3 },
      B: { markupPercent: 90 },
      C: { markupPercent: -10, minPriceMinor: 950_00 },
    },
  });
  expect(stock).toMatchObject({ targets: 6, moved: 1, writes: 1, breakerHolds: 0 });
  expect(stock.sendSeconds).toBeGreaterThan(0);
  expect(prices).toMatchObject({ targets: 6, moved: 3, writes: 1, breakerHolds: 0 });
  expect(prices.held).toMatchObject([
    { code: "step-too-large", count: 1, examples: [{ sku: "B" }] },
    { code: "below-floor", count: 1, examples: [{ sku: "C" }] },
  ]);
  await holds(shop, ["B step-too-large", "C below-floor"]);
  await charges(shop, { A: 1050, D: 1000 });
  await shop.shows({ A: 7, B: 10 });

  // The listings' own changes reach the breaker first, and still count with the account's.
  const zeroing = await planAndApply({
    stockBuffer: 10,
    listings: { E: { stockCap: 0 }, F: { stockCap: 0 } },
  });
  expect(zeroing.stock).toMatchObject({ moved: 5, zeroed: 5, writes: 5, breakerHolds: 5 });
  await shop.has(
    "SELECT sku, code FROM delivery.holds WHERE (tenant_id, kind) = ($1, 'stock') ORDER BY sku",
    SKUS.slice(1).map((sku) => ({ sku, code: "mass-change" })),
  );
  await shop.ozon.shows({ A: 7, B: 10, F: 10 });
});
