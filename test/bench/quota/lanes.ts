// Each marketplace's limit on stock and on prices, as the vendor states it. `cost` is what a call takes of it.
// Backlogs outlast the run. Lanes of one `round` run together, and those that need the whole machine have their own.
// A `ceiling` is what another of the vendor's rules leaves of the limit.

/** A limit that is counted by the second needs no whole minute to show a 429. */
export const ROUND_SECONDS = {
  shared: 60,
  yandexStock: 60,
  bol: 30,
  wildberriesPrice: 30,
  wildberriesStock: 20,
  ozonPrice: 20,
};

const calls = (method, path) => (call) => Number(call.method === method && call.path.includes(path));
const items = (path, list) => (call) =>
  call.path.endsWith(path) ? (call.requestBody[list]?.length ?? 0) : 0;
const toHost = (host) => (call) => Number(call.host.startsWith(host));

const lane = (marketplace, kind, backlog, perMinute, cost, more) => ({
  id: `${marketplace}-${kind}`,
  marketplace,
  kind,
  backlog,
  perMinute,
  cost,
  isWrite: cost,
  round: "shared",
  ...more,
});

export const LANES = [
  lane("ozon", "stock", 15_000, 80, calls("POST", "/v2/products/stocks")),
  // There is no limit on prices but the one on all calls.
  lane("ozon", "price", 100_000, 3000, toHost("api-seller"), {
    isWrite: calls("POST", "/import/prices"),
    round: "ozonPrice",
  }),
  // Orders draw on the same limit.
  lane("wildberries", "stock", 160_000, 300, toHost("marketplace-api"), {
    isWrite: calls("PUT", "/api/v3/stocks"),
    behaviour: { marketplaceBuckets: 1 },
    round: "wildberriesStock",
  }),
  // So do the questions about a task.
  lane("wildberries", "price", 30_000, 100, toHost("discounts-prices-api"), {
    isWrite: calls("POST", "/upload/task"),
    round: "wildberriesPrice",
  }),
  lane("yandex-market", "stock", 125_000, 50, calls("POST", "/offers/stocks/update"), {
    round: "yandexStock",
  }),
  lane("yandex-market", "price", 10_000, 10_000, items("/offer-prices/updates", "offers"), {
    isWrite: calls("POST", "/offer-prices/updates"),
    ceiling: {
      perMinute: 2500,
      rule: "5,000 prices may be read a minute. Each is read before its write, which erases what it leaves out, and after it, as a 200 does not make it live.",
    },
    // Read-backs come late, so a short run could reach the ceiling with this limit half unused.
    alsoDrawsOn: { perMinute: 5000, cost: items("/offer-prices", "offerIds") },
  }),
  lane("bol", "stock", 5000, 3000, calls("PATCH", "/retailer/offers/")),
  lane("bol", "price", 5000, 3000, calls("PATCH", "/retailer/offers/"), { round: "bol" }),
  // Two services on one window leave a tenth of it, by our own choice, so this misses 95%. It must still get no 429.
  lane("bol", "price", 5000, 3000, calls("PATCH", "/retailer/offers/"), {
    id: "bol-both",
    alsoOwes: "stock",
    round: "bol",
  }),
  // From 1,500 rows on, Amazon gets a feed.
  lane("amazon", "stock", 1000, 300, calls("PATCH", "/listings/")),
  lane("amazon", "price", 1000, 300, calls("PATCH", "/listings/")),
  // Marktplaats states no limit, so this is the one that Shelfsync keeps to. An ad's stock changes only to or from 0.
  lane("marktplaats", "stock", 1000, 300, toHost(""), { isWrite: calls("PUT", "/status/"), shown: 0 }),
  lane("marktplaats", "price", 1000, 300, toHost(""), { isWrite: calls("PUT", "/ad/") }),
];
