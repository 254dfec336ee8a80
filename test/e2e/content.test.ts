import { waitFor } from "../stack";
import { watchTopics } from "../support/kafka";
import { charges, pricedShop, refusal, setPrices, shelfsync } from "../support/priced-shop";
import { logText } from "../support/processes";
import { sandbox } from "../support/sandbox";
import { IN_EUROS } from "../support/shop";

const TITLE = 'Pan "RVS" 4L <b> & deksel';
const setProduct = (shop, assignment, ...values) =>
  shop.sql(`UPDATE catalog.products SET ${assignment} WHERE tenant_id = $1`, ...values);
const titled = (channel, sku, title) =>
  waitFor(async () => expect(await channel.offer(sku)).toMatchObject({ title }));
const contentAudit = (shop) =>
  shop.sql(
    "SELECT action, status, cause FROM delivery.audit WHERE tenant_id = $1 AND action LIKE '%-content' ORDER BY id",
  );

const override = (shop, channel, sku, category, terms) =>
  shop.sql(
    "INSERT INTO catalog.content_overrides (tenant_id, account, sku, category, terms) VALUES ($1, $2, $3, $4, $5)",
    channel.name,
    sku,
    category,
    terms,
  );

const TO_PUBLISH = {
  bol: [null, { economicOperatorId: "operator-1", deliveryDays: "1-2" }],
  amazon: ["HOME", {}],
  marktplaats: ["501", { postcode: "1097DN", cpcCents: "5", totalBudgetCents: "5000" }],
};

async function addNewProduct(shop, channel) {
  await shop.addProducts({ NEW: 4 }, 25_00);
  await shop.sql(
    "UPDATE catalog.products SET title = 'Nieuwe pan', description = 'Een pan.', brand = 'Acme', barcode = '8710000000017' WHERE tenant_id = $1 AND sku = 'NEW'",
  );
  await override(shop, channel, "NEW", ...TO_PUBLISH[channel.marketplace]);
}

const open = async (marketplace) => {
  const shop = await pricedShop(
    { PAN: 1000 },
    { marketplaces: [marketplace], speed: 200, offer: () => ({ title: "Old words" }) },
  );
  return { shop, channel: shop[marketplace] };
};

test.concurrent.each(IN_EUROS)(
  "dry-run shows the differences, live sends them whole, and drift is reported but not fought, on %s",
  async (marketplace) => {
    const { shop, channel } = await open(marketplace);
    await setProduct(shop, "title = $2", TITLE);
    await shop.has("SELECT shown, wanted FROM delivery.content_differences WHERE tenant_id = $1", [
      { shown: "Old words", wanted: TITLE },
    ]);
    expect(await shelfsync(shop, "content-diff")).toContain(TITLE);
    expect(await channel.offer("PAN")).toMatchObject({ title: "Old words" });

    await shop.setAccounts("content_mode = 'live'");
    await titled(channel, "PAN", TITLE);
    await shop.sql(
      "INSERT INTO catalog.content_overrides (tenant_id, account, sku, title) VALUES ($1, $2, 'PAN', 'Own words')",
      channel.name,
    );
    await titled(channel, "PAN", "Own words");
    await shop.ledgerHas(channel, "PAN", { dirty: false, status: "confirmed" }, "content");

    // Neither shows in what is rendered, so neither is sent.
    const before = (await contentAudit(shop)).length;
    await setProduct(shop, "title = 'Overridden anyway', cost_minor = 1");
    await channel.edit("PAN", { title: "Portal words" });
    await shop.setAccounts("reconcile_every = '1 s', settle_time = '0'");
    await shop.has("SELECT shown FROM delivery.content_differences WHERE tenant_id = $1", [
      { shown: "Portal words" },
    ]);
    const { observed_at } = await shop.ledger(channel, "PAN", "content");
    await waitFor(async () =>
      expect((await shop.ledger(channel, "PAN", "content")).observed_at).not.toEqual(observed_at),
    );
    await shop.setAccounts("reconcile_every = '1 hour'");
    expect((await contentAudit(shop)).slice(before)).toMatchObject([
      { action: "check-content", status: "drift" },
    ]);
    expect(await channel.offer("PAN")).toMatchObject({ title: "Portal words", priceMinor: 1000_00 });
    await shop.shows({ PAN: 10 });
  },
);

