import { api, request } from "../support/api";
import { holds, pricedShop, setPrices } from "../support/priced-shop";
import { all, guarded, keyFor, statuses } from "../support/routes";
import { database, emptyShop } from "../support/shop";

test.concurrent("G8: on every route, one tenant's key neither sees nor touches another tenant", async () => {
  const [other, own] = [await pricedShop({ THEIRS: 1000 }, { marketplaces: ["ozon"] }), await emptyShop()];
  await setPrices(other, { THEIRS: 100 });
  await holds(other, ["THEIRS step-too-large"]);
  await other.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('zeros-only', $1)");
  const key = await keyFor(own);

  const ofTenant = guarded.filter(({ name }) => name.includes(":tenant"));
  expect(await statuses(ofTenant, other.id, key)).toEqual(all(ofTenant, 404));
  const forOperators = guarded.filter(({ definition }) => definition.needs.scope === "operator");
  expect(await statuses(forOperators, own.id, key)).toEqual(all(forOperators, 403));

  // Under its own name, and on the routes over all tenants, nothing of the other shows, even by its account's id.
  const reads = guarded.filter(
    ({ name }) => name.startsWith("GET") && !forOperators.some((each) => each.name === name),
  );
  for (const { name } of reads) {
    const path = name
      .slice(4)
      .replace(":tenant", own.id)
      .replace(":account", other.ozon.name)
      .replaceAll(/:\w+/g, "x");
    for (const query of ["", "?sku=THEIRS", `?tenant=${other.id}`]) {
      const reply = await request("GET", path + query, undefined, { key });
      expect([
        name,
        reply.status < 500,
        reply.status === 200 && new RegExp(`THEIRS|${other.id}`).test(reply.text),
      ]).toEqual([name, true, false]);
    }
  }
  for (const path of ["/holds", "/inbox", "/fleet"])
    expect((await request("GET", `${path}?tenant=${other.id}`)).text).toContain(other.id);

  const wider = guarded.filter((route) => ![...ofTenant, ...forOperators, ...reads].includes(route));
  expect(wider.map(({ name }) => name)).toEqual([
    "POST /controls",
    "POST /controls/lift",
    // These are in rules-file.test.ts.
    ...["plan", "replay", "apply"].map((name) => `POST /config/${name}`),
  ]);
  expect((await request("POST", "/controls", { action: "stop", tenant: other.id }, { key })).status).toBe(
    404,
  );
  expect((await request("POST", "/controls/lift", { tenant: other.id }, { key })).status).toBe(404);
  await api("POST", "/controls", { action: "stop" }, { key });
  await api("POST", "/controls", { action: "off-sale", tenant: own.id });
  const { lifted, inForce } = await api("POST", "/controls/lift", {}, { key });
  expect([lifted, inForce]).toMatchObject([
    [{ action: "stop", tenant: own.id }],
    [{ action: "off-sale", setBy: "key:operator" }],
  ]);
  expect(await database.rows("SELECT action FROM catalog.controls WHERE tenant_id = $1", [other.id])).toEqual(
    [{ action: "zeros-only" }],
  );
});
