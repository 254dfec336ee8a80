import { type Content, toMajor } from "@shelfsync/ports";
import fc from "fast-check";
import { z } from "zod";

import { addressOf } from "./files";
import { orderSchema } from "./order";
import { readOrder } from "./order-reading";
import { renderContent } from "./render";
import { parseRows } from "./reports";
import { skuRefOf, stockOfferId, storeOfferId, storeWithId, toMinor } from "./stores";

const home = storeWithId("A1805IZSGTT6HS")!;
const germany = storeWithId("A1PA6795UKMFR9")!;

test("every offer id leads back to its own SKU and store, whatever the SKU looks like", async () => {
  const skus = fc.array(fc.constantFrom("A", "@", home.id, `@${germany.id}`), { minLength: 1, maxLength: 4 });
  const property = fc.property(skus, (parts) => {
    const sku = parts.join("");
    expect(skuRefOf(storeOfferId(sku, germany))).toEqual({ sku, store: germany });
    expect({ store: home, ...skuRefOf(stockOfferId(sku, home)) }).toEqual({ sku, store: home });
  });
  await fc.assert(property, { seed: 1 });
});

test("an amount survives a JSON number, and a fraction of a cent is no amount", async () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 1e12 }),
    (minor) => toMinor(JSON.stringify(toMajor(minor, "EUR")), "EUR") === minor,
  );
  await fc.assert(property, { seed: 1 });
  expect(["1299", "12.9", "12.900", "12.999", "1,299", ""].map((text) => toMinor(text, "EUR"))).toEqual([
    1299_00,
    12_90,
    12_90,
    undefined,
    undefined,
    undefined,
  ]);
});

test("only https links to Amazon's file hosts are followed, with their signature untouched", () => {
  const host = "tortuga-prod-eu.s3-eu-west-1.amazonaws.com";
  expect(addressOf(`https://${host}/%2Fa?sig=b%2Bc`)).toEqual({ host, path: "/%2Fa?sig=b%2Bc" });
  expect(addressOf("https://selling-partner-definitions-prod-iad.s3.amazonaws.com/a").path).toBe("/a");
  for (const link of [
    `http://${host}/`,
    `https://${host}:8443/`,
    `https://${host}.example.invalid/`,
    `https://${host}@example.invalid/`,
    "a",
  ])
    expect(() => addressOf(link)).toThrow(/file hosts/);
});

