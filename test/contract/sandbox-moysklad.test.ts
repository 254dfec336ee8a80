import { Harness, send } from "./sandbox-harness";

const company = new Harness("moysklad");
const HOUR_MS = 3_600_000;

const open = async (settings = {}) =>
  (company.account = await company.control("POST", "/accounts", {
    marketplace: "moysklad",
    name: "shop",
    ...settings,
  }));
const set = (...items) => company.control("POST", "/accounts/shop/actions/items", { items });
const call = (path, { method = "GET", body = undefined, headers = {} } = {}) =>
  send(`${company.url}/api.moysklad.ru/api/remap/1.2${path}`, method, body, {
    authorization: `Bearer ${company.account.credentials.token}`,
    ...headers,
  });
const moscow = (offsetMs) =>
  company
    .at(offsetMs + 3 * HOUR_MS)
    .slice(0, 19)
    .replace("T", " ");
const amounts = async (query, field = "stock") =>
  (await call(`/report/stock/bystore/current?${query}`)).body.map((row) => row[field]);

test("it wants gzip and a token, and allows 11 calls in 3 seconds", async () => {
  await open();
  expect((await call("/entity/store", { headers: { "accept-encoding": "identity" } })).status).toBe(415);
  expect((await call("/entity/store", { headers: { authorization: "Bearer x" } })).status).toBe(401);
  for (let calls = 0; calls < 11; calls++) expect((await call("/entity/store")).status).toBe(200);
  company.nowMs += 1000;
  const refused = await call("/entity/store");
  expect([refused.status, refused.headers.get("x-lognex-retry-after")]).toEqual([429, "2000"]);
});

test("a stock report leaves out zeros and rows being recalculated, and tells of changes for a day", async () => {
  await open();
  await set(
    { key: "A", stock: { main: 4.5 }, reserve: { main: 1, "": 2 } },
    { key: "B", stock: { main: 0 } },
    { key: "C", stock: { main: 7 }, recalculating: true },
    { key: "never-moved" },
  );
  expect(await amounts("")).toEqual([4.5]);
  expect(await amounts("include=zeroLines&withRecalculate=true")).toEqual([4.5, 0, null]);
  expect(await amounts("stockType=freeStock", "freeStock")).toEqual([3.5, -2]);

  company.nowMs += HOUR_MS;
  expect(await amounts(`changedSince=${moscow(-1000)}`)).toEqual([]);
  await set({ key: "A", archived: true });
  expect(await amounts(`changedSince=${moscow(-1000)}`)).toEqual([0]);
  for (const offsetMs of [-25 * HOUR_MS, HOUR_MS])
    expect((await call(`/report/stock/all/current?changedSince=${moscow(offsetMs)}`)).status).toBe(400);
});

test("the assortment is paged, and filtered by type, archive and time of update", async () => {
  await open();
  await set({ key: "A" }, { key: "B", archived: true }, { key: "C", type: "service" });
  company.nowMs += HOUR_MS;
  await set({ key: "A-red", parent: "A" }, { key: "A", stock: { main: 1 } });
  const names = async (query) =>
    (await call(`/entity/assortment?${query}`)).body.rows.map(({ name }) => name);
  expect(await names("limit=2&offset=1")).toEqual(["C", "A-red"]);
  expect(await names("filter=type=product;archived=true;archived=false")).toEqual(["A", "B"]);
  expect(await names(`filter=updated>=${moscow(-1000)}`)).toEqual(["A-red"]);
});

test("it is no marketplace", async () => {
  await open();
  await set({ key: "A", stock: { main: 1 } });
  expect([await company.control("GET", "/accounts"), await company.control("GET", "/offers")]).toEqual([
    [],
    [],
  ]);
  await expect(
    company.control("POST", "/offers", { account: "shop", offers: [{ sku: "A" }] }),
  ).rejects.toThrow(/no offers/);
});
