import { runCli, waitFor } from "../stack";
import { api } from "../support/api";
import { metric } from "../support/processes";
import { emptyShop, FAST, liveChannel, liveShop, MARKETPLACES } from "../support/shop";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
const lines = (quantity, sku = "MUG") => ({ lines: [{ sku, quantity }] });

test.concurrent.each(MARKETPLACES.flatMap((name) => [true, false].map((restocks) => [name, restocks])))(
  "a cancellation frees its units, on %s with cancelRestocks %s",
  async (marketplace, cancelRestocks) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 }, { behaviour: { cancelRestocks } });
    const order = await channel.buy("MUG", 3);
    await shop.holds("MUG", { onHand: 10, reserved: 3 });
    await channel.act(order, "cancel", lines(1));
    await shop.holds("MUG", { onHand: 10, reserved: 2 });
    await shop.shows({ MUG: 8 });
    await channel.act(order, "cancel");
    await shop.holds("MUG", { onHand: 10, reserved: 0 });
    await shop.shows({ MUG: 10 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "G5: shipping lowers the count once, and a return restocks only when it is sellable, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    const order = await channel.buy("MUG", 2);
    await shop.holds("MUG", { onHand: 10, reserved: 2 });
    await channel.act(order, "ship");
    await shop.holds("MUG", { onHand: 8, reserved: 0 });

    // Every order is read again, as after a lost cursor.
    await shop.sql("UPDATE catalog.order_feeds SET order_cursor = NULL WHERE tenant_id = $1");
    await channel.act(order, "deliver");
    await channel.act(order, "return");
    await shop.has(
      "SELECT sum(quantity) AS units FROM catalog.returns WHERE tenant_id = $1",
      [{ units: 2 }],
      60_000,
    );
    await shop.polled(channel);
    expect(await shop.level("MUG")).toEqual({ onHand: 8, reserved: 0 });

    await shop.sql("UPDATE catalog.returns SET sellable = true WHERE tenant_id = $1");
    await shop.sql(
      `INSERT INTO catalog.returns (tenant_id, account, return_id, order_id, line_id, quantity, sellable)
       SELECT tenant_id, account, 'again-' || return_id, order_id, line_id, quantity, true FROM catalog.returns WHERE tenant_id = $1`,
    );
    expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 0 });
    await shop.shows({ MUG: 10 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "goods that had left stay gone when their order is cancelled, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    const order = await channel.buy("MUG", 1);
    await channel.act(order, "ship");
    await channel.act(order, "cancel");
    await shop.has(
      "SELECT status FROM catalog.orders WHERE tenant_id = $1",
      [{ status: "cancelled" }],
      60_000,
    );
    expect(await shop.level("MUG")).toEqual({ onHand: 9, reserved: 0 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "an order from the moment of connection counts, though first seen shipped, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await channel.fault("status", { status: 500 });
    await shop.has(
      "SELECT activity FROM delivery.account_faults WHERE tenant_id = $1 AND activity = 'orders'",
      [{ activity: "orders" }],
    );
    // Wildberries leaves out the milliseconds, and so dates it earlier.
    const order = await channel.buy("MUG", 1);
    await shop.sql("UPDATE catalog.order_feeds SET connected_at = $2 WHERE tenant_id = $1", order.placedAt);
    await channel.act(order, "ship");
    await channel.heal();
    await shop.has("SELECT count(*) FROM catalog.orders WHERE tenant_id = $1", [{ count: 1 }], 60_000);
    expect(await shop.level("MUG")).toEqual({ onHand: 9, reserved: 0 });
  },
);

test.concurrent.each(MARKETPLACES)(
  "an unmatched line is parked, and is reserved before its new listing goes on sale, on %s",
  async (marketplace) => {
    const { shop, channel } = await liveChannel(marketplace, { MUG: 10 });
    await channel.addOffers([{ sku: "JUG", quantity: 5 }]);
    await channel.buy("JUG", 1);
    await shop.has("SELECT open_quantity, reason FROM catalog.parked_lines WHERE tenant_id = $1", [
      { open_quantity: 1, reason: "no-listing" },
    ]);
    await shop.has("SELECT reason FROM api.triage WHERE tenant_id = $1", [{ reason: "unmatched" }]);

    await shop.addProducts({ JUG: 9 });
    await shop.sql(
      "INSERT INTO catalog.listings SELECT tenant_id, account, offer_id, 'JUG' FROM catalog.parked_lines WHERE tenant_id = $1",
    );
    await shop.shows({ JUG: 8 });
    expect(await channel.written("JUG")).toEqual([8]);
    expect(await shop.sql("SELECT FROM catalog.parked_lines WHERE tenant_id = $1")).toEqual([]);
  },
);

test.concurrent.each(MARKETPLACES)(
  "a first connection reserves open orders only, on %s",
  async (marketplace) => {
    const shop = await emptyShop();
    await shop.addProducts({ MUG: 10 });
    const channel = await shop.addChannel(marketplace, [{ sku: "MUG", quantity: 50 }], { speed: FAST });
    const open = await channel.buy("MUG", 1, { placedAt: daysAgo(40) });
    const inTransit = await channel.buy("MUG", 2, { placedAt: daysAgo(2) });
    await channel.act(inTransit, "ship", { at: daysAgo(1) });
    await channel.act(await channel.buy("MUG", 4, { placedAt: daysAgo(2) }), "cancel", { at: daysAgo(1) });
    await shop.connect(channel);
    await shop.setAccounts("stock_mode = 'live'");
    await shop.shows({ MUG: 9 });
    expect(await channel.written("MUG")).toEqual([9]);

    await channel.act(inTransit, "deliver");
    await channel.act(open, "ship");
    await shop.holds("MUG", { onHand: 9, reserved: 0 });
  },
);

test.concurrent.each(MARKETPLACES)("an outage of seven weeks is caught up, on %s", async (marketplace) => {
  const { shop, channel } = await liveChannel(
    marketplace,
    { MUG: 100 },
    { behaviour: { shortPages: true }, countedAgo: "50 days" },
  );
  await channel.fault("status", { ...channel.orderReads, status: 500 });
  await shop.has(
    "SELECT activity FROM delivery.account_faults WHERE tenant_id = $1 AND activity = 'orders'",
    [{ activity: "orders" }],
  );
  // Every time that the feed remembers moves back, as if it had last run then.
  const [{ cursor }] = await shop.sql(
    "SELECT order_cursor::text AS cursor FROM catalog.order_feeds WHERE tenant_id = $1",
  );
  const outageMs = 49 * 86_400_000;
  const aged = cursor
    .replace(/\b1\d{12}\b/g, (ms) => ms - outageMs)
    .replace(/\b1[7-9]\d{8}\b/g, (seconds) => seconds - outageMs / 1000);
  await shop.sql(
    "UPDATE catalog.order_feeds SET order_cursor = $2, connected_at = $3, covered_until = $3 WHERE tenant_id = $1",
    aged,
    daysAgo(49),
  );

  await channel.act(await channel.buy("MUG", 1, { placedAt: daysAgo(48) }), "deliver", { at: daysAgo(45) });
  await channel.act(await channel.buy("MUG", 2, { placedAt: daysAgo(47) }), "cancel", { at: daysAgo(46) });
  await channel.act(await channel.buy("MUG", 4, { placedAt: daysAgo(3) }), "ship", { at: daysAgo(2) });
  await channel.act(await channel.buy("MUG", 8, { placedAt: daysAgo(2) }), "pack", { at: daysAgo(1) });
  await channel.heal();
  await shop.holds("MUG", { onHand: 95, reserved: 8 });
  await shop.shows({ MUG: 87 });
});

test.concurrent.each(["keep-parent", "cancel-parent"])(
  "a split (%s) counts its units once",
  async (split) => {
    const { shop, channel } = await liveChannel("ozon", { MUG: 3 }, { behaviour: { split } });
    const order = await channel.buy("MUG", 3);
    await shop.holds("MUG", { onHand: 3, reserved: 3 });
    const { parts } = await channel.act(order, "split", lines(1));
    await shop.has("SELECT count(*) FROM catalog.orders WHERE tenant_id = $1", [{ count: parts.length }]);
    await shop.holds("MUG", { onHand: 3, reserved: 3 });

    await channel.act(order, "ship", {
      part: parts.find((part) => part.parentId && part.lines[0].quantity === 1).id,
    });
    await shop.holds("MUG", { onHand: 2, reserved: 2 });
    expect(
      await shop.sql("SELECT FROM catalog.order_lines WHERE tenant_id = $1 AND oversold_quantity > 0"),
    ).toEqual([]);
    expect((await channel.written("MUG")).slice(1).filter((quantity) => quantity > 0)).toEqual([]);
  },
);

test.concurrent(
  "a count loaded during an outage keeps what had shipped before it, and an offer with no figure is left alone",
  async () => {
    const { shop, channel } = await liveChannel("ozon", { MUG: 10 });
    await shop.addProducts({ POT: null });
    await channel.addOffers([{ sku: "POT", quantity: 5 }]);
    await shop.sql(
      "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku) VALUES ($1, $2, 'POT', 'POT')",
      channel.name,
    );
    await channel.fault("status", { ...channel.orderReads, status: 500 });
    await shop.has(
      "SELECT activity FROM delivery.account_faults WHERE tenant_id = $1 AND activity = 'orders'",
      [{ activity: "orders" }],
    );
    await channel.act(await channel.buy("MUG", 3), "ship");
    // The marketplace may give its time in whole seconds.
    const nextSecondMs = Date.now() + 1000;
    await waitFor(() => expect(Date.now()).toBeGreaterThan(nextSecondMs));
    await shop.setStock({ MUG: 7 });
    await channel.heal();
    await shop.has("SELECT shipped_quantity FROM catalog.order_lines WHERE tenant_id = $1", [
      { shipped_quantity: 3 },
    ]);
    await shop.ledgerHas(channel, "POT", { reason: "no-figure" });
    await shop.shows({ MUG: 7, POT: 5 });
    expect(await shop.level("MUG")).toEqual({ onHand: 7, reserved: 0 });

    await shop.sql("INSERT INTO catalog.assumed_zeros VALUES ($1, 'POT', 'main')");
    await shop.shows({ POT: 0 });
  },
);

test.concurrent("an order beyond the stock is kept and flagged as oversold", async () => {
  const shop = await liveShop({ MUG: 2 });
  await Promise.all(shop.channels.map((channel) => channel.buy("MUG", 2, { force: true })));
  await shop.holds("MUG", { onHand: 2, reserved: 4 });
  await shop.has("SELECT sum(oversold_quantity) AS units FROM catalog.order_lines WHERE tenant_id = $1", [
    { units: 2 },
  ]);
  await shop.shows({ MUG: 0 });
  await waitFor(async () =>
    expect(await metric("order-ingest", "shelfsync_oversold_units")).toBeGreaterThanOrEqual(2),
  );
});

/** Where an ERP keeps the count. */
async function soldTwo(keeper) {
  const { shop, channel } = await liveChannel("ozon", { MUG: 10 });
  await shop.sql("UPDATE catalog.warehouses SET count_kept_by = $2 WHERE tenant_id = $1", keeper);
  const order = await channel.buy("MUG", 2);
  await shop.holds("MUG", { onHand: 10, reserved: 2 });
  const ship = async () => {
    await channel.act(order, "ship");
    await shop.has("SELECT shipped_quantity FROM catalog.order_lines WHERE tenant_id = $1", [
      { shipped_quantity: 2 },
    ]);
  };
  const book = (column) =>
    shop.sql(`UPDATE catalog.orders SET ${column} = clock_timestamp() WHERE tenant_id = $1`);
  const count = async (onHand) => {
    await shop.setStock({ MUG: onHand });
    return (await shop.level("MUG")).reserved;
  };
  return { shop, channel, order, ship, book, count };
}

test.concurrent(
  "G5, gross figures: the reservation ends with the first figure after the shipment is booked",
  async () => {
    const { shop, ship, book, count } = await soldTwo("erp-gross");
    await book("booked_at");
    await ship();
    expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 2 });
    expect(await count(10)).toBe(2);
    await book("shipment_booked_at");
    expect((await shop.level("MUG")).reserved).toBe(2);
    expect(await count(8)).toBe(0);
    await shop.shows({ MUG: 8 });
  },
);

