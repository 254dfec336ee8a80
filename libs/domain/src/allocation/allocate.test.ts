import fc from "fast-check";

import { allocate } from "./allocate";
import { poolsOf } from "./pools";
import { scarceUnits } from "./scarcity";

const DELAY_MS = 900_000;
const settings = { delayMs: DELAY_MS, safety: 100 };
const idle = {
  share: null,
  sold: 0,
  cancelled: 0,
  mayShow: 0,
  settled: false,
  reachable: true,
  sales: [],
  accountOrders: 0,
};
const held = (quantity, more = {}) => ({
  quantity,
  overlapping: false,
  lingering: 0,
  doubtful: 0,
  writtenAtMs: 1,
  settled: true,
  ...more,
});
const shareOut = (units, ...claimants) =>
  allocate(
    claimants.map((each) => ({ ...idle, mirrored: units, ...each })),
    [{ units, unitsPerItem: new Map(claimants.map((_, index) => [index, 1])) }],
    settings,
    10,
  );
const quantities = (shares) => shares.map((share) => share?.quantity ?? "all");

test("plentiful stock is mirrored, and so is the last unit on the only channel", () => {
  expect([quantities(shareOut(100, {}, {})), quantities(shareOut(1, {}))]).toEqual([["all", "all"], ["all"]]);
});

test("units that are too few for a bundle go to its part", () => {
  const pool = {
    units: 2,
    unitsPerItem: new Map([
      [0, 1],
      [1, 2],
    ]),
  };
  const claimants = [
    { ...idle, mirrored: 2, mayShow: 2 },
    { ...idle, mirrored: 1, mayShow: 1 },
  ];
  expect(quantities(allocate(claimants, [pool], settings, 10))).toEqual([2, 0]);
});

test("the last unit goes where the buyers are", () => {
  expect(quantities(shareOut(1, {}, { accountOrders: 8 }, { accountOrders: 2 }))).toEqual([0, 1, 0]);
});

test("a unit moves only once its giver's zero has settled", () => {
  const [giver, taker] = shareOut(1, { share: held(1) }, { share: held(0), accountOrders: 1 });
  expect([giver, taker]).toMatchObject([{ quantity: 0, lingering: 1 }, { quantity: 0 }]);
  const again = (settled) =>
    quantities(shareOut(1, { share: giver, settled }, { share: taker, accountOrders: 1 }));
  expect([again(false), again(true)]).toEqual([
    [0, 0],
    [0, 1],
  ]);
});

test("a channel that cannot be reached keeps counting for what it may show", () => {
  expect(quantities(shareOut(4, { reachable: false, mayShow: 3 }, { mayShow: 4 }))).toEqual([0, 1]);
  expect(quantities(shareOut(4, { reachable: false, mayShow: 9 }, { mayShow: 4 }))).toEqual([0, 0]);
});

test("a share that its marketplace keeps refusing goes to another", () => {
  const refusing = { reachable: false, mayShow: 0, accountOrders: 900 };
  const [withdrawn] = shareOut(1, { ...refusing, share: held(1, { settled: false }) }, { share: held(0) });
  expect(withdrawn).toMatchObject({ quantity: 0, lingering: 1 });
  expect(quantities(shareOut(1, { ...refusing, share: withdrawn, empty: true }, { share: held(0) }))).toEqual(
    [0, 1],
  );
});

test("a share runs down with its own sales, and is not written again", () => {
  expect(shareOut(5, { share: held(3), sold: 1 }, { share: held(3) })).toEqual([held(2), held(3)]);
});

test("the threshold rises with a rush and with the dial, and hardly with one large order", () => {
  const orders = (count, units) =>
    Array.from({ length: count }, (_, index) => ({ atMs: -index * 30_000, units }));
  const threshold = (sales, safety = 50) => scarceUnits(sales, { delayMs: DELAY_MS, safety }, 0);
  expect(threshold(orders(30, 1))).toBeGreaterThan(120);
  expect(threshold(orders(1, 30))).toBeLessThan(30);
  expect(threshold(orders(30, 1), 75)).toBeCloseTo(2 * threshold(orders(30, 1)));
});

test("targets that share a warehouse share a limit, and others do not", () => {
  const levels = [..."abc"].map((warehouse) => ({ warehouse, onHand: 3, reserved: 1 }));
  const draw = (warehouses, unitsPerItem = 1) => ({
    warehouses: [...warehouses],
    parts: [{ sku: "P", unitsPerItem, levels }],
  });
  expect(poolsOf([draw("a"), draw("ab", 2), draw("c")])).toMatchObject([
    { units: 2, unitsPerItem: new Map([[0, 1]]) },
    {
      units: 4,
      unitsPerItem: new Map([
        [0, 1],
        [1, 2],
      ]),
    },
    { units: 2, unitsPerItem: new Map([[2, 1]]) },
  ]);
});

