import { createHash } from "node:crypto";

import { amazon } from "@shelfsync/amazon";
import type { Content } from "@shelfsync/ports";

import { toAttributes } from "../../libs/marketplaces/amazon/src/attributes";
import { compileSchema } from "../../libs/marketplaces/amazon/src/schema-check";
import { type Wire } from "./sandbox-harness";
import { testWithSpecs } from "./specs";
import { altering, alteringJson, amazonShop, DE, NL, specFile, UK } from "./support/amazon";
import { MINUTE_MS } from "./support/time";

const BARE: Content = {
  title: "Pan RVS 4L",
  description: "Steel <18/10> & glass.\n\nFor any hob.",
  ...{ language: null, brand: null, barcode: null, category: null },
  ...{ lengthMm: null, widthMm: null, heightMm: null, weightGrams: null },
  ...{ photos: [], attributes: {}, terms: {} },
};
const FULL: Content = {
  ...BARE,
  ...{ brand: "Acme", barcode: "8712345678906", category: "KITCHEN", language: "nl" },
  ...{ lengthMm: 303, widthMm: 201, heightMm: 7, weightGrams: 1250 },
  photos: ["https://example.invalid/1.jpg", "https://example.invalid/2.jpg"],
  attributes: { bullet_point: ["One", "Two"], capacity: ["4 liters"], batteries_required: ["false"] },
};
const PRICE = { priceMinor: 49_95, crossedOutMinor: null, currency: "EUR" };

function write(content: Content, target = "MUG") {
  const rendered = amazon.renderContent(content);
  if ("problem" in rendered) throw new Error(rendered.problem.message);
  return { target, fields: rendered.fields };
}

async function connect(behaviour = {}) {
  const shop = await amazonShop(behaviour);
  return {
    shop,
    push: async (content: Content, target?: string) =>
      (await (await shop.send(amazon.contentWriter, [write(content, target)])).settle())[0],
    read: async (content: Content) =>
      (await amazon.contentReader(shop.connection).read([write(content)])).get("MUG"),
    publish: (sku: string, content = FULL, price = PRICE) =>
      amazon.publisher(shop.connection).publish({ sku, content, price }, shop.connection.call),
  };
}

test("a title and a description reach one store's listing, and a portal edit shows", async () => {
  const { shop, push, read } = await connect({ stores: ["NL", "DE"] });
  expect(await read(BARE)).toEqual({ item_name: "MUG", product_description: "" });
  expect(await push(BARE)).toEqual({ status: "confirmed" });
  expect(await push({ ...BARE, title: "Topf" }, `MUG@${DE}`)).toEqual({ status: "confirmed" });
  expect(await read(BARE)).toEqual({
    item_name: "Pan RVS 4L",
    product_description: "Steel &lt;18/10&gt; &amp; glass.<br><br>For any hob.",
  });
  await shop.edit({ title: "Edited" });
  expect((await read(BARE))?.item_name).toBe("Edited");
});

test("every part reads back as it was rendered, and a dropped photo goes", async () => {
  const { shop, push, read } = await connect();
  await push(FULL);
  expect(await push({ ...FULL, photos: FULL.photos.slice(1) })).toEqual({ status: "confirmed" });
  expect(await read(FULL)).toEqual({
    ...write(FULL).fields,
    photos: undefined,
    language: undefined,
    product_type: undefined,
  });
  const { attributes } = (await shop.offer()).stores.NL;
  expect(attributes).toMatchObject({
    capacity: [{ value: 4, unit: "liters" }],
    item_package_dimensions: [{ length: { value: 30.3, unit: "centimeters" } }],
    main_product_image_locator: [{ media_location: FULL.photos[1] }],
  });
  expect(attributes.other_product_image_locator_1).toBeUndefined();
  expect(await shop.count("GET", "/definitions")).toBe(1);
});

test("a second language leaves the first", async () => {
  const { shop, push } = await connect({ stores: ["BE"], replaceDropsOthers: true });
  await push({ ...BARE, language: "nl" });
  expect((await shop.offer()).stores.BE.attributes.item_name).toMatchObject([
    { language_tag: "nl_BE", value: BARE.title },
    { language_tag: "fr_BE", value: "MUG" },
  ]);
});

test("what the schema forbids is never sent", async () => {
  const { shop, push } = await connect();
  const cases: [Partial<Content>, RegExp][] = [
    [{ title: "é".repeat(101) }, /item_name.* 200 bytes/],
    [{ attributes: { bullet_point: [..."abcdef"] } }, /bullet_point.* 5 values/],
    [{ attributes: { capacity: ["4 L"] } }, /liters/],
    [{ attributes: { wattage: ["5"] } }, /wattage/],
    [{ category: "NO/SUCH" }, /no product type/],
  ];
  for (const [change, message] of cases)
    expect(await push({ ...BARE, ...change })).toMatchObject({
      status: "rejected",
      message: expect.stringMatching(message),
    });
  expect(await shop.count("PATCH")).toBe(0);
});

