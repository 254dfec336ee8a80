import { readCatalogFile } from "../read";
import { readCommerceMl } from "./commerceml";

const read = (xml, settings = {}) => readCatalogFile(Buffer.from(xml), { currency: "RUB", ...settings });
const figures = ({ rows }) => rows.map(({ sku, priceMinor, onHand }) => [sku, priceMinor, onHand]);

describe("YML", () => {
  const yml = (offers, head = "", date = "2026-03-01 09:30") =>
    `${head}<yml_catalog date="${date}"><shop><offers>${offers}</offers></shop></yml_catalog>`;

  test("takes the id as the SKU, and stock only from a count or outlets", async () => {
    const file = await read(
      yml(
        `<offer id="HAT-L"><vendorCode>HAT</vendorCode><price>1299.5</price><currencyId>RUR</currencyId><count>3</count></offer>
         <offer id="7"><shop-sku>HAT-M</shop-sku><outlets><outlet instock="2"/><outlet instock="5"/></outlets></offer>
         <offer id="CAP" available="false"><price>1,299</price></offer>
         <offer id="BAG"><price>5</price><currencyId>USD</currencyId><count>-2</count></offer>`,
        '\n<?xml version="1.0"?><!DOCTYPE yml_catalog SYSTEM "shops.dtd">',
      ),
    );
    expect(figures(file)).toEqual([
      ["HAT-L", 129_950, 3],
      ["HAT-M", undefined, 7],
      ["CAP", undefined, undefined],
      ["BAG", undefined, 0],
    ]);
    expect(file.notices.join()).toMatch(/not a clear amount.*available.*seller's currency.*Negative/);
  });

  test("follows the declared encoding", async () => {
    const xml = yml(
      '<offer id="A"><name>\xD7\xE0\xE9</name></offer>',
      '<?xml version="1.0" encoding="windows-1251"?>',
    );
    expect((await read(Buffer.from(xml, "latin1"))).rows[0].title).toBe("Чай");
  });

  test.each([
    ["2026-03-01T09:30+03:00", "2026-03-01T06:30:00.000Z"],
    ["2026-03-01 09:30", undefined],
    ["2026-02-31T09:30:00Z", undefined],
  ])("the date %s is %s", async (date, instant) => {
    expect((await read(yml('<offer id="A"/>', "", date))).generatedAt?.toISOString()).toBe(instant);
  });

  test.each([
    ["cut off", yml('<offer id="A"><count>1</count></offer>').slice(0, -14)],
    [
      "undefined entity",
      yml('<offer id="A"><name>&a;</name></offer>', '<!DOCTYPE yml_catalog [<!ENTITY a "b">]>'),
    ],
    ["nested more than", yml("<a>".repeat(200))],
    ["more than 2000000 characters", yml(" ".repeat(3e6))],
    ["no offers", yml("")],
    ["converts nothing", yml('<offer id="A"><price>5</price><currencyId>EUR</currencyId></offer>')],
    ["web page", "<!DOCTYPE html><html><body/></html>"],
  ])("refuses a file: %s", async (cause, xml) => {
    await expect(read(xml)).rejects.toThrow(cause);
  });
});

describe("CommerceML", () => {
  const type = (id, name, more = "") =>
    `<ТипЦены><Ид>${id}</Ид><Наименование>${name}</Наименование>${more}</ТипЦены>`;
  const price = (id, amount, more = "") =>
    `<Цена><ИдТипаЦены>${id}</ИдТипаЦены><ЦенаЗаЕдиницу>${amount}</ЦенаЗаЕдиницу>${more}</Цена>`;
  const offer = (id, article, more = "") =>
    `<Предложение><Ид>${id}</Ид><Артикул>${article}</Артикул>${more}</Предложение>`;
  const total = (amount) => `<Количество>${amount}</Количество>`;
  const cml = (offers, types = type("r", "Розница")) =>
    `\uFEFF<КоммерческаяИнформация xmlns="urn:1C.ru:commerceml_2"><ПакетПредложений><ТипыЦен>${types}</ТипыЦен>
     <Предложения>${offers.join("")}</Предложения></ПакетПредложений></КоммерческаяИнформация>`;

  test("tells variants apart, and skips their parent and what has no article", async () => {
    const file = await read(
      cml([
        offer("1", "BOOT", total(0)),
        offer("1#a", "BOOT ", `<Наименование>Сапоги (38)</Наименование>${total(2)}`),
        offer("1#b", "", `<ШтрихКод>2000000000015</ШтрихКод>${total(3)}`),
        offer("1#c", "BOOT-XL", total(4)),
        offer("2", "", total(5)),
      ]),
    );
    expect(figures(file).map(([sku, , onHand]) => [sku, onHand])).toEqual([
      ["BOOT/38", 2],
      ["BOOT/2000000000015", 3],
      ["BOOT-XL", 4],
    ]);
    expect(file.notices.join()).toContain("no SKU");
  });

  test.each([
    [
      `${total(3)}<Склад ИдСклада="a" КоличествоНаСкладе="-10"/><Склад ИдСклада="b" КоличествоНаСкладе="13"/>`,
      3,
    ],
    [total("1 234,9"), 1234],
    [total(-4), 0],
    [`<Остатки><Остаток><Склад><Ид>a</Ид>${total(6)}</Склад></Остаток></Остатки>`, 6],
    [total("много"), undefined],
    ["", undefined],
  ])("the stock of %s is %s", async (stock, onHand) => {
    expect((await read(cml([offer("1", "A", stock)]))).rows[0].onHand).toBe(onHand);
  });

  test.each([
    [price("r", "1 234,5", "<Валюта>руб</Валюта>"), 123_450],
    [price("r", "10.000") + price("r", "10"), 1000],
    [price("r", "10") + price("r", "12"), undefined],
    [price("r", "10", "<Коэффициент>0.36</Коэффициент>"), undefined],
    [price("r", "0"), undefined],
  ])("the price of %s is %s", async (prices, priceMinor) => {
    const file = await read(cml([offer("1", "A", `<Цены>${prices}</Цены>`)]));
    expect([file.rows[0].priceMinor, file.notices.length]).toEqual([priceMinor, priceMinor ? 0 : 1]);
  });

  test("G9: takes one of several price types, or one without VAT, only by name", async () => {
    const offers = [offer("1", "A", `<Цены>${price("w", 7)}</Цены>`)];
    const several = cml(offers, type("r", "Розница") + type("w", "Опт"));
    const net = cml(offers, type("w", "Опт", "<Налог><УчтеноВСумме>false</УчтеноВСумме></Налог>"));
    for (const xml of [several, net]) {
      expect(await read(xml)).toMatchObject({
        rows: [{ priceMinor: undefined }],
        notices: [expect.stringContaining("Опт")],
      });
      expect((await read(xml, { columns: { price: "опт" } })).rows[0].priceMinor).toBe(700);
    }
  });

  test("reads the same from a stream that splits every character", async () => {
    const bytes = [...Buffer.from(cml([offer("1", "Ёж", total(2))]))].map((byte) => Buffer.of(byte));
    expect((await Array.fromAsync(readCommerceMl(bytes))).at(-1)).toMatchObject({ article: "Ёж", total: 2 });
  });
});
