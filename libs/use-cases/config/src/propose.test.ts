import fc from "fast-check";

import { changesOf } from "./changes";
import { propose } from "./propose";
import { withoutSet } from "./rule-sets";
import { differences, merge, patchOf } from "./tree";

const account = (marketplace, own = {}) => ({
  marketplace,
  stockMode: "live",
  priceMode: "live",
  contentMode: "dry-run",
  stockBuffer: 0,
  stockCap: null,
  priceStepMinor: null,
  priceEndingMinor: null,
  contentTerms: {},
  markupBands: [],
  mappings: [],
  tags: {},
  brands: {},
  listings: {},
  ...own,
});
const seller = (own = {}, ozon = {}) => ({
  currency: "RUB",
  ruleSet: null,
  stockPolicy: "split",
  splitSafety: 25,
  holidays: [],
  warehouses: {},
  sources: {},
  accounts: { a: account("ozon", ozon), b: account("bol") },
  ...own,
});

function run(ruleSets, sellers, file, covered = Object.keys(sellers)) {
  const followers = Object.entries(sellers).flatMap(([id, { ruleSet }]) => (ruleSet ? [[id, ruleSet]] : []));
  const stored = {
    ruleSets,
    followers: new Map(followers),
    setUsers: Object.entries(sellers).flatMap(([tenantId, { ruleSet, currency, accounts }]) =>
      Object.values(accounts).map(({ marketplace }) => ({ tenantId, ruleSet, currency, marketplace })),
    ),
    sellers: new Map(covered.map((id) => [id, sellers[id]])),
  };
  const proposal = propose(stored, file);
  return {
    ...proposal,
    changes: proposal.sellers.flatMap((each) =>
      changesOf(each).map(({ path, to }) => `${each.tenantId} ${path.join(".")} ${JSON.stringify(to)}`),
    ),
    next: [
      { ...ruleSets, ...Object.fromEntries(proposal.ruleSets.map(({ name, after }) => [name, after])) },
      { ...sellers, ...Object.fromEntries(proposal.sellers.map(({ tenantId, after }) => [tenantId, after])) },
    ],
  };
}

const some = (shape) => fc.record(shape, { requiredKeys: [], noNullPrototype: true });
const keyed = (keys, value) => some(Object.fromEntries(keys.map((key) => [key, value])));
const small = fc.option(fc.nat(2));
const rules = some({
  stockBuffer: fc.nat(2),
  stockCap: small,
  contentTerms: keyed(["x", "y"], fc.constantFrom("p", "q")),
  markupBands: fc.constantFrom([], [{ fromMinor: 0, percent: 5, plusMinor: 0 }]),
  tags: keyed(["sale", "constructor"], fc.option(some({ markupPercent: small, stockCap: small }))),
});
const files = some({
  ruleSets: keyed(
    ["std"],
    some({ splitSafety: fc.nat(2), everyAccount: rules, marketplaces: keyed(["ozon"], rules) }),
  ),
  sellers: keyed(
    ["one", "two"],
    some({ ruleSet: fc.constantFrom("std", null), accounts: keyed(["a", "b"], rules) }),
  ),
});
/** What some files have left behind. */
const states = fc
  .array(files, { maxLength: 3 })
  .map((all) =>
    all.reduce((state, file) => run(...state, file).next, [{ std: {} }, { one: seller(), two: seller() }]),
  );
const holds = (...args) => fc.assert(fc.property(...args), { seed: 18, numRuns: 150 });

test("a fresh export changes nothing", () =>
  holds(states, ([ruleSets, sellers]) => {
    const entries = Object.entries(sellers).map(([id, each]) => [
      id,
      withoutSet(each, ruleSets[each.ruleSet] ?? {}),
    ]);
    const exported = { ruleSets, sellers: Object.fromEntries(entries) };
    expect(run(ruleSets, sellers, exported)).toMatchObject({
      changes: [],
      ruleSets: [],
      errors: [],
      notes: [],
    });
  }));

test("applying a file twice changes nothing the second time", () =>
  holds(states, files, (state, file) => {
    expect(run(...run(...state, file).next, file)).toMatchObject({ changes: [], ruleSets: [] });
  }));

test("going to one seller first ends the same as going to all at once", () =>
  holds(states, files, (state, file) => {
    expect(run(...run(...state, file, ["one"]).next, file).next).toEqual(run(...state, file).next);
  }));