test("a schema is fetched again after Amazon's refusal, and before an old one refuses", async () => {
  const { shop, push } = await connect();
  await push(BARE);
  await shop.configure({ behaviour: { titleMaxBytes: 5 } });
  expect([await push(BARE), await push(BARE)]).toMatchObject([{ code: "4000001" }, { code: "schema" }]);
  await shop.configure({ behaviour: { titleMaxBytes: 200 } });
  shop.pass(11 * MINUTE_MS);
  expect(await push(BARE)).toEqual({ status: "confirmed" });
});

test("publishing creates one empty listing, and is pending until that appears", async () => {
  const { shop, publish } = await connect();
  await shop.configure({ applyDelayMs: MINUTE_MS });
  const offer = { offerId: "PAN", sellerSku: "PAN", priceTarget: `PAN@${NL}` };
  expect([await publish("PAN"), await publish("PAN")]).toEqual(["pending", "pending"]);
  shop.pass(MINUTE_MS);
  expect(await publish("PAN")).toEqual(offer);
  expect(await shop.offer("PAN")).toMatchObject({ quantity: 0, priceMinor: 49_95, title: FULL.title });
  expect(await shop.count("PUT")).toBe(1);
  await publish("LID", { ...BARE, terms: { asin: "B000000001", handlingDays: "2" } });
  expect(await shop.count("PUT")).toBe(2);
});

test("publishing never overwrites a listing in any store, and says what is missing", async () => {
  const { shop, publish } = await connect({ stores: ["NL", "DE"] });
  await shop.list({ sku: "TOPF", stores: ["DE"], quantity: 4 });
  expect([await publish("MUG"), await publish("TOPF")]).toMatchObject([
    { priceTarget: `MUG@${NL}` },
    { priceTarget: null },
  ]);
  await expect(publish("PAN", { ...FULL, brand: null })).rejects.toThrow(/brand/);
  await expect(publish("PAN", BARE)).rejects.toMatchObject({ kind: "refused", code: "no-category" });
  await expect(publish("PAN", FULL, { ...PRICE, currency: "SEK" })).rejects.toMatchObject({
    code: "wrong-currency",
  });
  expect(await shop.count("PUT")).toBe(0);
});

test("a new offer names the seller's shipping template, which is never picked from several", async () => {
  const { shop, publish } = await connect({ shippingTemplates: { "id-1": "Letter", "id-2": "Pallet" } });
  await expect(publish("PAN")).rejects.toMatchObject({
    code: "no-shipping-template",
    message: expect.stringContaining("Letter, Pallet"),
  });
  await expect(publish("PAN", { ...FULL, terms: { shippingTemplate: "Drone" } })).rejects.toMatchObject({
    code: "schema",
  });
  for (const shippingTemplate of ["Pallet", "id-2"]) {
    await publish(shippingTemplate, { ...FULL, terms: { shippingTemplate } });
    expect((await shop.offer(shippingTemplate)).stores.NL.attributes.merchant_shipping_group).toMatchObject([
      { value: "id-2" },
    ]);
  }
});

testWithSpecs(
  "an offer by ASIN and its next price fit the real UK schema (needs SHELFSYNC_SHARED_DIR)",
  async () => {
    const shop = await amazonShop({ stores: ["UK"] });
    const text = specFile("product-type-PRODUCT-uk-2025");
    const connection = altering(
      alteringJson(shop.connection, /definitions/, ({ schema }) => {
        schema.checksum = createHash("md5").update(text).digest("base64");
      }),
      /tortuga/,
      () => text,
    );
    const content = { ...BARE, barcode: FULL.barcode, terms: { asin: "B000000001", handlingDays: "0" } };
    const price = { ...PRICE, currency: "GBP" };
    expect(await amazon.publisher(connection).publish({ sku: "LID", content, price }, connection.call)).toBe(
      "pending",
    );
    await shop.send(amazon.priceWriter, [{ ...price, target: `LID@${UK}`, previousMinor: null }]);
    const [put, patch] = (await shop.calls("/LID")).flatMap(({ requestBody }) => requestBody ?? []) as Wire[];
    expect(
      compileSchema(text).check({ ...put.attributes, purchasable_offer: patch.patches[0].value }),
    ).toBeUndefined();
  },
);

testWithSpecs("our attributes fit a real schema of Amazon's (needs SHELFSYNC_SHARED_DIR)", () => {
  const { properties, $defs, $schema } = JSON.parse(specFile("product-type-PRODUCT-us-2023"));
  const schema = compileSchema(JSON.stringify({ $schema, $defs, properties, additionalProperties: false }));
  const store = { id: "ATVPDKIKX0DER", currency: "USD", locale: "en_US" };
  const check = (change: Partial<Content>) =>
    schema.check(
      toAttributes(
        write({ ...FULL, attributes: { batteries_required: ["false"] }, ...change }).fields,
        store,
        schema.shapeOf,
      ),
    );
  expect(check({})).toBeUndefined();
  expect(check({ description: "é".repeat(5001) })).toMatch(/10000 bytes/);
});
