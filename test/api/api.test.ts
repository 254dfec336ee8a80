import Ajv from "ajv/dist/2020";

import { runCli, stackStatus } from "../stack";
import { api, request } from "../support/api";
import { shelfsync } from "../support/priced-shop";
import { emptyShop } from "../support/shop";

const under = (shop) => (method, path, body?, options?) =>
  api(method, `/tenants/${shop.id}${path}`, body, options);

test.concurrent("a bulk write gives a verdict for each item, and a bad one stops no other", async () => {
  const shop = await emptyShop();
  const call = under(shop);
  const { verdicts } = await call("PATCH", "/products", {
    items: [
      { sku: "A", title: "Mug", listPriceMinor: 1000, photos: ["https://example.com/a.jpg"] },
      { sku: "B", listPriceMinor: 12.99 },
      { sku: " C" },
      { sku: "D", title: "one" },
      { sku: "D", title: "other" },
      { sku: "E", title: "a\0b" },
      { sku: "F", price: 5 },
      null,
      { sku: "G/'\"; --" },
      { sku: "SET" },
    ],
  });
  expect(verdicts.map(({ code = "done" }) => code)).toEqual([
    ...["done", "invalid", "sku-is-1-to-200-characters-without-outer-spaces", "repeated", "repeated"],
    ...["refused", "invalid", "invalid", "done", "done"],
  ]);
  await call("PATCH", "/products", { items: [{ sku: "A", listPriceMinor: null }] });
  expect((await call("GET", "/products?sku=A")).items).toMatchObject([
    { title: "Mug", listPriceMinor: null, photos: ["https://example.com/a.jpg"] },
  ]);

  await call("PATCH", "/bundles", { items: [{ sku: "SET", parts: [{ sku: "A", quantity: 2 }] }] });
  await call("PATCH", "/warehouses", {
    items: [{ id: "erp", countKeptBy: "erp-net", assumeBookedAfterSeconds: 90 }],
  });
  expect((await call("GET", "/warehouses?id=erp")).items).toMatchObject([{ assumeBookedAfterSeconds: 90 }]);
  const figures = [{ sku: "A" }, { sku: "SET" }, { sku: "NONE" }, { sku: "A", warehouse: "erp" }];
  expect(
    (await call("PATCH", "/stock", { items: figures.map((item) => ({ ...item, onHand: 5 })) })).verdicts,
  ).toEqual([
    { status: "done" },
    ...[/is a bundle/, /product exists/, /needs a new counted_at/].map((words) =>
      expect.objectContaining({ detail: expect.stringMatching(words) }),
    ),
  ]);
  expect((await call("GET", "/product-summaries?search=mu")).items).toMatchObject([{ sku: "A", onHand: 5 }]);
  expect(
    (await call("POST", "/products/delete", { items: [{ sku: "A" }, { sku: "G/'\"; --" }] })).verdicts,
  ).toMatchObject([{ code: "part-is-a-product" }, { status: "done" }]);
});

test.concurrent("pages miss and repeat nothing, and history says who changed a SKU and when", async () => {
  const shop = await emptyShop();
  const call = under(shop);
  const { secret: key } = await api("POST", "/keys", { name: "erp", scope: "tenant", tenant: shop.id });
  await call("PATCH", "/products", { items: [..."ABCDE"].map((sku) => ({ sku })) }, { key });
  for (const onHand of [1, 1, 2]) await call("PATCH", "/stock", { items: [{ sku: "A", onHand }] }, { key });
  for (const [path, count] of [
    ["/products?", 5],
    ["/history?tableName=products&", 5],
    ["/history?sku=A&", 3],
  ]) {
    const seen = [];
    for (let cursor = ""; cursor !== null;) {
      const page = await call("GET", `${path}limit=2&cursor=${cursor}`);
      seen.push(...page.items);
      cursor = page.next;
    }
    expect(seen).toEqual((await call("GET", path)).items);
    expect(seen).toHaveLength(count);
  }
  expect((await call("GET", "/history?sku=A&until=2020-06-01T00:00:00Z")).items).toEqual([]);
  expect(await shelfsync(shop, "history", "--sku", "A", "--from", "2020-05-01")).toMatch(
    new RegExp(`key:${shop.id}/erp +A +stock_levels +on_hand 1 → 2`),
  );
});