test("each difference's former value leads back", () =>
  holds(states, files, (state, file) => {
    for (const { before, after } of run(...state, file).sellers) {
      const back = differences(before, after).map(({ path, from }) => ({ path, to: from }));
      expect(differences(before, merge(after, patchOf(back)))).toEqual([]);
    }
  }));

test("a set's followers get its new value, unless they differed, and a note says who did", () => {
  const std = { everyAccount: { stockBuffer: 0 } };
  const sellers = { one: seller({ ruleSet: "std" }), two: seller({ ruleSet: "std" }, { stockBuffer: 9 }) };
  const file = { ruleSets: { std: { everyAccount: { stockBuffer: 2 } } } };
  expect(run({ std }, sellers, file)).toMatchObject({
    changes: ["one accounts.a.stockBuffer 2", "one accounts.b.stockBuffer 2", "two accounts.b.stockBuffer 2"],
    notes: [{ text: expect.stringContaining("two keeps its own accounts.a.stockBuffer") }],
  });
  expect(run({ std }, sellers, { sellers: { two: { ruleSet: "std" } } }).changes).toEqual([
    "two accounts.a.stockBuffer 0",
  ]);
});

test("G11: an account that leaves live takes its listings out, whatever the file says of them", () => {
  const one = seller({}, { listings: { MUG: { stockMode: "live", priceMode: "live" } } });
  const a = { stockMode: "dry-run", listings: { MUG: { stockMode: "live" } } };
  expect(run({}, { one }, { sellers: { one: { accounts: { a } } } })).toMatchObject({
    changes: ['one accounts.a.stockMode "dry-run"', "one accounts.a.listings.MUG.stockMode null"],
    notes: [{ text: expect.stringContaining("leaves live") }],
  });
});

test("G9: a set's amounts serve one currency, and a set that is followed cannot go", () => {
  const sellers = { one: seller({ ruleSet: "std" }), two: seller({ ruleSet: "std", currency: "EUR" }) };
  const withBand = (band) => ({
    ruleSets: { std: { everyAccount: { markupBands: [{ fromMinor: 0, percent: 5, ...band }] } } },
  });
  expect(run({ std: {} }, sellers, withBand({ plusMinor: 0 })).errors).toEqual([]);
  expect(run({ std: {} }, sellers, withBand({ plusMinor: 5000 })).errors).toMatchObject([
    { text: expect.stringContaining("RUB and EUR") },
  ]);
  expect(run({ std: {} }, sellers, { ruleSets: { std: null } }).errors).toHaveLength(2);
});

test("G9: a seller cannot join a set whose amounts serve another currency, and an export of such a mix passes", () => {
  const std = { everyAccount: { markupBands: [{ fromMinor: 0, percent: 5, plusMinor: 5000 }] } };
  const sellers = { one: seller({ ruleSet: "std" }), two: seller({ currency: "EUR" }) };
  expect(run({ std }, sellers, { sellers: { two: { ruleSet: "std" } } }, ["two"]).errors).toEqual([
    { path: ["sellers", "two", "ruleSet"], text: expect.stringContaining("RUB and EUR") },
  ]);
  const mixed = { ...sellers, two: { ...sellers.two, ruleSet: "std" } };
  expect(run({ std }, mixed, { ruleSets: { std } }).errors).toEqual([]);
});

test("a set that would fail an account which comes later is refused, once and at its own line", () => {
  const sellers = { one: seller({ ruleSet: "std" }) };
  for (const path of [["everyAccount"], ["marketplaces", "amazon"]]) {
    const std = patchOf([{ path, to: { priceEndingMinor: 99 } }]);
    expect(run({ std: {} }, sellers, { ruleSets: { std } }).errors).toMatchObject([
      { path: ["ruleSets", "std", ...path, "priceEndingMinor"] },
    ]);
  }
});

test("a source is judged only if it changes, and null is its default", () => {
  const rates = {
    kind: "rates",
    bank: "ecb",
    paused: false,
    sandbox: false,
    quietAfterSeconds: 60,
    everySeconds: 60,
  };
  const one = seller({ sources: { rates, old: { ...rates, retired: 1 } } });
  expect(
    run({}, { one }, { sellers: { one: { sources: { rates: { everySeconds: null } } } } }),
  ).toMatchObject({
    changes: ["one sources.rates.everySeconds 900"],
    errors: [],
  });
});
