import { ozon } from "@shelfsync/ozon";

import { priceCases } from "./support/price-cases";
import { type PriceDesk, priceDesk, rub } from "./support/price-desk";
import { HOUR_MS, MINUTE_MS, skus } from "./support/shop";

const [READ, WRITE] = ["/v5/product/info/prices", "/v1/product/import/prices"];

const open = (behaviour = {}) => priceDesk("ozon", ozon, behaviour);

afterEach(() => jest.restoreAllMocks());

describe.each([
  { keepsKopecks: true, quarantineReply: "updated" },
  { keepsKopecks: false, quarantineReply: "error" },
])("with %j", (behaviour) => priceCases(() => open(behaviour), { writePath: WRITE }));

test("a small change from a known price is confirmed by its reply", async () => {
  const desk = await open();
  expect(await desk.statuses(desk.write("OVEN", rub(1199_00)))).toEqual(["confirmed"]);
  expect(await desk.paths()).toEqual([READ, WRITE]);
});

test("a product that a read leaves out gets a price that touches nothing else, or waits", async () => {
  const desk = await open();
  await desk.edit("OVEN", { oldPriceMinor: 2000_00 });
  await desk.shop.fault("omit-item", { sku: "OVEN", path: READ });
  expect(await desk.statuses(desk.write("OVEN", rub(1199_00)))).toEqual(["confirmed"]);
  expect(await desk.deliver(desk.write("OVEN", rub(999_00, 1199_00)))).toMatchObject([
    { status: "deferred", code: "price-unread" },
  ]);
  await desk.shop.clearFaults();
  expect(await desk.live("OVEN")).toMatchObject(rub(1199_00, 2000_00));
});

test("the eleventh change in an hour is deferred, and its neighbour is not", async () => {
  const desk = await open();
  for (let change = 0; change < desk.writer.writesPerHour!; change += 1) {
    expect(await desk.statuses(desk.write("OVEN", rub(1200_00 + change * 100)))).toEqual(["confirmed"]);
  }
  const eleventh = desk.write("OVEN", rub(1250_00));
  expect(await desk.statuses(eleventh, desk.write("PAN", rub(1250_00)))).toEqual(["deferred", "confirmed"]);
  desk.shop.pass(HOUR_MS);
  expect(await desk.statuses(eleventh)).toEqual(["confirmed"]);
});

test("the hourly limit is deferred also when it refuses the whole request", async () => {
  const desk = await open();
  await desk.shop.fault("status", {
    path: WRITE,
    status: 400,
    body: { code: 8, message: "acquire limit per item" },
  });
  expect(await desk.statuses(desk.write("OVEN", rub(1199_00)))).toEqual(["deferred"]);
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
  const desk = await open();
  await desk.edit("OVEN", { refusePrice: code });
  expect(await desk.deliver(desk.write("OVEN", rub(1199_00)))).toMatchObject([{ status, code }]);
});

test.each([
  [1100_00, "price_less_than_min_auto_price"],
  [2500_00, "min_auto_price_too_small"],
])("%i beside the seller's minimum of 1,200 is rejected as %s", async (priceMinor, code) => {
  const desk = await open();
  await desk.edit("OVEN", { minPriceMinor: 1200_00 });
  expect(await desk.deliver(desk.write("OVEN", rub(priceMinor)))).toMatchObject([
    { status: "rejected", code },
  ]);
});

test("a large change is not confirmed while the quarantine holds a product that cannot be told", async () => {
  const desk = await open();
  const write = desk.write("OVEN", rub(1199_00), 100_00);
  const verdict = (await desk.send(write)).get("OVEN");
  await desk.shop.fault("status", {
    path: "/v3/product/list",
    status: 200,
    body: { result: { items: [{ product_id: 1 }] } },
  });
  expect(await desk.settleAfresh(verdict, write)).toEqual(new Map());
});