test.concurrent.each(IN_EUROS)(
  "a product is published only once content is live and its price passes, and then sells like any other, on %s",
  async (marketplace) => {
    const { shop, channel } = await open(marketplace);
    await addNewProduct(shop, channel);
    await shop.sql("UPDATE catalog.products SET cost_minor = 3000 WHERE tenant_id = $1 AND sku = 'NEW'");
    await shelfsync(shop, "publish", "--account", channel.name, "--sku", "NEW");
    const waits = (code) =>
      shop.has("SELECT code FROM catalog.publications WHERE tenant_id = $1", [{ code }]);
    await waits("below-floor");
    await setPrices(shop, { NEW: 35 });
    await waits("not-live");
    expect(await channel.offer("NEW")).toBeUndefined();

    await shop.setAccounts("content_mode = 'live'");
    await waits(null);
    await shop.shows({ NEW: 4 });
    await charges(shop, { NEW: 35 });
    await titled(channel, "NEW", "Nieuwe pan");
    expect(await channel.offers()).toHaveLength(2);
  },
);

test.concurrent(
  "content that does not fit is held with the reason, and a marketplace without content refuses to publish",
  async () => {
    const shop = await pricedShop({ PAN: 1000 }, { marketplaces: ["bol", "ozon"] });
    await setProduct(shop, "title = repeat('x', 300)");
    await shop.setAccounts("content_mode = 'live'");
    await shop.has("SELECT kind, message ~ '250' AS says_why FROM delivery.holds WHERE tenant_id = $1", [
      { kind: "content", says_why: true },
    ]);
    expect(await shelfsync(shop, "holds")).toContain("250");
    expect(await refusal(shop, "publish", "--account", shop.ozon.name, "--sku", "PAN")).toContain(
      "creates no offers on ozon",
    );
    await setProduct(shop, "title = 'Short'");
    await titled(shop.bol, "PAN", "Short");
  },
);

test.concurrent("the listing topic has the content after its overrides", async () => {
  const shop = await pricedShop({ PAN: 1000 }, { marketplaces: ["bol"], goLive: false });
  const topic = await watchTopics(["shelfsync.listing.desired.v1"], shop.id);
  try {
    await setProduct(
      shop,
      `title = 'Pan', weight_grams = 900, photos = '{https://example.com/a.jpg}', attributes = '{"Colour": "Red", "Size": ["S"], "Gone": "x"}'`,
    );
    await shop.sql(
      `INSERT INTO catalog.content_overrides (tenant_id, account, sku, attributes) VALUES ($1, $2, 'PAN', '{"Colour": ["Rood", "Wit"], "Gone": []}')`,
      shop.bol.name,
    );
    await waitFor(() => {
      const { content } = topic.records.findLast(({ value }) => value.tenantId === shop.id).value;
      expect(content).toMatchObject({
        title: "Pan",
        weightGrams: 900,
        photos: ["https://example.com/a.jpg"],
      });
      expect(content.attributes).toEqual({ Colour: ["Rood", "Wit"], Size: ["S"] });
    });
    await expect(setProduct(shop, `attributes = '{"Size": [4]}'`)).rejects.toThrow(
      "attributes_are_an_object_of_texts",
    );
    await expect(setProduct(shop, "photos = '{a.jpg}'")).rejects.toThrow(
      "photos_are_a_list_of_web_addresses",
    );
  } finally {
    await topic.stop();
  }
});

