import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { lockOrderBook, saveOrderPlan, saveReturns } from "@shelfsync/catalog";
import { planOrders } from "@shelfsync/domain";
import { Webhook } from "standardwebhooks";

import { queueOrderMessages } from "../../libs/use-cases/webhooks/src/queue";
import { runCli, waitFor } from "../stack";
import { api, request } from "../support/api";
import { logText, metric } from "../support/processes";
import { database, emptyShop } from "../support/shop";

const receivers = [];
const hooked = [];

/** Ten mugs on the accounts `a` and `b`. Nothing polls those: a test stores their orders as a poll would. */
async function quietShop(keeper = "shelfsync") {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 10 });
  await shop.sql("UPDATE catalog.warehouses SET count_kept_by = $2 WHERE tenant_id = $1", keeper);
  await shop.sql(
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id) SELECT $1, id, 'ozon', $1 || id FROM unnest('{a,b}'::text[]) id",
  );
  const book = async (sql, key, page) => ({
    ...(await lockOrderBook(sql, key, page, new Date(0))),
    listings: new Map([["mug", { sku: "MUG", parts: [{ sku: "MUG", unitsPerItem: 1 }] }]]),
    warehouses: new Map([["here", ["main"]]]),
    levels: await sql.rows(
      `SELECT sku, warehouse, on_hand AS "onHand", reserved, counted_at AS "countedAt" FROM catalog.inventory WHERE tenant_id = $1`,
      [shop.id],
    ),
  });
  shop.poll = (orderId, { account = "a", open = 1, shipped = 0, offerId = "mug", ...rest } = {}) =>
    database.transaction(async (sql) => {
      const key = { tenantId: shop.id, account };
      const unitPrice = { amountMinor: 500, currency: "RUB" };
      const lines = [{ lineId: "1", offerId, openQuantity: open, shippedQuantity: shipped, unitPrice }];
      const page = [
        {
          orderId,
          location: "here",
          status: "active",
          vendorStatus: "new",
          placedAt: new Date(),
          lines,
          ...rest,
        },
      ];
      await saveOrderPlan(sql, key, planOrders(await book(sql, key, page), page, new Date()));
    });
  shop.takeBack = (sql, returnId, orderId, account = "a") =>
    saveReturns(sql, { tenantId: shop.id, account }, [{ returnId, orderId, lineId: "1", quantity: 1 }]);
  shop.api = (method, path, body?, options?) => api(method, `/tenants/${shop.id}/${path}`, body, options);
  shop.request = (method, path, body?) => request(method, `/tenants/${shop.id}/${path}`, body);
  shop.bulk = async (path, ...items) =>
    (await shop.api("POST", path, { items: items.map((item) => ({ account: "a", ...item })) })).verdicts.map(
      ({ status, code }) => code ?? status,
    );
  return shop;
}

test.concurrent.each([
  ["shelfsync", 17],
  ["erp-gross", 20],
])("G5: where %s keeps the count, a file counted before a shipment leaves %i", async (keeper, onHand) => {
  const shop = await quietShop(keeper);
  await shop.poll("before", { open: 0, shipped: 2 });
  const [{ now }] = await database.rows("SELECT clock_timestamp() + interval '1 ms' AS now");
  await waitFor(() => expect(Date.now()).toBeGreaterThan(now.getTime()));
  await shop.poll("after", { open: 0, shipped: 3 });
  const send = () =>
    shop.api(
      "POST",
      `imports?wait=true&countedAt=${now.toISOString()}`,
      Buffer.from("sku,on_hand\nMUG,20\n"),
    );
  expect(await send()).toMatchObject({ changedProducts: 1 });
  expect(await send()).toMatchObject({ unchangedProducts: 1 });
  expect(await shop.level("MUG")).toMatchObject({ onHand });
});