test("a product's sales elsewhere count once in its parts' pools, and make them scarce sooner", () => {
  const sales = Array.from({ length: 10 }, () => ({ atMs: 0, units: 1 }));
  const parts = [{ sku: "P", unitsPerItem: 2, levels: [{ warehouse: "a", onHand: 40, reserved: 0 }] }];
  const poolsWith = (salesElsewhere) =>
    poolsOf([1, 2].map(() => ({ warehouses: ["a"], parts, salesElsewhere })));
  const claimants = [1, 2].map(() => ({ ...idle, mirrored: 20 }));
  expect(poolsWith({ sku: "PAIR", sales })[0].salesElsewhere).toEqual(
    sales.map(() => ({ atMs: 0, units: 2 })),
  );
  expect(allocate(claimants, poolsWith(undefined), settings, 10)).toEqual([null, null]);
  expect(allocate(claimants, poolsWith({ sku: "PAIR", sales }), settings, 10)).not.toContain(null);
});

test("whatever buyers and marketplaces do, no unit is ever on sale twice", async () => {
  const channel = fc.record({
    unitsPerItem: fc.constantFrom(1, 1, 2),
    overwrites: fc.boolean(),
    restocks: fc.boolean(),
  });
  const step = fc.record({
    action: fc.constantFrom(
      "buy",
      "buy",
      "land",
      "land",
      "settle",
      "settle",
      "settle",
      "cancel",
      "break",
      "restock",
      "rumour",
    ),
    on: fc.nat(3),
    items: fc.integer({ min: 1, max: 3 }),
  });
  let itemsSold = 0;
  await fc.assert(
    fc.property(
      fc.array(channel, { minLength: 2, maxLength: 4 }),
      fc.integer({ min: 1, max: 10 }),
      fc.array(step, { minLength: 30, maxLength: 150, size: "max" }),
      (kinds, units, steps) => {
        const channels = kinds.map((kind) => ({ ...kind, ...idle, shown: 0, open: 0, total: 0, writes: [] }));
        function review(nowMs) {
          const claimants = channels.map((each) => ({
            ...each,
            mirrored: Math.floor(units / each.unitsPerItem),
          }));
          const shares = allocate(
            claimants,
            [{ units, unitsPerItem: new Map(channels.map((each, index) => [index, each.unitsPerItem])) }],
            settings,
            nowMs,
          );
          for (const [index, each] of channels.entries()) {
            const share = shares[index];
            const isNew = share.writtenAtMs !== each.share?.writtenAtMs;
            if (isNew) each.writes.push({ value: share.quantity, totalBefore: each.total });
            Object.assign(each, { share, sold: 0, cancelled: 0, settled: each.settled && !isNew });
          }
          // The worst that can happen: each sells what it shows, and then all of every write under way.
          const sellable = channels.map(
            (each) => each.unitsPerItem * each.writes.reduce((sum, { value }) => sum + value, each.shown),
          );
          expect(sellable.reduce((a, b) => a + b)).toBeLessThanOrEqual(units);
        }
        review(1);
        for (const [index, { action, on, items }] of steps.entries()) {
          const each = channels[on % channels.length];
          if (action === "buy") {
            const taken = Math.min(items, each.shown);
            Object.assign(each, {
              shown: each.shown - taken,
              sold: taken,
              open: each.open + taken,
              total: each.total + taken,
            });
            units -= taken * each.unitsPerItem;
            itemsSold += taken;
          } else if (action === "cancel" && each.open > 0 && units < 8) {
            Object.assign(each, {
              open: each.open - 1,
              cancelled: 1,
              shown: each.shown + (each.restocks ? 1 : 0),
            });
            units += each.unitsPerItem;
          } else if ((action === "land" || action === "settle") && each.reachable) {
            for (const { value, totalBefore } of each.writes.splice(0, action === "land" ? 1 : Infinity))
              each.shown = each.overwrites ? value : Math.max(0, value - (each.total - totalBefore));
            each.settled ||= action === "settle";
          } else if (action === "break") each.reachable = items > 1;
          else if (action === "restock") units = Math.max(units, Math.min(10, units + items));
          else if (action === "rumour") each.accountOrders = (items - 1) * 200;
          review(index + 2);
        }
      },
    ),
    { seed: 7, numRuns: 300 },
  );
  expect(itemsSold).toBeGreaterThan(1000);
});

test("G8: the work of dealing a part's last units grows only as fast as its bundles do", () => {
  const looksAmong = (count) => {
    let reviews = 0;
    const claimants = Array.from({ length: count }, () => ({
      ...idle,
      mirrored: 2,
      get reachable() {
        reviews++;
        return true;
      },
    }));
    const pool = { units: 2, unitsPerItem: new Map(claimants.map((_, index) => [index, 1])) };
    const shares = allocate(claimants, [pool], settings, 10);
    expect(quantities(shares).filter(Boolean)).toEqual([1, 1]);
    return reviews;
  };
  expect(looksAmong(2000)).toBeLessThanOrEqual(10 * looksAmong(200));
});
