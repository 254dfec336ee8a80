import { amazon } from "@shelfsync/amazon";
import Ajv from "ajv";

import type { RecordedCall } from "./specs";
import { testWithSpecs } from "./specs";
import { alteringJson, amazonShop, DE, NL, specFile } from "./support/amazon";
import { skus } from "./support/shop";
import { HOUR_MS, MINUTE_MS } from "./support/time";

describe("connecting", () => {
  test("names the seller, and refuses wrong ids and a withdrawn consent", async () => {
    const shop = await amazonShop();
    const identify = (change = {}) =>
      amazon
        .directory({ ...shop.connection, credentials: { ...shop.account.credentials, ...change } })
        .identify(shop.now());
    expect(await identify()).toEqual({ sellerId: shop.account.sellerId });
    await expect(identify({ sellerId: "AOTHER" })).rejects.toMatchObject({ kind: "account" });
    await expect(identify({ marketplaceId: DE })).rejects.toMatchObject({
      kind: "account",
      code: "not-participating",
    });
    expect(() => identify({ marketplaceId: "ATVPDKIKX0DER" })).toThrow(/European/);
    await shop.control("POST", "accounts/shop/revoke");
    await expect(shop.setStock(1)).rejects.toMatchObject({ kind: "account", code: "invalid_grant" });
  });

  test("renews the token, gets over one 403, and waits out many", async () => {
    const shop = await amazonShop();
    await (await shop.setStock(1)).settle(2 * HOUR_MS);
    expect(await shop.count("POST", "/token")).toBe(2);
    await shop.fault("status", { status: 403, method: "PATCH", count: 1 });
    expect(await (await shop.setStock(2)).status()).toBe("confirmed");
    await shop.fault("status", { status: 403, method: "PATCH" });
    await expect(shop.setStock(3)).rejects.toMatchObject({ kind: "throttled" });
    expect(shop.pauses).toEqual([{ limit: "listings-patch", forMs: 30_000 }]);
  });

  test("sellers of one application share its ceilings", async () => {
    const shop = await amazonShop({ application: "ours" });
    expect(amazon.stockWriter(shop.connection).limits.map((limit) => limit.sharedBy)).toEqual([
      undefined,
      "amzn1.application-oa2-client.ours",
    ]);
  });

  test.each([
    ["Cp1252", true],
    ["UTF-8", false],
  ])(
    "finds every store's offers in a %s report (gzip %s), and asks once",
    async (reportCharset, compressed) => {
      const shop = await amazonShop(
        { stores: ["NL", "DE", "FR"], reportCharset, compressed },
        { stores: ["NL", "DE"] },
      );
      await shop.list(
        { sku: "Café €5", stores: ["DE"], title: '"Open quote', barcode: "4006381333931" },
        { sku: "OLD", archived: true },
      );
      const offers = async () => (await Array.fromAsync(amazon.directory(shop.hurried).offers())).flat();
      const further = (sku: string) => ({
        offerId: `${sku}@${DE}`,
        sellerSku: sku,
        priceTarget: `${sku}@${DE}`,
        sharesStock: true,
      });
      expect(await offers()).toEqual([
        {
          offerId: "MUG",
          sellerSku: "MUG",
          priceTarget: `MUG@${NL}`,
          title: expect.any(String),
          barcodes: [expect.any(String)],
        },
        further("MUG"),
        {
          offerId: "Café €5",
          sellerSku: "Café €5",
          priceTarget: null,
          title: '"Open quote',
          barcodes: ["4006381333931"],
        },
        further("Café €5"),
      ]);
      expect(await offers()).toHaveLength(4);
      expect(await shop.count("POST", "/reports")).toBe(3);
    },
  );

  test("a line break in a title costs no offer, and a tab gives no false one", async () => {
    const shop = await amazonShop({}, { title: "Mug\nblue" });
    await shop.list({ sku: "TAB", title: "Pan\tred" }, { sku: "LID" });
    const problems: string[] = [];
    const call: typeof shop.connection.call = async (request) => ({
      ...(await shop.connection.call(request)),
      onParse: (parse) => problems.push(...parse.problems),
    });
    const offers = (await Array.fromAsync(amazon.directory({ ...shop.hurried, call }).offers())).flat();
    expect(offers.map(({ offerId }) => offerId)).toEqual(["MUG", "LID"]);
    expect(problems).toEqual(Array(2).fill(expect.stringContaining("do not match")));
  });

  test("a cancelled report does not pass for an empty store", async () => {
    const shop = await amazonShop();
    await shop.fault("ignore", { path: "/reports", method: "POST" });
    await expect(Array.fromAsync(amazon.directory(shop.hurried).offers())).rejects.toMatchObject({
      code: "CANCELLED",
    });
  });
});

