import { waitFor } from "../stack";
import { api, request } from "../support/api";
import { moment, quietShelf } from "../support/quiet-shelf";
import { Channel, sandbox } from "../support/sandbox";
import { emptyShop } from "../support/shop";

const RETAIL = "Цена продажи";
const HOUR_MS = 3_600_000;

/** A seller with a MoySklad account. At the speed of life its webhook never comes within a test. */
async function company(items, { shop = undefined, ...account } = {}) {
  shop ??= await emptyShop();
  const channel = new Channel(
    await sandbox("POST", "accounts", { marketplace: "moysklad", name: shop.id, ...account }),
  );
  const path = `/tenants/${shop.id}/sources/ms`;
  const idle = (since) =>
    waitFor(async () => {
      const [row] = await shop.sql(
        "SELECT summary, fault FROM api.sources WHERE tenant_id = $1 AND last_run_at > $2 AND leased_until IS NULL AND due_at > now()",
        since,
      );
      expect(row).toBeDefined();
      return row;
    });
  const bodyOf = (settings) => ({
    kind: "moysklad",
    sandbox: true,
    everySeconds: 3600,
    ...channel.credentials,
    ...settings,
  });
  const set = (...edits) => sandbox("POST", `accounts/${shop.id}/actions/items`, { items: edits });
  await set(...items);
  return {
    shop,
    channel,
    set,
    put: (settings = {}) => request("PUT", path, bodyOf(settings)),
    async connect(settings = {}) {
      const since = await moment();
      expect(JSON.stringify(await api("PUT", path, bodyOf(settings)))).not.toContain(
        channel.credentials.token,
      );
      return idle(since);
    },
    async run() {
      const since = await moment();
      await api("POST", `${path}/run`);
      return idle(since);
    },
    /** As if its runs had been that much earlier. */
    age: (ms) =>
      shop.sql(
        `UPDATE api.sources SET state = state || (SELECT jsonb_object_agg(key, value::numeric - $2) FROM jsonb_each_text(state) WHERE key LIKE '%AtMs')
         WHERE tenant_id = $1`,
        ms,
      ),
    /** By SKU, the price and then the stock by warehouse. */
    async catalog() {
      const rows = await shop.sql(
        `SELECT sku, list_price_minor AS price,
           (SELECT jsonb_object_agg(warehouse, on_hand) FROM catalog.stock_levels s WHERE (s.tenant_id, s.sku) = ($1, p.sku)) AS stock
         FROM catalog.products p WHERE tenant_id = $1`,
      );
      return Object.fromEntries(rows.map(({ sku, price, stock }) => [sku, [price, stock]]));
    },
    async leftOut() {
      const [{ errors }] = await shop.sql(
        "SELECT errors FROM api.imports WHERE tenant_id = $1 AND file_name = 'MoySklad: left out' ORDER BY started_at DESC LIMIT 1",
      );
      return errors.map(({ at, detail }) => `${at}: ${detail}`);
    },
  };
}

