import { spawnSync } from "node:child_process";

import { specsAvailable, specViolations } from "../contract/specs";
import { stackStatus, waitFor } from "../stack";
import { watchTopics } from "../support/kafka";
import { logLines } from "../support/processes";
import { emptyShop, FAST, liveChannel, liveShop } from "../support/shop";

test.concurrent("an UPDATE shows on both marketplaces, and a sale on either lowers the other", async () => {
  const shop = await liveShop({ MUG: 10 });
  await shop.sql("UPDATE catalog.stock_levels SET on_hand = 42 WHERE tenant_id = $1");
  await shop.shows({ MUG: 42 });
  await shop.ozon.buy("MUG", 2);
  await shop.shows({ MUG: 40 });
  await shop.wildberries.buy("MUG", 3);
  await shop.shows({ MUG: 37 });

  await waitFor(() =>
    expect(logLines("stock-sync", shop.id)).toContainEqual(
      expect.objectContaining({
        ...{ marketplace: "ozon", account: shop.ozon.name, sku: "MUG", action: "set-stock", value: 37 },
        ...{ status: "confirmed", latency_ms: expect.any(Number), vendor_code: null },
      }),
    ),
  );
});

(specsAvailable ? test.concurrent : test.skip)(
  "the running services' calls fit the vendors' specs",
  async () => {
    const shop = await liveShop({ MUG: 10 });
    for (const channel of shop.channels) await channel.act(await channel.buy("MUG", 1), "ship");
    await shop.shows({ MUG: 8 });
    for (const channel of shop.channels) {
      const answered = (await channel.calls()).filter((call) => call.status !== null);
      expect(answered.length).toBeGreaterThan(5);
      expect(answered.flatMap((call) => specViolations(call))).toEqual([]);
    }
  },
);

test.concurrent(
  "buffer, percentage and cap apply in that order, and a listing overrides its account",
  async () => {
    const shop = await liveShop({ MUG: 22, JUG: 22, CUP: 200 });
    await shop.setAccounts("stock_buffer = 2, stock_percent = 50, stock_cap = 30");
    await shop.sql("UPDATE catalog.listings SET stock_percent = 100 WHERE tenant_id = $1 AND sku = 'JUG'");
    await shop.shows({ MUG: 10, JUG: 20, CUP: 30 });
  },
);

test.concurrent("a bundle follows its scarcest part and reserves its parts", async () => {
  const shop = await emptyShop();
  await shop.addProducts({ POT: 5, MUG: 7, SET: null });
  await shop.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'SET', 'POT', 1), ($1, 'SET', 'MUG', 2)");
  const ozon = await shop.addChannel("ozon", [{ sku: "POT" }, { sku: "MUG" }, { sku: "SET" }], {
    speed: FAST,
  });
  await shop.connect(ozon);
  await shop.setAccounts("stock_mode = 'live'");
  await shop.shows({ POT: 5, MUG: 7, SET: 3 });

  const order = await ozon.buy("SET", 2);
  await shop.shows({ POT: 3, MUG: 3, SET: 1 });
  await ozon.buy("MUG", 2);
  await shop.shows({ POT: 3, MUG: 1, SET: 0 });

  // What was reserved is what ships, whatever the bundle has become since.
  await shop.sql("UPDATE catalog.bundle_parts SET quantity = 1 WHERE tenant_id = $1");
  await ozon.act(order, "ship");
  await shop.holds("MUG", { onHand: 3, reserved: 2 });
  await shop.shows({ POT: 3, MUG: 1, SET: 1 });
});

