import { bol } from "@shelfsync/bol";
import type { Content, Offer } from "@shelfsync/ports";

import { type BolShop, bolShop, content, fieldsOf, OVEN_EAN } from "./support/bol";
import { DAY_MS, MINUTE_MS } from "./support/time";

const PHOTOS = ["https://photos.example/front.jpg", "https://photos.example/side.jpg"];
const FULL: Partial<Content> = {
  description: "Bakt <b>snel</b> & stil.\nEcht.\n\nTweede alinea.",
  brand: "Acme",
  barcode: OVEN_EAN,
  category: "30005965",
  lengthMm: 300,
  weightGrams: 4500,
  photos: PHOTOS,
  attributes: { Capacity: ["4,5 l"], Material: ["RVS 4L", "Glas"], "Cord Length": ["1.2 m"] },
};

async function upload(shop: BolShop, parts: Partial<Content>) {
  const write = { target: shop.offerId("OVEN"), fields: fieldsOf(parts) };
  const verdicts = await bol.contentWriter(shop.connection).write([write], shop.connection.call);
  const verdict = verdicts.get(write.target);
  return {
    verdict,
    fields: write.fields,
    read: async () => (await bol.contentReader(shop.connection).read([write])).get(write.target),
    /** With a new writer, as another process would have. */
    async settle(afterMs = MINUTE_MS) {
      if (verdict?.status !== "pending") throw new Error(`No ticket in ${JSON.stringify(verdict)}`);
      shop.pass(afterMs);
      return (await bol.contentWriter(shop.connection).tickets!.settle(verdict.ticket, [write])).get(
        write.target,
      );
    },
  };
}

describe("content", () => {
  test("is pending until the report is complete, and then reads back as it was rendered", async () => {
    const shop = await bolShop();
    const { fields, settle, read } = await upload(shop, FULL);
    expect(await read()).toMatchObject({ title: "", brand: "", "attribute:Capacity": "" });
    expect([await settle(0), await settle(10_000), await settle()]).toEqual([
      undefined,
      undefined,
      { status: "confirmed" },
    ]);
    expect(await read()).toEqual({ ...fields, photos: undefined });
    expect(await shop.offer("OVEN")).toMatchObject({
      title: "Oven RVS 4L",
      description: "<p>Bakt &lt;b&gt;snel&lt;/b&gt; &amp; stil.<br>Echt.</p><p>Tweede alinea.</p>",
      photos: PHOTOS,
    });
    await shop.edit("OVEN", { title: "Fornuis" });
    expect(await read()).toMatchObject({ title: "Fornuis" });
  });

  test("needs no barcode, and French leaves the Dutch alone", async () => {
    const shop = await bolShop();
    await (await upload(shop, { description: "Bakt." })).settle();
    const french = await upload(shop, { title: "Four", language: "fr-BE" });
    expect(await french.settle()).toEqual({ status: "confirmed" });
    expect(await french.read()).toEqual({ title: "Four" });
    expect(await shop.offer("OVEN")).toMatchObject({ title: "Oven RVS 4L", description: "<p>Bakt.</p>" });
  });

  test("for another barcode than the offer's is not sent", async () => {
    const shop = await bolShop();
    const { verdict, read } = await upload(shop, { barcode: "8710000000024" });
    expect(verdict).toMatchObject({ status: "rejected", code: "ean-mismatch" });
    expect(await shop.sent("POST")).toEqual([]);
    expect(await read()).toMatchObject({ barcode: OVEN_EAN });
  });

  test.each([
    [{ Name: "REJECTED_BY_BRAND_AUTHORITY" }, { status: "rejected", code: "REJECTED_BY_BRAND_AUTHORITY" }],
    [{ [PHOTOS[1]!]: "SCORED_OTHER_IMAGE_WON" }, { status: "rejected", code: "SCORED_OTHER_IMAGE_WON" }],
    [{ [PHOTOS[0]!]: "IMAGE_RATE_LIMITED" }, { status: "deferred", code: "IMAGE_RATE_LIMITED" }],
    [
      { Name: "TIMED_OUT", Brand: "REJECTED" },
      { status: "rejected", code: "REJECTED" },
    ],
    [{ Brand: "IDENTICAL_VALUE_AS_BEFORE" }, { status: "confirmed" }],
  ])("declined as %j is %j", async (declines, verdict) => {
    const shop = await bolShop();
    await shop.edit("OVEN", { declines });
    expect(await (await upload(shop, FULL)).settle()).toMatchObject(verdict);
  });

  test.each([
    [{ processFate: "FAILURE" }, { status: "rejected", code: "FAILURE" }],
    [{ processFate: "TIMEOUT" }, { status: "unknown", code: "TIMEOUT" }],
    [{ unknownAttributes: ["Material"] }, { status: "rejected", message: "bol ignored Material" }],
  ])("with %j is %j", async (behaviour, verdict) => {
    expect(await (await upload(await bolShop(behaviour), FULL)).settle()).toMatchObject(verdict);
  });

  test("is not confirmed by a report, or a catalogue, with a part that cannot be read", async () => {
    const shop = await bolShop();
    const { settle, read } = await upload(shop, { brand: "Acme" });
    shop.tamper(/upload-report/, (body) => body.attributes.push({ id: "Colour" }));
    expect(await settle()).toMatchObject({ status: "unknown", code: "unreadable-report" });
    await shop.fault("status", { path: "upload-report", status: 404 });
    shop.tamper(/catalog-products/, (body) => delete body.attributes.at(-1).id);
    expect(await read()).toEqual({ brand: "Acme" });
    expect(await settle()).toBeUndefined();
  });

  test("is followed by a ticket that is a number, too", async () => {
    const shop = await bolShop();
    const { verdict, fields } = await upload(shop, {});
    const ticket = String(Number(verdict?.status === "pending" && verdict.ticket.slice(-12)));
    shop.pass(MINUTE_MS);
    const write = { target: shop.offerId("OVEN"), fields };
    const verdicts = await bol.contentWriter(shop.connection).tickets!.settle(ticket, [write]);
    expect([...verdicts.values()]).toEqual([{ status: "confirmed" }]);
  });

  test("without a report is confirmed only by what can be read back", async () => {
    const shop = await bolShop({ entityIdIsUploadId: false });
    const text = await upload(shop, {});
    const photos = await upload(shop, { photos: PHOTOS });
    expect(await text.settle(10_000)).toBeUndefined();
    expect(await text.settle()).toEqual({ status: "confirmed", code: "read-back" });
    expect(await photos.settle()).toBeUndefined();
    expect(await photos.settle(2 * DAY_MS)).toMatchObject({ status: "unknown", code: "404" });
  });
});