test.concurrent("it takes stock and prices, reports what it leaves out, and follows changes", async () => {
  const ms = await company([
    { key: "OVEN", prices: { [RETAIL]: 129_900 }, stock: { main: 4.5 } },
    { key: "FREE", stock: { main: 0 } },
    { key: "DOLLAR", prices: { [RETAIL]: 500 }, currency: "USD", stock: { main: 1 } },
    { key: "NEW" },
    { key: "SHIRT", prices: { [RETAIL]: 900 } },
    { key: "red", parent: "SHIRT", article: "SHIRT", code: "SHIRT-R", stock: { main: 2 } },
    { key: "twin 1", article: "TWIN", stock: { main: 1 } },
    { key: "twin 2", article: "TWIN", stock: { main: 2 } },
    { key: "blank", article: null, stock: { main: 1 } },
    { key: "old", article: "OVEN", archived: true, stock: { main: 70 } },
    { key: "DELIVERY", type: "service" },
  ]);
  expect(await ms.connect({ variantSkuField: "code" })).toEqual({
    summary: "Read 5 products, 5 new or changed.",
    fault: null,
  });
  expect(await ms.catalog()).toEqual({
    OVEN: [129_900, { main: 4 }],
    FREE: [null, { main: 0 }],
    DOLLAR: [null, { main: 1 }],
    NEW: [null, null],
    "SHIRT-R": [900, { main: 2 }],
  });
  expect((await ms.leftOut()).sort()).toEqual([
    expect.stringMatching(/DOLLAR.*not in RUB/),
    expect.stringMatching(/blank.*has no article/),
    expect.stringMatching(/twin 1.*Another item/),
    expect.stringMatching(/twin 2.*Another item/),
  ]);

  await ms.set(
    { key: "OVEN", article: "STOVE", stock: { main: 3 }, prices: { [RETAIL]: 0 } },
    { key: "SHIRT", prices: { [RETAIL]: 950 } },
    { key: "DOLLAR", deleted: true },
    { key: "twin 2", archived: true },
    { key: "FREE", stock: { main: 8 }, recalculating: true },
  );
  await ms.run();
  expect(await ms.catalog()).toEqual({
    OVEN: [129_900, { main: 3 }],
    FREE: [null, { main: 0 }],
    DOLLAR: [null, { main: 0 }],
    NEW: [null, null],
    "SHIRT-R": [950, { main: 2 }],
    TWIN: [null, { main: 1 }],
  });
  expect(await ms.leftOut()).toContainEqual(expect.stringMatching(/now .STOVE.*goes to .OVEN/));

  await ms.set({ key: "FREE", recalculating: false });
  await ms.run();
  expect((await ms.catalog()).FREE).toEqual([null, { main: 8 }]);
  expect((await ms.channel.counters()).tooManyRequests).toBe(0);
});

test.concurrent(
  "settings that cannot work are refused with their cause, and prices wait for a choice",
  async () => {
    const ms = await company(
      [{ key: "MUG", prices: { Опт: 300, Розница: 500 }, stock: { Зал: 2, Подвал: 3, Брак: 9 } }],
      {
        locations: ["Зал", "Подвал", "Брак"],
        behaviour: { priceTypes: ["Розница", "Опт"], paidPlan: false, seesStock: false },
      },
    );
    const warehouses = { Зал: "main", Подвал: "main" };
    for (const [settings, cause] of [
      [{ token: undefined }, /needs a `token`/],
      [{ token: "not-a-token" }, /does not accept the token/],
      [{}, /has the stores .*Зал/],
      [{ warehouses: { Чердак: "main" } }, /no store .Чердак/],
      [{ warehouses, priceType: "Акция" }, /no price type .Акция/],
      [{ warehouses }, /does not let .*report\/stock/],
    ]) {
      const { status, body } = await ms.put(settings);
      expect([status, body.detail]).toEqual([422, expect.stringMatching(cause)]);
    }
    await sandbox("PATCH", `accounts/${ms.shop.id}`, { behaviour: { seesStock: true } });
    expect(await ms.connect({ warehouses })).toEqual({
      summary: expect.stringMatching(/Брак. is not read.*No prices are taken.*There is no webhook/),
      fault: null,
    });
    expect(await ms.catalog()).toEqual({ MUG: [null, { main: 5 }] });
  },
);

test.concurrent(
  "G5: a reservation ends soon after its booking, though MoySklad reports no change",
  async () => {
    const shop = await quietShelf({ MUG: 1 });
    const ms = await company([{ key: "MUG", stock: { main: 10 }, reserve: { main: 1, "": 2 } }], { shop });
    await ms.connect({ figures: "net" });
    await shop.see("order", 2, 0);
    await ms.channel.fault("status", { status: 200, body: [], path: "/report/stock", count: 1 });
    await ms.run();
    expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 2 });

    await shop.sql("UPDATE catalog.orders SET booked_at = clock_timestamp() WHERE tenant_id = $1");
    await ms.channel.fault("status", { status: 200, body: [], path: "/report/stock", count: 1 });
    await ms.run();
    expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 0 });
  },
);

