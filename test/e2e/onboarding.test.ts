import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { runCli, waitFor } from "../stack";
import { api, request } from "../support/api";
import { inbox, routesOf } from "../support/onboarding";
import { emptyShop, FAST, liveChannel } from "../support/shop";

const [EAN, OTHER_EAN] = ["4006381333931", "8712345678906"];

test.concurrent("offers are linked by SKU and barcode, and a person decides on the rest", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 9, POT: 9, PAN: 9 });
  await shop.sql(
    "UPDATE catalog.products SET barcode = CASE sku WHEN 'POT' THEN $2 WHEN 'PAN' THEN $3 END WHERE tenant_id = $1",
    `0${EAN}`,
    OTHER_EAN,
  );
  const channel = await shop.addChannel(
    "ozon",
    [
      { sku: "MUG" },
      { sku: "old-pot", barcode: EAN },
      { sku: "PAN 3-pack", barcode: OTHER_EAN },
      { sku: "mug" },
      { sku: "NEW", quantity: 4, priceMinor: 50_000 },
    ],
    { speed: FAST },
  );
  await shop.connect(channel);
  const { call, shows } = routesOf(shop, channel);
  const waiting = Object.fromEntries(
    (await call("GET", "/triage")).items.map((each) => [
      each.offerId,
      [each.reason, ...each.candidates.map(({ sku }) => sku)],
    ]),
  );
  expect(waiting).toEqual({
    "PAN 3-pack": ["pack-size", "PAN"],
    mug: ["similar-sku", "MUG"],
    NEW: ["unmatched"],
  });
  expect(await inbox(shop, "offer-in-triage")).toHaveLength(3);

  const { verdicts } = await call("POST", "/triage", {
    items: [
      { offerId: "mug", action: "link", sku: "CUP" },
      { offerId: "MUG", action: "ignore" },
      { offerId: "PAN 3-pack", action: "ignore" },
      { offerId: "NEW", action: "create" },
    ],
  });
  expect(verdicts.map((each) => each.detail ?? each.status)).toEqual([
    "No product has the SKU CUP.",
    "Offer MUG is not in triage.",
    "done",
    "done",
  ]);
  await shows("/pull", { state: "done", offers: 5, linked: 3, waiting: 1, ignored: 1 });
  expect(await shop.level("NEW")).toEqual({ onHand: 4, reserved: 0 });

  await shop.setAccounts("reconcile_every = '1 s'");
  await shop.has(
    "SELECT offer_id FROM delivery.unknown_offers WHERE tenant_id = $1 AND last_seen_at > first_seen_at",
    [{ offer_id: "mug" }],
  );
  const linked = await runCli([
    "triage",
    "link",
    "--tenant",
    shop.id,
    "--account",
    channel.name,
    "--offer",
    "mug",
    "--sku",
    "MUG",
  ]);
  expect(linked).toMatchObject({ exitCode: 0 });
  expect(
    await shop.sql(
      "SELECT jsonb_object_agg(offer_id, sku) AS links FROM catalog.listings WHERE tenant_id = $1",
    ),
  ).toEqual([{ links: { MUG: "MUG", mug: "MUG", "old-pot": "POT", NEW: "NEW" } }]);
  expect(await inbox(shop, "offer-in-triage")).toEqual([]);
});

test.concurrent(
  "G5: a seller starts from its offers, and each unit is counted once, even one sold during the reading",
  async () => {
    const shop = await emptyShop();
    const channel = await shop.addChannel("ozon", [{ sku: "MUG", quantity: 10, priceMinor: 110_000 }], {
      speed: FAST,
    });
    const { call, connect, map, shows } = routesOf(shop, channel);
    const early = await channel.buy("MUG", 2);
    await connect();
    await shop.examined();
    await map(channel.locations[0].id);
    await call("PUT", "/markup-bands", { items: [{ fromMinor: 0, percent: 10 }] });
    await shop.polled(channel);
    await channel.act(await channel.buy("MUG", 1), "ship");
    await shop.polled(channel);

    // The figure is read before this sale, and the orders after it.
    await channel.fault("hold", channel.orderReads).then((fault) => channel.caught(fault));
    const since = (await channel.calls()).at(-1).seq;
    await call("POST", "/pull", { createProducts: true });
    await waitFor(async () =>
      expect(await channel.calls({ path: "stocks-by-warehouse", since })).not.toEqual([]),
    );
    await channel.buy("MUG", 3);
    await channel.heal();
    await shows("/pull", { state: "done", linked: 1 });
    await shop.holds("MUG", { onHand: 9, reserved: 5 });
    await channel.act(early, "ship");
    await shop.holds("MUG", { onHand: 7, reserved: 3 });
    await shop.ledgerHas(channel, "MUG", { value: await channel.shown("MUG") });
    await shop.ledgerHas(channel, "MUG", { value: 110_000 }, "price");
    expect(await shop.sql("SELECT list_price_minor FROM catalog.products WHERE tenant_id = $1")).toEqual([
      { list_price_minor: 100_000 },
    ]);
    expect(
      await shop.sql("SELECT FROM catalog.order_lines WHERE tenant_id = $1 AND oversold_quantity > 0"),
    ).toEqual([]);
  },
);