/** Adds a webhook, with a receiver that checks signatures as a seller's would. */
async function hook(shop, id, events, more = {}) {
  const receiver = { attempts: [], taken: [], answer: (response) => response.end() };
  const server = createServer(async (incoming, response) => {
    const message = new Webhook(receiver.secret).verify(await text(incoming), incoming.headers);
    receiver.attempts.push({ ...message, path: incoming.url, headers: incoming.headers });
    receiver.answer(response);
    if (response.headersSent && response.statusCode === 200) receiver.taken.push(message);
  }).listen(0, "127.0.0.1");
  receivers.push(server);
  hooked.push(shop.id);
  await once(server, "listening");
  receiver.url = `http://127.0.0.1:${server.address().port}/hook?token=hush-hush`;
  const added = await api("POST", `/tenants/${shop.id}/webhooks`, { id, url: receiver.url, events, ...more });
  receiver.secret = added.secret;
  receiver.state = async () =>
    (await api("GET", `/tenants/${shop.id}/webhooks`)).items.find((item) => item.id === id);
  receiver.is = (state) => waitFor(async () => expect(await receiver.state()).toMatchObject(state));
  receiver.takes = (expected) =>
    waitFor(() =>
      expect(receiver.taken.map(({ type, data }) => `${type} ${data.orderId ?? ""}`.trim())).toEqual(
        expected,
      ),
    );
  return receiver;
}

describe("orders", () => {
  test.concurrent("are listed newest first, page by page and by what an operator looks for", async () => {
    const shop = await quietShop();
    const day = (number) => new Date(`2026-03-0${number}T10:00:00Z`);
    await shop.poll("shipped", { open: 0, shipped: 2, placedAt: day(1) });
    await shop.poll("gone", { status: "cancelled", placedAt: day(2), account: "b" });
    await shop.poll("parked", { offerId: "unknown", placedAt: day(3) });
    await shop.poll("too/many", { open: 9, placedAt: day(4) });
    await shop.bulk("orders/acknowledge", { orderId: "parked", booked: "order" });
    const ids = async (query) =>
      (await shop.api("GET", `orders?${query}`)).items.map(({ orderId }) => orderId);

    const { next } = await shop.api("GET", "orders?limit=3");
    expect([await ids("limit=3"), await ids(`cursor=${next}`)]).toEqual([
      ["too/many", "parked", "gone"],
      ["shipped"],
    ]);
    for (const [query, expected] of Object.entries({
      "account=b": ["gone"],
      "status=cancelled": ["gone"],
      "sku=MUG&account=a": ["too/many", "shipped"],
      "oversold=true": ["too/many"],
      "parked=true": ["parked"],
      "parked=false&oversold=false": ["gone", "shipped"],
      "unacknowledged=order": ["too/many", "gone", "shipped"],
      "unacknowledged=shipment": ["shipped"],
      [`from=${day(2).toISOString()}&until=${day(4).toISOString()}`]: ["parked", "gone"],
    }))
      expect({ [query]: await ids(query) }).toEqual({ [query]: expected });
    expect(await shop.api("GET", "orders/a/too%2Fmany")).toMatchObject({
      lines: [{ sku: "MUG", oversoldQuantity: 1, unitPriceMinor: 500 }],
      reservations: [{ warehouse: "main", quantity: 9 }],
    });
    expect((await (await quietShop()).request("GET", "orders/a/shipped")).status).toBe(404);
  });

  test.concurrent("G5: a sellable return restocks once, and that is not taken back", async () => {
    const shop = await quietShop();
    await shop.poll("1", { open: 0, shipped: 2 });
    for (const [returnId, orderId] of [
      ["good", "1"],
      ["broken", "1"],
      ["stray", "unknown"],
    ])
      await shop.takeBack(database, returnId, orderId);
    const inspect = (sellable) =>
      shop.bulk(
        "returns/inspect",
        ...Object.entries(sellable).map(([returnId, is]) => ({ returnId, sellable: is })),
      );

    expect(await inspect({ good: true, broken: false, none: true })).toEqual(["done", "done", "not-found"]);
    expect((await shop.api("GET", "returns?inspected=false")).items).toMatchObject([{ returnId: "stray" }]);
    expect(await inspect({ good: true, stray: true })).toEqual(["done", "not-restocked"]);
    expect(await inspect({ good: false, broken: false })).toEqual(["refused", "done"]);
    expect((await shop.level("MUG")).onHand).toBe(9);
    expect((await shop.api("GET", "orders/a/1")).returns).toMatchObject([
      { returnId: "good", sku: "MUG", restocked: true },
      { returnId: "broken", sellable: false },
    ]);
  });

  test.concurrent("G5: a late acknowledgement of the first shipment does not free the second", async () => {
    const shop = await quietShop("erp-gross");
    const booked = (shippedQuantity) =>
      shop.bulk("orders/acknowledge", { orderId: "1", booked: "shipment", shippedQuantity });
    await shop.poll("1", { open: 2, shipped: 1 });
    expect([await booked(3), await booked(1)]).toEqual([["not-shipped"], ["done"]]);
    await shop.poll("1", { open: 0, shipped: 3 });
    expect(await booked(1)).toEqual(["shipped-more"]);
    await shop.setStock({ MUG: 9 });
    expect((await shop.level("MUG")).reserved).toBe(3);

    expect(await booked(3)).toEqual(["done"]);
    const acknowledged = await shop.api("GET", "orders/a/1");
    await booked(3);
    expect(await shop.api("GET", "orders/a/1")).toEqual(acknowledged);
    await shop.setStock({ MUG: 7 });
    expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 0 });
  });

  test.concurrent("G5: a repeat with an earlier time does not end a reservation", async () => {
    const shop = await quietShop("erp-net");
    const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000);
    const at = (time) => ({ orderId: "1", booked: "order", bookedAt: time });
    // The mugs were counted an hour ago.
    await shop.poll("1", { placedAt: hoursAgo(3) });
    expect(
      await shop.bulk(
        "orders/acknowledge",
        at(hoursAgo(4)),
        at(hoursAgo(-1)),
        { ...at(), orderId: "2" },
        { ...at(), orderId: "\0" },
        at(),
      ),
    ).toEqual(["impossible-time", "impossible-time", "not-found", "invalid", "done"]);
    expect(await shop.bulk("orders/acknowledge", at(hoursAgo(2)))).toEqual(["done"]);
    expect((await shop.level("MUG")).reserved).toBe(1);
    await shop.setStock({ MUG: 9 });
    expect((await shop.level("MUG")).reserved).toBe(0);
  });
});

