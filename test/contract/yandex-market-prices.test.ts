import { yandexMarket } from "@shelfsync/yandex-market";
import fc from "fast-check";

import { priceLane, rub } from "./support/price-lane";
import { skus } from "./support/shop";
import { MINUTE_MS } from "./support/time";

const open = (behaviour = {}) => priceLane("yandex-market", yandexMarket, behaviour);

test("more than a batch of assorted rounded prices is taken, and reads back exactly", async () => {
  const lane = await open({ keepsKopecks: false });
  const permille = fc.option(
    fc.oneof(fc.integer({ min: 1000, max: 1100 }), fc.integer({ min: 1000, max: 110_000 })),
  );
  const samples = await fc.sample(fc.tuple(fc.integer({ min: 1_00, max: 15_000_00 }), permille), {
    seed: 1299,
    numRuns: 300,
  });
  await lane.list(
    ...samples.map(([minor], index) => ({ sku: `S${index}`, priceMinor: Math.ceil(minor / 90) * 100 })),
  );
  const writes = samples.map(([minor, share], index) =>
    lane.write(`S${index}`, rub(minor, share && Math.floor((minor * share) / 1000))),
  );
  expect(new Set(await lane.statuses(...writes))).toEqual(new Set(["confirmed"]));
  const live = await lane.reader.read(writes.map((write) => write.target));
  expect(writes.map((write) => ({ ...write, ...live.get(write.target) }))).toEqual(
    writes.map((write) => ({ ...write, mixed: false })),
  );
});

test("a promotion starts and ends, and the seller's bestseller minimum survives both", async () => {
  const lane = await open();
  await lane.edit("OVEN", { minimumForBestsellerMinor: 999_50 });
  await lane.deliver(lane.write("OVEN", rub(1169_10, 1299_00)));
  expect(await lane.live("OVEN")).toMatchObject(rub(1170_00, 1299_00));
  await lane.deliver(lane.write("OVEN", rub(1299_00)));
  expect(await lane.edit("OVEN", {})).toMatchObject({
    priceMinor: 1299_00,
    discountBaseMinor: 0,
    minimumForBestsellerMinor: 999_50,
  });
});

test("a price that could not be read first is not written", async () => {
  const lane = await open();
  await lane.shop.fault("omit-item", { path: "/offer-prices", sku: "OVEN", count: 1 });
  expect(await lane.deliver(lane.write("OVEN", rub(1199_00)), lane.write("PAN", rub(1199_00)))).toMatchObject(
    [{ status: "deferred", code: "price-unread" }, { status: "confirmed" }],
  );
});

test("a 200 stays pending until the price shows, across a restart, and for good if it is lost", async () => {
  const lane = await open();
  await lane.configure({ applyDelayMs: MINUTE_MS });
  await lane.shop.fault("omit-item", { path: "/updates", sku: "PAN" });
  const writes = [lane.write("OVEN", rub(1199_00)), lane.write("PAN", rub(1199_00))];
  const verdict = (await lane.send(...writes)).get("OVEN");
  expect(await lane.settleAfresh(verdict, ...writes)).toEqual(new Map());
  lane.shop.pass(MINUTE_MS);
  expect(await lane.settleAfresh(verdict, ...writes)).toEqual(new Map([["OVEN", { status: "confirmed" }]]));
});

describe.each(["former", "held"])("when a quarantine reads back the %s price", (quarantineReadBack) => {
  test("1,299 sent as 129 is quarantined until the seller releases it", async () => {
    const lane = await open({ quarantineReadBack });
    expect(
      await lane.deliver(lane.write("OVEN", rub(129_00)), lane.write("PAN", rub(1199_00))),
    ).toMatchObject([{ status: "quarantined", code: "PRICE_CHANGE" }, { status: "confirmed" }]);
    expect(await lane.live("OVEN")).toMatchObject(rub(1299_00));
    expect(await lane.reader.quarantined()).toEqual(new Set(["OVEN"]));
    await lane.edit("OVEN", { releaseQuarantine: true });
    expect(await lane.live("OVEN")).toMatchObject(rub(129_00));
  });

  test("a small step under the market's floor is quarantined too, and never read as live", async () => {
    const lane = await open({ quarantineReadBack });
    await lane.edit("OVEN", { marketFloorMinor: 1250_00 });
    expect(await lane.deliver(lane.write("OVEN", rub(1199_00)))).toMatchObject([{ code: "LOW_PRICE" }]);
    expect((await lane.live("OVEN"))?.priceMinor).toBe(quarantineReadBack === "held" ? undefined : 1299_00);
  });

  test("going back to the former price is pending until the mistake has left the quarantine", async () => {
    const lane = await open({ quarantineReadBack });
    await lane.deliver(lane.write("OVEN", rub(129_00)));
    await lane.configure({ applyDelayMs: MINUTE_MS });
    const correction = lane.write("OVEN", rub(1299_00));
    const verdict = (await lane.send(correction)).get("OVEN");
    expect(await lane.settleAfresh(verdict, correction)).toEqual(new Map());
    lane.shop.pass(MINUTE_MS);
    expect((await lane.settleAfresh(verdict, correction)).get("OVEN")).toEqual({ status: "confirmed" });
  });
});

