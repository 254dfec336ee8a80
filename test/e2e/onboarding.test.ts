import { randomBytes } from "node:crypto";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { openKeyring } from "@shelfsync/catalog";

import { resealAll } from "../../services/api/src/offboarding/rotation";
import { claimJobs } from "../../libs/use-cases/onboarding/src/jobs/queue";
import { runCli, stackEnvironment, waitFor } from "../stack";
import { api, request } from "./support/api";
import { database, emptyShop, FAST, liveChannel } from "./support/shop";

const [EAN, OTHER_EAN] = ["4006381333931", "8712345678906"];

/** The routes of a channel's account. */
function routesOf(shop, channel) {
  const path = `/tenants/${shop.id}/accounts/${channel.name}`;
  const call = (method, rest, body?) => api(method, path + rest, body);
  const shows = (rest, fields) =>
    waitFor(async () => expect(await call("GET", rest)).toMatchObject(fields), undefined, 200);
  const { marketplace, credentials } = channel;
  return {
    path,
    call,
    shows,
    connect: () =>
      call("PUT", "/credentials", { marketplace, credentials, sandbox: true, sandboxSpeed: FAST }),
    map: (location) => call("PUT", "/warehouse-mappings", { items: [{ warehouse: "main", location }] }),
  };
}

const inbox = (shop, cause) =>
  shop.sql("SELECT ref FROM api.inbox WHERE tenant_id = $1 AND cause = $2 ORDER BY ref", cause);

test.concurrent("bad credentials are refused by name, and those near their end reach the inbox", async () => {
  const shop = await emptyShop();
  const channel = await shop.addChannel("ozon", [], { speed: FAST });
  const { path, connect } = routesOf(shop, channel);
  const { secret: key } = await api("POST", "/keys", { name: "erp", scope: "tenant", tenant: shop.id });
  const put = (more) =>
    request(
      "PUT",
      `${path}/credentials`,
      { marketplace: "ozon", sandbox: true, credentials: channel.credentials, ...more },
      { key },
    );

  expect((await api("GET", "/marketplaces")).items[0]).toMatchObject({
    id: "ozon",
    fields: [
      { name: "clientId", secret: false },
      { name: "apiKey", secret: true },
    ],
    consent: null,
  });
  expect((await put({ credentials: { clientId: "1", apiKey: " " } })).body.detail).toBe("apiKey: is needed");
  const wrong = await put({ credentials: { ...channel.credentials, apiKey: "not-the-key" } });
  expect(wrong.status).toBe(422);
  expect(wrong.text).not.toContain("not-the-key");
  expect((await put({ marketplace: "constructor" })).status).toBe(422);
  for (const apiKey of ["pasted\nin two lines", "ключ…"])
    expect((await put({ credentials: { ...channel.credentials, apiKey } })).body).toMatchObject({
      status: 422,
      detail: expect.stringContaining("apiKey: has a line break"),
    });
  expect((await put({ sandboxSpeed: 10 })).status).toBe(403);
  expect((await request("GET", path)).status).toBe(404);

  expect(await connect()).toMatchObject({ account: { stockMode: "dry-run" }, locations: channel.locations });
  expect(await inbox(shop, "credentials-expiring")).toEqual([]);
  await shop.sql(
    "UPDATE catalog.account_credentials SET expires_at = now() + interval '3 days' WHERE tenant_id = $1",
  );
  expect(await inbox(shop, "credentials-expiring")).toHaveLength(1);
  expect((await put()).status).toBe(200);
  expect(await inbox(shop, "credentials-expiring")).toEqual([]);
});