describe("the feed", () => {
  test.concurrent("skips no event that commits late, and waits for no other tenant", async () => {
    const [shop, other] = [await quietShop(), await quietShop()];
    const seen = [];
    let cursor;
    const read = async () => {
      const page = await shop.api("GET", `order-events?limit=1${cursor ? `&cursor=${cursor}` : ""}`);
      seen.push(...page.items.map(({ orderId }) => orderId));
      cursor = page.cursor;
      if (page.more) await read();
    };
    let fast;
    await database.transaction(async (slow) => {
      await shop.takeBack(slow, "r", "slow");
      let hasCommitted = false;
      fast = shop.poll("fast", { account: "b" }).then(
        () => (hasCommitted = true),
        // A poll gives way to a lock after half a second, and comes again.
        () => "gave way",
      );
      await waitFor(async () => {
        const blocked = await slow.rows(
          "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))",
        );
        expect(hasCommitted || blocked.length > 0).toBe(true);
      });
      await read();
      await other.poll("elsewhere");
      expect((await other.api("GET", "order-events")).items).toMatchObject([
        { orderId: "elsewhere", position: 1 },
      ]);
    });
    if ((await fast) === "gave way") await shop.poll("fast", { account: "b" });
    await read();
    expect(seen).toEqual(["slow", "fast"]);
  });

  test.concurrent("refuses a cursor that it cannot follow without a gap", async () => {
    const shop = await quietShop();
    const from = async (cursor) => (await shop.request("GET", `order-events?cursor=${cursor}`)).body;
    const start = (await shop.api("GET", "order-events")).cursor;
    for (const orderId of ["1", "2"]) await shop.poll(orderId);
    const [afterOne, afterTwo] = [(await from(`${start}&limit=1`)).cursor, (await from(start)).cursor];

    await shop.sql("DELETE FROM catalog.order_events WHERE tenant_id = $1 AND position = 1");
    expect(await from(start)).toMatchObject({ status: 410, code: "cursor-expired" });
    expect((await from(afterOne)).items).toMatchObject([{ orderId: "2" }]);
    expect((await shop.api("GET", "order-events")).items).toMatchObject([{ orderId: "2" }]);
    await shop.sql("DELETE FROM catalog.order_events WHERE tenant_id = $1");
    expect(await from(afterOne)).toMatchObject({ code: "cursor-expired" });
    expect(await from(afterTwo)).toEqual({ items: [], cursor: afterTwo, more: false });

    // As after a restore from a backup.
    await shop.sql("UPDATE catalog.order_event_positions SET position = 1 WHERE tenant_id = $1");
    expect(await from(afterTwo)).toMatchObject({ status: 410, code: "cursor-lost" });
    await shop.poll("3");
    expect(await from(afterTwo)).toMatchObject({ code: "cursor-lost" });
    const other = await quietShop();
    expect((await other.request("GET", `order-events?cursor=${start}`)).body.code).toBe("invalid-cursor");
  });
});

