import { randomBytes } from "node:crypto";

import { openKeyring } from "@shelfsync/catalog";
import { resealAll } from "@shelfsync/offboarding";

import { claimJobs } from "../../libs/use-cases/onboarding/src/jobs/queries";
import { stackEnvironment } from "../stack";
import { api, request } from "../support/api";
import { inbox, routesOf } from "../support/onboarding";
import { database, emptyShop, FAST } from "../support/shop";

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

  expect((await api("GET", "/marketplaces")).items.find(({ id }) => id === "ozon")).toMatchObject({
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

test.concurrent("triage refuses each impossible decision in words, and takes the others", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 1, "MUG-x2": 1 });
  const channel = await shop.addChannel("ozon", [], { speed: FAST });
  const { connect, call } = routesOf(shop, channel);
  await connect();
  await shop.sql(
    `INSERT INTO api.offers (tenant_id, account, offer_id, seller_sku, shares_stock, title, barcodes, reason)
     SELECT $1, $2, unnest('{" padded",taken,unmapped,pair,three,ignored}'::text[]), 'MUG', false, '', '{}', 'product-taken'`,
    channel.name,
  );
  const { verdicts } = await call("POST", "/triage", {
    items: [
      { offerId: "absent", action: "ignore" },
      { offerId: " padded", action: "link", sku: "MUG" },
      { offerId: "taken", action: "create" },
      { offerId: "unmapped", action: "create", sku: "CUP" },
      { offerId: "pair", action: "link", sku: "MUG", quantity: 2 },
      { offerId: "three", action: "link", sku: "MUG", quantity: 3 },
      { offerId: "ignored", action: "ignore" },
    ],
  });
  expect(verdicts.map((each) => each.detail ?? each.status)).toEqual([
    "Offer absent is not in triage.",
    "A listing cannot have this offer's id.",
    "The product MUG exists. Link to it, or give another SKU.",
    "Map a warehouse first, as the offer's stock goes there.",
    "No SKU is free for a bundle of 2 × MUG. Make the bundle, and link the offer to it.",
    "done",
    "done",
  ]);
  expect(
    await shop.sql(
      "SELECT offer_id, sku, title FROM catalog.listings JOIN catalog.products USING (tenant_id, sku) WHERE tenant_id = $1",
    ),
  ).toEqual([{ offer_id: "three", sku: "MUG-x3", title: expect.stringMatching(/^3 × /) }]);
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
