import { routes } from "../../services/api/src/routes";
import { api, request } from "../support/api";
import { all, guarded, keyFor, statuses } from "../support/routes";
import { emptyShop } from "../support/shop";

test.concurrent("no route is open without a key, and a revoked key is none", async () => {
  const shop = await emptyShop();
  const { id, secret } = await api("POST", "/keys", { name: "erp", scope: "tenant", tenant: shop.id });
  expect(await api("GET", "/me", undefined, { key: secret })).toEqual({
    name: "erp",
    scope: "tenant",
    tenant: shop.id,
    permissions: ["stock", "orders", "prices", "content", "settings", "approve", "reports"],
  });
  expect(
    JSON.stringify(
      await shop.sql("SELECT k::text, encode(hash, 'escape') FROM api.keys k WHERE tenant_id = $1"),
    ),
  ).not.toContain(secret.slice(10));
  await api("DELETE", `/keys/${id}`);
  for (const key of ["", secret]) expect(await statuses(guarded, shop.id, key)).toEqual(all(guarded, 401));
  expect(routes.filter((route) => !guarded.includes(route)).map(({ name }) => name)).toEqual([
    expect.stringMatching(/^GET \/consent/),
    "GET /config/schema.json",
  ]);
});

test.concurrent("a read-only key changes nothing on any route", async () => {
  const shop = await emptyShop();
  const key = await keyFor(shop, "read-only");
  const writes = guarded.filter(({ name }) => !name.startsWith("GET"));
  expect(await statuses(writes, shop.id, key)).toEqual(all(writes, 403));
  expect((await request("GET", `/tenants/${shop.id}/products`, undefined, { key })).status).toBe(200);
});

test.concurrent("each key has a rate limit of its own", async () => {
  const shop = await emptyShop();
  const key = await keyFor(shop);
  const remaining = async (options) =>
    Number((await request("GET", "/me", undefined, options)).headers.get("x-ratelimit-remaining"));
  expect([
    await remaining({ key }),
    await remaining({ key }),
    await remaining({ key: await keyFor(shop, "read-only") }),
  ]).toEqual([5999, 5998, 5999]);
});