test.concurrent(
  "G5, net figures: the reservation ends with the first figure after the order is booked, even an unchanged one",
  async () => {
    const { shop, ship, book, count } = await soldTwo("erp-net");
    expect(await count(10)).toBe(2);
    await book("booked_at");
    // Two were sold and two came in.
    expect(await count(10)).toBe(0);
    await ship();
    expect(await shop.level("MUG")).toEqual({ onHand: 10, reserved: 0 });
    await shop.shows({ MUG: 10 });
  },
);

test.concurrent(
  "G5, net figures: a cancellation after the figure frees nothing until the ERP says so",
  async () => {
    const { shop, channel, order, book, count } = await soldTwo("erp-net");
    await book("booked_at");
    await count(8);
    await channel.act(order, "cancel");
    await shop.has("SELECT status FROM catalog.orders WHERE tenant_id = $1", [{ status: "cancelled" }]);
    await shop.shows({ MUG: 8 });
    expect(await shop.level("MUG")).toEqual({ onHand: 8, reserved: 0 });
  },
);

test.concurrent("G5: an acknowledgement that comes after its figure ends the reservation too", async () => {
  const { shop, count } = await soldTwo("erp-net");
  await count(8);
  await shop.sql("UPDATE catalog.orders SET booked_at = received_at WHERE tenant_id = $1");
  expect(await shop.level("MUG")).toEqual({ onHand: 8, reserved: 0 });
});

