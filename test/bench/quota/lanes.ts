// Each marketplace's limit on stock and on prices, as the vendor states it. `cost` is what a call takes of it.
// Backlogs outlast the run. Lanes of one `round` run together, and those that need the whole machine have their own.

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
  round: 1,
  ...more,
});

export const LANES = [
  lane("ozon", "stock", 15_000, 80, calls("POST", "/v2/products/stocks")),
  // There is no limit on prices but the one on all calls.
  lane("ozon", "price", 300_000, 3000, toHost("api-seller"), {
    isWrite: calls("POST", "/import/prices"),
    round: 3,
  }),
  // Orders draw on the same limit.
  lane("wildberries", "stock", 400_000, 300, toHost("marketplace-api"), {
    isWrite: calls("PUT", "/api/v3/stocks"),
    behaviour: { marketplaceBuckets: 1 },
    round: 2,
  }),
  // So do the questions about a task.
  lane("wildberries", "price", 40_000, 100, toHost("discounts-prices-api"), {
    isWrite: calls("POST", "/upload/task"),
  }),
  lane("yandex-market", "stock", 150_000, 50, calls("POST", "/offers/stocks/update"), { round: 4 }),
  lane("yandex-market", "price", 15_000, 10_000, items("/offer-prices/updates", "offers"), {
    isWrite: calls("POST", "/offer-prices/updates"),
    // Each price is read before and after its write.
    alsoDrawsOn: { perMinute: 5000, cost: items("/offer-prices", "offerIds") },
    round: 4,
  }),
  lane("bol", "stock", 5000, 3000, calls("PATCH", "/retailer/offers/")),
  lane("bol", "price", 5000, 3000, calls("PATCH", "/retailer/offers/"), { round: 4 }),
  // Two services on one limit keep a slower pace. This is here to show that they get no 429.
  lane("bol", "price", 5000, 3000, calls("PATCH", "/retailer/offers/"), {
    id: "bol-both",
    alsoOwes: "stock",
    leastPercent: 85,
    round: 5,
  }),
  // From 1,500 rows on, Amazon gets a feed.
  lane("amazon", "stock", 1000, 300, calls("PATCH", "/listings/")),
  lane("amazon", "price", 1000, 300, calls("PATCH", "/listings/")),
  // Marktplaats states no limit, so this is the one that Shelfsync keeps to. An ad's stock changes only to or from 0.
  lane("marktplaats", "stock", 1000, 300, toHost(""), { isWrite: calls("PUT", "/status/"), shown: 0 }),
  lane("marktplaats", "price", 1000, 300, toHost(""), { isWrite: calls("PUT", "/ad/") }),
];