describe("publishing", () => {
  const terms = { economicOperatorId: "0c6573a2-a80c-48b7-a03e-d5929f1173ff", deliveryDays: "1-2" };
  const publish = (shop: BolShop, parts: Partial<Content> = {}, sku = "KETTLE") =>
    bol.publisher(shop.connection).publish(
      {
        sku,
        content: content({ title: "Waterkoker", barcode: "036000291452", terms, ...parts }),
        price: { priceMinor: 29_95, crossedOutMinor: null, currency: "EUR" },
      },
      shop.connection.call,
    );

  test("creates an offer with nothing on sale, which sells once it gets stock", async () => {
    const shop = await bolShop();
    const { offerId, ...rest } = (await publish(shop, { terms: { ...terms, countries: "BE" } })) as Offer;
    expect(rest).toEqual({ sellerSku: "KETTLE", priceTarget: offerId });
    expect(await shop.offer("KETTLE")).toMatchObject({
      quantity: 0,
      priceMinor: 29_95,
      title: "Waterkoker",
      countries: ["BE"],
      ids: { offerId, barcode: "0036000291452" },
    });
    await shop.setStock(offerId, 3);
    expect(await shop.shown("KETTLE")).toBe(3);
  });

  test("again after an unknown outcome finds the offer, even if the list shows it late", async () => {
    const shop = await bolShop();
    await shop.fault("garbage", { method: "POST", path: "/offers", count: 1 });
    await expect(publish(shop)).rejects.toMatchObject({ kind: "unknown" });
    const offer = await publish(shop);
    expect(await shop.sent("POST")).toHaveLength(1);
    await shop.fault("omit-item", { method: "GET", sku: "KETTLE", count: 2 });
    expect(await publish(shop)).toEqual(offer);
  });

  test("is pending if bol's reply has no id", async () => {
    const shop = await bolShop();
    await shop.fault("status", { method: "POST", path: "/offers", status: 201, body: {} });
    expect(await publish(shop)).toBe("pending");
  });

  test("takes over no other SKU's offer, but a used one can stand beside a new one", async () => {
    const shop = await bolShop();
    await expect(publish(shop, { barcode: OVEN_EAN })).rejects.toMatchObject({
      kind: "refused",
      code: "ean-taken",
    });
    await expect(publish(shop, {}, "OVEN")).rejects.toMatchObject({ kind: "refused", code: "ean-mismatch" });
    const used = { ...terms, condition: "GOOD", schedule: "MY_DELIVERY_PROMISE" };
    expect(await publish(shop, { barcode: OVEN_EAN, terms: used })).toMatchObject({ sellerSku: "KETTLE" });
  });

  test("says what a person must supply", async () => {
    const shop = await bolShop();
    for (const [parts, words] of [
      [{ barcode: null }, "EAN"],
      [{ terms: { deliveryDays: "1-2" } }, "economicOperatorId"],
      [{ terms: { ...terms, deliveryDays: "3-1" } }, "deliveryDays"],
      [{ terms: { ...terms, orderBy: "noon" } }, "orderBy"],
      [{ terms: { ...terms, countries: "NL,DE" } }, "countries"],
      [{ terms: { ...terms, condition: "BROKEN" } }, "condition"],
    ] as const) {
      const refusal = { kind: "refused", message: expect.stringContaining(words) };
      await expect(publish(shop, parts)).rejects.toMatchObject(refusal);
    }
    expect(await shop.sent("POST")).toEqual([]);
  });
});
