import { Harness, send, type Wire } from "./sandbox-harness";
import { DAY_MS, SECOND_MS } from "./support/time";

const sandbox = new Harness("yandex-market");

const call = (path: string, body: unknown = {}) =>
  send(
    `${sandbox.url}/api.partner.market.yandex.ru${path.replace("/B/", `/businesses/${sandbox.account.sellerId}/`)}`,
    "POST",
    body,
    { "Api-Key": sandbox.account.credentials.apiKey },
  );
const setStock = (...items: object[]) =>
  call("/v3/B/offers/stocks/update", {
    skuItems: items.map((item) => ({ sku: "A", count: 1, partnerWarehouseId: sandbox.locationId, ...item })),
  });
const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `S${index}`);

test("the item quota answers 420 with the date when it frees up, sooner at speed", async () => {
  await sandbox.open({ speed: 2 });
  const read = () => call("/v2/B/offer-prices", { offerIds: names(200) });
  for (let count = 0; count < 25; count += 1) expect((await read()).status).toBe(200);
  const { status, headers } = await read();
  expect(status).toBe(420);
  expect(Date.parse(headers.get("x-ratelimit-resource-until")!)).toBe(sandbox.nowMs + 30 * SECOND_MS);
  expect(Date.parse(headers.get("date")!)).toBe(sandbox.nowMs);
  sandbox.nowMs += 30 * SECOND_MS;
  expect((await read()).status).toBe(200);
});

test("a fifth request in flight gets 420, until one of the four has ended", async () => {
  await sandbox.open();
  await sandbox.fault({ kind: "hold", count: 4 });
  const held = [1, 2, 3, 4].map(() => setStock({}));
  while ((await sandbox.control("GET", "/faults"))[0].waiting < 4);
  expect((await setStock({})).body.errors[0].message).toMatch(/parallel/);
  await sandbox.control("DELETE", "/faults");
  await Promise.all(held);
  expect((await setStock({})).status).toBe(200);
});

test("a stale or future stamp, a repeated key or a large body fails the whole write", async () => {
  await sandbox.open();
  const bulk = names(1999).map((sku) => ({ sku: sku.padEnd(255, "x") }));
  for (const rest of [
    [{ updatedAt: sandbox.at(1) }],
    [{ updatedAt: sandbox.at(-DAY_MS - 1) }],
    [{}, {}],
    bulk,
  ])
    expect((await setStock({ sku: "B" }, ...rest)).status).toBe(400);
  expect((await sandbox.shown("B")).quantity).toBe(10);
});

test("a price write erases what it leaves out, and takes neither RUB nor a 4% discount", async () => {
  await sandbox.open();
  await sandbox.edit({ minimumForBestsellerMinor: 900_00, discountBaseMinor: 2000_00 });
  const setPrice = async (price: object) =>
    (
      await call("/v2/B/offer-prices/updates", {
        offers: [{ offerId: "A", price: { value: 960, currencyId: "RUR", ...price } }],
      })
    ).status;
  expect(await setPrice({ currencyId: "RUB" })).toBe(400);
  expect(await setPrice({ discountBase: 1000 })).toBe(400);
  expect(await setPrice({})).toBe(200);
  expect(await sandbox.shown()).toMatchObject({
    priceMinor: 960_00,
    minimumForBestsellerMinor: 0,
    discountBaseMinor: 0,
  });
});

test("a search for orders leaves out today and old orders unless it names their dates, and an FBY order moves no stock even when cancelled", async () => {
  await sandbox.open();
  const old = await sandbox.buy(1, { placedAt: sandbox.at(-40 * DAY_MS) });
  await sandbox.act(old, "pack");
  const fby = await sandbox.control("POST", "/accounts/shop/actions/foreign-order", {
    kind: "FBY",
    sku: "A",
  });
  await sandbox.act(fby, "cancel");
  const ids = async (body: object) =>
    (await call("/v1/B/orders", body)).body.orders?.map((order: Wire) => String(order.orderId));
  const days = (from: number, to: number) => ({
    creationDateFrom: sandbox.at(from * DAY_MS).slice(0, 10),
    creationDateTo: sandbox.at(to * DAY_MS).slice(0, 10),
  });
  const updateDateFrom = sandbox.at(-DAY_MS);
  const orderIds = [Number(old.id)];
  expect(await ids({ dates: { updateDateFrom } })).toEqual([]);
  expect(await ids({ dates: { updateDateFrom, ...days(-28, 2) } })).toEqual([fby.id]);
  expect(await ids({ orderIds })).toEqual([]);
  expect(await ids({ orderIds, dates: days(-41, -38) })).toEqual([old.id]);
  expect(
    await ids({ dates: { creationDateFrom: "2026-04-01", creationDateTo: "2026-05-02" } }),
  ).toBeUndefined();
  expect((await sandbox.shown()).quantity).toBe(9);
});

test("a limit over the maximum is cut by some methods and refused by others", async () => {
  await sandbox.open();
  expect((await call("/v1/B/orders?limit=51")).status).toBe(200);
  expect((await call("/v2/B/price-quarantine?limit=201")).status).toBe(400);
});

sandbox.testRepliesAgainstSpecs();