describe("stock", () => {
  test("is pending until it is read back, and keeps the handling time", async () => {
    const shop = await amazonShop({}, { handlingDays: 3 });
    await shop.configure({ applyDelayMs: 2 * MINUTE_MS });
    const sent = await shop.setStock(7);
    expect(sent.first).toEqual({
      status: "pending",
      ticket: "read-back",
      code: expect.stringMatching(/^[0-9a-f]{32}$/),
    });
    expect([await sent.status(), await sent.status(2 * MINUTE_MS)]).toEqual(["pending", "confirmed"]);
    expect((await shop.offer()).stores.NL.attributes.fulfillment_availability).toMatchObject([
      { quantity: 7, lead_time_to_ship_max_days: 3 },
    ]);
  });

  test("reaches SKUs with odd signs or in another store only, and never one that Amazon ships", async () => {
    const shop = await amazonShop({ stores: ["NL", "DE"] });
    await shop.list({ sku: "A,B/ü #?" }, { sku: "DE", stores: ["DE"] }, { sku: "FBA", fba: true });
    const writes = ["A,B/ü #?", "DE", "FBA", "NONE"].map((sku) => shop.write(sku, 4));
    expect(await (await shop.send(amazon.stockWriter, writes)).settle()).toMatchObject([
      { status: "confirmed" },
      { status: "confirmed" },
      { status: "rejected", code: "fulfilled-by-amazon" },
      { status: "rejected", code: "NOT_FOUND" },
    ]);
    expect(await shop.count("PATCH")).toBe(2);
    expect([...(await amazon.stockReader(shop.connection).read(writes)).values()]).toEqual([
      { quantity: 4 },
      { quantity: 4 },
    ]);
  });

  test.each(["A+B", "A;B", "A,B"])(
    "reads, zeroes and confirms the SKU %s, and those beside it",
    async (sku) => {
      const shop = await amazonShop();
      await shop.list({ sku, quantity: 5 });
      const writes = [shop.write(sku, 0), shop.write("MUG", 0)];
      expect(Object.fromEntries(await amazon.stockReader(shop.connection).read(writes))).toEqual({
        [`${sku}@main`]: { quantity: 5 },
        "MUG@main": { quantity: 10 },
      });
      expect(await (await shop.send(amazon.stockWriter, writes)).settle()).toEqual([
        { status: "confirmed" },
        { status: "confirmed" },
      ]);
    },
  );

  test.each([
    [{ besideFba: "listed" }, "confirmed"],
    [{ besideFba: "hidden" }, "rejected"],
    [{ supplySourceQuantity: 4 }, "confirmed"],
    [{ besideFba: "listed", supplySourceQuantity: 4 }, "confirmed"],
  ])(
    "a quantity beside another channel (%j) is read, lowered and zeroed, and a raise is %s",
    async (traits, raise) => {
      const shop = await amazonShop({ replaceDropsOthers: true }, { ...traits, handlingDays: 3 });
      if ("supplySourceQuantity" in traits) await shop.edit({ supplySourceQuantity: 1 });
      const { fba, supplySourceQuantity } = await shop.offer();
      const live = await amazon.stockReader(shop.connection).read([shop.write("MUG", 0)]);
      expect([...live.values()]).toEqual([{ quantity: 10 }]);
      for (const quantity of [3, 0]) {
        expect(await (await shop.setStock(quantity)).status()).toBe("confirmed");
        const offer = await shop.offer();
        expect([offer.quantity, offer.fba, offer.supplySourceQuantity]).toEqual([
          quantity,
          fba,
          supplySourceQuantity,
        ]);
        expect(offer.stores.NL.attributes.fulfillment_availability[0].lead_time_to_ship_max_days).toBe(3);
      }
      expect(await (await shop.setStock(5)).status()).toBe(raise);
    },
  );

  test("an FBA channel that only a stale attribute names is not brought back", async () => {
    const shop = await amazonShop();
    const stale = alteringJson(shop.connection, /items\/\w+$/, ({ items }) => {
      items[0].attributes.fulfillment_availability = [{ fulfillment_channel_code: "AMAZON_EU" }];
    });
    await shop.send(() => amazon.stockWriter(stale), [shop.write("MUG", 0)]);
    const { quantity, stores } = await shop.offer();
    expect([quantity, stores.NL.attributes.fulfillment_availability.length]).toEqual([0, 1]);
  });

  test("a listing that is always available has no count to read, and can be zeroed", async () => {
    const shop = await amazonShop({}, { alwaysAvailable: true });
    const live = await amazon.stockReader(shop.connection).read([shop.write("MUG", 0)]);
    expect([...live.values()]).toEqual([
      { quantity: null, wrongSetting: expect.stringContaining("Always available") },
    ]);
    expect(await (await shop.setStock(0)).status()).toBe("confirmed");
  });

  test("an odd attribute or issue does not keep a zero back", async () => {
    const shop = await amazonShop();
    const odd = alteringJson(shop.connection, /items\/\w+$/, ({ items }) => {
      items[0].attributes.purchasable_offer = "?";
      items[0].issues = [{ severity: "WARNING" }, null];
    });
    expect(await (await shop.send(() => amazon.stockWriter(odd), [shop.write("MUG", 0)])).status()).toBe(
      "confirmed",
    );
    const price = {
      target: "MUG",
      priceMinor: 5_00,
      crossedOutMinor: null,
      currency: "EUR",
      previousMinor: null,
    };
    expect((await shop.send(() => amazon.priceWriter(odd), [price])).first).toMatchObject({
      code: "unreadable-listing",
    });
  });

  test("neither an unreadable listing nor an error inside a 200 reads as sold out", async () => {
    const shop = await amazonShop();
    const read = (connection = shop.connection) =>
      amazon.stockReader(connection).read([shop.write("MUG", 0)]);
    const nameless = alteringJson(shop.connection, /items/, (body) => delete (body.items?.[0] ?? body).sku);
    expect([...(await read(nameless)).values()]).toEqual([{ quantity: null }]);
    await shop.fault("status", {
      status: 200,
      body: { errors: [{ code: "InternalFailure" }] },
      path: "/listings",
    });
    await expect(read()).rejects.toMatchObject({ kind: "unknown", code: "InternalFailure" });
  });

  test("an old equal value does not confirm a write that is still queued", async () => {
    const shop = await amazonShop();
    await shop.setStock(0);
    await shop.configure({ applyDelayMs: 2 * MINUTE_MS });
    await shop.setStock(5);
    const zero = await shop.setStock(0);
    expect([await zero.status(), await zero.status(2 * MINUTE_MS)]).toEqual(["pending", "confirmed"]);
  });

  test.each(["ignored", "deducted"])(
    "a sale does not keep a write pending (pending orders %s)",
    async (pendingOrders) => {
      const shop = await amazonShop({ pendingOrders });
      await shop.buy("MUG");
      const sent = await shop.setStock(5);
      await shop.buy("MUG");
      expect(await sent.settle()).toEqual([{ status: "confirmed", code: "sold-since" }]);
    },
  );

  test.each([0, 20])("right attributes over a stuck live quantity never confirm %i", async (quantity) => {
    const shop = await amazonShop({}, { stuckQuantity: true });
    const sent = await shop.setStock(quantity);
    expect(await sent.status()).toBe("pending");
    expect(await sent.settle(6 * MINUTE_MS)).toMatchObject([{ status: "unknown", code: "live-differs" }]);
  });

  test("a write that is accepted and lost ends as unknown", async () => {
    const shop = await amazonShop();
    await shop.fault("ignore", { method: "PATCH" });
    expect(await (await shop.setStock(3)).settle(7 * MINUTE_MS)).toMatchObject([
      { status: "unknown", code: "not-applied" },
    ]);
  });

  test.each([false, true])("a refusal keeps Amazon's code (late %s)", async (lateRefusals) => {
    const shop = await amazonShop({ lateRefusals }, { refuseStock: "8560" });
    expect(await (await shop.setStock(3)).settle()).toMatchObject([{ status: "rejected", code: "8560" }]);
  });

  test("a failed or short read before the write neither rejects nor sends blindly", async () => {
    const shop = await amazonShop();
    await shop.fault("status", { status: 400, method: "GET", count: 1 });
    await expect(shop.setStock(3)).rejects.toMatchObject({ kind: "not-sent" });
    expect(await shop.count("PATCH")).toBe(0);
    await shop.fault("omit-item", { method: "GET", count: 1 });
    expect(await (await shop.setStock(3)).status()).toBe("confirmed");
  });

  test("the reader gives what can be bought, and why nothing can", async () => {
    const shop = await amazonShop({}, { suppressed: true });
    await shop.setStock(5);
    await shop.buy("MUG", 2);
    expect([...(await amazon.stockReader(shop.connection).read([shop.write("MUG", 0)])).values()]).toEqual([
      { quantity: 3, offSale: { code: "18320", message: expect.any(String) } },
    ]);
  });
});

