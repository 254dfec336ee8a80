import { decodeEvent } from "../../services/cdc-bridge/src/relay-events";
import { api } from "../support/api";
import { database, emptyShop } from "../support/shop";
import { stackAddresses } from "../stack";

async function mugShop() {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 5 });
  await shop.sql(
    "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id) VALUES ($1, 'a', 'bol', $1)",
  );
  await shop.sql("INSERT INTO catalog.content_overrides (tenant_id, account, sku) VALUES ($1, 'a', 'MUG')");
  return shop;
}

/** As a release without bounds stored it. */
const storeDescription = (shop, characters) =>
  database.transaction(async (sql) => {
    await sql.rows("SET LOCAL session_replication_role = replica");
    await sql.rows("UPDATE catalog.products SET description = repeat('x', $2) WHERE tenant_id = $1", [
      shop.id,
      characters,
    ]);
  });

test("G8: SQL can write each column up to its bound, and not a character more", async () => {
  const shop = await mugShop();
  const text = (length) => "я".repeat(length);
  const photos = (length) => [`https://${"x".repeat(length - "{https://}".length)}`];
  const object = (length) => ({ a: text(length - '{"a": ""}'.length) });
  for (const [table, column, most, make] of [
    ["products", "title", 32_767, text],
    ["products", "brand", 32_767, text],
    ["products", "description", 100_000, text],
    ["products", "photos", 100_000, photos],
    ["products", "attributes", 100_000, object],
    ["content_overrides", "description", 100_000, text],
    ["content_overrides", "category", 1000, text],
    ["content_overrides", "terms", 32_767, object],
    ["accounts", "content_terms", 32_767, object],
  ]) {
    const write = (length) =>
      shop.sql(`UPDATE catalog.${table} SET ${column} = $2 WHERE tenant_id = $1`, make(length));
    await write(most);
    await expect(write(most + 1)).rejects.toThrow(
      `catalog.${table}: ${column} has ${most + 1} characters, and may have at most ${most}`,
    );
  }
  await expect(
    shop.sql(
      "UPDATE catalog.stock_levels SET on_hand = 4 WHERE tenant_id = $1 AND set_config('shelfsync.actor', $2, true) > ''",
      text(1001),
    ),
  ).rejects.toThrow("actor has 1001 characters");
});

test("the API refuses the one item that is too long, and says why", async () => {
  const shop = await mugShop();
  const items = [
    { sku: "MUG", description: "x".repeat(525_000) },
    { sku: "PAN", description: "A pan." },
  ];
  expect((await api("PATCH", `/tenants/${shop.id}/products`, { items })).verdicts).toMatchObject([
    {
      status: "rejected",
      detail: expect.stringContaining("description has 525000 characters, and may have at most 100000"),
    },
    { status: "done" },
  ]);
});

test("a value from before its bound can stay, be sent again or be shortened, and the rest of its row can change", async () => {
  const shop = await mugShop();
  await storeDescription(shop, 200_000);
  const patch = async (fields) =>
    (await api("PATCH", `/tenants/${shop.id}/products`, { items: [{ sku: "MUG", ...fields }] })).verdicts[0]
      .status;
  expect(await patch({ title: "Mug", listPriceMinor: 500 })).toBe("done");
  expect(await patch({ title: "Big mug", description: "x".repeat(200_000) })).toBe("done");
  expect(await patch({ description: "y".repeat(200_000) })).toBe("rejected");
  expect(await patch({ description: "Short" })).toBe("done");
});

test("a change that the connector cut short is relayed whole, or set aside if Kafka cannot hold it", async () => {
  const shop = await mugShop();
  async function relayEdit(characters) {
    await storeDescription(shop, characters);
    await shop.sql("UPDATE catalog.products SET title = title || '!' WHERE tenant_id = $1");
    const [after] = await shop.sql(
      `SELECT *, left(old_row::text, 60000) AS old_row, left(new_row::text, 60000) AS new_row
       FROM catalog.history WHERE tenant_id = $1 ORDER BY id DESC LIMIT 1`,
    );
    const record = Buffer.from(JSON.stringify({ op: "c", after, source: { table: "history" } }));
    return decodeEvent(database, record, new AbortController().signal);
  }
  const { change } = await relayEdit(100_000);
  expect([change.oldRow, change.newRow].map((row) => JSON.parse(row).description.length)).toEqual([
    100_000, 100_000,
  ]);
  await expect(relayEdit(525_000)).rejects.toMatchObject({
    name: "UndecodableError",
    message: expect.stringContaining("too large for Kafka"),
  });
});

test.each([{}, { "idempotency-key": "deep" }])(
  "a body may nest 32 levels and no more, with the headers %j",
  async (headers) => {
    const shop = await mugShop();
    const { apiUrl, apiKey } = stackAddresses();
    async function patch(depth) {
      const reply = await fetch(`${apiUrl}/v1/tenants/${shop.id}/products`, {
        method: "PATCH",
        headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json", ...headers },
        body: `{"items":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`,
      });
      return { ...(await reply.json()), status: reply.status };
    }
    for (const depth of [33, 200_000])
      expect(await patch(depth)).toMatchObject({
        status: 400,
        code: "nested-too-deeply",
        detail: "The body nests more than 32 levels deep.",
      });
    expect(await patch(32)).toMatchObject({ status: 200, rejected: 1 });
  },
);
