import { RESTORED } from "../../libs/use-cases/offboarding/src/tables";
import { api, request } from "../support/api";
import { all, guarded, keyFor, statuses } from "../support/routes";
import { emptyShop, FAST } from "../support/shop";
import { fullShop } from "./isolation/full-shop";
import { bodiesOf, queriesOf } from "./isolation/requests";

/** Reads for which the other seller has nothing to show, so that only a leak of its names would be seen. */
const WITHOUT_ROWS = [
  // The same for everyone.
  "GET /marketplaces",
  // Nothing is stored: it asks the marketplace, about an order that it finds as `orders/:account/:orderId` does.
  "GET orders/:account/:orderId/address",
];

/** What only a request of the seller's would change, once its orders have come to rest. */
const AT_REST = [
  ...Object.keys(RESTORED),
  ...["account_credentials", "controls", "returns", "reservations", "order_requests"].map(
    (name) => `catalog.${name}`,
  ),
  ...["imports", "sources", "webhooks", "notification_hooks", "applied_changes"].map((name) => `api.${name}`),
].map(
  (table) =>
    `SELECT '${table}' || (to_jsonb(t) - 'last_seen_at')::text AS row FROM ${table} t WHERE tenant_id = $1`,
);
const HOLDS = "SELECT concat(kind, account, target, code) FROM delivery.holds WHERE tenant_id = $1";
const TENANT = "SELECT t::text FROM catalog.tenants t WHERE id = $1";

const shortName = ({ name }) => name.replace("/tenants/:tenant/", "");
const forOperators = guarded.filter(({ definition }) => definition.needs.scope === "operator");
const forSellers = guarded.filter((route) => !forOperators.includes(route));
const reads = forSellers.filter(({ name }) => name.startsWith("GET"));
const writes = forSellers.filter((route) => !reads.includes(route));

test.concurrent("G8: on every route, one tenant's key neither sees nor touches another tenant", async () => {
  const [full, own] = [await fullShop(), await emptyShop()];
  const other = full.shop;
  // Its account has the same id as the other's, so only the tenant tells their rows apart.
  const channel = await own.addChannel("ozon", [], { speed: FAST });
  await own.connect({ ...channel, name: full.account });
  const [key, theirKey] = [await keyFor(own), await keyFor(other)];
  const [queries, bodies] = [queriesOf(full), bodiesOf(full, channel)];
  function send(route, tenant, secret, query = queries[shortName(route).slice(4)] ?? "") {
    const [method, path] = route.name.split(" ");
    const ids = { ...full.ids(route.name), tenant };
    return request(
      method,
      path.replaceAll(/:(\w+)/g, (_all, name) => ids[name]) + query,
      bodies[shortName(route)],
      { key: secret },
    );
  }
  const names = new RegExp(`theirs|${other.id}`, "i");
  const leaks = ({ status, text }) =>
    status >= 500 || (status === 200 && names.test(text.replaceAll(full.account, "")));
  const stored = () => other.sql(`${[...AT_REST, HOLDS, TENANT].join(" UNION ALL ")} ORDER BY 1`);
  const before = await stored();

  const faults = [];
  for (const route of guarded.filter(({ name }) => name.includes(":tenant")))
    if ((await send(route, other.id, key)).body.detail !== `There is no tenant ${other.id}.`)
      faults.push(`${route.name} does not hide the other seller`);
  expect(await statuses(forOperators, own.id, key)).toEqual(all(forOperators, 403));

  // Under its own name, and on the routes over all tenants, it asks for what the other is shown.
  for (const route of reads) {
    const [theirs, ours] = [await send(route, other.id, theirKey), await send(route, own.id, key)];
    const asked = await send(route, own.id, key, `?tenant=${other.id}`);
    if (leaks(ours) || leaks(asked)) faults.push(`${route.name} leaks: ${ours.text} ${asked.text}`);
    // Two empty reports can differ in their times.
    const isEmpty = route.name.includes("/reports/")
      ? !names.test(theirs.text)
      : theirs.body.items?.length === 0;
    const showsRows = theirs.status === 200 && !isEmpty && theirs.text !== ours.text;
    if (showsRows === WITHOUT_ROWS.includes(shortName(route)))
      faults.push(
        `${route.name} needs rows of the other seller, which only that seller is shown: ${theirs.text}`,
      );
  }

  for (const route of writes) {
    const { status, body, text } = await send(route, own.id, key);
    const isHandled =
      [200, 404, 409, 422].includes(status) && !body.verdicts?.some(({ code }) => code === "invalid");
    if (!isHandled || (route.definition.body && !bodies[shortName(route)]))
      faults.push(`${route.name} needs a valid body in isolation/requests.ts: ${text}`);
    if (!route.name.includes(":tenant") && status === 200)
      faults.push(`${route.name} takes another's name: ${text}`);
  }
  expect(faults).toEqual([]);

  await api("POST", "/controls", { action: "stop" }, { key });
  await api("POST", "/controls", { action: "off-sale", tenant: own.id });
  const { lifted, inForce } = await api("POST", "/controls/lift", {}, { key });
  expect([lifted, inForce]).toMatchObject([
    [{ action: "stop", tenant: own.id }],
    [{ action: "off-sale", setBy: "key:operator" }],
  ]);
  expect(await stored()).toEqual(before);
});
