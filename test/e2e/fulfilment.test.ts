import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { runCli, waitFor } from "../stack";
import { api, request } from "../support/api";
import { logText } from "../support/processes";
import { sandbox } from "../support/sandbox";
import { database, liveChannel } from "../support/shop";

/** A shop with ten mugs, and these orders of them stored. */
async function shopWithOrders(marketplace, quantities, options = {}) {
  const { shop, channel } = await liveChannel(marketplace, { MUG: 10 }, options);
  const orders = [];
  for (const quantity of quantities) orders.push(await channel.buy("MUG", quantity));
  await shop.holds("MUG", { onHand: 10, reserved: quantities.reduce((sum, units) => sum + units) });
  const path = `/tenants/${shop.id}`;
  return {
    shop,
    channel,
    orders,
    path,
    keys: orders.map(({ id }) => ({ account: channel.name, orderId: id })),
    ask: async (route, ...items) => (await api("POST", `${path}/${route}`, { items })).verdicts,
    ended: ({ requestId }, fields) =>
      waitFor(async () =>
        expect(await api("GET", `${path}/order-requests/${requestId}`)).toMatchObject(fields),
      ),
    writes: async () =>
      (await sandbox("GET", `order-acts?account=${channel.name}`)).filter(({ step }) => step !== "read"),
    inbox: () => shop.sql("SELECT cause, code FROM api.inbox WHERE tenant_id = $1 ORDER BY cause"),
    cli: (...args) => runCli(["order", ...args, "--tenant", shop.id]),
  };
}

const POST = { carrier: "PostNL", trackingNumber: "3SABC1" };

test.concurrent("G13: a part whose reply is lost ships once, however often it is asked for", async () => {
  const { shop, channel, keys, ask, ended, writes } = await shopWithOrders("bol", [3]);
  await channel.fault("garbage", { path: "/retailer/shipments", method: "POST", count: 1 });
  const part = { ...keys[0], ...POST, lines: [{ sku: "MUG", quantity: 1 }] };
  const [[first], [second]] = await Promise.all([ask("orders/ship", part), ask("orders/ship", part)]);
  expect(second.requestId).toBe(first.requestId);
  await ended(first, { state: "done" });
  await shop.holds("MUG", { onHand: 9, reserved: 2 });
  expect(await ask("orders/ship", part)).toMatchObject([{ code: "repeated", state: "done" }]);
  expect(await writes()).toMatchObject([{ outcome: "applied", shippedUnits: 1 }]);
});

test.concurrent(
  "G13: under a stop no request is taken, and a stored one waits and then reads the order again",
  async () => {
    const { shop, channel, orders, keys, ask, ended, writes, inbox } = await shopWithOrders("ozon", [1, 1]);
    const reading = await channel.fault("hold", { path: "/v3/posting/fbs/get" });
    const [stored] = await ask("orders/ship", keys[0]);
    await channel.caught(reading);
    await api("POST", "/controls", { action: "stop", tenant: shop.id });
    expect(await ask("orders/ship", ...keys)).toMatchObject([
      { code: "repeated" },
      { status: "rejected", code: "stopped" },
    ]);
    await channel.heal();
    await shop.polled(channel);
    await channel.act(orders[0], "cancel");
    await shop.holds("MUG", { onHand: 10, reserved: 1 });
    await ended(stored, { state: "pending" });

    await api("POST", "/controls/lift", { tenant: shop.id });
    await ended(stored, { state: "refused", code: "already-cancelled" });
    expect(await writes()).toEqual([]);
    expect(await inbox()).toEqual([{ cause: "request-refused", code: "already-cancelled" }]);
    await ask("order-requests/dismiss", { id: stored.requestId });
    expect(await inbox()).toEqual([]);

    await shop.setAccounts("stock_mode = 'dry-run'");
    for (const action of ["zeros-only", "off-sale"])
      await api("POST", "/controls", { action, tenant: shop.id });
    await ended((await ask("orders/ship", keys[1]))[0], { state: "done" });
  },
);

