import { randomUUID } from "node:crypto";

import { importXml, offersXml, OneC, zipOf } from "../../apps/cli/src/demo/one-c";
import { stackAddresses, waitFor } from "../stack";
import { api, request } from "../support/api";
import { quietShelf } from "../support/quiet-shelf";
import { database } from "../support/shop";

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const inZone = (time, timeZone) => new Date(time).toLocaleString("sv", { timeZone }).replace(" ", "T");
const mug = (total, more = {}) => ({ id: "1", article: "MUG", name: "Кружка", total, ...more });

async function newSeller() {
  const id = `onec-${randomUUID()}`;
  const path = `/tenants/${id}`;
  await api("POST", "/tenants", { id, name: id, currency: "RUB" });
  const key = await api("POST", "/keys", { name: "onec", scope: "tenant", tenant: id });
  const url = `${stackAddresses().apiUrl}/v1${path}/commerceml`;
  const oneC = new OneC(url, key.secret);
  const sql = async (text) => (await database.rows(text, [id])).map(Object.values);
  return {
    ...{ id, path, key, url, oneC, sql },
    offer: async (offers, date?) => (await oneC.sendCatalog({ "offers.xml": offersXml(offers, date) }))[0],
    post: (filename, bytes) => oneC.call({ type: "catalog", mode: "file", filename }, Buffer.from(bytes)),
    set: (settings) => api("PUT", `${path}/sources/1c`, { kind: "commerceml", ...settings }),
    sell: (orderId) =>
      api("POST", `${path}/orders`, {
        items: [{ channel: "shop", orderId, lines: [{ sku: "MUG", quantity: 2, unitPriceMinor: 45_050 }] }],
      }),
    stored: () =>
      sql(`SELECT sku, list_price_minor, warehouse, on_hand FROM catalog.products LEFT JOIN catalog.stock_levels USING (tenant_id, sku)
        WHERE tenant_id = $1 ORDER BY sku COLLATE "C", warehouse COLLATE "C"`),
  };
}

test.concurrent("only a key that may write gets in, and its cookie ends with it", async () => {
  const [seller, other] = [await newSeller(), await newSeller()];
  const reader = await api("POST", "/keys", { name: "reader", scope: "read-only", tenant: seller.id });
  for (const [key, status] of [
    ["wrong", 401],
    [reader.secret, 403],
    [other.key.secret, 404],
  ])
    await expect(new OneC(seller.url, key).begin("catalog")).rejects.toThrow(`${status}: failure\n`);
  expect((await api("GET", `${seller.path}/sources`)).items).toEqual([]);

  const reply = await seller.oneC.call({ type: "catalog", mode: "checkauth" });
  expect(reply).not.toContain(seller.key.secret);
  const headers = { cookie: reply.split("\n").slice(1, 3).join("=") };
  const init = async ({ path }) =>
    (await request("GET", `${path}/commerceml?type=catalog&mode=init`, undefined, { key: "", headers })).text;
  expect(await init(seller)).toBe("zip=yes\nfile_limit=5000000");
  expect(await init(other)).toMatch(/^failure\n/);
  await api("DELETE", `/keys/${seller.key.id}`);
  expect(await init(seller)).toMatch(/^failure\n/);
});

test.concurrent("a zipped exchange in parts needs no set-up, and later files need only the Ид", async () => {
  const { oneC, stored, path } = await newSeller();
  const offers = [
    { id: "1", prices: { Розница: "1 299,5" }, total: 7, stock: { A: -1, B: 8 } },
    { id: "2#s", name: "Носки (S)", total: 4, stock: { A: 4 } },
    { id: "3", name: "Ложка", total: 1, stock: { A: 1 } },
  ];
  const files = {
    "import0_1.xml": importXml([mug(), { id: "2", article: "SOCK" }]),
    "offers0_1.xml": offersXml(offers, minutesAgo(1)),
  };
  expect((await oneC.sendCatalog(files, { zip: true, partBytes: 200 }))[1]).toMatch(
    /^success\n.*2 new.*no Артикул/,
  );
  const socks = [
    ["SOCK/S", null, "A", 4],
    ["SOCK/S", null, "B", 0],
  ];
  expect(await stored()).toEqual([["MUG", 129_950, "A", 0], ["MUG", 129_950, "B", 7], ...socks]);

  const changes = (content) =>
    `<КоммерческаяИнформация><ИзмененияПакетаПредложений><Предложения><Предложение><Ид>1</Ид>${content}
     </Предложение></Предложения></ИзмененияПакетаПредложений></КоммерческаяИнформация>`;
  const typeId = Buffer.from("Розница").toString("hex");
  await oneC.sendCatalog({
    "prices__1.xml": changes(
      `<Цены><Цена><ИдТипаЦены>${typeId}</ИдТипаЦены><ЦенаЗаЕдиницу>1400</ЦенаЗаЕдиницу></Цена></Цены>`,
    ),
    "rests__1.xml": changes(
      "<Остатки><Остаток><Склад><Ид>41</Ид><Количество>2</Количество></Склад></Остаток></Остатки>",
    ),
  });
  await oneC.call({ type: "catalog", mode: "deactivate" });
  expect(await stored()).toEqual([["MUG", 140_000, "A", 2], ["MUG", 140_000, "B", 7], ...socks]);
  expect(await api("GET", `${path}/sources/1c`)).toMatchObject({ kind: "commerceml", health: "ok" });
});