test.concurrent("each location shows its own warehouses, and one that is unmapped goes to zero", async () => {
  const { shop, channel } = await liveChannel("wildberries", { MUG: 4 }, { locations: ["north", "south"] });
  const [north, south] = channel.locations.map(({ id }) => id);
  const showsByLocation = (quantities) =>
    waitFor(async () =>
      expect((await channel.offer("MUG")).locations.map(({ quantity }) => quantity)).toEqual(quantities),
    );
  await shop.sql(
    "INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'annex'), ($1, 'far'), ($1, 'unmapped')",
  );
  await shop.sql(
    "INSERT INTO catalog.stock_levels VALUES ($1, 'MUG', 'annex', 3), ($1, 'MUG', 'far', 20), ($1, 'MUG', 'unmapped', 99)",
  );
  await shop.sql(
    "INSERT INTO catalog.warehouse_mappings VALUES ($1, $2, 'annex', $3, 1), ($1, $2, 'far', $4, 0)",
    channel.name,
    north,
    south,
  );
  await showsByLocation([7, 20]);

  await channel.buy("MUG", 5, { location: north });
  await shop.has(
    "SELECT warehouse, reserved FROM catalog.inventory WHERE tenant_id = $1 AND reserved > 0 ORDER BY 1",
    [
      { warehouse: "annex", reserved: 1 },
      { warehouse: "main", reserved: 4 },
    ],
  );
  await shop.sql("DELETE FROM catalog.warehouse_mappings WHERE tenant_id = $1 AND warehouse = 'far'");
  await showsByLocation([2, 0]);
});

test.concurrent(
  "a listing that is linked to another product follows it, and one that is deleted goes to zero",
  async () => {
    const shop = await liveShop({ MUG: 4, JUG: 9, CUP: 6 });
    await shop.sql("UPDATE catalog.listings SET sku = 'JUG' WHERE tenant_id = $1 AND sku = 'MUG'");
    await shop.sql("DELETE FROM catalog.listings WHERE tenant_id = $1 AND sku = 'CUP'");
    await shop.shows({ MUG: 9, JUG: 9, CUP: 0 });
  },
);

test.concurrent("more stock than a marketplace can show is sent as its maximum", async () => {
  const shop = await liveShop({ SCREW: 2_000_000 });
  await shop.ozon.shows({ SCREW: 999_999 });
  await shop.wildberries.shows({ SCREW: 100_000 });
});

test("analysts find a sale on every public topic", async () => {
  const names = ["inventory", "stock.desired", "accounts", "orders", "deliveries", "changes"].map(
    (name) => `shelfsync.${name}.v1`,
  );
  const [inventory, desired, accounts, orders, deliveries, changes] = names;
  const shop = await emptyShop();
  const topics = await watchTopics(names, shop.id);
  try {
    const { channel } = await liveChannel("ozon", { MUG: 10 }, { shop });
    const order = await channel.buy("MUG", 2);
    await channel.act(order, "deliver");
    await channel.act(order, "return");
    const sees = (topic, fields) =>
      waitFor(() =>
        expect(topics.of(topic)).toContainEqual(expect.objectContaining({ tenantId: shop.id, ...fields })),
      );

    await sees(inventory, {
      sku: "MUG",
      warehouses: [{ warehouse: "main", onHand: 8, reserved: 0, available: 8 }],
    });
    await sees(desired, { sku: "MUG", quantity: 8, reason: "in-stock", mode: "live", retired: false });
    await sees(accounts, { account: channel.name, marketplace: "ozon", stockMode: "live" });
    await sees(orders, { orderId: order.id, type: "placed" });
    await sees(orders, {
      orderId: order.id,
      type: "returned",
      returned: expect.objectContaining({ quantity: 2 }),
    });
    await sees(deliveries, { sku: "MUG", action: "set-stock", value: 8, status: "confirmed" });
    await sees(changes, { sku: "MUG", table: "stock_levels", actor: "order-ingest" });
  } finally {
    await topics.stop();
  }
});

(spawnSync("kcat", ["-V"]).status === 0 ? test : test.skip)("kcat reads the topics", async () => {
  const shop = await liveShop({ MUG: 10 });
  const args = [
    "-C",
    "-e",
    "-q",
    "-b",
    stackStatus().kafkaBrokers.join(),
    "-t",
    "shelfsync.inventory.v1",
    "-f",
    "%k\n",
  ];
  await waitFor(() =>
    expect(spawnSync("kcat", args, { encoding: "utf8", maxBuffer: 1e8 }).stdout.split("\n")).toContain(
      `${shop.id}/MUG`,
    ),
  );
});