test.concurrent(
  "G5: an ERP that never acknowledges leaves an overdue reservation, unless booking is assumed",
  async () => {
    const { shop, ship, count } = await soldTwo("erp-gross");
    await ship();
    await shop.sql("UPDATE catalog.orders SET shipped_at = now() - interval '4 days' WHERE tenant_id = $1");
    expect(await shop.sql("SELECT quantity FROM catalog.overdue_reservations WHERE tenant_id = $1")).toEqual([
      { quantity: 2 },
    ]);
    await waitFor(async () =>
      expect(await metric("order-ingest", "shelfsync_overdue_reservations")).toBeGreaterThan(0),
    );
    await shop.sql("UPDATE catalog.warehouses SET assume_booked_after = '1 day' WHERE tenant_id = $1");
    expect(await count(8)).toBe(0);
  },
);

test.concurrent("goods that were moved after they were reserved leave from where they are", async () => {
  const { shop, channel } = await liveChannel("ozon", { MUG: 5 });
  await shop.sql("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'annex')");
  await shop.sql(
    "INSERT INTO catalog.warehouse_mappings VALUES ($1, $2, 'annex', $3, 1)",
    channel.name,
    channel.locations[0].id,
  );
  const order = await channel.buy("MUG", 3);
  await shop.holds("MUG", { onHand: 5, reserved: 3 });
  await shop.sql(
    `WITH moved AS (UPDATE catalog.stock_levels SET on_hand = 1 WHERE tenant_id = $1)
     INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand) VALUES ($1, 'MUG', 'annex', 4)`,
  );
  await channel.act(order, "ship");
  await shop.has("SELECT warehouse, on_hand FROM catalog.stock_levels WHERE tenant_id = $1 ORDER BY 1", [
    { warehouse: "annex", on_hand: 2 },
    { warehouse: "main", on_hand: 0 },
  ]);
  await shop.shows({ MUG: 2 });
});

test.concurrent(
  "the feed brings a marketplace's order to the ERP, which acknowledges it by the CLI",
  async () => {
    const { shop, channel } = await liveChannel("ozon", { MUG: 10 });
    await channel.buy("MUG", 2);
    await shop.holds("MUG", { onHand: 10, reserved: 2 });
    const cli = (...args) => runCli(["order", ...args, "--tenant", shop.id]);
    const [event] = JSON.parse((await cli("events", "--json")).stdout).items;
    expect(event).toMatchObject({
      type: "placed",
      order: { shippedQuantity: 0, lines: [{ sku: "MUG", openQuantity: 2 }] },
    });
    expect(await cli("acknowledge", event.orderId, "none", "--account", event.account)).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining(`${event.orderId}: done.\nnone: rejected. There is no order`),
    });
    expect((await api("GET", `/tenants/${shop.id}/orders?unacknowledged=order`)).items).toEqual([]);
  },
);
