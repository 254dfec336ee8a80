// Exports and templates whose columns the common names would miss or misread. The first that fits a header is taken.
// Names are parted by semicolons, and compared as in column-names.ts.
import type { Role } from "./column-names";

export interface KnownExport {
  /** Completes "Read as …". */
  readonly name: string;
  /** The header has one name from each list. */
  readonly signs: readonly string[];
  /**
   * Of those that a row has filled, the first counts. An empty list leaves the field out.
   * Fields that are not listed, or not found, go by the common names.
   */
  readonly columns: Readonly<Partial<Record<Role, string>>>;
  /** What it writes in place of a blank. */
  readonly placeholders?: Readonly<Partial<Record<Role, RegExp>>>;
  /** With `apostrophe` any code or figure may begin with one. With `none` even a quotation mark is plain text. */
  readonly escaping?: "apostrophe" | "none";
  readonly skips?: readonly Skip[];
  /** It lists products that were given no SKU. Elsewhere, such a row is a fault. */
  readonly allowsBlankSku?: true;
  readonly note?: string;
}

export interface Skip {
  readonly column: string;
  readonly when: RegExp;
  readonly drop: "row" | "stock";
  /** Completes "Skipped …". */
  readonly what: string;
}

const ZERO = /^0+(?:[.,]0+)?$/;
const OZON_BARCODE = /^OZN\d+$/;
const SHOPIFY_HANDLE = "handle; url handle";

export const KNOWN_EXPORTS: readonly KnownExport[] = [
  {
    name: "Ozon's list of products",
    signs: [
      "артикул",
      "ozon product id; fbo ozon sku id; fbs ozon sku id; доступно к продаже по схеме fbs шт",
    ],
    columns: {
      sku: "артикул",
      price: "текущая цена с учетом скидки",
      on_hand: "доступно к продаже по схеме fbs шт; доступно к продаже по схеме realfbs шт",
    },
    placeholders: { barcode: OZON_BARCODE },
    escaping: "apostrophe",
    note: "Stock in Ozon's own warehouses is not read.",
  },
  {
    name: "Ozon's price template",
    signs: [
      "артикул",
      "новая цена со скидкой; текущая цена со скидкой",
      "sku; ozon sku id; ozon id; новая цена со скидкой",
    ],
    columns: {
      sku: "артикул",
      price: "новая цена со скидкой; текущая цена со скидкой",
      on_hand: "на моих складах",
    },
    escaping: "apostrophe",
    placeholders: { barcode: OZON_BARCODE },
  },
  {
    name: "Ozon's stock template",
    signs: ["артикул", "название склада идентификатор склада"],
    columns: { sku: "артикул", on_hand: "доступно на складе шт; количество" },
    escaping: "apostrophe",
  },
  {
    name: "Ozon's product template",
    signs: ["артикул", "ozon id; ссылка на главное фото"],
    columns: { sku: "артикул" },
    escaping: "apostrophe",
    placeholders: { barcode: OZON_BARCODE },
  },
  {
    name: "Wildberries' price template",
    signs: [
      "артикул wb; номенклатура код 1с; код номенклатуры",
      "текущая скидка; новая скидка; текущая скидка %; новая скидка %",
    ],
    columns: {
      price: "новая цена; текущая цена",
      discount: "новая скидка; новая скидка %; текущая скидка; текущая скидка %",
      on_hand: "остатки продавца",
    },
    note: "Stock in Wildberries' own warehouses is not read.",
  },
  {
    name: "Wildberries' list of cards",
    signs: ["артикул продавца; артикул поставщика", "артикул wb"],
    columns: { sku: "артикул продавца; артикул поставщика" },
  },
  {
    name: "Yandex Market's template",
    signs: ["ваш sku"],
    columns: { sku: "ваш sku", price: "цена; ваша цена; базовая цена" },
  },
  {
    name: "Amazon's listings report",
    signs: [
      "seller sku; händler sku; sku vendeur; sku venditore; sku del vendedor; verkoper sku; sku",
      "listing id; angebotsnummer; asin; asin1",
    ],
    columns: {
      sku: "seller sku; händler sku; sku vendeur; sku venditore; sku del vendedor; verkoper sku; sku",
    },
    escaping: "none",
  },
  {
    name: "bol's list of offers",
    signs: ["offer id", "ean", "bundle prices price; stock amount; fulfilment type"],
    columns: { sku: "reference code", price: "bundle prices price", on_hand: "stock amount" },
    skips: [{ column: "fulfilment type", when: /^FBB$/, drop: "stock", what: "stock that bol holds" }],
  },
  {
    name: "Shopify's list of products",
    signs: [SHOPIFY_HANDLE, "variant sku; inventory quantity; compare-at price; product image url"],
    columns: {
      on_hand: "variant inventory qty; inventory quantity",
      weight_grams: "variant grams; weight value grams",
    },
    escaping: "apostrophe",
    allowsBlankSku: true,
  },
  {
    name: "Shopify's inventory",
    signs: [SHOPIFY_HANDLE, "sku", "location"],
    columns: { on_hand: "on hand new; on hand current; on hand", warehouse: "location" },
    escaping: "apostrophe",
    allowsBlankSku: true,
  },
  {
    name: "WooCommerce's list of products",
    signs: [
      "type; тип; typ; tipo",
      "in stock?; в наличии?; op voorraad?; vorrätig?; en stock?; en inventario?; in magazzino?",
    ],
    columns: {
      sku: "sku; артикул; artikelnummer; ugs",
      title: "name; имя; naam; nom; nombre; nome",
      price:
        "regular price; базовая цена; reguliere prijs; regulärer preis; tarif régulier; precio normal; prezzo di listino",
      on_hand: "stock; запасы; voorraad; bestand; lager; inventario; magazzino",
      barcode: "gtin upc ean or isbn; gtin upc ean или isbn; gtin upc ean of isbn; gtin upc ean oder isbn",
    },
    skips: [
      {
        column: "type; тип; typ; tipo",
        when: /^(?:variable|grouped)\b/,
        drop: "row",
        what: "parents of other products",
      },
    ],
    allowsBlankSku: true,
    note: "The price is the regular one, since a sale price ends.",
  },
  {
    name: "MoySklad's list of products",
    signs: ["цена: цена продажи; код товара модификации"],
    columns: {
      sku: "артикул; код",
      price: "цена: цена продажи",
      currency: "валюта (цена продажи)",
      barcode: "штрихкод ean13; штрихкод ean8; штрихкод upc; штрихкод gtin",
    },
    placeholders: { price: ZERO, cost: ZERO },
    skips: [{ column: "тип", when: /^Услуга$/, drop: "row", what: "services" }],
    allowsBlankSku: true,
    note: "A product with no article goes by its code.",
  },
];
