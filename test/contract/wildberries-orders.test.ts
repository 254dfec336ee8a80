import type { OrderSnapshot } from "@shelfsync/domain";
import type { FeedPage, Orders, UnclearItem } from "@shelfsync/ports";
import { wildberries } from "@shelfsync/wildberries";

import { SUPPLIER_STATUSES, TASK_STATES } from "../../libs/marketplaces/wildberries/src/task-states";
import { replySchema, testWithSpecs } from "./specs";
import { connector, orderCases } from "./support/order-cases";
import { editReplies } from "./support/replies";
import { type SandboxOrder, type Shop } from "./support/shop";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./support/time";
import { act } from "./support/wildberries";

const connect = connector("wildberries", wildberries);

describe.each([
  { tokenType: "personal", marketplaceBuckets: 3 },
  { tokenType: "base-with-secret", marketplaceBuckets: 1, longTaskIds: true, scanPriceMinor: null },
])("with %j", (account) =>
  orderCases((behaviour) => connect({ ...account, ...behaviour }), ["buyer", "seller"]),
);

const setStatus = (shop: Shop, order: SandboxOrder, supplierStatus: string, wbStatus: string) =>
  act(shop, "set-task-status", { task: order.id, supplierStatus, wbStatus });

/** A packed task that is stored, and too old for the list of recent ones to bring it again. */
async function packedTask(behaviour = {}) {
  const { shop, book } = await connect(behaviour);
  const order = await shop.buy("MUG", 1, { placedAt: shop.ago(30 * MINUTE_MS) });
  await shop.act(order, "pack");
  await book.poll();
  return { shop, book, order };
}

const unclearIn = (pages: readonly Orders[]) => pages.flatMap((page) => page.unclear ?? []);

testWithSpecs("the table of states covers the spec's enums (needs SHELFSYNC_SHARED_DIR)", () => {
  const call = { host: "marketplace-api.wildberries.ru", method: "POST", path: "/api/v3/orders/status" };
  const { supplierStatus, wbStatus } = replySchema(call)!.properties.orders.items.properties;
  expect(new Set(SUPPLIER_STATUSES)).toEqual(new Set(supplierStatus.enum));
  expect(new Set(TASK_STATES.keys())).toEqual(new Set(wbStatus.enum));
});