test.concurrent(
  "Amazon's stores share one stock and keep their prices, and euros are never taken for roubles",
  async () => {
    const shop = await emptyShop();
    const channel = await shop.addChannel(
      "amazon",
      [{ sku: "MUG", quantity: 5, priceMinor: 1299, stores: ["NL", "DE"] }],
      {
        speed: 500,
        behaviour: { stores: ["NL", "DE"] },
      },
    );
    await channel.edit("MUG", { store: "DE", priceMinor: 1499 });
    const { call, map, shows } = routesOf(shop, channel);
    await call("PUT", "/credentials", {
      marketplace: "amazon",
      credentials: channel.credentials,
      sandbox: true,
      sandboxSpeed: 500,
    });
    await map("default");
    await call("POST", "/pull", { createProducts: true });
    await shows("/triage", { items: [{ offerId: "MUG", reason: "other-currency" }] });

    await call("PATCH", "", { currency: "EUR" });
    await shop.sql("INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'EUR', 0.01, '2020-01-01')");
    await call("POST", "/triage", { items: [{ offerId: "MUG", action: "create", sku: "CUP" }] });
    await shows("/pull", { state: "done", offers: 2, linked: 2 });
    expect(await shop.level("CUP")).toEqual({ onHand: 5, reserved: 0 });
    await shop.has(
      "SELECT kind, value FROM delivery.ledger WHERE tenant_id = $1 AND kind <> 'content' ORDER BY value",
      [
        { kind: "stock", value: 5 },
        { kind: "price", value: 1299 },
        { kind: "price", value: 1499 },
      ],
    );
  },
);

test.concurrent("the dry run puts the worst on top, and going live waits for the checks", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 8, GONE: 0, OVEN: 5 }, 100_000);
  const offers = [
    { sku: "MUG", quantity: 5 },
    { sku: "GONE", quantity: 5 },
    { sku: "OVEN", quantity: 5, priceMinor: 1_000_000 },
  ];
  const channel = await shop.addChannel("ozon", offers, { speed: FAST, locations: ["main", "north"] });
  await channel.edit("MUG", { location: "north", quantity: 1 });
  await shop.connect(channel);
  const { path, call, shows } = routesOf(shop, channel);
  const failing = async (more?) =>
    (await request("POST", `${path}/go-live`, { kinds: ["stock"], ...more })).body.errors?.map(
      ({ at }) => at,
    );
  await shop.polled(channel);
  expect(await failing()).toEqual(["warehouses", "other-writer"]);

  await call("POST", "/dry-run");
  await shows("/dry-run", { step: "second-reading", dueAt: expect.any(String), uncomputed: 0 });
  const first = await call("GET", "/dry-run/report?limit=2");
  const rest = await call("GET", `/dry-run/report?cursor=${first.next}`);
  expect(
    [...first.items, ...rest.items].map((row) => `${row.finding} ${row.sku} ${row.live} ${row.desired}`),
  ).toEqual([
    "zero GONE 5 0",
    "large-price-move OVEN 1000000 100000",
    "change MUG 5 8",
    "same GONE 100000 100000",
    "same MUG 100000 100000",
    "same OVEN 5 5",
  ]);

  await channel.buy("MUG", 1);
  await channel.edit("OVEN", { quantity: 4 });
  await shop.sql("UPDATE api.account_jobs SET due_at = now() WHERE tenant_id = $1 AND lease_id IS NULL");
  await shows("/dry-run", { state: "done" });
  expect((await call("GET", "/go-live")).checks.at(-1).detail).toMatch(/^1 stock value.*OVEN from 5 to 4/);
  expect((await call("GET", "/go-live?kinds=price")).ready).toBe(true);
  expect(await failing({ overrideOtherWriter: true })).toEqual(["warehouses"]);
  expect(await channel.stockCalls()).toEqual([]);

  await channel.edit("MUG", { location: "north", quantity: 0 });
  await call("PATCH", "", { settleTimeSeconds: 0 });
  await call("POST", "/dry-run");
  await shows("/go-live", { ready: true });
  expect((await call("POST", "/go-live", { kinds: ["stock"] })).account).toMatchObject({
    stockMode: "live",
    priceMode: "dry-run",
  });
  await shop.shows({ MUG: 7, GONE: 0, OVEN: 5 });
});