test.concurrent(
  "going live on a Marktplaats feed changes nothing, and its values are confirmed only by an import",
  async () => {
    const shop = await pricedShop(
      { PAN: 1000, POT: 1000 },
      {
        marketplaces: ["marktplaats"],
        speed: 300,
        goLive: false,
        behaviour: { via: "feed" },
        offer: (sku) => ({
          quantity: 1,
          title: `Pan ${sku}`,
          originalPriceMinor: 1500_00,
          ad: { allowContactByEmail: true },
        }),
      },
    );
    const channel = shop.marktplaats;
    const runImport = () => sandbox("POST", `accounts/${channel.name}/actions/import`, {});
    await setProduct(shop, "title = 'Pan ' || sku");
    // Neither is linked, and a feed cannot name the second.
    await sandbox("POST", "offers", {
      account: channel.name,
      offers: [{ sku: "OTHER" }, { sku: "HAND", vendorId: null }].map((offer) => ({
        ...offer,
        quantity: 1,
        priceMinor: 5_00,
        ad: { allowContactByEmail: false },
      })),
    });
    await shop.setAccounts("stock_mode = 'live', price_mode = 'live', content_mode = 'live'");

    // The feed would pause HAND, so it is withheld, and a sell-out goes by a call.
    await shop.has("SELECT code FROM api.inbox WHERE tenant_id = $1 AND cause = 'feed-withheld'", [
      { code: "no-vendor-id" },
    ]);
    await shop.setStock({ POT: 0 });
    await shop.ledgerHas(channel, "POT", { status: "confirmed", confirmed_value: 0 });
    expect(await channel.offer("POT")).toMatchObject({ quantity: 0 });
    expect(await channel.calls({ path: "/feed/config" })).not.toContainEqual(
      expect.objectContaining({ method: "POST" }),
    );
    await channel.edit("HAND", { quantity: 0 });
    const url = await waitFor(
      async () =>
        (await channel.calls({ path: "/feed/config" })).find((call) => call.method === "POST").requestBody
          .feedUrl,
    );
    const answers = (status, address = url) =>
      waitFor(async () => expect((await fetch(address)).status).toBe(status));

    await answers(200);
    await answers(
      404,
      url.replace(/.$/, (last) => (last === "0" ? "1" : "0")),
    );

    const before = await channel.offers();
    expect(await runImport()).toMatchObject({ status: "DONE", recordsSucceeded: 3 });
    expect(await channel.offers()).toEqual(before);
    await shop.has("SELECT FROM api.inbox WHERE tenant_id = $1 AND cause LIKE 'feed-%'", []);
    await shop.setStock({ POT: 10 });
    await shop.ledgerHas(channel, "POT", { status: "pending", value: 10 });
    await runImport();
    expect(await channel.offer("POT")).toMatchObject({ quantity: 1 });

    // Content that is rejected stays out, and keeps nothing else out.
    await override(shop, channel, "PAN", "502", {});
    await shop.ledgerHas(channel, "PAN", { status: "rejected" }, "content");

    // A newer value takes a pending one's place, and a typo takes nothing's.
    await setPrices(shop, { PAN: 1100 });
    await shop.ledgerHas(channel, "PAN", { status: "pending", sent_value: 1100_00 }, "price");
    await setPrices(shop, { PAN: 1200, POT: 100 });
    await shop.setStock({ POT: 0 });
    await shop.ledgerHas(
      channel,
      "PAN",
      { status: "pending", sent_value: 1200_00, confirmed_value: 1000_00 },
      "price",
    );
    await setPrices(shop, { PAN: 120 });
    for (const sku of ["PAN", "POT"]) await shop.ledgerHas(channel, sku, { status: "held" }, "price");
    await shop.ledgerHas(channel, "POT", { value: 0, stage: "send" });
    await runImport();
    expect(await channel.offers()).toMatchObject([
      { title: "Pan PAN", quantity: 1, priceMinor: 1200_00 },
      { title: "Pan POT", quantity: 0, priceMinor: 1000_00 },
      { sku: "OTHER", quantity: 1 },
      { sku: "HAND", quantity: 0 },
    ]);
    await setPrices(shop, { PAN: 1200 });
    await shop.ledgerHas(channel, "PAN", { status: "confirmed", confirmed_value: 1200_00 }, "price");

    await addNewProduct(shop, channel);
    await shelfsync(shop, "publish", "--account", channel.name, "--sku", "NEW");
    await waitFor(async () => expect(await (await fetch(url)).text()).toContain("Nieuwe pan"));

    await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");
    expect((await fetch(url)).status).toBe(503);
    await shop.sql("DELETE FROM catalog.controls WHERE tenant_id = $1");
    await answers(200);
    await shop.setAccounts("detached = 'zero'");
    await waitFor(async () => {
      await runImport();
      expect((await channel.offers()).filter((offer) => offer.quantity > 0)).toMatchObject([
        { sku: "OTHER" },
      ]);
    });
    await shop.setAccounts("stock_mode = 'dry-run', price_mode = 'dry-run', content_mode = 'dry-run'");
    expect((await fetch(url)).status).toBe(503);
    expect(logText("listing-sync")).not.toContain(url.slice(-64));
  },
);
