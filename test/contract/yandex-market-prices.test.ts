import { yandexMarket } from "@shelfsync/yandex-market";
import fc from "fast-check";

import { priceDesk, rub } from "./support/price-desk";
import { MINUTE_MS, skus } from "./support/shop";

const open = (behaviour = {}) => priceDesk("yandex-market", yandexMarket, behaviour);

test("more than a batch of assorted rounded prices is taken, and reads back exactly", async () => {
  const desk = await open({ keepsKopecks: false });
  const permille = fc.option(
    fc.oneof(fc.integer({ min: 1000, max: 1100 }), fc.integer({ min: 1000, max: 110_000 })),
  );
  const samples = await fc.sample(fc.tuple(fc.integer({ min: 1_00, max: 15_000_00 }), permille), {
    seed: 1299,
    numRuns: 300,
  });
  await desk.list(
    ...samples.map(([minor], index) => ({ sku: `S${index}`, priceMinor: Math.ceil(minor / 90) * 100 })),
  );
  const writes = samples.map(([minor, share], index) =>
    desk.write(`S${index}`, rub(minor, share && Math.floor((minor * share) / 1000))),
  );
  expect(new Set(await desk.statuses(...writes))).toEqual(new Set(["confirmed"]));
  const live = await desk.reader.read(writes.map((write) => write.target));
  expect(writes.map((write) => ({ ...write, ...live.get(write.target) }))).toEqual(
    writes.map((write) => ({ ...write, mixed: false })),
  );
});

test("a promotion starts and ends, and the seller's bestseller minimum survives both", async () => {
  const desk = await open();
  await desk.edit("OVEN", { minimumForBestsellerMinor: 999_50 });
  await desk.deliver(desk.write("OVEN", rub(1169_10, 1299_00)));
  expect(await desk.live("OVEN")).toMatchObject(rub(1170_00, 1299_00));
  await desk.deliver(desk.write("OVEN", rub(1299_00)));
  expect(await desk.edit("OVEN", {})).toMatchObject({
    priceMinor: 1299_00,
    discountBaseMinor: 0,
    minimumForBestsellerMinor: 999_50,
  });
});

test("a price that could not be read first is not written", async () => {
  const desk = await open();
  await desk.shop.fault("omit-item", { path: "/offer-prices", sku: "OVEN", count: 1 });
  expect(await desk.deliver(desk.write("OVEN", rub(1199_00)), desk.write("PAN", rub(1199_00)))).toMatchObject(
    [{ status: "deferred", code: "price-unread" }, { status: "confirmed" }],
  );
});

test("a 200 stays pending until the price shows, across a restart, and for good if it is lost", async () => {
  const desk = await open();
  await desk.configure({ applyDelayMs: MINUTE_MS });
  await desk.shop.fault("omit-item", { path: "/updates", sku: "PAN" });
  const writes = [desk.write("OVEN", rub(1199_00)), desk.write("PAN", rub(1199_00))];
  const verdict = (await desk.send(...writes)).get("OVEN");
  expect(await desk.settleAfresh(verdict, ...writes)).toEqual(new Map());
  desk.shop.pass(MINUTE_MS);
  expect(await desk.settleAfresh(verdict, ...writes)).toEqual(new Map([["OVEN", { status: "confirmed" }]]));
});

describe.each(["former", "held"])("when a quarantine reads back the %s price", (quarantineReadBack) => {
  test("1,299 sent as 129 is quarantined until the seller releases it", async () => {
    const desk = await open({ quarantineReadBack });
    expect(
      await desk.deliver(desk.write("OVEN", rub(129_00)), desk.write("PAN", rub(1199_00))),
    ).toMatchObject([{ status: "quarantined", code: "PRICE_CHANGE" }, { status: "confirmed" }]);
    expect(await desk.live("OVEN")).toMatchObject(rub(1299_00));
    expect(await desk.reader.quarantined()).toEqual(new Set(["OVEN"]));
    await desk.edit("OVEN", { releaseQuarantine: true });
    expect(await desk.live("OVEN")).toMatchObject(rub(129_00));
  });

  test("a small step under the market's floor is quarantined too, and never read as live", async () => {
    const desk = await open({ quarantineReadBack });
    await desk.edit("OVEN", { marketFloorMinor: 1250_00 });
    expect(await desk.deliver(desk.write("OVEN", rub(1199_00)))).toMatchObject([{ code: "LOW_PRICE" }]);
    expect((await desk.live("OVEN"))?.priceMinor).toBe(quarantineReadBack === "held" ? undefined : 1299_00);
  });

  test("going back to the former price is pending until the mistake has left the quarantine", async () => {
    const desk = await open({ quarantineReadBack });
    await desk.deliver(desk.write("OVEN", rub(129_00)));
    await desk.configure({ applyDelayMs: MINUTE_MS });
    const correction = desk.write("OVEN", rub(1299_00));
    const verdict = (await desk.send(correction)).get("OVEN");
    expect(await desk.settleAfresh(verdict, correction)).toEqual(new Map());
    desk.shop.pass(MINUTE_MS);
    expect((await desk.settleAfresh(verdict, correction)).get("OVEN")).toEqual({ status: "confirmed" });
  });
});

