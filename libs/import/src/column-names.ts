export const COLUMNS = [
  "sku",
  "title",
  "price",
  "cost",
  "currency",
  "on_hand",
  "warehouse",
  "barcode",
  "brand",
  "description",
  "weight_grams",
  "length_mm",
  "width_mm",
  "height_mm",
  "tags",
] as const;
export type Column = (typeof COLUMNS)[number];

/** What a column can be read as. A discount goes into the price, and a size into the SKU. */
export type Role = Column | "discount" | "size";
export const ROLES: readonly Role[] = [...COLUMNS, "discount", "size"];

/** The header of each field. An empty one leaves the field out. */
export type ColumnChoices = Readonly<Partial<Record<Column, string>>>;

interface Names {
  /** Two of these in one file are ambiguous. */
  readonly sure: string;
  /** Taken only where no column has a sure name. */
  readonly loose?: string;
}

/** Case, spaces and punctuation do not count, and a money column may end in its currency. */
export const COLUMN_NAMES: Readonly<Record<Role, Names>> = {
  sku: {
    sure: `sku; seller sku; item sku; merchant sku; product sku; variant sku; sku code; offer id; article number; item number; item no;
      item code; product code; vendor code; артикул; артикул товара; артикул продавца; артикул поставщика; ваш sku;
      номенклатура артикул; artikelnummer; artikelnr; art nr; artikelcode; interne referentie; referentiecode`,
    loose:
      "code; article; reference; part number; код; код товара; номенклатура код; арт; referentie; référence; referencia",
  },
  title: {
    sure: `title; product name; product title; item name; название; название товара; наименование; наименование товара;
      titel; artikelbezeichnung; artikelname; productnaam; producttitel; artikelnaam`,
    loose:
      "name; product; номенклатура; номенклатура наименование; товар; naam; omschrijving; artikelomschrijving; bezeichnung",
  },
  price: {
    sure: `price; list price; selling price; sales price; retail price; regular price; standard price; your price; variant price;
      цена; цена продажи; розничная цена; цена розничная; текущая цена; текущая цена со скидкой; новая цена; новая цена со скидкой;
      prijs; verkoopprijs; prijs incl btw; verkoopprijs incl btw`,
    loose: "unit price; розничная; розница; stukprijs; preis; verkaufspreis; prix; precio; prezzo",
  },
  cost: {
    sure: `cost; cost price; unit cost; cost per item; purchase price; себестоимость; закупочная цена; цена закупки; цена закупочная;
      inkoopprijs; inkoopprijs excl btw; kostprijs`,
    loose: "закупочная; закупка; inkoop",
  },
  currency: { sure: "currency; валюта; valuta; munteenheid" },
  on_hand: {
    sure: `on hand; stock; stock level; stock quantity; quantity; qty; quantity on hand; qty on hand; inventory; variant inventory qty;
      остаток; остатки; остаток на складе; конечный остаток; в наличии; количество; кол-во; количество шт; кол-во шт; остаток шт;
      доступное количество товара; voorraad; aantal; voorraadaantal; aantal op voorraad`,
    loose: `available; in stock; доступно; свободный остаток; свободно; свободно для продажи; доступно на складе шт; наличие;
      на моих складах; op voorraad; vrije voorraad; beschikbaar; menge; bestand; quantité; cantidad; quantità`,
  },
  warehouse: {
    sure: "warehouse; warehouse name; склад; название склада; название склада идентификатор склада; magazijn",
  },
  barcode: {
    sure: `barcode; variant barcode; ean; ean13; ean code; gtin; upc; штрихкод; штрихкод серийный номер ean; баркод; баркоды; шк;
      streepjescode`,
  },
  brand: { sure: "brand; brand name; бренд; торговая марка; merk; merknaam" },
  tags: { sure: "tags; product tags; теги" },
  description: {
    sure: "description; product description; item description; описание; описание товара; аннотация; beschrijving; productbeschrijving",
    loose: "omschrijving",
  },
  // Only names that state the unit.
  weight_grams: {
    sure: "weight grams; weight g; variant grams; вес г; вес в упаковке г; gewicht g; gewicht gram",
  },
  length_mm: { sure: "length mm; длина мм; длина упаковки мм; lengte mm" },
  width_mm: { sure: "width mm; ширина мм; ширина упаковки мм; breedte mm" },
  height_mm: { sure: "height mm; высота мм; высота упаковки мм; hoogte mm" },
  // Only names that say per cent.
  discount: {
    sure: "discount %; discount percent; скидка %; % скидки; процент скидки; korting %; kortingspercentage; rabatt %",
  },
  size: {
    sure: "size; размер; размер товара; maat; größe; grösse; taille; talla; taglia",
    loose: "характеристика; характеристика номенклатуры; размер производителя; российский размер; рос размер",
  },
};

/** A question mark counts: "In stock?" holds no quantity. */
export const squash = (name: string): string =>
  name
    .toLowerCase()
    .replaceAll("ё", "е")
    .replaceAll(/[^\p{L}\p{N}\p{Sc}%?]/gu, "");

export const namesIn = (list = ""): string[] => list.split(";").map(squash).filter(Boolean);