test.concurrent("G9: several price types change no price until one is chosen", async () => {
  const { offer, stored, set } = await newSeller();
  const offers = [mug(3, { prices: { Опт: 300, Розница: 450 } })];
  expect(await offer(offers)).toContain("several price types");
  expect(await stored()).toEqual([["MUG", null, "main", 3]]);
  await set({ priceType: "Розница", totalIn: "shop" });
  await offer(offers);
  expect(await stored()).toEqual([
    ["MUG", 45_000, "main", 0],
    ["MUG", 45_000, "shop", 3],
  ]);
});

test.concurrent.each([
  ["with a zone", minutesAgo],
  ["from a clock that is hours ahead", (minutes) => inZone(minutesAgo(minutes - 5), "Asia/Vladivostok")],
  ["of one second", () => "2026-01-05T10:00:00"],
  ["that are missing", () => ""],
])("G5: an old file sent again changes nothing, with dates %s", async (_name, dateOf) => {
  const { offer, stored } = await newSeller();
  const old = [[mug(9, { prices: { Розница: 100 } })], dateOf(2)];
  await offer(...old);
  await offer([mug(4, { prices: { Розница: 120 } })], dateOf(1));
  expect(await offer(...old)).toMatch(/^success/);
  expect(await stored()).toEqual([["MUG", 12_000, "main", 4]]);
});

test.concurrent("a resent part is taken once, and a damaged file or a bomb writes nothing", async () => {
  const { oneC, post, stored, path } = await newSeller();
  const bytes = Buffer.from(
    offersXml([
      mug(5),
      mug(6, { id: "2", article: "POT", name: Array.from({ length: 1000 }, (_, index) => index).join() }),
    ]),
  );
  const zip = await zipOf({ "offers.xml": bytes });
  const wrongSum = Buffer.from(zip);
  wrongSum[zip.indexOf("PK\x01\x02") + 16] ^= 1;
  for (const [name, content, cause] of [
    ["offers.xml", bytes.subarray(0, bytes.indexOf("POT")), "cut off"],
    ["a.zip", zip.subarray(0, -30), "damaged"],
    ["a.zip", wrongSum, "damaged"],
    ["a.zip", await zipOf({ "offers.xml": Buffer.alloc(5e6, " ") }), "times its size"],
    ["other.xml", bytes, "No XML file named"],
  ]) {
    await oneC.begin("catalog");
    await post(name, content);
    await expect(oneC.import("offers.xml")).rejects.toThrow(new RegExp(`200: failure\n.*${cause}`));
  }
  expect(await stored()).toEqual([]);
  await waitFor(async () => expect((await api("GET", `${path}/sources/1c`)).health).toBe("failing"));

  await oneC.begin("catalog");
  for (const at of [0, 1000, 0, 1000, 1000, 2000, 1000])
    await post("offers.xml", bytes.subarray(at, at + 1000));
  await post("offers.xml", bytes.subarray(3000));
  await oneC.import("offers.xml");
  expect(await stored()).toEqual([
    ["MUG", null, "main", 5],
    ["POT", null, "main", 6],
  ]);
});

test.concurrent.each([
  ["net", true],
  ["gross", false],
])(
  "G5: orders are given until confirmed, and with %s figures booking them is %s",
  async (figures, isBooked) => {
    const { oneC, offer, set, sell, sql, path } = await newSeller();
    const numbers = (xml) => [...xml.matchAll(/<Номер>(.*?)</g)].map(([, number]) => number);
    await set({ figures });
    await offer([mug(9, { id: "guid-1", name: "Кружка <&> ☕" })]);
    await sell("first");
    await oneC.queryOrders();
    const xml = await oneC.queryOrders();
    expect(xml).toContain("<Ид>guid-1</Ид><Артикул>MUG</Артикул><Наименование>Кружка &lt;&amp;&gt; &#9749;<");
    expect(xml).toContain("<ЦенаЗаЕдиницу>450.50</ЦенаЗаЕдиницу><Количество>2</Количество><Сумма>901.00<");
    await sell("second");
    await oneC.confirmOrders();
    expect(
      await sql("SELECT order_id, booked_at IS NOT NULL FROM catalog.orders WHERE tenant_id = $1 ORDER BY 1"),
    ).toEqual([
      ["first", isBooked],
      ["second", false],
    ]);

    expect(numbers(await oneC.queryOrders())).toEqual(["second"]);
    await api("POST", `${path}/orders/cancel`, {
      items: [{ account: "shop", orderId: "second", reason: "other" }],
    });
    await oneC.confirmOrders();
    const changed = await oneC.queryOrders();
    expect(numbers(changed)).toEqual(["second"]);
    expect(changed).toContain("<Наименование>Отменен</Наименование><Значение>true<");
    await oneC.confirmOrders();
    expect(numbers(await oneC.queryOrders())).toEqual([]);

    expect(
      await oneC.call({ type: "sale", mode: "file", filename: "orders.xml" }, Buffer.from("<a/>")),
    ).toMatch(/^success\n.*not used/);
    expect(await sql("SELECT name FROM api.commerceml_uploads WHERE tenant_id = $1")).toEqual([]);
  },
);