test.concurrent("a repeated Idempotency-Key gets the first reply and changes nothing", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ A: 1 });
  const headers = { "idempotency-key": shop.id };
  const set = (onHand) =>
    request("PATCH", `/tenants/${shop.id}/stock`, { items: [{ sku: "A", onHand }] }, { headers });
  const first = await set(5);
  await shop.setStock({ A: 0 });
  expect((await set(5)).body).toEqual(first.body);
  expect((await set(6)).body).toMatchObject({ status: 422, code: "idempotency-key-reused" });
  expect(await shop.level("A")).toMatchObject({ onHand: 0 });
});

test.concurrent("every refusal is problem+json that names its cause", async () => {
  const shop = await emptyShop();
  const own = `/tenants/${shop.id}`;
  const json = { headers: { "content-type": "application/json" } };
  for (const [status, words, ...args] of [
    [404, "no such route", "GET", "/nothing"],
    [404, "no tenant nobody", "GET", "/tenants/nobody/products"],
    [400, "limit", "GET", `${own}/products?limit=1001`],
    [400, "skew", "GET", `${own}/products?skew=A`],
    [400, "cursor", "GET", `${own}/products?cursor=abcd`],
    [400, "not a valid url", "GET", "/tenants/%zz"],
    [400, "1000", "PATCH", `${own}/stock`, { items: Array(1001).fill({}) }],
    [400, "JSON", "PATCH", `${own}/stock`, Buffer.from("{"), json],
    [415, "Media Type", "PATCH", `${own}/stock`, Buffer.from("a,b")],
    [422, "time zone", "PATCH", own, { timeZone: "UTC+3" }],
    [409, "exists", "POST", "/tenants", { id: shop.id, name: "Twice", currency: "EUR" }],
    [400, "go-live", "PATCH", `${own}/accounts/any`, { stockMode: "live" }],
  ]) {
    const reply = await request(...args);
    expect(reply.body).toMatchObject({ status, detail: expect.stringContaining(words) });
    expect(reply.headers.get("content-type")).toContain("application/problem+json");
  }
});

test.concurrent("the OpenAPI document describes real replies", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ A: 1 });
  const { paths } = await api("GET", "/openapi.json", undefined, { key: "" });
  const ajv = new Ajv({ strict: false, validateFormats: false });
  for (const path of ["/products", "/stock", "/history"]) {
    const { schema } = paths[`/v1/tenants/{tenant}${path}`].get.responses[200].content["application/json"];
    expect([
      ajv.validate(schema, await under(shop)("GET", path)),
      ajv.validate(schema, { items: [{}], next: null }),
    ]).toEqual([true, false]);
  }
  const { schema } = paths["/v1/tenants/{tenant}/stock"].patch.requestBody.content["application/json"];
  expect([5, "5"].map((onHand) => ajv.validate(schema, { items: [{ sku: "A", onHand }] }))).toEqual([
    true,
    false,
  ]);
});

test.concurrent("the CLI's exit code tells bad input from a key that may not", async () => {
  const shop = await emptyShop();
  const { secret } = await api("POST", "/keys", { name: "viewer", scope: "read-only", tenant: shop.id });
  const set = (options?) =>
    runCli(["products", "set", "--tenant", shop.id], { input: '[{"sku": "007"}, {"sku": ""}]', ...options });
  expect(await set()).toMatchObject({
    exitCode: 2,
    stdout: "1 of 2 done.\n",
    stderr: expect.stringMatching(/^Item 2: sku/),
  });
  expect(
    await set({ env: { SHELFSYNC_API_URL: stackStatus().apiUrl, SHELFSYNC_API_KEY: secret } }),
  ).toMatchObject({ exitCode: 3 });
});