describe("feeds", () => {
  async function bulk(behaviour: object, count = 10) {
    const shop = await amazonShop(behaviour);
    await shop.list(
      ...skus(count).map((sku) => ({ sku, refuseStock: sku === "S1" ? "8560" : null, fba: sku === "S2" })),
    );
    const writes = skus(count).map((sku) => shop.write(sku, 6));
    // Small feeds show the same as large ones, in less time.
    const eager = (connection: typeof shop.connection) => ({
      ...amazon.stockWriter(connection),
      pick: () => writes,
    });
    return { shop, writes, sent: await shop.send(count < 1500 ? eager : amazon.stockWriter, writes) };
  }

  test("1,500 rows go in one feed, which does not undo a later sell-out", async () => {
    const { shop, sent } = await bulk({}, 1500);
    expect(await sent.status()).toBe("pending");
    await shop.setStock(0, "S3");
    const verdicts = await sent.settle(2 * MINUTE_MS);
    expect(verdicts.slice(1, 4)).toMatchObject([
      { code: "8560" },
      { code: "fulfilled-by-amazon" },
      { status: "pending" },
    ]);
    expect(verdicts.filter(({ status }) => status === "confirmed")).toHaveLength(1497);
    expect([await shop.shown("S3"), await shop.shown("S1499"), await shop.count("PATCH")]).toEqual([0, 6, 1]);
  });

  test("urgent rows go first by PATCH, and so does bulk while the feed limit is used up", async () => {
    const shop = await amazonShop();
    const writer = amazon.stockWriter(shop.connection);
    const writes = skus(2500).map((sku) => shop.write(sku, 6));
    const sellOut = shop.write("MUG", 0);
    expect(writer.pick([sellOut, ...writes])).toEqual([sellOut]);
    expect([writes.slice(0, 1499), writes, writes].map((rows) => writer.pick(rows).length)).toEqual([
      4, 2000, 4,
    ]);
  });

  test.each([
    ["cancelled", "deferred", "deferred"],
    ["bad-header", "deferred", "deferred"],
    ["fatal", "confirmed", "unknown"],
  ])("a feed that ends %s leaves its first row %s and its last %s", async (feedOutcome, first, last) => {
    const { sent } = await bulk({ feedOutcome });
    await sent.settle(3 * MINUTE_MS);
    const verdicts = await sent.settle(7 * MINUTE_MS);
    expect([verdicts[0]?.status, verdicts[9]?.status]).toEqual([first, last]);
  });

  testWithSpecs("files and results fit Amazon's JSON schemas (needs SHELFSYNC_SHARED_DIR)", async () => {
    const { shop, sent } = await bulk({ compressed: false });
    await sent.settle(3 * MINUTE_MS);
    const [upload, { host, path, query }] = (await shop.calls(
      shop.account.sellerId + "/amzn1",
    )) as unknown as [RecordedCall, RecordedCall];
    const result = await shop.connection.call({
      method: "GET",
      host,
      path,
      query: query as never,
      headers: {},
      limits: [],
    });
    const faults = (name: string, file: unknown) => {
      const validate = new Ajv({ strict: false }).compile(JSON.parse(specFile(name)));
      return validate(file) ? [] : validate.errors;
    };
    expect(faults("listings-feed-v2", upload.requestBody)).toEqual([]);
    expect(faults("listings-feed-processing-report-v2", JSON.parse(result.text))).toEqual([]);
  });
});

test("a figure that would undo a sale made since the last look is not sent", async () => {
  const shop = await amazonShop();
  await shop.edit({ quantity: 4 });
  const write = (quantity, previousQuantity) =>
    amazon
      .stockWriter(shop.connection)
      .write(
        [{ target: "t", offerId: "MUG", location: "", urgent: true, quantity, previousQuantity }],
        shop.connection.call,
      );
  expect((await write(9, 10)).get("t")).toMatchObject({ status: "deferred", code: "sold-meanwhile" });
  expect(await shop.count("PATCH")).toBe(0);
  expect((await write(3, 10)).get("t")).toMatchObject({ status: "pending" });
});
