import type { Connection, VendorRequest } from "@shelfsync/ports";
import { wildberries } from "@shelfsync/wildberries";
import { omitBy, pickBy } from "es-toolkit";

import { priceLane, rub } from "./support/price-lane";
import { type Shop, shopOn } from "./support/shop";
import { act } from "./support/wildberries";

/** By call: the differences that its probe found, or what it threw. */
async function probe(shop: Shop, connection = shop.connection): Promise<Record<string, unknown>> {
  const results: Record<string, unknown> = {};
  for (const each of wildberries.probes(connection)) {
    results[each.call] = await each.run(shop.now()).then(
      (differences) => differences ?? [],
      (error: Error & { code?: string }) => error.code ?? error.name,
    );
  }
  return results;
}

test("every probe works on a busy shop, with one request that changes nothing", async () => {
  const lane = await priceLane("wildberries", wildberries);
  const { shop } = lane;
  await lane.deliver(lane.write("OVEN", rub(1199_00)));
  await shop.act(await shop.buy("OVEN"), "pack");
  await act(shop, "start-promotion", { skus: ["PAN"], discountPercent: 10 });
  const before = (await shop.calls()).length;

  const results = omitBy(await probe(shop), (_, call) => call.includes("/dbs/"));
  expect(Object.values(results)).toEqual(Array(16).fill([]));
  const made = (await shop.calls()).slice(before).map(({ method, path }) => `${method} ${path}`);
  expect(made).toEqual(
    Object.keys(results).map((call) => expect.stringMatching(`^${call.replace(/\{.*/, ".+")}$`)),
  );
  expect(made.filter((call) => /^(PUT|PATCH)|upload/.test(call))).toEqual([]);
});

test("the DBS probes work on a shop that has a DBS warehouse", async () => {
  const shop = await shopOn("wildberries", { sellerDeliversFrom: ["main"] });
  await shop.list({ sku: "MUG" });
  await shop.buy("MUG");
  expect(Object.values(pickBy(await probe(shop), (_, call) => call.includes("/dbs/")))).toEqual([[], [], []]);
});

test("probes name a missing category, an unknown state and a warehouse whose orders are not read", async () => {
  const behaviour = { scopes: ["content", "marketplace"], deliveryTypes: { van: 5 } };
  const shop = await shopOn("wildberries", behaviour, ["main", "van"]);
  await shop.list({ sku: "MUG" });
  const { id: task } = await shop.buy("MUG");
  await shop.fault("status", {
    path: "/orders/status",
    status: 200,
    body: { orders: [{ id: Number(task), supplierStatus: "new", wbStatus: "teleported" }] },
  });
  expect(await probe(shop)).toMatchObject({
    "GET /api/v3/warehouses": [expect.stringContaining("is neither FBS nor DBS")],
    "POST /api/v3/orders/status": [expect.stringContaining("new/teleported")],
    "GET /api/v3/supplies/{supplyId}": "NotTried",
    "POST /api/v2/list/goods/filter": "missing-scope",
    "GET /api/v1/calendar/promotions": "missing-scope",
    "GET /api/analytics/v1/item-returns": "missing-scope",
  });
});

describe("Wildberries' own sandbox", () => {
  const inTest = ({ connection }: Shop): Connection => ({
    ...connection,
    credentials: { ...connection.credentials, environment: "test" },
  });

  test("a test token with no categories reaches only the test hosts, at their pace", async () => {
    const shop = await shopOn("wildberries", { tokenType: "test" });
    await shop.list({ sku: "MUG" });
    await shop.act(await shop.buy("MUG"), "pack");
    const requests: VendorRequest[] = [];
    const connection: Connection = {
      ...inTest(shop),
      call(request) {
        requests.push(request);
        return shop.connection.call(request);
      },
    };
    expect(new Set(Object.values(await probe(shop, connection)).flat())).toEqual(new Set(["NotTried"]));
    const cheaper = { target: "1", wanted: rub(1000_00), shown: rub(900_00, 1000_00) };
    expect(await wildberries.priceReader(connection).promoted!([cheaper], shop.now())).toEqual(new Map());
    await wildberries.returnFeed(connection).read({ cursor: null, now: shop.now() });

    expect(new Set(requests.map(({ host }) => host))).toEqual(
      new Set(
        ["marketplace", "content", "discounts-prices"].map((name) => `${name}-api-sandbox.wildberries.ru`),
      ),
    );
    for (const { limits } of requests) expect(limits).toMatchObject([{ requests: 1, perMs: 1100, burst: 1 }]);
  });

  test("a real token is never sent there", async () => {
    const shop = await shopOn("wildberries");
    expect(() => wildberries.directory(inTest(shop))).toThrow(
      expect.objectContaining({ kind: "account", code: "production-token" }),
    );
  });
});
