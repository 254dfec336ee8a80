// Random sellers and rules files. Few values, so that they meet: a buffer reaches a figure, a floor a price.
import fc from "fast-check";

const SKUS = ["A", "B", "C", "D", "E", "F", "G", "H"];
export const BUNDLES = { AB: { A: 1, B: 2 }, HH: { H: 2 } };
export const ALL_SKUS = [...SKUS, ...Object.keys(BUNDLES)];
const WAREHOUSES = ["main", "shed", "yard"];
/** Each is named for its marketplace. */
export const ACCOUNTS = ["ozon", "wildberries"];

const oneOf = (...values) => fc.constantFrom(...values);
const sometimes = (arbitrary, inEvery) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: inEvery - 1 }, { arbitrary, weight: 1 });
const defined = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
/** Has each field once in so many times. */
const someOf = (fields, inEvery) =>
  fc
    .record(
      Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, sometimes(each, inEvery)])),
    )
    .map(defined);
const every = (names, arbitrary) => Object.fromEntries(names.map((name) => [name, arbitrary]));

const mode = oneOf("live", "live", "live", "dry-run", "unmanaged");
const overrides = {
  stockBuffer: oneOf(null, 0, 3, 500),
  stockPercent: oneOf(null, 0, 50),
  stockCap: oneOf(null, 2),
  markupPercent: oneOf(null, -45, -22.5, -0.5, 1, 10, 80),
};
const productRule = fc.option(someOf(overrides, 2));
const listing = someOf(
  {
    ...overrides,
    paused: fc.boolean(),
    stockMode: fc.option(mode),
    priceMode: fc.option(mode),
    priceMinor: oneOf(null, 950_00),
    minPriceMinor: oneOf(null, 1050_00),
    maxPriceMinor: oneOf(null, 1050_00),
  },
  4,
);
const band = fc.record({
  fromMinor: oneOf(0, 1100_00),
  percent: oneOf(-45, -25, 1, 7.125, 60),
  plusMinor: oneOf(0, 15_00),
});
const mapping = fc.record({ warehouse: oneOf(...WAREHOUSES), location: oneOf("1", "2") });
const ending = oneOf(
  { priceStepMinor: 100_00, priceEndingMinor: 90_00 },
  { priceStepMinor: null, priceEndingMinor: null },
);

const wholeAccount = {
  stockMode: mode,
  priceMode: mode,
  stockBuffer: oneOf(0, 3, 500),
  stockPercent: oneOf(0, 50, 100),
  stockCap: oneOf(null, 4),
  mappings: fc.uniqueArray(mapping, { selector: ({ warehouse }) => warehouse, maxLength: 3 }),
  markupBands: fc.uniqueArray(band, { selector: ({ fromMinor }) => fromMinor, minLength: 1, maxLength: 2 }),
  ending,
  crossedOutPercent: oneOf(null, 25),
  minMarginPercent: oneOf(-50, 0, 40),
  maxStepPercent: oneOf(5, 30, 90),
  breakerPercent: oneOf(null, 10, 60),
};
const rare = { currency: oneOf(null, "EUR", "USD"), floorRequired: fc.boolean() };
const narrow = {
  tags: someOf(every(["red", "big"], productRule), 2),
  brands: someOf({ Acme: productRule }, 2),
  listings: someOf(every(ALL_SKUS, listing), 5),
};

const merged = (...parts) =>
  fc.tuple(...parts).map((all) => {
    const { ending: both, ...rest } = Object.assign({}, ...all);
    return { ...rest, ...both };
  });
const entryOf = (account) =>
  merged(
    fc.record({ accounts: fc.record(every(ACCOUNTS, account)) }),
    someOf(
      { holidays: oneOf([], [{ startsAt: "2020-01-01T00:00:00Z", endsAt: "2999-01-01T00:00:00Z" }]) },
      5,
    ),
  );
const anyEntry = entryOf(merged(someOf(wholeAccount, 5), someOf(rare, 10), someOf(narrow, 2)));

const product = fc.record({
  listPriceMinor: oneOf(1000_00, 1000_00, 1000_00, 1234_56, null),
  costMinor: oneOf(null, 600_00, 900_00),
  tags: fc.subarray(["red", "big"]),
  brand: oneOf(null, "Acme"),
  stock: fc.record({
    main: oneOf(undefined, 0, 2, 3, 9),
    shed: oneOf(undefined, 0, 1, 200),
    yard: oneOf(undefined, 150),
  }),
  promotion: sometimes(oneOf({ percentOff: "10" }, { listPriceMinor: 800_00 }), 4),
  /** On Wildberries, the price that it shares with others. */
  card: sometimes(oneOf("card-1", "card-2"), 3),
});

export const planCase = fc.record({
  products: fc.record(every(ALL_SKUS, product)),
  settings: anyEntry,
  // Some touch only tags, brands and listings, so that only part of the catalog is read.
  file: fc.oneof({ arbitrary: anyEntry, weight: 3 }, { arbitrary: entryOf(someOf(narrow, 1)), weight: 1 }),
  listingsPerChunk: oneOf(4, 8, 1000),
});