describe("whether a unit has left", () => {
  test("a task in a closed supply stays reserved, and is freed if it comes out and is cancelled", async () => {
    const { shop, book, order } = await packedTask();
    for (const supplierStatus of ["complete", "confirm"]) {
      await setStatus(shop, order, supplierStatus, "waiting");
      await book.poll();
      expect(book.units()).toEqual({ open: 1, shipped: 0 });
    }
    expect(wildberries.orderFeed(shop.connection).openMayHaveLeft).toBe(true);
    await shop.act(order, "cancel");
    await book.poll();
    expect(book.orders.get(order.id)?.vendorStatus).toBe("confirm/canceled_by_client");
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
  });

  test.each([1500, 0, null])(
    "a cancelled `confirm` that lags behind a scan for %s is not freed",
    async (scanPriceMinor) => {
      const { shop, book, order } = await packedTask({ scanPriceMinor });
      await shop.act(order, "ship");
      await setStatus(shop, order, "confirm", "canceled_by_client");
      await book.poll();
      expect(book.units()).toEqual({ open: 0, shipped: 1 });
    },
  );

  test("a freed unit is not written off when its supply goes later", async () => {
    const { shop, book, order } = await packedTask();
    await shop.act(order, "cancel");
    await book.poll();
    editReplies(shop, /supplies/, (supply) => (supply.scanDt = shop.ago(0)));
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
  });

  test("a freed unit is not written off when its supply is closed, or scanned without it", async () => {
    const { shop, book, order } = await packedTask();
    await shop.act(order, "cancel");
    await book.poll();
    await setStatus(shop, order, "complete", "canceled_by_client");
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
    editReplies(shop, /supplies/, (supply) => (supply.scanDt = shop.ago(0)));
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
  });

  test("a cancellation in a closed supply is freed, until the parcel itself is scanned", async () => {
    const { shop, book, order } = await packedTask();
    await setStatus(shop, order, "complete", "canceled_by_client");
    await book.poll();
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
    await shop.act(order, "ship");
    await shop.act(order, "cancel");
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("a late arrival that was scanned for free and then cancelled has left", async () => {
    const { shop, book } = await connect({ scanPriceMinor: null });
    await book.poll();
    const order = await shop.buy("MUG", 1, { placedAt: shop.ago(30 * MINUTE_MS) });
    await shop.act(order, "ship");
    await shop.act(order, "cancel");
    await book.poll(16 * MINUTE_MS);
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
  });

  test("a cancellation waits visibly while the supply cannot be read", async () => {
    const { shop, book, order } = await packedTask();
    await shop.act(order, "cancel", { by: "seller" });
    await shop.fault("status", { path: "/supplies/", status: 500, count: 1 });
    expect(unclearIn(await book.poll())).toMatchObject([{ id: order.id, code: "scan-unknown" }]);
    expect(book.units().open).toBe(1);
    expect(unclearIn(await book.poll())).toEqual([]);
    expect(book.units()).toEqual({ open: 0, shipped: 0 });
  });

  test("cancellations from two months are looked up in a few requests", async () => {
    const { shop, book } = await connect();
    const orders: SandboxOrder[] = [];
    for (const days of [60, 40, 2])
      orders.push(...(await shop.buyMany("MUG", 50, { placedAt: shop.ago(days * DAY_MS) })));
    await book.poll();
    const before = (await shop.calls()).length;
    await shop.act(orders[70]!, "ship");
    const cancellations = orders.map(({ id }) => ({
      account: "shop",
      order: id,
      action: "cancel",
      by: "seller",
    }));
    await shop.control("POST", "orders/actions", cancellations);
    await book.poll();
    expect(book.units()).toEqual({ open: 0, shipped: 1 });
    expect((await shop.calls()).length - before).toBeLessThan(8);
  });
});

describe("unclear tasks", () => {
  const reread = (shop: Shop, items: UnclearItem[], open: OrderSnapshot[] = []) =>
    wildberries
      .orderFeed(shop.connection)
      .reread(items, { now: shop.now(), activeOrders: async (stage) => (stage === "open" ? open : []) });

  test("a state that we do not know keeps the unit reserved, and reaches a person until it passes", async () => {
    const { shop, book, order } = await packedTask();
    const spy = editReplies(shop, /status/, ({ orders }) => (orders[0].wbStatus = "teleported"));
    const unclear = unclearIn(await book.poll());
    expect(unclear).toMatchObject([{ id: order.id, code: "unknown-state" }]);
    expect(book.units().open).toBe(1);
    expect((await reread(shop, unclear, [...book.orders.values()])).unclear).toEqual(unclear);
    spy.mockRestore();
    expect(await reread(shop, unclear, [...book.orders.values()])).toMatchObject({
      orders: [{ orderId: order.id }],
      unclear: [],
    });
  });

  test.each(["warehouseId", "chrtId"])(
    "a task without its %s spoils only itself, and is read again",
    async (field) => {
      const { shop, book } = await connect();
      await book.poll();
      const [odd, sound] = await shop.buyMany("MUG", 2);
      await shop.act(odd!, "pack");
      const spy = editReplies(shop, /orders$/, ({ orders }) => delete orders[0]?.[field]);
      const unclear = unclearIn(await book.poll());
      expect([...book.orders.keys()]).toEqual([sound!.id]);
      expect(unclear).toMatchObject([
        { id: odd!.id, offerIds: field === "chrtId" ? "any" : [shop.offerId("MUG")] },
      ]);
      spy.mockRestore();
      expect(await reread(shop, unclear)).toMatchObject({ orders: [{ orderId: odd!.id }], unclear: [] });
    },
  );

  test("an unreadable task that the buyer declined holds nothing back", async () => {
    const { shop, book } = await connect();
    const order = await shop.act(await shop.buy("MUG"), "cancel");
    editReplies(shop, /orders$/, ({ orders }) => delete orders[0]?.chrtId);
    const pages = await book.poll();
    expect(unclearIn(pages)).toEqual([]);
    expect(pages.flatMap((page) => page.settledIds ?? [])).toContain(order.id);
  });
});

test("a 19-digit cursor goes back digit for digit, and a stored one that is a number is still read", async () => {
  const { shop } = await connect();
  await shop.act(await shop.buy("MUG"), "pack");
  const nowMs = Number(shop.now());
  const window = { toMs: nowMs + MINUTE_MS, startedAtMs: nowMs, savedAtMs: nowMs, next: 1_000_004 };
  const cursor = {
    savedAtMs: nowMs,
    queue: ["news"],
    states: { dbs: null, news: { fromMs: nowMs - HOUR_MS, window } },
    dueAtMs: {},
  };
  const page = await wildberries
    .orderFeed(shop.connection)
    .read({ cursor, now: shop.now(), activeOrders: async () => [] });
  expect(page).toMatchObject({ orders: [{ status: "active" }], coveredUntil: expect.any(Date) });
  expect((await shop.calls()).slice(0, 3).map(({ query, status }) => [query?.next, status])).toEqual([
    ["1000004", 400],
    ["0", 200],
    [expect.stringMatching(/^\d{19}$/), 200],
  ]);
});

test("a quiet poll costs two requests", async () => {
  const { shop, book } = await connect();
  await book.poll();
  const before = (await shop.calls()).length;
  await book.poll();
  expect((await shop.calls()).length - before).toBe(2);
});

test.each([true, false])("a declined task is freed once (it stays new: %s)", async (newOrdersKeepsTasks) => {
  const { shop, book } = await connect({ newOrdersKeepsTasks });
  await book.poll();
  await shop.act(await shop.buy("MUG"), "cancel", { by: "buyer" });
  await book.poll();
  expect([...book.orders.values()]).toMatchObject([
    { status: "cancelled", vendorStatus: "new/declined_by_client" },
  ]);
  await book.poll(120_000);
  expect((await book.poll()).flatMap((page) => page.orders)).toEqual([]);
});

test("a new task with an old date is found before the round claims coverage", async () => {
  const { shop, book } = await connect();
  await book.poll();
  await shop.buy("MUG", 1, { placedAt: shop.ago(5 * DAY_MS) });
  shop.pass(2000);
  while (!(await book.page()).coveredUntil);
  expect(book.units().open).toBe(1);
});

test("while the order list is down, sales and cancellations still come but nothing is covered", async () => {
  const { shop, book } = await connect();
  const first = await shop.buy("MUG");
  await book.poll();
  const coveredBefore = book.coveredUntil;
  const { call } = shop.connection;
  const outage = jest.spyOn(shop.connection, "call").mockImplementation(async (request) => {
    return request.path === "/api/v3/orders" ? { status: 500, headers: {}, text: "" } : call(request);
  });
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
  await shop.act(first, "cancel");
  await shop.buy("MUG", 2);
  await expect(book.poll()).rejects.toMatchObject({ kind: "unknown" });
  expect(book.units().open).toBe(2);
  expect(book.coveredUntil).toEqual(coveredBefore);

  outage.mockRestore();
  await book.poll();
  expect(Number(book.coveredUntil)).toBeGreaterThan(Number(coveredBefore));
});

test("a task that the status reply leaves out stays reserved", async () => {
  const { shop, book } = await connect();
  await shop.buy("MUG");
  await shop.fault("status", { path: "/orders/status", status: 200, body: { orders: [] } });
  await book.poll();
  expect(book.units()).toEqual({ open: 1, shipped: 0 });
});

test("a next that Wildberries no longer takes starts its window again", async () => {
  const { shop, book } = await connect();
  await book.poll();
  await shop.actOnAll(await shop.buyMany("MUG", 1500), "pack");
  while (book.orders.size === 0) await book.page();
  await shop.fault("status", { status: 400, count: 1 });
  await book.poll();
  expect(book.units().open).toBe(1500);
});

test("with more open tasks than a round checks, a few rounds get to them all, on a base token", async () => {
  const { shop, book } = await connect({ tokenType: "base", marketplaceBuckets: 1 });
  const orders = await shop.buyMany("MUG", 12_000, { placedAt: shop.ago(2 * DAY_MS) });
  await book.poll();
  await shop.actOnAll([orders[0]!, orders.at(-1)!], "cancel");
  await book.poll();
  await book.poll();
  expect(book.units().open).toBe(11_998);
});

test("a token without the analytics category loses only returns", async () => {
  const { shop, book } = await connect({ scopes: ["content", "marketplace"] });
  await shop.buy("MUG");
  await book.poll();
  expect(book.units().open).toBe(1);
  expect(await book.returns()).toEqual([]);
  expect(await shop.calls("item-returns")).toEqual([]);
});

test("returns are read to the end of both lists, from a stored cursor that names no page", async () => {
  const { shop } = await connect();
  const orders = await shop.buyMany("MUG", 1002);
  await shop.actOnAll(orders, "deliver");
  await shop.act(orders[0]!, "return", { at: shop.ago(10 * DAY_MS) });
  await shop.actOnAll(orders.slice(1), "return");
  const feed = wildberries.returnFeed(shop.connection);
  const counts: number[] = [];
  let page: FeedPage = { cursor: { fromMs: Number(shop.now()) - 29 * DAY_MS }, more: true };
  while (page.more) {
    const next = await feed.read({ cursor: page.cursor, now: shop.now() });
    counts.push(next.returns.length);
    page = next;
  }
  expect(counts).toEqual([1000, 1, 1]);
});

test("a return that names no task is unclear until it does", async () => {
  const { shop } = await connect();
  await shop.act(await shop.act(await shop.buy("MUG"), "deliver"), "return");
  const read = () => wildberries.returnFeed(shop.connection).read({ cursor: null, now: shop.now() });
  const spy = editReplies(shop, /item-returns/, ({ report }) => delete report[0].orderId);
  const { unclear = [] } = await read();
  spy.mockRestore();
  expect((await read()).settledIds).toEqual(unclear.map(({ id }) => id));
  expect(unclear).toHaveLength(1);
});

test("a base token reads returns one call at a time, even when it is months behind", async () => {
  const { shop, book } = await connect({ tokenType: "base" });
  await book.returns();
  shop.pass(90 * DAY_MS);
  await book.returns();
  expect(await shop.calls("item-returns")).toHaveLength(2);
  expect(wildberries.returnFeed(shop.connection).intervalMs).toBeGreaterThan(HOUR_MS / 2);
});
