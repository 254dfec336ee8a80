import { type RecordedCall, specViolations, testWithSpecs } from "./specs";

const write = {
  host: "marketplace-api.wildberries.ru",
  method: "PUT",
  path: "/api/v3/stocks/1",
  requestBody: { stocks: [{ chrtId: 1, amount: 2 }] },
  status: 204,
};
const list = {
  host: write.host,
  method: "GET",
  path: "/api/v3/orders",
  query: { limit: "9", next: "0" },
  status: 200,
  reply: { next: 0, orders: [] },
};
const ozon = {
  host: "api-seller.ozon.ru",
  method: "POST",
  path: "/v2/products/stocks",
  requestBody: { stocks: [{ offer_id: "A", stock: 1, warehouse_id: 1 }] },
  status: 429,
};

describe("the spec validator (needs SHELFSYNC_SHARED_DIR)", () => {
  testWithSpecs("passes correct calls", () => {
    expect([write, list, ozon].flatMap(specViolations)).toEqual([]);
  });

  testWithSpecs.each<[string, RecordedCall]>([
    ["unknown operation", { ...write, path: "/api/v2/stocks/1" }],
    ["unknown operation", { ...write, host: "content-api.wildberries.ru" }],
    ["undeclared field chrtID", { ...write, requestBody: { stocks: [{ chrtID: 1, amount: 2 }] } }],
    ["must be integer", { ...write, requestBody: { stocks: [{ chrtId: "1", amount: 2 }] } }],
    ["undeclared status 200", { ...write, status: 200 }],
    ["undeclared query parameter page", { ...list, query: { ...list.query, page: "1" } }],
    ["missing query parameter next", { ...list, query: { limit: "9" } }],
    ["must be <= 1000", { ...list, query: { limit: "1001", next: "0" } }],
    ["reply/orders must be array", { ...list, reply: { orders: {} } }],
    ["offer_id", { ...ozon, requestBody: { stocks: [{ stock: 1, warehouse_id: 1 }] } }],
  ])("reports: %s", (expected, call) => {
    expect(specViolations(call).join("\n")).toContain(expected);
  });
});
