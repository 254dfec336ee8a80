// The topics as an analyst reads them, with the examples and Confluent's Python client.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

import { topics } from "@shelfsync/events";
import { ConfigResourceTypes, ConfigSource } from "kafkajs";

import { stackEnvironment, waitFor } from "../../stack";
import { condaPath } from "../../stack/tools";
import { watchTopics, withAdmin } from "../../support/kafka";
import { emptyShop, liveChannel } from "../../support/shop";

// conda-forge's package has no extras; the last five are those of examples/python/requirements.txt.
const PACKAGES = [
  "python=3.13",
  "python-confluent-kafka=2.14",
  "fastavro",
  "httpx",
  "authlib",
  "cachetools",
  "attrs",
];

let python;
beforeAll(async () => (python = await condaPath("python", PACKAGES)), 600_000);

async function runExample(script, ...args) {
  const { stdout } = await promisify(execFile)(python, ["-B", "-E", "-s", script, ...args], {
    cwd: join(__dirname, "../../../examples/python"),
    env: stackEnvironment(),
    maxBuffer: Infinity,
  });
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

async function readTopics(shop, ...names) {
  return (await runExample("read_topic.py", ...names)).filter(({ key }) => key.startsWith(`${shop.id}/`));
}

test("Python's Avro deserializer reads every public topic", async () => {
  const { shop, channel } = await liveChannel("bol", { MUG: 5 });
  await shop.sql(
    "UPDATE catalog.products SET list_price_minor = 129900, title = 'Кружка ☕' WHERE tenant_id = $1",
  );
  await channel.buy("MUG", 2);
  await shop.holds("MUG", { onHand: 5, reserved: 2 });

  const expected = {
    inventory: {
      sku: "MUG",
      listPriceMinor: 129900,
      warehouses: [{ warehouse: "main", onHand: 5, reserved: 2, available: 3 }],
    },
    desiredStock: { sku: "MUG", quantity: 3, mode: "live" },
    desiredPrices: { sku: "MUG", priceMinor: 129900, currency: "EUR" },
    desiredListings: { content: expect.objectContaining({ title: "Кружка ☕" }) },
    accounts: { marketplace: "bol", stockMode: "live" },
    orders: {
      type: "placed",
      order: expect.objectContaining({ lines: [expect.objectContaining({ sku: "MUG", openQuantity: 2 })] }),
    },
    deliveries: {
      action: "set-stock",
      value: 5,
      status: "confirmed",
      at: expect.stringMatching(/^20\d\d-.*\+00:00$/),
    },
    changes: { table: "products", newRow: expect.stringContaining("Кружка ☕") },
  };
  expect(Object.keys(expected)).toEqual(Object.keys(topics));
  await waitFor(async () => {
    const records = await readTopics(shop, ...Object.values(topics).map(({ name }) => name));
    for (const [id, { name }] of Object.entries(topics)) {
      const values = records.filter(({ topic }) => topic === name).map(({ value }) => value);
      expect(values).toContainEqual(expect.objectContaining(expected[id]));
    }
  }, 60_000);
});

/** Makes the topic close a segment with every write, and the cleaner take any that is closed. */
function whileCompactingEagerly(name, work) {
  return withAdmin(async (admin) => {
    const topic = { type: ConfigResourceTypes.TOPIC, name };
    const { resources } = await admin.describeConfigs({ resources: [topic] });
    const own = resources[0].configEntries
      .filter(({ configSource }) => configSource === ConfigSource.TOPIC_CONFIG)
      .map(({ configName, configValue }) => ({ name: configName, value: configValue }));
    const configure = (...more) =>
      admin.alterConfigs({ resources: [{ ...topic, configEntries: [...own, ...more] }] });
    await configure({ name: "segment.ms", value: "1" }, { name: "min.cleanable.dirty.ratio", value: "0" });
    try {
      await work();
    } finally {
      await configure();
    }
  });
}

test("a new consumer rebuilds today's inventory after the log cleaner has run", async () => {
  const { name } = topics.inventory;
  const shop = await emptyShop();
  const watched = await watchTopics([name], shop.id);
  const isPublished = (fields) =>
    waitFor(() => expect(watched.of(name)).toContainEqual(expect.objectContaining(fields)));
  const hasOnHand = (sku, onHand) => isPublished({ sku, warehouses: [expect.objectContaining({ onHand })] });
  try {
    await shop.addProducts({ MUG: 9, STILL: 4, GONE: 1 });
    await Promise.all([hasOnHand("MUG", 9), hasOnHand("GONE", 1)]);
    await shop.setStock({ MUG: 6 });
    await shop.sql("DELETE FROM catalog.products WHERE tenant_id = $1 AND sku = 'GONE'");
    await Promise.all([hasOnHand("MUG", 6), isPublished({ sku: "GONE", retired: true })]);
  } finally {
    await watched.stop();
  }

  // The cleaner leaves a partition's open segment alone, so other products are written to close each.
  const other = await emptyShop();
  await other.addProducts(Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`SKU-${index}`, 0])));
  await whileCompactingEagerly(name, () =>
    waitFor(
      async () => {
        await other.sql("UPDATE catalog.stock_levels SET on_hand = on_hand + 1 WHERE tenant_id = $1");
        const left = await readTopics(shop, name);
        expect(left.map(({ value }) => value.sku).sort()).toEqual(["GONE", "MUG", "STILL"]);
      },
      60_000,
      500,
    ),
  );

  await waitFor(async () => {
    const rebuilt = await runExample("inventory.py");
    for (const seller of [shop, other]) {
      const today = await seller.sql(
        `SELECT tenant_id AS tenant, sku, warehouse, on_hand AS "onHand", reserved, available
         FROM catalog.inventory WHERE tenant_id = $1 ORDER BY sku COLLATE "C"`,
      );
      expect(rebuilt.filter(({ tenant }) => tenant === seller.id)).toEqual(today);
    }
  });
  expect(await shop.level("MUG")).toEqual({ onHand: 6, reserved: 0 });
});