describe("webhooks", () => {
  afterAll(async () => {
    await database.rows("DELETE FROM api.webhooks WHERE tenant_id = ANY($1)", [hooked]);
    for (const server of receivers) server.close().closeAllConnections();
  });

  test.concurrent(
    "bring new orders and oversells, signed, once and in order, past a receiver that hangs",
    async () => {
      const shop = await quietShop();
      await shop.poll("before");
      const [stuck, erp, alerts] = [
        await hook(shop, "a-stuck", ["orders"]),
        await hook(shop, "erp", ["orders"]),
        await hook(shop, "alerts", ["oversells"]),
      ];
      stuck.answer = () => undefined;
      // A reply without end.
      alerts.answer = (response) => response.write(Buffer.alloc(100_000));
      await shop.poll("1", { open: 2 });
      await waitFor(() => expect(stuck.attempts).toHaveLength(1));
      await shop.poll("1", { open: 1 });
      await shop.poll("2", { open: 9 });
      // As further replicas would.
      await Promise.all([queueOrderMessages(database, console), queueOrderMessages(database, console)]);

      await erp.takes(["order.placed 1", "order.partly_cancelled 1", "order.placed 2"]);
      await alerts.takes(["order.oversold 2"]);
      await alerts.is({ waiting: 0, state: "ok" });
      expect(erp.taken.map(({ data }) => data)).toEqual(
        (await shop.api("GET", "order-events")).items
          .slice(1)
          .map((event) => ({ ...event, tenant: shop.id })),
      );
      expect(await stuck.state()).toMatchObject({ waiting: 3, failures: 0 });
      expect(stuck.attempts).toHaveLength(1);
      await shop.api("DELETE", "webhooks/a-stuck");
      expect(await stuck.state()).toBeUndefined();
    },
  );

  test.concurrent("tell how each request ended", async () => {
    const shop = await quietShop();
    const erp = await hook(shop, "erp", ["requests"]);
    await shop.api("POST", "orders", {
      items: [{ channel: "shop", orderId: "1", lines: [{ sku: "MUG", quantity: 1 }] }],
    });
    await shop.bulk("orders/ship", { account: "shop", orderId: "1" }, { account: "shop", orderId: "1" });
    await shop.sql(
      "INSERT INTO catalog.order_requests (tenant_id, account, order_id, action, terms, reference, state) VALUES ($1, 'a', '2', 'ship', '{}', '1', 'pending')",
    );
    const [{ id }] = (await shop.api("GET", "order-requests?state=pending")).items;
    for (const _repeat of [1, 2]) await shop.api("POST", "order-requests/dismiss", { items: [{ id }] });
    await erp.takes(["request.done 1", "request.refused 2"]);
    await erp.is({ waiting: 0 });
    const { requestedAt: _requestedAt, endedAt, ...request } = await shop.api("GET", `order-requests/${id}`);
    expect(erp.taken.slice(1)).toMatchObject([
      { timestamp: endedAt, data: { ...request, code: "withdrawn" } },
    ]);
  });

  test.concurrent("that fail keep their messages, reach the inbox and give no token away", async () => {
    const shop = await quietShop();
    const erp = await hook(shop, "erp", ["orders"]);
    erp.answer = (response) =>
      response.writeHead(307, { location: "/moved", "retry-after": "600" }).end("hush-hush");
    for (const orderId of ["1", "2"]) await shop.poll(orderId);
    for (const failures of [1, 2]) {
      await erp.is({ failures, state: "retrying" });
      await shop.api("POST", "webhooks/erp/retry");
    }
    await erp.is({ state: "failing", waiting: 2, error: expect.stringContaining("307") });
    expect(Date.parse((await erp.state()).retryAt) - Date.now()).toBeGreaterThan(400_000);
    expect(
      erp.attempts.map(({ path, headers, data }) => [path, headers["webhook-id"], data.orderId]),
    ).toEqual(Array(3).fill(["/hook?token=hush-hush", erp.attempts[0].headers["webhook-id"], "1"]));
    expect(await metric("api", "shelfsync_failing_webhooks")).toBeGreaterThan(0);

    const { secret: key } = await api("POST", "/keys", {
      name: "reader",
      scope: "read-only",
      tenant: shop.id,
    });
    const inbox = () => api("GET", "/inbox?cause=webhook-failing", undefined, { key });
    expect((await inbox()).items).toMatchObject([{ example: expect.stringContaining("Webhook erp") }]);
    const stored = await shop.sql(
      "SELECT w::text, encode(sealed_secret, 'escape') FROM api.webhooks w WHERE tenant_id = $1",
    );
    const readable = JSON.stringify([
      await shop.api("GET", "webhooks", undefined, { key }),
      await inbox(),
      stored,
      logText("api"),
    ]);
    for (const secret of ["hush-hush", erp.secret]) expect(readable.includes(secret)).toBe(false);
    expect(await erp.state()).toEqual(expect.not.objectContaining({ secret: erp.secret }));

    // The retention takes nothing from a webhook.
    await shop.sql("DELETE FROM catalog.order_events WHERE tenant_id = $1");
    erp.answer = (response) => response.end();
    await shop.api("PATCH", "webhooks/erp", {
      url: new URL("/moved", erp.url).href.replace("//", "//erp:p%40ss@"),
    });
    await erp.takes(["order.placed 1", "order.placed 2"]);
    expect(erp.attempts.at(-1)).toMatchObject({
      path: "/moved",
      headers: { authorization: `Basic ${btoa("erp:p@ss")}` },
    });
    await erp.is({ state: "ok", waiting: 0, error: null });
    expect((await inbox()).items).toEqual([]);
  });

  test.concurrent("are taken over from a replica that died while sending", async () => {
    const shop = await quietShop();
    const erp = await hook(shop, "erp", ["orders"]);
    const lease = (until) =>
      shop.sql(
        "UPDATE api.webhooks SET lease_id = gen_random_uuid(), leased_until = now() + $2 WHERE tenant_id = $1",
        until,
      );
    await lease("1 hour");
    const witness = await hook(shop, "witness", ["orders"]);
    await shop.poll("1");
    await witness.takes(["order.placed 1"]);
    expect(erp.attempts).toEqual([]);
    await witness.is({ waiting: 0 });
    await lease("0");
    await erp.takes(["order.placed 1"]);
  });

  test.concurrent(
    "tell of a mass change that comes in batches in one message, and of no hold twice",
    async () => {
      const shop = await quietShop();
      const chat = await hook(shop, "chat", ["holds"]);
      const hold = (first, last, code) =>
        shop.sql(
          `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
           order_sequence, changed_version, changed_at, cause, dirty_since, stage, due_at, status, vendor_code, message)
         SELECT 'price', $1, 'a', n, 1, 'SKU-' || n, n, 100, '{}', 'live', false, '', 0, 1, now(), '', now(), 'held', now(), 'held', $4, ''
         FROM generate_series($2::int, $3) n`,
          first,
          last,
          code,
        );
      const checkHolds = async () => {
        await shop.sql("UPDATE api.webhooks SET holds_due_at = now() WHERE tenant_id = $1");
        await shop.has("SELECT holds_due_at > now() AS checked FROM api.webhooks WHERE tenant_id = $1", [
          { checked: true },
        ]);
      };
      await hold(1, 300, "mass-change");
      await checkHolds();
      await hold(301, 600, "mass-change");
      await checkHolds();
      await checkHolds();
      await hold(601, 601, "below-floor");
      await checkHolds();
      await checkHolds();
      await chat.takes(["holds.added", "holds.added"]);
      expect(chat.taken.map(({ data }) => data)).toMatchObject([
        {
          count: 600,
          groups: [
            { account: "a", code: "mass-change", count: 600, skus: Array(10).fill(expect.any(String)) },
          ],
        },
        { count: 1, groups: [{ code: "below-floor", skus: ["SKU-601"] }] },
      ]);
      await shop.sql("DELETE FROM delivery.ledger WHERE tenant_id = $1");
    },
  );

  test.concurrent("send one digest of the seller's own yesterday", async () => {
    const shop = await quietShop();
    // It is about noon there, so that no midnight falls into the test.
    const offset = 12 - new Date().getUTCHours();
    await api("PATCH", `/tenants/${shop.id}`, {
      timeZone: `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset)}`,
    });
    const midnight = Math.floor(Date.now() / 86_400_000) * 86_400_000 - offset * 3_600_000;
    for (const [orderId, ms] of Object.entries({
      early: -86_400_001,
      first: -86_400_000,
      last: -1,
      today: 0,
    }))
      await shop.poll(orderId, { open: 3, placedAt: new Date(midnight + ms) });
    await shop.poll("gone", { status: "cancelled", placedAt: new Date(midnight - 1) });
    const [due, later] = [
      await hook(shop, "due", ["digest"], { digestHour: 8 }),
      await hook(shop, "later", ["digest"], { digestHour: 20 }),
    ];
    // Both last sent one yesterday.
    await shop.sql("UPDATE api.webhooks SET digest_day = digest_day - 1 WHERE (tenant_id, id) = ($1, 'due')");

    await due.takes(["digest.daily"]);
    expect(due.taken[0].data).toMatchObject({
      day: new Date(midnight + offset * 3_600_000 - 1).toISOString().slice(0, 10),
      sales: [{ account: "a", currency: "RUB", orders: 2, items: 6, amountMinor: 3000 }],
      inbox: { count: 1, groups: [{ cause: "oversold", atRiskMinor: 1000 }] },
    });
    await shop.sql(
      "UPDATE api.webhooks SET digest_day = digest_day - 3 WHERE (tenant_id, id) = ($1, 'later')",
    );
    await later.takes(["digest.daily"]);
    await due.is({ waiting: 0 });
    expect(due.taken).toHaveLength(1);
  });

  test.concurrent.each([
    ["skip", "2027-03-28", "2027-03-28T01:00:00.000Z"],
    ["repeat", "2027-10-31", "2027-10-31T00:00:00.000Z"],
  ])("have a digest's day begin once when the clocks %s its hour", async (_, day, expected) => {
    const dayChanges = await database.rows(
      `SELECT at FROM generate_series($1::timestamptz - interval '6 hours', $1::timestamptz + interval '18 hours', '1 minute') at
       WHERE api.digest_day(at, 'Europe/Amsterdam', 2) <> api.digest_day(at - interval '1 minute', 'Europe/Amsterdam', 2)`,
      [`${day}T00:00:00Z`],
    );
    expect(dayChanges).toEqual([{ at: new Date(expected) }]);
  });

  test.concurrent("can be tested, and bad ones are refused", async () => {
    const shop = await quietShop();
    const erp = await hook(shop, "erp", ["orders"]);
    expect(await shop.api("POST", "webhooks/erp/test")).toEqual({ delivered: true, error: null });
    await erp.takes(["webhook.test"]);
    erp.answer = (response) => response.destroy();
    expect(await runCli(["webhook", "test", "erp", "--tenant", shop.id])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("The connection failed"),
    });

    const add = async (fields) =>
      (await shop.request("POST", "webhooks", { id: "new", url: erp.url, events: ["orders"], ...fields }))
        .body.code;
    expect(await add({ id: "erp" })).toBe("exists");
    for (const bad of [
      { url: "erp" },
      { url: erp.url.replace("http", "ftp") },
      { events: [] },
      { digestHour: 24 },
    ])
      expect(await add(bad)).toBe("invalid-body");
    const codes = await Promise.all(Array.from({ length: 10 }, (_, index) => add({ id: `more-${index}` })));
    expect(codes.filter(Boolean)).toEqual(["too-many-webhooks"]);
    expect((await (await quietShop()).request("DELETE", "webhooks/erp")).status).toBe(404);
  });
});