test("a quarantine of more than a page is read to its end", async () => {
  const lane = await open();
  await lane.list(...skus(201).map((sku) => ({ sku })));
  await lane.deliver(...skus(201).map((sku) => lane.write(sku, rub(129_00))));
  expect((await lane.reader.quarantined()).size).toBe(201);
});

test.each([
  ["index-from-0", false],
  ["unnamed", true],
])("a bad item (%s, the rest applied: %s) is rejected alone", async (culprit, refusalAppliesRest) => {
  const lane = await open({ culprit, refusalAppliesRest });
  await lane.list(...skus(8).map((sku) => (sku === "S5" ? { sku, refusePrice: "FROZEN" } : { sku })));
  expect(await lane.deliver(...skus(8).map((sku) => lane.write(sku, rub(1199_00))))).toMatchObject(
    skus(8).map((sku) => (sku === "S5" ? { status: "rejected", code: "FROZEN" } : { status: "confirmed" })),
  );
});

test("what cannot be right is rejected without a write", async () => {
  const lane = await open();
  await lane.list({ sku: "OLD", archived: true });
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
    expect(await lane.deliver({ ...price, target, previousMinor: null })).toMatchObject([
      { status: "rejected", code },
    ]);
  }
  expect(await lane.shop.calls("/updates")).toEqual([]);
});

test("a shop's own price shows as mixed, and keeps a write from being confirmed", async () => {
  const lane = await open({ onlyDefaultPrice: false });
  await lane.edit("OVEN", { shopPriceMinor: 1019_99 });
  expect(await lane.live("OVEN")).toEqual({ ...rub(1019_99), mixed: true });
  expect(await lane.deliver(lane.write("OVEN", rub(1199_00)), lane.write("PAN", rub(1199_00)))).toMatchObject(
    [{ status: "rejected", code: "shop-price-differs" }, { status: "confirmed" }],
  );
});

test("a business in migration is waited for", async () => {
  const lane = await open({ migrating: true });
  await expect(lane.send(lane.write("OVEN", rub(1199_00)))).rejects.toMatchObject({ kind: "throttled" });
  expect(lane.shop.pauses).toEqual([{ limit: "price-write-items", forMs: MINUTE_MS }]);
});

test.each([
  ["NONE", 5000],
  ["MEDIUM", 10_000],
])(
  "on the %s plan, readers side by side use most of %i items a minute, and no more",
  async (subscription, quota) => {
    const lane = await open({ subscription });
    await lane.live("OVEN");
    const startedAt = Number(lane.shop.now());
    await Promise.all([1, 2, 3, 4].map(() => lane.reader.read(skus(quota * 0.32))));
    const perMinute = (quota * 1.28 * MINUTE_MS) / (Number(lane.shop.now()) - startedAt);
    expect(perMinute).toBeGreaterThan(quota * 0.95);
    expect(perMinute).toBeLessThan(quota);
  },
);

test.each([
  ["names its price", [{ type: "PRICE_CHANGE", params: [{ name: "CURRENT_PRICE", value: "129" }] }], ["PAN"]],
  ["names nothing", undefined, []],
])(
  "a hold without an offer's id that %s keeps that price from being confirmed",
  async (_name, verdicts, confirmed) => {
    const lane = await open({ quarantineReadBack: "held" });
    const writes = [lane.write("OVEN", rub(129_00)), lane.write("PAN", rub(1199_00))];
    const verdict = (await lane.send(...writes)).get("OVEN");
    const body = { status: "OK", result: { offers: [{ verdicts }] } };
    await lane.shop.fault("status", { path: "/price-quarantine", status: 200, body });
    expect([...(await lane.settleAfresh(verdict, ...writes)).keys()]).toEqual(confirmed);
  },
);
