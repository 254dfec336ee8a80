import fc from "fast-check";

import { mirroring, splitting } from "./policies";
import { simulate } from "./simulate";

const MINUTE_MS = 60_000;
const POT = [{ sku: "pot", unitsPerItem: 1 }];

const target = (account, { buffer = 0, ...more } = {}) => ({
  account,
  sku: "pot",
  parts: POT,
  warehouses: ["main"],
  rules: { buffer, percent: 100, cap: null },
  delayMs: 15 * MINUTE_MS,
  ...more,
});
const order = (minute, through, items) => ({ kind: "order", atMs: minute * MINUTE_MS, through, items });
const cancel = (minute, placed, items) => ({
  kind: "cancellation",
  atMs: minute * MINUTE_MS,
  order: placed,
  items,
});
const move = (minute, units) => ({
  kind: "movement",
  atMs: minute * MINUTE_MS,
  sku: "pot",
  warehouse: "main",
  units,
});
const scenario = (units, events, settings, more) => ({
  startMs: 0,
  endMs: 600 * MINUTE_MS,
  opening: [{ sku: "pot", warehouse: "main", units }],
  targets: ["a", "b", "c"].map((account) => target(account, settings)),
  events: events.toSorted((a, b) => a.atMs - b.atMs),
  lateWrites: "overwrites",
  ...more,
});
const split = (safety) => splitting(safety, () => 0);

test("two orders within a delay oversell the last unit, unless it is split or held back", () => {
  const events = [order(60, 0, 1), order(70, 1, 1)];
  expect(simulate(scenario(1, events), mirroring)).toMatchObject({
    sold: 1,
    oversold: 1,
    refused: 0,
    writes: 4,
  });
  expect(simulate(scenario(1, events), split(25))).toMatchObject({ sold: 1, oversold: 0, refused: 1 });
  expect(simulate(scenario(1, events, { buffer: 1 }), mirroring)).toMatchObject({
    sold: 0,
    refused: 2,
    outOfStockMs: 3 * 600 * MINUTE_MS,
  });
});

test("a late write puts sold units back on sale only where the marketplace overwrites", () => {
  const events = [order(0, 0, 1), order(10, 1, 2), order(20, 1, 2)];
  expect(simulate(scenario(3, events), mirroring).oversold).toBe(2);
  expect(simulate(scenario(3, events, {}, { lateWrites: "nets" }), mirroring).oversold).toBe(0);
});

test("a refused sale leaves its unit on the shelf, and its cancellation adds none", () => {
  const refused = order(10, 0, 1);
  const events = [refused, cancel(20, refused, 1), move(30, 2), order(100, 1, 9)];
  expect(simulate(scenario(1, events, { buffer: 1 }), mirroring)).toMatchObject({ sold: 2, refused: 7 });
});

test("a bundle and a sale elsewhere take the same parts", () => {
  const targets = [target("a"), target("b", { sku: "pair", parts: [{ sku: "pot", unitsPerItem: 2 }] })];
  const events = [
    order(0, { sku: "pot", parts: POT, warehouses: ["main"] }, 1),
    order(20, 1, 3),
    order(25, 0, 2),
  ];
  expect(simulate(scenario(6, events, {}, { targets }), mirroring)).toMatchObject({
    sold: 4,
    oversold: 1,
    refused: 1,
  });
});

const minute = fc.integer({ min: 0, max: 200 });
const orders = fc.array(
  fc.tuple(minute, fc.nat(2), fc.integer({ min: 1, max: 5 })).map((drawn) => order(...drawn)),
  { maxLength: 20 },
);
const deliveries = fc.array(
  fc.tuple(minute, fc.nat(9)).map((drawn) => move(...drawn)),
  { maxLength: 3 },
);
const [stock, safety] = [fc.nat(25), fc.option(fc.nat(100))];
const policyOf = (drawn) => (drawn === null ? mirroring : split(drawn));
const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 150 });
const sum = (events, field) => events.reduce((all, event) => all + event[field], 0);

test("with no delay nothing is oversold", () =>
  check(stock, orders, deliveries, safety, (units, placed, moved, drawn) => {
    expect(simulate(scenario(units, [...placed, ...moved], { delayMs: 0 }), policyOf(drawn)).oversold).toBe(
      0,
    );
  }));

test("on one stock, a larger buffer never oversells more under mirroring", () =>
  check(stock, orders, fc.nat(5), (units, placed, buffer) => {
    const oversold = (held) => simulate(scenario(units, placed, { buffer: held }), mirroring).oversold;
    expect(oversold(buffer + 1)).toBeLessThanOrEqual(oversold(buffer));
  }));

test("each item is sold, oversold or refused, no more is sold than there was, and a second run agrees", () =>
  check(stock, orders, deliveries, safety, (units, placed, moved, drawn) => {
    const given = scenario(units, [...placed, ...moved]);
    const outcome = simulate(given, policyOf(drawn));
    expect(outcome.sold + outcome.oversold + outcome.refused).toBe(sum(placed, "items"));
    expect(outcome.sold).toBeLessThanOrEqual(units + sum(moved, "units"));
    expect(simulate(given, policyOf(drawn))).toEqual(outcome);
  }));

test("once every order is cancelled, all of the stock is there to sell, and no more", () =>
  check(stock, orders, deliveries, safety, (units, placed, moved, drawn) => {
    const cancelled = placed.map((each) => cancel(each.atMs / MINUTE_MS + 30, each, each.items));
    const last = order(500, { sku: "pot", parts: POT, warehouses: ["main"] }, 1000);
    expect(
      simulate(scenario(units, [...placed, ...moved, ...cancelled, last]), policyOf(drawn)),
    ).toMatchObject({
      sold: units + sum(moved, "units"),
      refused: 0,
    });
  }));

test("a split that never gave a share has done what mirroring does, and so has any less safe one", () =>
  check(fc.nat(300), orders, fc.nat(100), (units, placed, lesser) => {
    const [given, safest] = [scenario(units, placed), split(100)];
    const outcome = simulate(given, safest);
    if (safest.hasSplit) return;
    expect(simulate(given, mirroring)).toEqual(outcome);
    expect(simulate(given, split(lesser))).toEqual(outcome);
  }));