test.concurrent(
  "a deleted product stays at 0 while its offers come unmarked, until it is restored",
  async () => {
    const { oneC, offer, stored } = await newSeller();
    const offers = [mug(5), { id: "2#s", name: "Носки (S)", total: 4 }];
    const products = async (mark) => {
      const xml = importXml([mug(), { id: "2", article: "SOCK" }]).replaceAll("<Товар>", `<Товар${mark}>`);
      await oneC.sendCatalog({ "import.xml": xml, "offers.xml": offersXml(offers) });
    };
    const stock = async () => (await stored()).map((row) => row.at(-1));
    await products("");
    await products(' Статус="Удален"');
    await offer(offers);
    expect(await stock()).toEqual([0, 0]);
    await products("");
    expect(await stock()).toEqual([5, 4]);
  },
);

test.concurrent("stock that 1C's figures do not reach is reported", async () => {
  const { offer, sql } = await newSeller();
  await offer([mug(5)]);
  expect(await offer([mug(0)], minutesAgo(60))).toContain("Falls in stock were not taken");
  expect(await offer([mug(2, { id: "new-guid" })])).toMatch(/does not reach the product .*MUG/);
  expect(await sql("SELECT cause FROM api.source_attention WHERE tenant_id = $1")).toEqual([
    ["source-skipping"],
  ]);
});

test.concurrent("a first exchange whose warehouses reach no account says so", async () => {
  const shop = await quietShelf({ MUG: 1 });
  const key = await api("POST", "/keys", { name: "onec", scope: "tenant", tenant: shop.id });
  const oneC = new OneC(`${stackAddresses().apiUrl}/v1/tenants/${shop.id}/commerceml`, key.secret);
  const offer = async () =>
    (await oneC.sendCatalog({ "offers.xml": offersXml([mug(3, { stock: { Зал: 3 } })]) }))[0];
  expect(await offer()).toMatch(/changes no offer.*Зал/);
  await api("PUT", `/tenants/${shop.id}/sources/1c`, { kind: "commerceml", warehouses: { Зал: "main" } });
  expect(await offer()).not.toContain("Skipped");
});

test.concurrent("G5: an order for a product that 1C has never sent is not booked", async () => {
  const { oneC, offer, set, sell, sql } = await newSeller();
  await set({ figures: "net" });
  await offer([mug(9, { article: "CUP" })]);
  await sql("INSERT INTO catalog.products (tenant_id, sku, title) VALUES ($1, 'MUG', 'Two cups')");
  await sell("first");
  expect(await oneC.queryOrders()).toContain("<Номер>first<");
  expect(await oneC.confirmOrders()).toContain("1 order confirmed, and 0 booked");
});

test.concurrent("an order that shipped before 1C was connected is not given when it changes", async () => {
  const shop = await quietShelf({ MUG: 9 });
  await shop.see("old", 0, 2);
  await shop.see("open", 2, 0);
  const key = await api("POST", "/keys", { name: "onec", scope: "tenant", tenant: shop.id });
  const oneC = new OneC(`${stackAddresses().apiUrl}/v1/tenants/${shop.id}/commerceml`, key.secret);
  const numbers = async () => [...(await oneC.queryOrders()).matchAll(/<Номер>(.*?)</g)].map(([, id]) => id);
  expect(await numbers()).toEqual(["open"]);
  await oneC.confirmOrders();
  // As if the events of both had come since.
  await shop.sql("UPDATE api.commerceml_cursors SET position = 0 WHERE tenant_id = $1");
  expect(await numbers()).toEqual(["open"]);
});

test.concurrent("G5: a fresh sell-out is taken though an old file has just said the same", async () => {
  const { offer, stored } = await newSeller();
  const old = minutesAgo(3);
  await offer([mug(0)], old);
  await offer([mug(5)], minutesAgo(2));
  await offer([mug(0)], old);
  expect(await stored()).toEqual([["MUG", null, "main", 5]]);
  await offer([mug(0)], minutesAgo(1));
  expect(await stored()).toEqual([["MUG", null, "main", 0]]);
});

test.concurrent("a second sell-out is taken from files that have only a day", async () => {
  const { offer, stored } = await newSeller();
  const day = inZone(minutesAgo(-60), "Europe/Moscow").slice(0, 10);
  for (const total of [0, 5, 0]) await offer([mug(total)], day);
  expect(await stored()).toEqual([["MUG", null, "main", 0]]);
});