describe("a report", () => {
  const layout = { columns: ["sku"], row: z.object({ sku: z.string() }) };
  const read = (text: string) => {
    const { items, unreadable } = parseRows(
      { status: 200, headers: {}, text, bytes: new Uint8Array() },
      layout,
    );
    return { skus: items.map(({ sku }) => sku), odd: unreadable.length };
  };

  test("without the wanted column is an error, not an empty shop", () => {
    expect(() => read("verkoper-sku\nA\n")).toThrow(/column sku/);
  });

  test("may leave empty cells off, but a stump's tail is no row", () => {
    expect(read("name\tsku\tprice\tnote\na\tA\nb\tB\t1\t\t\n\t\t\t\n")).toEqual({ skus: ["A", "B"], odd: 0 });
    expect(read("name\ttext\tsku\tprice\tcount\tnote\na\tone\ntwo\tA\t9.00\n")).toEqual({ skus: [], odd: 2 });
  });

  test("gives every SKU and nothing else, whatever line breaks and quotes its texts hold", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", '"', " ", "\nb", "\r\nc"), maxLength: 4 });
    const property = fc.property(fc.array(fc.tuple(text, text)), (rows) => {
      const lines = rows.map(([name, note], index) => `x${name}\t${note}\tS${index}\t9.00\tActive\r\n`);
      expect(read(`name\tnote\tsku\tprice\tstatus\r\n${lines.join("")}`).skus).toEqual(
        rows.map((_, index) => `S${index}`),
      );
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("an order", () => {
  const item = (quantityOrdered: number, rest = {}) => ({
    orderItemId: "a",
    quantityOrdered,
    product: { sellerSku: "A" },
    ...rest,
  });
  const counts = (quantityFulfilled?: number, quantityUnfulfilled?: number) => ({
    fulfillment: { quantityFulfilled, quantityUnfulfilled },
  });
  const executed = { cancellation: { cancellationExecution: {} } };
  const parcel = (status: string, detailedStatus?: string) => [{ packageStatus: { status, detailedStatus } }];
  const read = (fulfillmentStatus: string, orderItems: object[], packages?: object[]) =>
    readOrder(
      orderSchema.parse({ orderId: "1", fulfillment: { fulfillmentStatus }, orderItems, packages }),
      home,
      new Date(0),
    );

  test.each<[string, string, object[], object[] | undefined, number, number, string?]>([
    [
      "a wish to cancel frees nothing",
      "UNSHIPPED",
      [
        item(1, { cancellation: { cancellationRequest: {} } }),
        item(2, { ...executed, ...counts(0, 0) }),
        item(4),
      ],
      undefined,
      5,
      0,
    ],
    [
      "units still due outlast a cancellation of others",
      "UNSHIPPED",
      [item(3, { ...executed, ...counts(0, 2) })],
      undefined,
      2,
      0,
    ],
    ["a cancellation of untold units frees nothing", "UNSHIPPED", [item(3, executed)], undefined, 3, 0],
    ["nor once the order has shipped", "SHIPPED", [item(3, executed)], undefined, 3, 0, "unclear-units"],
    ["until a count tells", "SHIPPED", [item(3, { ...executed, ...counts(2) })], undefined, 0, 2],
    [
      "units still due stay reserved beside cancelled ones",
      "SHIPPED",
      [item(3, { ...executed, ...counts(0, 2) })],
      undefined,
      2,
      0,
      "unclear-units",
    ],
    ["a blank package ships nothing", "CANCELLED", [item(3, counts(0))], [{}], 3, 0, "unclear-units"],
    [
      "nor a cancelled sibling",
      "SHIPPED",
      [item(1), item(2, { ...executed, ...counts(0) })],
      [{}],
      2,
      1,
      "unclear-units",
    ],
    [
      "a sibling's count explains the package",
      "SHIPPED",
      [item(1, counts(1, 0)), item(2, { ...executed, ...counts(0) })],
      [{}],
      0,
      1,
    ],
    [
      "a package that left does not say which item it held",
      "CANCELLED",
      [item(1), item(2)],
      parcel("SHIPPED"),
      3,
      0,
      "unclear-units",
    ],
    ["a count that lags frees nothing", "SHIPPED", [item(3, counts(1, 2))], undefined, 0, 3],
    ["fewer left if none is due", "SHIPPED", [item(3, counts(2, 0))], undefined, 0, 2],
    ["a part has left", "PARTIALLY_SHIPPED", [item(3, counts(1, 2))], undefined, 2, 1],
    ["a cancelled label never left", "CANCELLED", [item(3)], parcel("CANCELLED", "LABEL_CANCELLED"), 0, 0],
    [
      "a package on its way back had left",
      "CANCELLED",
      [item(3)],
      parcel("CANCELLED", "RETURNING_TO_SELLER"),
      0,
      3,
    ],
    ["a strange package frees nothing", "CANCELLED", [item(3)], parcel("TELEPORTED"), 3, 0, "unknown-state"],
    ["a strange status frees nothing", "constructor", [item(3, executed)], undefined, 3, 0, "unknown-state"],
    ["unfulfillable is for a person", "UNFULFILLABLE", [item(3)], undefined, 3, 0, "unknown-state"],
  ])("%s", (...[, status, items, packages, openQuantity, shippedQuantity, code]) => {
    const { snapshot, unclear } = read(status, items, packages);
    expect(snapshot?.lines).toEqual([{ lineId: "A", offerId: "A", openQuantity, shippedQuantity }]);
    expect(unclear?.code).toBe(code);
    if (openQuantity > 0) expect(snapshot?.status).toBe("active");
  });

  test("frees no unit unless Amazon says that it is cancelled or no longer due", async () => {
    const status = fc.constantFrom(
      "PENDING",
      "UNSHIPPED",
      "PARTIALLY_SHIPPED",
      "SHIPPED",
      "UNFULFILLABLE",
      "NEW",
    );
    const property = fc.property(status, fc.nat(5), fc.nat(5), fc.boolean(), (state, gone, due, told) => {
      const [line] =
        read(state, [item(gone + due, counts(gone, told ? due : undefined))]).snapshot?.lines ?? [];
      expect(line && line.openQuantity + line.shippedQuantity).toBe(gone + due);
    });
    await fc.assert(property, { seed: 1 });
  });
});

test.each<[string, Partial<Content>]>([
  ["partial-dimensions", { lengthMm: 5 }],
  ["too-many-photos", { photos: [..."0123456789"] }],
  ["bad-attribute", { attributes: { Inhoud: ["4 L"] } }],
  ["bad-attribute", { attributes: { purchasable_offer: ["1"] } }],
  ["line-break", { attributes: { color: ["red\nblue"] } }],
])("content that does not fit is a problem: %s", (code, change) => {
  const content: Content = {
    ...{ title: "Pan", description: "", language: null, brand: null, barcode: null, category: null },
    ...{
      lengthMm: null,
      widthMm: null,
      heightMm: null,
      weightGrams: null,
      photos: [],
      attributes: {},
      terms: {},
    },
  };
  expect(renderContent({ ...content, ...change })).toMatchObject({ problem: { code } });
});
