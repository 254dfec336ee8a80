import { ozon } from "@shelfsync/ozon";

import { priceCases } from "./support/price-cases";
import { type PriceLane, priceLane, rub } from "./support/price-lane";
import { skus } from "./support/shop";
import { HOUR_MS, MINUTE_MS } from "./support/time";

const [READ, WRITE] = ["/v5/product/info/prices", "/v1/product/import/prices"];

const open = (behaviour = {}) => priceLane("ozon", ozon, behaviour);

afterEach(() => jest.restoreAllMocks());

describe.each([
  { keepsKopecks: true, quarantineReply: "updated" },
  { keepsKopecks: false, quarantineReply: "error" },
])("with %j", (behaviour) => priceCases(() => open(behaviour), { writePath: WRITE }));

test("a small change from a known price is confirmed by its reply", async () => {
  const lane = await open();
  expect(await lane.statuses(lane.write("OVEN", rub(1199_00)))).toEqual(["confirmed"]);
  expect(await lane.paths()).toEqual([READ, WRITE]);
});

test("a product that a read leaves out gets a price that touches nothing else, or waits", async () => {
  const lane = await open();
  await lane.edit("OVEN", { oldPriceMinor: 2000_00 });
  await lane.shop.fault("omit-item", { sku: "OVEN", path: READ });
  expect(await lane.statuses(lane.write("OVEN", rub(1199_00)))).toEqual(["confirmed"]);
  expect(await lane.deliver(lane.write("OVEN", rub(999_00, 1199_00)))).toMatchObject([
    { status: "deferred", code: "price-unread" },
  ]);
  await lane.shop.clearFaults();
  expect(await lane.live("OVEN")).toMatchObject(rub(1199_00, 2000_00));
});

test("the eleventh change in an hour is deferred, and its neighbour is not", async () => {
  const lane = await open();
  for (let change = 0; change < lane.writer.writesPerHour!; change += 1) {
    expect(await lane.statuses(lane.write("OVEN", rub(1200_00 + change * 100)))).toEqual(["confirmed"]);
  }
  const eleventh = lane.write("OVEN", rub(1250_00));
  expect(await lane.statuses(eleventh, lane.write("PAN", rub(1250_00)))).toEqual(["deferred", "confirmed"]);
  lane.shop.pass(HOUR_MS);
  expect(await lane.statuses(eleventh)).toEqual(["confirmed"]);
});

test("the hourly limit is deferred also when it refuses the whole request", async () => {
  const lane = await open();
  await lane.shop.fault("status", {
    path: WRITE,
    status: 400,
    body: { code: 8, message: "acquire limit per item" },
  });
  expect(await lane.statuses(lane.write("OVEN", rub(1199_00)))).toEqual(["deferred"]);
});

test.each([
  ["discount_too_big", "rejected"],
  ["discount_for_top_price_is_too_small", "rejected"],
  ["action_price_enabled_min_price_missing", "rejected"],
  ["invalid_category_price", "rejected"],
  ["min_auto_price_too_big", "rejected"],
  ["price_out_of_range", "rejected"],
  ["a_code_of_tomorrow", "deferred"],
])("%s is %s, with the code as it came", async (code, status) => {
  const lane = await open();
  await lane.edit("OVEN", { refusePrice: code });
  expect(await lane.deliver(lane.write("OVEN", rub(1199_00)))).toMatchObject([{ status, code }]);
});

test.each([
  [1100_00, "price_less_than_min_auto_price"],
  [2500_00, "min_auto_price_too_small"],
])("%i beside the seller's minimum of 1,200 is rejected as %s", async (priceMinor, code) => {
  const lane = await open();
  await lane.edit("OVEN", { minPriceMinor: 1200_00 });
  expect(await lane.deliver(lane.write("OVEN", rub(priceMinor)))).toMatchObject([
    { status: "rejected", code },
  ]);
});

test("a large change is not confirmed while the quarantine holds a product that cannot be told", async () => {
  const lane = await open();
  const write = lane.write("OVEN", rub(1199_00), 100_00);
  const verdict = (await lane.send(write)).get("OVEN");
  await lane.shop.fault("status", {
    path: "/v3/product/list",
    status: 200,
    body: { result: { items: [{ product_id: 1 }] } },
  });
  expect(await lane.settleAfresh(verdict, write)).toEqual(new Map());
});