test("a quarantine of more than a page is read to its end", async () => {
  const desk = await open();
  await desk.list(...skus(201).map((sku) => ({ sku })));
  await desk.deliver(...skus(201).map((sku) => desk.write(sku, rub(129_00))));
  expect((await desk.reader.quarantined()).size).toBe(201);
});

test.each([
  ["index-from-0", false],
  ["unnamed", true],
])("a bad item (%s, the rest applied: %s) is rejected alone", async (culprit, refusalAppliesRest) => {
  const desk = await open({ culprit, refusalAppliesRest });
  await desk.list(...skus(8).map((sku) => (sku === "S5" ? { sku, refusePrice: "FROZEN" } : { sku })));
  expect(await desk.deliver(...skus(8).map((sku) => desk.write(sku, rub(1199_00))))).toMatchObject(
    skus(8).map((sku) => (sku === "S5" ? { status: "rejected", code: "FROZEN" } : { status: "confirmed" })),
  );
});

test("what cannot be right is rejected without a write", async () => {
  const desk = await open();
  await desk.list({ sku: "OLD", archived: true });
  const cases = [
    ["OVEN", rub(0), "invalid-price"],
    ["OVEN", rub(NaN), "invalid-price"],
    ["OVEN", rub(1199_50), "invalid-price"],
    ["OVEN", rub(1199_00, 1200_00), "invalid-price"],
    ["OVEN", { ...rub(999_00), currency: "KZT" }, "wrong-currency"],
    ["OVEN ", rub(1199_00), "invalid-offer-id"],
    ["GONE", rub(1199_00), "offer-not-found"],
    ["OLD", rub(1199_00), "offer-archived"],
  ] as const;
  for (const [target, price, code] of cases) {
    expect(await desk.deliver({ ...price, target, previousMinor: null })).toMatchObject([
      { status: "rejected", code },
    ]);
  }
  expect(await desk.shop.calls("/updates")).toEqual([]);
});

test("a shop's own price shows as mixed, and keeps a write from being confirmed", async () => {
  const desk = await open({ onlyDefaultPrice: false });
  await desk.edit("OVEN", { shopPriceMinor: 1019_99 });
  expect(await desk.live("OVEN")).toEqual({ ...rub(1019_99), mixed: true });
  expect(await desk.deliver(desk.write("OVEN", rub(1199_00)), desk.write("PAN", rub(1199_00)))).toMatchObject(
    [{ status: "rejected", code: "shop-price-differs" }, { status: "confirmed" }],
  );
});

test("a business in migration is waited for", async () => {
  const desk = await open({ migrating: true });
  await expect(desk.send(desk.write("OVEN", rub(1199_00)))).rejects.toMatchObject({ kind: "throttled" });
  expect(desk.shop.pauses).toEqual([{ limit: "price-write-items", forMs: MINUTE_MS }]);
});

test.each([
  ["NONE", 5000],
  ["MEDIUM", 10_000],
])(
  "on the %s plan, readers side by side use most of %i items a minute, and no more",
  async (subscription, quota) => {
    const desk = await open({ subscription });
    await desk.live("OVEN");
    const startedAt = Number(desk.shop.now());
    await Promise.all([1, 2, 3, 4].map(() => desk.reader.read(skus(quota * 0.32))));
    const perMinute = (quota * 1.28 * MINUTE_MS) / (Number(desk.shop.now()) - startedAt);
    expect(perMinute).toBeGreaterThan(quota * 0.7);
    expect(perMinute).toBeLessThan(quota);
  },
);

test.each([
  ["names its price", [{ type: "PRICE_CHANGE", params: [{ name: "CURRENT_PRICE", value: "129" }] }], ["PAN"]],
  ["names nothing", undefined, []],
])(
  "a hold without an offer's id that %s keeps that price from being confirmed",
  async (_name, verdicts, confirmed) => {
    const desk = await open({ quarantineReadBack: "held" });
    const writes = [desk.write("OVEN", rub(129_00)), desk.write("PAN", rub(1199_00))];
    const verdict = (await desk.send(...writes)).get("OVEN");
    const body = { status: "OK", result: { offers: [{ verdicts }] } };
    await desk.shop.fault("status", { path: "/price-quarantine", status: 200, body });
    expect([...(await desk.settleAfresh(verdict, ...writes)).keys()]).toEqual(confirmed);
  },
);