describe("promotions", () => {
  async function promoted(desk: PriceDesk, targets = ["OVEN", "PAN"]) {
    const differences = [...(await desk.reader.read(targets))].map(([target, shown]) => ({
      target,
      shown,
      wanted: rub(1299_00),
    }));
    return desk.reader.promoted!(differences, desk.shop.now());
  }

  test.each([false, true])(
    "one explains its own products' prices until it ends (largeIds %s)",
    async (largeIds) => {
      const desk = await open({ largeIds });
      await desk.edit("OVEN", { promotion: { title: "Winter", priceMinor: 999_00 } });
      await desk.edit("PAN", { priceMinor: 999_00 });
      expect(await promoted(desk)).toEqual(new Map([["OVEN", "Winter"]]));
      await desk.edit("OVEN", { promotion: null });
      expect(await promoted(desk)).toEqual(new Map());
    },
  );

  test("a promo code explains nothing, and a price above ours costs no request", async () => {
    const desk = await open();
    await desk.edit("OVEN", { promotion: { title: "Dear", priceMinor: 1400_00 } });
    expect(await promoted(desk)).toEqual(new Map());
    expect(await desk.paths()).not.toContain("/v1/actions");
    await desk.edit("PAN", { priceMinor: 999_00, promotion: { priceMinor: 999_00, promoCode: true } });
    expect(await promoted(desk)).toEqual(new Map());
  });

  test("its products are read beyond one page", async () => {
    const desk = await open();
    await desk.list(...skus(250).map((sku) => ({ sku, promotion: { priceMinor: 999_00 } })));
    expect((await promoted(desk, skus(250))).size).toBe(250);
  });

  test("a key without their role still tells a promotion from a slip in the portal", async () => {
    const desk = await open({ roles: ["Product"] });
    await desk.edit("OVEN", { promotion: { title: "Winter", priceMinor: 999_00 } });
    await desk.edit("PAN", { priceMinor: 999_00 });
    expect(await promoted(desk)).toEqual(new Map([["OVEN", "Winter"]]));
  });
});

test("a blank currency, which Ozon would take for roubles, is not sent", async () => {
  const desk = await open();
  expect(await desk.statuses(desk.write("OVEN", { ...rub(999_00), currency: "" }))).toEqual(["rejected"]);
  expect(await desk.paths()).toEqual([]);
});

test.each([
  [129_00, 1299_00, "quarantined"],
  [2999_00, 1299_00, "quarantined"],
  [129_00, null, "quarantined"],
  [1199_00, null, "confirmed"],
  [1199_00, 100_00, "confirmed"],
])("%i after %s, applied late, ends %s across a restart", async (priceMinor, previousMinor, status) => {
  const desk = await open();
  await desk.configure({ applyDelayMs: MINUTE_MS });
  const write = desk.write("OVEN", rub(priceMinor), previousMinor);
  const verdict = (await desk.send(write)).get("OVEN");
  expect((await desk.settleAfresh(verdict, write)).get("OVEN")?.status).not.toBe("confirmed");
  desk.shop.pass(MINUTE_MS);
  expect((await desk.settleAfresh(verdict, write)).get("OVEN")?.status).toBe(status);
});

test("a correction that is on its way is not blamed for the quarantine of the mistake", async () => {
  const desk = await open();
  await desk.deliver(desk.write("OVEN", rub(129_00)));
  await desk.configure({ applyDelayMs: MINUTE_MS });
  const correction = desk.write("OVEN", rub(1290_00), null);
  const verdict = (await desk.send(correction)).get("OVEN");
  expect(await desk.settleAfresh(verdict, correction)).toEqual(new Map());
  desk.shop.pass(MINUTE_MS);
  expect((await desk.settleAfresh(verdict, correction)).get("OVEN")).toEqual({ status: "confirmed" });
});

test("a price that is taken and never shows is unknown after ten minutes", async () => {
  const desk = await open();
  await desk.shop.fault("ignore", { path: WRITE, count: 1 });
  const write = desk.write("OVEN", rub(1199_00), null);
  const verdict = (await desk.send(write)).get("OVEN");
  expect(await desk.settleAfresh(verdict, write)).toEqual(new Map());
  jest.spyOn(Date, "now").mockReturnValue(Date.now() + 11 * MINUTE_MS);
  expect((await desk.settleAfresh(verdict, write)).get("OVEN")).toMatchObject({ status: "unknown" });
});

test("an edit in the portal is read to the kopeck", async () => {
  const desk = await open();
  await desk.edit("OVEN", { priceMinor: 1019_99, oldPriceMinor: 2999_99 });
  expect(await desk.live("OVEN")).toEqual({ ...rub(1019_99, 2999_99), mixed: false });
});