test.concurrent("its webhook brings a run, and is not subscribed to twice", async () => {
  const ms = await company([{ key: "MUG", stock: { main: 5 } }], { speed: 600 });
  await ms.connect();
  await ms.set({ key: "MUG", stock: { main: 2 } });
  await ms.shop.holds("MUG", { onHand: 2, reserved: 0 });
  await ms.connect();
  const writes = (await ms.channel.calls({ path: "webhookstock" })).filter(({ method }) => method !== "GET");
  expect(writes.length).toBe(1);
  const post = async (url) => (await fetch(url, { method: "POST", body: "anything" })).status;
  const { url } = writes[0].requestBody;
  expect([await post(url), await post(url.slice(0, -43) + "a".repeat(43))]).toEqual([204, 404]);
});

test.concurrent(
  "a fault changes nothing and shows no token, a pause is kept, and a gap brings a full read",
  async () => {
    const ms = await company([
      { key: "MUG", stock: { main: 5 } },
      { key: "JUG", stock: { main: 6 } },
    ]);
    await ms.connect();
    await ms.set({ key: "MUG", stock: { main: 2 } }, { key: "JUG", deleted: true });
    await ms.channel.fault("echo-credentials", { path: "/report/stock", count: 1 });
    expect((await ms.run()).fault).toMatch(/answered 400 .*made with \[secret\]/);
    expect(await ms.catalog()).toEqual({ MUG: [null, { main: 5 }], JUG: [null, { main: 6 }] });

    await ms.age(30 * HOUR_MS);
    await ms.channel.fault("throttle", { path: "/entity/store", retryAfterSeconds: 1.5, count: 1 });
    // The changes are too old to be told of.
    await ms.channel.fault("status", { status: 200, body: [], path: "/report/stock", count: 1 });
    expect((await ms.run()).fault).toBeNull();
    expect(await ms.catalog()).toEqual({ MUG: [null, { main: 2 }], JUG: [null, { main: 6 }] });
    expect(await ms.leftOut()).toEqual([expect.stringMatching(/JUG.*still has stock here/)]);
    const [refused, repeated] = (await ms.channel.calls({ path: "/entity/store" })).slice(-2);
    expect(refused.status).toBe(429);
    expect(Date.parse(repeated.at) - Date.parse(refused.at)).toBeGreaterThanOrEqual(1400);
  },
);

test.concurrent(
  "a catalog of several pages is read whole, with a SKU that two pages share left out",
  async () => {
    const items = Array.from({ length: 1001 }, (_, index) => ({ key: `S${index}`, stock: { main: 1 } }));
    const ms = await company([...items, { key: "copy", article: "S0" }]);
    await ms.connect();
    expect(
      await ms.shop.sql("SELECT sum(on_hand)::int FROM catalog.stock_levels WHERE tenant_id = $1"),
    ).toEqual([{ sum: 1000 }]);
    expect((await ms.leftOut()).length).toBe(2);
  },
);

test.concurrent(
  "stock that moves is not counted twice, and stock that it does not reach is reported",
  async () => {
    const shop = await quietShelf({ MUG: 1, JUG: 4 });
    const ms = await company([{ key: "MUG", stock: { main: 5 } }, { key: "JUG" }], { shop });
    await ms.connect();
    expect(await ms.leftOut()).toEqual([expect.stringMatching(/JUG.*no figure for it/)]);
    await ms.connect({ warehouses: { main: "hall" } });
    const { MUG, JUG } = await ms.catalog();
    expect([MUG[1], JUG[1]]).toEqual([{ main: 0, hall: 5 }, { main: 4 }]);
    expect(await ms.leftOut()).toEqual([expect.stringMatching(/changes no offer.*hall/)]);
  },
);
