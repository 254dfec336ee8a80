import { livePrice, verdictOn } from "./price-reader";

const price = { priceMinor: 1000_00, crossedOutMinor: null, currency: "RUB" };

test("a hold that names only the price after promotions is a hold on the stored price", () => {
  const verdicts = [{ type: "LOW_PRICE_PROMO", params: [{ name: "CURRENT_PRICE", value: "400" }] }];
  const observation = { stored: price, hold: { offerId: "A", verdicts }, ofShops: [] };
  expect(verdictOn(price, observation)).toMatchObject({ status: "quarantined", code: "LOW_PRICE_PROMO" });
  expect(verdictOn({ ...price, priceMinor: 1100_00 }, observation)).toBeUndefined();
  expect(livePrice(observation)).toBeUndefined();
});