test.concurrent.each(["amazon", "marktplaats"])(
  "a consent link connects %s, once and in time",
  async (marketplace) => {
    const shop = await emptyShop();
    await shop.addProducts({ MUG: 1 });
    const channel = await shop.addChannel(marketplace, [{ sku: "MUG" }], { speed: FAST });
    const { call, shows } = routesOf(shop, channel);
    const fields = { marketplaceId: channel.credentials.marketplaceId };
    const newLink = async () =>
      (await call("POST", "/consent", { marketplace, sandbox: true, sandboxSpeed: FAST, fields })).url;
    const agree = (url, name = channel.name) => fetch(`${url}&account=${name}`);

    const expired = await newLink();
    await shop.sql("UPDATE api.consents SET expires_at = now() WHERE tenant_id = $1");
    expect((await agree(expired)).status).toBe(410);
    expect(await (await agree(await newLink(), "")).text()).toContain("gave no consent");
    const url = await newLink();
    expect(url).not.toContain("clientSecret");
    expect(await (await fetch(url)).text()).toContain(`Allow as ${channel.name}`);
    expect(await (await agree(url)).text()).toContain("<h1>Connected");
    expect((await agree(url)).status).toBe(410);
    await call("POST", "/pull");
    await shows("/pull", { state: "done", linked: 1 });
  },
);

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

test.concurrent("G8: a seller with many jobs leaves room for another's", async () => {
  const [busy, other] = [await emptyShop(), await emptyShop()];
  // Never committed, so that the API does not take them first.
  const outcome = database.transaction(async (sql) => {
    await sql.rows(
      `WITH account AS (
         INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id)
         SELECT CASE WHEN n <= 60 THEN $1 ELSE $2 END, 'a' || n, 'ozon', $1 || n FROM generate_series(1, 61) n RETURNING tenant_id, id)
       INSERT INTO api.account_jobs (tenant_id, account, kind, step, create_products, due_at)
       SELECT tenant_id, id, 'pull', 'listing', false, now() - (tenant_id = $1)::int * interval '1 minute' FROM account`,
      [busy.id, other.id],
    );
    const claims = await claimJobs(sql, [busy.id, busy.id, busy.id]);
    const counts = [busy, other].map(({ id }) => claims.filter(({ tenantId }) => tenantId === id).length);
    throw new Error(`claimed ${counts.join(" and ")}.`);
  });
  await expect(outcome).rejects.toThrow("claimed 7 and 1.");
});

test.concurrent("a pull whose process has died is taken up again", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 1 });
  const channel = await shop.addChannel("wildberries", [{ sku: "MUG" }], { speed: FAST });
  const { connect, shows } = routesOf(shop, channel);
  await connect();
  await shop.sql(
    "INSERT INTO api.account_jobs (tenant_id, account, kind, step, create_products, lease_id) VALUES ($1, $2, 'pull', 'listing', false, gen_random_uuid())",
    channel.name,
  );
  await shows("/pull", { state: "done", linked: 1 });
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

test.concurrent(
  "rotation reseals what an older key sealed, and never puts back what was replaced meanwhile",
  async () => {
    const shop = await emptyShop();
    const [current, older] = [
      stackEnvironment().SHELFSYNC_ENCRYPTION_KEYS,
      randomBytes(32).toString("base64"),
    ];
    const ring = (keys) => openKeyring({ SHELFSYNC_ENCRYPTION_KEYS: keys });
    const owner = { tenantId: shop.id, account: "shop" };
    for (const name of ["kept", "renewed"])
      await shop.sql(
        "INSERT INTO delivery.tokens VALUES ($1, 'shop', $2, $3, now(), now())",
        name,
        ring(older).seal(owner, { token: "old" }),
      );
    const tokensIn = (tables) => tables.find(({ table }) => table === "delivery.tokens");
    expect(tokensIn((await api("POST", "/encryption/rotate")).tables)).toMatchObject({
      left: 2,
      unreadable: 2,
    });

    const renew = () =>
      shop.sql(
        "UPDATE delivery.tokens SET sealed = $2 WHERE tenant_id = $1 AND fingerprint = 'renewed'",
        ring(current).seal(owner, { token: "new" }),
      );
    const racing = {
      async rows(text, values) {
        if (text.startsWith("UPDATE delivery.tokens")) await renew();
        return database.rows(text, values);
      },
    };
    expect(tokensIn(await resealAll(racing, ring(`${current},${older}`)))).toMatchObject({
      resealed: 1,
      left: 0,
    });
    const rows = await shop.sql(
      "SELECT sealed FROM delivery.tokens WHERE tenant_id = $1 ORDER BY fingerprint",
    );
    expect(rows.map(({ sealed }) => ring(current).open(owner, sealed).token)).toEqual(["old", "new"]);
  },
);
