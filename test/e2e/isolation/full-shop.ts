import { stackAddresses, waitFor } from "../../stack";
import { api } from "../../support/api";
import { holds, pricedShop, setPrices } from "../../support/priced-shop";

/** A seller with rows behind every route. Whatever it names has "theirs" in it. `ids` fills a route's parameters. */
export async function fullShop() {
  const shop = await pricedShop(
    { THEIRS: 1000, "THEIRS-SOLD": 1000 },
    { marketplaces: ["ozon"], behaviour: { labelDelayMs: 0 } },
  );
  const account = shop.ozon.name;
  const call = (method, path, body?) => api(method, `/tenants/${shop.id}/${path}`, body);
  async function bulk(method, path, ...items) {
    const { rejected, verdicts } = await call(method, path, { items });
    expect([path, rejected, verdicts]).toEqual([path, 0, verdicts]);
    return verdicts[0];
  }
  const parts = { shop, account, call, bulk };
  const [{ requestId }, { importId, change }] = await Promise.all([
    addOrders(parts),
    addCatalog(parts).then(() => addSettings(parts)),
  ]);
  const lines = [{ sku: "THEIRS-NEW", quantity: 2, unitPriceMinor: 100 }];
  expect(
    await bulk("POST", "orders", { channel: "theirs-shop", orderId: "THEIRS-OVERSOLD", lines }),
  ).toMatchObject({ code: "oversold" });
  await addFindings(parts);
  // Last, so that it has nothing to send.
  await call("POST", "webhooks", {
    id: "theirs",
    url: `${stackAddresses().sandboxUrl}/theirs`,
    events: ["requests"],
  });
  const ids = (name) => ({
    account: name.includes(":orderId") ? "theirs-shop" : account,
    orderId: "THEIRS-OPEN",
    id: name.includes("order-requests") ? requestId : "theirs",
    import: importId,
    profile: "theirs",
    source: "theirs",
    change,
  });
  return { shop, account, requestId, ids };
}

async function addOrders({ shop, account, call, bulk }) {
  const done = async ({ requestId }) => {
    await waitFor(async () =>
      expect(await call("GET", `order-requests/${requestId}`)).toMatchObject({ state: "done" }),
    );
    return { requestId };
  };
  const { id: orderId } = await shop.ozon.buy("THEIRS-SOLD", 1);
  await shop.holds("THEIRS-SOLD", { onHand: 10, reserved: 1 });
  await done(await bulk("POST", "orders/ship", { account, orderId }));
  await waitFor(() => call("POST", "orders/labels", { items: [{ account, orderId }] }));
  const handOver = await done(await bulk("POST", "orders/hand-over", { account }));
  await shop.holds("THEIRS-SOLD", { onHand: 9, reserved: 0 });

  const lines = [{ sku: "THEIRS-SOLD", quantity: 2, unitPriceMinor: 100_000 }];
  const shipped = { account: "theirs-shop", orderId: "THEIRS-SHIPPED" };
  await bulk(
    "POST",
    "orders",
    ...["THEIRS-OPEN", shipped.orderId].map((id) => ({ channel: "theirs-shop", orderId: id, lines })),
  );
  await bulk("POST", "orders/ship", shipped);
  await bulk("POST", "returns", { ...shipped, returnId: "THEIRS", sku: "THEIRS-SOLD", quantity: 1 });
  return handOver;
}

async function addCatalog({ shop, account, call, bulk }) {
  await bulk("PATCH", "products", { sku: "THEIRS-OLD" }, { sku: "THEIRS-SET" });
  await bulk("POST", "products/rename", { sku: "THEIRS-OLD", newSku: "THEIRS-NEW" });
  await bulk("PATCH", "bundles", { sku: "THEIRS-SET", parts: [{ sku: "THEIRS", quantity: 2 }] });
  await bulk("PATCH", "warehouses", { id: "theirs" });
  await bulk("PATCH", "content-overrides", { sku: "THEIRS", account, offerId: "", title: "Theirs" });
  await bulk("PATCH", "exchange-rates", {
    fromCurrency: "RUB",
    toCurrency: "EUR",
    validFrom: "2020-01-01T00:00:00Z",
    rate: "0.01",
  });
  await call("POST", "promotions", {
    id: "theirs",
    skus: ["THEIRS-SOLD"],
    start: "2099-01-01T00:00",
    end: "2099-01-02T00:00",
    percentOff: 5,
  });

  await shop.ozon.addOffers([{ sku: "THEIRS-STRAY" }, { sku: "THEIRS-NEW" }]);
  for (const job of ["pull", "dry-run"]) {
    await call("POST", `accounts/${account}/${job}`);
    await waitFor(async () =>
      expect(await call("GET", `accounts/${account}/${job}`)).toMatchObject({ state: "done" }),
    );
  }
  await shop.sql(
    "UPDATE catalog.listings SET provisional_since = now() WHERE (tenant_id, sku) = ($1, 'THEIRS-NEW')",
  );
}

async function addSettings({ shop, account, call, bulk }) {
  await bulk("PATCH", "product-rules", { account, kind: "tag", name: "theirs", stockCap: 1 });
  await bulk("PATCH", "holidays", { startsAt: "2099-07-01T00:00:00Z", endsAt: "2099-07-02T00:00:00Z" });
  await call("PUT", "import-profiles/theirs", {});
  const { id: importId } = await call(
    "POST",
    "imports?wait=true&profile=theirs",
    Buffer.from("sku,on_hand\nTHEIRS-NEW,1\n"),
  );
  await call("PUT", "sources/theirs", {
    kind: "feed",
    url: "http://127.0.0.1/theirs.csv",
    sandbox: true,
    paused: true,
  });
  await call("POST", `accounts/${account}/notifications`);

  const file = JSON.stringify({
    sellers: { [shop.id]: { accounts: { [account]: { markupBands: [{ fromMinor: 9e6, percent: 5 }] } } } },
  });
  const { plan } = await api("POST", "/config/plan", { file });
  const { change } = await api("POST", "/config/apply", { file, plan });
  return { importId, change };
}

/** What the services would take long to find is stored by hand, under an account that none of them serves. */
async function addFindings({ shop, account }) {
  await setPrices(shop, { THEIRS: 100 });
  await holds(shop, ["THEIRS step-too-large"]);
  await shop.sql(
    `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason, order_sequence,
       changed_version, changed_at, cause, dirty_since, stage, due_at, status, vendor_code, message, observed_detail, observed_at)
     SELECT kind, $1, 'theirs', 'THEIRS', 1, 'THEIRS', 'THEIRS', 0, '{"fields": {"title": "Theirs"}}', 'live', false, 'test', 0,
       1, now(), 'test', now(), 'held', now(), 'held', 'mass-change', 'Theirs', '{"title": "Other"}', now()
     FROM unnest('{stock,content}'::text[]) kind`,
  );
  await shop.sql(
    "INSERT INTO catalog.publications (tenant_id, account, sku, due_at) VALUES ($1, $2, 'THEIRS-SET', '2099-01-01')",
    account,
  );
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('zeros-only', $1)");
}