test.concurrent("a person can vouch that no other tool writes, but not that orders are in", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 8 });
  const channel = await shop.addChannel("wildberries", [{ sku: "MUG" }], { speed: FAST });
  await channel.fault("hold", channel.orderReads);
  await shop.link(channel);
  const goLive = () =>
    request("POST", `${routesOf(shop, channel).path}/go-live`, {
      kinds: ["stock"],
      overrideOtherWriter: true,
    });
  expect(await goLive()).toMatchObject({ status: 409, body: { errors: [{ at: "orders" }] } });
  await channel.heal();
  await shop.polled(channel);
  expect((await goLive()).status).toBe(200);
  expect(
    await shop.sql(
      "SELECT FROM catalog.history WHERE tenant_id = $1 AND change_id LIKE 'override-other-writer-%'",
    ),
  ).toHaveLength(1);
});

test.concurrent(
  "off-boarding needs an export, and erases the credentials only when the zeros are out",
  async () => {
    const { shop, channel } = await liveChannel("bol", { MUG: 5 });
    const path = `/tenants/${shop.id}`;
    const { secret: key } = await api("POST", "/keys", { name: "erp", scope: "tenant", tenant: shop.id });
    const leave = (confirm, options?) =>
      request("POST", `${path}/offboarding`, { confirm, stock: "zero" }, options);
    const secrets =
      "SELECT FROM catalog.account_credentials WHERE tenant_id = $1 UNION ALL SELECT FROM delivery.tokens WHERE tenant_id = $1";
    expect((await leave(shop.id, { key })).status).toBe(403);
    expect((await leave("shop")).body.code).toBe("not-confirmed");
    expect((await leave(shop.id)).body.code).toBe("not-exported");

    await shop.sql(
      "INSERT INTO catalog.products (tenant_id, sku) SELECT $1, 'P' || generate_series(1, 1001)",
    );
    const folder = await mkdtemp(join(tmpdir(), "shelfsync-export-"));
    expect(
      await runCli(["offboard", "export", "--tenant", shop.id, "--out", join(folder, "all")]),
    ).toMatchObject({ exitCode: 0 });
    const text = await readFile(join(folder, "all"), "utf8");
    await rm(folder, { recursive: true });
    const lines = text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines.pop()).toEqual({ end: true, rows: lines.length, startedAt: expect.any(String) });
    expect(lines.filter(({ table }) => table === "catalog.products")).toHaveLength(1002);
    expect(lines.filter(({ row }) => row.new_row?.sku?.startsWith("P"))).toHaveLength(1001);
    expect(new Set(lines.map(({ row }) => row.tenant_id ?? row.id))).toEqual(new Set([shop.id]));
    expect(text).not.toMatch(new RegExp(`sealed|${RegExp.escape(channel.credentials.clientSecret)}`));

    const fault = await channel.fault("hold", channel.stockWrites);
    expect((await leave(shop.id)).status).toBe(200);
    expect((await request("GET", path, undefined, { key })).status).toBe(401);
    await channel.caught(fault);
    await shop.polled(channel);
    expect((await api("GET", `${path}/offboarding`)).state).toBe("detaching");
    expect(await shop.sql(secrets)).toHaveLength(2);
    const reports = "SELECT FROM api.doctor_reports WHERE tenant_id = $1";
    expect(await shop.sql(reports)).toHaveLength(1);
    await channel.heal();
    await waitFor(
      async () => expect((await api("GET", `${path}/offboarding`)).state).toBe("done"),
      undefined,
      200,
    );
    expect(await channel.shown("MUG")).toBe(0);
    await shop.has(secrets, []);
    expect(await shop.sql(reports)).toEqual([]);
    expect(await shop.sql("SELECT FROM catalog.products WHERE tenant_id = $1")).toEqual([]);
  },
);