test.concurrent(
  "the CLI ships, prints labels and hands over, and what it cancels as out of stock waits for a count",
  async () => {
    const { shop, channel, keys, cli, inbox } = await shopWithOrders("ozon", [2, 3], {
      behaviour: { labelDelayMs: 0 },
    });
    const [kept, missing] = keys.map(({ orderId }) => [orderId, "--account", channel.name]);
    const succeeds = async (...args) => {
      const result = await cli(...args);
      expect(result).toMatchObject({ exitCode: 0 });
      return result.stdout;
    };
    expect(await succeeds("ship", ...kept, "--tracking-number", "1")).toMatch(
      /done \(request \d+\)\. .*not used/,
    );
    await succeeds("cancel", ...missing, "--reason", "out-of-stock");
    expect(await cli("ship", ...missing)).toMatchObject({ exitCode: 2 });
    const folder = mkdtempSync(join(tmpdir(), "shelfsync-labels-"));
    await succeeds("labels", ...kept, "--out", join(folder, "labels.pdf"));
    const [{ requestId }] = JSON.parse(
      await succeeds("hand-over", "--account", channel.name, "--json"),
    ).verdicts;
    await succeeds("papers", String(requestId), "--out", join(folder, "papers.pdf"));
    for (const name of ["labels.pdf", "papers.pdf"])
      expect(readFileSync(join(folder, name), "latin1")).toMatch(/^%PDF/);

    await shop.holds("MUG", { onHand: 8, reserved: 3 });
    await shop.shows({ MUG: 5 });
    expect(await inbox()).toEqual([{ cause: "count-needed", code: "" }]);
    await shop.setStock({ MUG: 6 });
    await shop.shows({ MUG: 6 });
  },
);

test.concurrent(
  "G12: an address that shipping would hide is handed over first, audited, and stored nowhere",
  async () => {
    const behaviour = { sellerDeliversFrom: ["main"] };
    const { shop, channel, orders, keys, path, ask, ended } = await shopWithOrders("wildberries", [1], {
      behaviour,
    });
    const [key] = keys.map((each) => ({ ...each, orderId: orders[0].parts[0].id }));
    const addressPath = `${path}/orders/${channel.name}/${key.orderId}/address`;
    expect(await ask("orders/ship", key)).toMatchObject([{ code: "address-not-fetched" }]);
    const reader = await api("POST", "/keys", { name: "analyst", scope: "read-only", tenant: shop.id });
    expect(await request("GET", addressPath, undefined, { key: reader.secret })).toMatchObject({
      status: 403,
    });

    expect((await api("GET", addressPath)).lines.join()).toContain("SYNTHETIC-BUYER");
    expect((await api("GET", `${path}/address-reads`)).items).toMatchObject([{ ...key, kind: "address" }]);
    await ended((await ask("orders/ship", key))[0], { state: "done" });
    await shop.holds("MUG", { onHand: 9, reserved: 0 });

    const tables = await database.rows(
      "SELECT table_schema || '.' || table_name AS name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name) WHERE column_name = 'tenant_id' AND table_type = 'BASE TABLE'",
    );
    const leaks = tables.map(
      ({ name }) =>
        `SELECT '${name}' FROM ${name} t WHERE tenant_id = $1 AND t::text LIKE '%SYNTHETIC-BUYER%'`,
    );
    expect(await shop.sql(leaks.join(" UNION "))).toEqual([]);
    for (const service of ["api", "order-ingest"])
      expect(await logText(service)).not.toContain("SYNTHETIC-BUYER");
  },
);

test.concurrent("a buyer's request to cancel is in the inbox until it is answered", async () => {
  const { shop, channel, orders, keys, ask, ended, inbox } = await shopWithOrders("bol", [2]);
  await channel.act(orders[0], "request-cancellation");
  await waitFor(async () => expect(await inbox()).toEqual([{ cause: "cancellation-requested", code: "" }]));
  await ended((await ask("orders/answer-cancellation", { ...keys[0], accept: true }))[0], { state: "done" });
  await shop.holds("MUG", { onHand: 10, reserved: 0 });
  expect(await inbox()).toEqual([]);
  expect(await ask("orders/hand-over", { account: channel.name })).toMatchObject([{ code: "no-such-call" }]);
});