describe("promotions", () => {
  async function promoted(lane: PriceLane, targets = ["OVEN", "PAN"]) {
    const differences = [...(await lane.reader.read(targets))].map(([target, shown]) => ({
      target,
      shown,
      wanted: rub(1299_00),
    }));
    return lane.reader.promoted!(differences, lane.shop.now());
  }

  test.each([false, true])(
    "one explains its own products' prices until it ends (largeIds %s)",
    async (largeIds) => {
      const lane = await open({ largeIds });
      await lane.edit("OVEN", { promotion: { title: "Winter", priceMinor: 999_00 } });
      await lane.edit("PAN", { priceMinor: 999_00 });
      expect(await promoted(lane)).toEqual(new Map([["OVEN", "Winter"]]));
      await lane.edit("OVEN", { promotion: null });
      expect(await promoted(lane)).toEqual(new Map());
    },
  );

  test("a promo code explains nothing, and a price above ours costs no request", async () => {
    const lane = await open();
    await lane.edit("OVEN", { promotion: { title: "Dear", priceMinor: 1400_00 } });
    expect(await promoted(lane)).toEqual(new Map());
    expect(await lane.paths()).not.toContain("/v1/actions");
    await lane.edit("PAN", { priceMinor: 999_00, promotion: { priceMinor: 999_00, promoCode: true } });
    expect(await promoted(lane)).toEqual(new Map());
  });

  test("its products are read beyond one page", async () => {
    const lane = await open();
    await lane.list(...skus(250).map((sku) => ({ sku, promotion: { priceMinor: 999_00 } })));
    expect((await promoted(lane, skus(250))).size).toBe(250);
  });

  test("a key without their role still tells a promotion from a slip in the portal", async () => {
    const lane = await open({ roles: ["Product"] });
    await lane.edit("OVEN", { promotion: { title: "Winter", priceMinor: 999_00 } });
    await lane.edit("PAN", { priceMinor: 999_00 });
    expect(await promoted(lane)).toEqual(new Map([["OVEN", "Winter"]]));
  });
});

test("a blank currency, which Ozon would take for roubles, is not sent", async () => {
  const lane = await open();
  expect(await lane.statuses(lane.write("OVEN", { ...rub(999_00), currency: "" }))).toEqual(["rejected"]);
  expect(await lane.paths()).toEqual([]);
});

test.each([
  [129_00, 1299_00, "quarantined"],
  [2999_00, 1299_00, "quarantined"],
  [129_00, null, "quarantined"],
  [1199_00, null, "confirmed"],
  [1199_00, 100_00, "confirmed"],
])("%i after %s, applied late, ends %s across a restart", async (priceMinor, previousMinor, status) => {
  const lane = await open();
  await lane.configure({ applyDelayMs: MINUTE_MS });
  const write = lane.write("OVEN", rub(priceMinor), previousMinor);
  const verdict = (await lane.send(write)).get("OVEN");
  expect((await lane.settleAfresh(verdict, write)).get("OVEN")?.status).not.toBe("confirmed");
  lane.shop.pass(MINUTE_MS);
  expect((await lane.settleAfresh(verdict, write)).get("OVEN")?.status).toBe(status);
});

test("a correction that is on its way is not blamed for the quarantine of the mistake", async () => {
  const lane = await open();
  await lane.deliver(lane.write("OVEN", rub(129_00)));
  await lane.configure({ applyDelayMs: MINUTE_MS });
  const correction = lane.write("OVEN", rub(1290_00), null);
  const verdict = (await lane.send(correction)).get("OVEN");
  expect(await lane.settleAfresh(verdict, correction)).toEqual(new Map());
  lane.shop.pass(MINUTE_MS);
  expect((await lane.settleAfresh(verdict, correction)).get("OVEN")).toEqual({ status: "confirmed" });
});

test("a price that is taken and never shows is unknown after ten minutes", async () => {
  const lane = await open();
  await lane.shop.fault("ignore", { path: WRITE, count: 1 });
  const write = lane.write("OVEN", rub(1199_00), null);
  const verdict = (await lane.send(write)).get("OVEN");
  expect(await lane.settleAfresh(verdict, write)).toEqual(new Map());
  jest.spyOn(Date, "now").mockReturnValue(Date.now() + 11 * MINUTE_MS);
  expect((await lane.settleAfresh(verdict, write)).get("OVEN")).toMatchObject({ status: "unknown" });
});

test("an edit in the portal is read to the kopeck", async () => {
  const lane = await open();
  await lane.edit("OVEN", { priceMinor: 1019_99, oldPriceMinor: 2999_99 });
  expect(await lane.live("OVEN")).toEqual({ ...rub(1019_99, 2999_99), mixed: false });
});
