// What each route lets in. What a request's content needs is in permissions-by-content.test.ts.
import { randomBytes } from "node:crypto";

import { hashKey, PERMISSIONS } from "@shelfsync/context";

import { routes } from "../../services/api/src/routes";
import { runCli } from "../stack";
import { api, request } from "../support/api";
import { guarded, narrowedKey } from "../support/routes";
import { emptyShop } from "../support/shop";

const isRead = ({ name }) => name.startsWith("GET ");

/** A caller that the guard lets in is then refused for its query, so no handler runs. */
async function knock({ name }, tenant, key) {
  const [method, path] = name.split(" ");
  const url = `${path.replace(":tenant", tenant).replaceAll(/:\w+/g, "x")}?knock=1`;
  const { status, body } = await request(method, url, undefined, { key });
  if (body.code === "invalid-query") return "let in";
  return status === 403 ? PERMISSIONS.filter((each) => body.detail.includes(`\`${each}\``)) : status;
}

async function letIn(some, tenant, key) {
  const names = [];
  for (const route of some) if ((await knock(route, tenant, key)) === "let in") names.push(route.name);
  return names.map((name) => name.replace("/tenants/:tenant/", "")).sort();
}

function declaredBy({ definition: { needs } }) {
  if (needs === "any-key") return { all: [], oneOf: [] };
  return typeof needs === "string" ? { all: [needs], oneOf: [] } : { all: [], oneOf: [], ...needs };
}

test("every route declares what it needs, and the OpenAPI document shows it", async () => {
  const { paths } = await api("GET", "/openapi.json");
  for (const { name, definition } of routes) {
    const [method, path] = name.split(" ");
    const operation = paths[`/v1${path.replaceAll(/:(\w+)/g, "{$1}")}`][method.toLowerCase()];
    expect([name, operation["x-needs"]]).toEqual([name, definition.needs ?? "a declaration"]);
    expect(operation.description).toMatch(/Needs /);
  }
  const faults = guarded.flatMap((route) => {
    const { scope, all, oneOf } = declaredBy(route);
    const named = [...all, ...oneOf];
    if (named.some((each) => !PERMISSIONS.includes(each))) return `${route.name}: an unknown permission`;
    if (!isRead(route) && named.length === 0) return `${route.name}: a write for any key`;
    return scope === "operator" && !all.includes("settings")
      ? `${route.name}: an operator's, without settings`
      : [];
  });
  expect(faults).toEqual([]);
});

test.concurrent.each(PERMISSIONS)("with only %s, every route answers as it declares", async (permission) => {
  const shop = await emptyShop();
  const key = await narrowedKey([permission]);
  for (const route of guarded) {
    const { all, oneOf } = declaredBy(route);
    const lacking = all.filter((each) => each !== permission);
    const named = lacking.length > 0 || oneOf.includes(permission) ? lacking : oneOf;
    expect([route.name, await knock(route, shop.id, key)]).toEqual([
      route.name,
      named.length > 0 ? PERMISSIONS.filter((each) => named.includes(each)) : "let in",
    ]);
  }
});

test.concurrent("a warehouse's key makes these writes and no others", async () => {
  const shop = await emptyShop();
  const key = await narrowedKey(["stock", "orders"], shop);
  expect(
    await letIn(
      guarded.filter((route) => !isRead(route)),
      shop.id,
      key,
    ),
  ).toEqual([
    "PATCH stock",
    "POST imports",
    "POST imports/preview",
    "POST order-requests/dismiss",
    "POST orders",
    "POST orders/acknowledge",
    "POST orders/answer-cancellation",
    "POST orders/cancel",
    "POST orders/dismiss",
    "POST orders/hand-over",
    "POST orders/labels",
    "POST orders/ship",
    "POST retry",
    "POST returns",
    "POST returns/accept",
    "POST returns/inspect",
    "POST stock/accept-zeros",
  ]);
});

test.concurrent("no read of orders, reports, webhooks, sources or the rules file is a plain one", () => {
  const giveMore = /\/(order|pick-list|returns|address|reports|webhooks|sources|config$|keys|export$)/;
  const plain = guarded.filter(({ definition }) => definition.needs === "any-key");
  expect(plain.map(({ name }) => name).filter((name) => giveMore.test(name))).toEqual([]);
});

test.concurrent("permissions never widen a scope", async () => {
  const shop = await emptyShop();
  const made = (scope) =>
    api("POST", "/keys", { name: scope, scope, tenant: shop.id, permissions: ["stock", "settings"] });
  const [seller, reader] = [await made("tenant"), await made("read-only")];
  const status = async (method, path, { secret }) =>
    (await request(method, path, undefined, { key: secret })).status;
  expect([
    await status("GET", "/keys", seller),
    await status("PATCH", `/tenants/${shop.id}/stock`, reader),
    await status("GET", `/tenants/${shop.id}/orders`, reader),
    await status("GET", `/tenants/${shop.id}/webhooks`, reader),
  ]).toEqual([403, 403, 403, 200]);
});

test.concurrent("no key makes a wider one, or one that may do nothing", async () => {
  const shop = await emptyShop();
  const key = await narrowedKey(["settings", "stock"]);
  const make = async (permissions) =>
    (await request("POST", "/keys", { name: "made", scope: "tenant", tenant: shop.id, permissions }, { key }))
      .body;
  expect(await make(["stock", "prices"])).toMatchObject({
    status: 403,
    code: "missing-permission",
    detail: "Making this key needs the permission `prices`.",
  });
  expect(await make(undefined)).toMatchObject({ status: 403 });
  expect(await make([])).toMatchObject({ status: 400, detail: expect.stringContaining("is empty") });
  expect(await make(["stok"])).toMatchObject({ status: 400, errors: [{ at: "permissions.0" }] });
  const { secret } = await make(["stock", "stock"]);
  expect(await api("GET", "/me", undefined, { key: secret })).toMatchObject({ permissions: ["stock"] });
  expect((await api("GET", `/keys?tenant=${shop.id}`)).items).toMatchObject([{ permissions: ["stock"] }]);
});

test.concurrent(
  "a key that was stored before there were permissions keeps all that its scope allows",
  async () => {
    const shop = await emptyShop();
    const key = `shelfsync_${randomBytes(32).toString("base64url")}`;
    await shop.sql(
      "INSERT INTO api.keys (name, scope, tenant_id, hash) VALUES ('old', 'tenant', $1, $2)",
      hashKey(key),
    );
    expect(await api("GET", "/me", undefined, { key })).toMatchObject({ permissions: PERMISSIONS });
    expect((await api("GET", `/keys?tenant=${shop.id}`)).items).toMatchObject([{ permissions: null }]);
    const ofSellers = guarded.filter((route) => declaredBy(route).scope !== "operator");
    expect(await letIn(ofSellers, shop.id, key)).toHaveLength(ofSellers.length);
  },
);

test.concurrent("`key add` takes permissions one by one or with commas", async () => {
  const shop = await emptyShop();
  const add = (...flags) =>
    runCli(["key", "add", "cli", "--scope", "tenant", "--tenant", shop.id, "--json", ...flags]);
  expect(await add("--permissions", "")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("stock, orders"),
  });
  const { stdout } = await add(
    "--permission",
    "orders",
    "--permission",
    "stock",
    "--permissions",
    PERMISSIONS.slice(2).join(),
  );
  expect(JSON.parse(stdout).permissions).toEqual(PERMISSIONS);
});
