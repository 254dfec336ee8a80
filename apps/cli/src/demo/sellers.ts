/** `speed` hurries the marketplaces whose own delays would leave a visitor waiting for minutes. */
export const DEMO_MARKETPLACES = {
  ozon: { currency: "RUB", speed: 1, takesOrders: true },
  wildberries: { currency: "RUB", speed: 1, takesOrders: true },
  "yandex-market": { currency: "RUB", speed: 5, takesOrders: true },
  bol: { currency: "EUR", speed: 5, takesOrders: true },
  amazon: { currency: "EUR", speed: 60, takesOrders: true },
  marktplaats: { currency: "EUR", speed: 1, takesOrders: false },
} as const;

export type DemoMarketplace = keyof typeof DEMO_MARKETPLACES;

export const ROUBLES_PER_EURO = 100;

export interface DemoProduct {
  readonly sku: string;
  readonly title: string;
  /** In whole units of the seller's currency. */
  readonly price: number;
  readonly onHand?: number;
  /** Units by SKU, for a bundle. */
  readonly parts?: Readonly<Record<string, number>>;
}

export interface DemoSeller {
  readonly id: string;
  readonly name: string;
  readonly currency: string;
  readonly marketplaces: readonly DemoMarketplace[];
  readonly buffer: number;
  /** Shows even its last unit on every marketplace, so that any figure can be followed there. */
  readonly mirrors?: true;
  readonly products: readonly DemoProduct[];
}

/** The buyers leave this one alone, so that what you do to it is all that happens to it. */
export const STILL_SKU = "DEMO-STILL";

export const DEMO_SELLERS: readonly DemoSeller[] = [
  {
    id: "demo",
    mirrors: true,
    name: "Demo kitchen shop",
    currency: "RUB",
    marketplaces: ["ozon", "wildberries", "yandex-market", "bol", "amazon", "marktplaats"],
    buffer: 0,
    products: [
      { sku: STILL_SKU, title: "Copper still", price: 12_990, onHand: 25 },
      { sku: "KETTLE", title: "Steel kettle, 1.7 l", price: 2490, onHand: 30 },
      { sku: "MUG", title: "Enamel mug", price: 390, onHand: 80 },
      { sku: "TEAPOT", title: "Glass teapot", price: 1290, onHand: 12 },
      { sku: "TEA-SET", title: "Teapot with two mugs", price: 1890, parts: { TEAPOT: 1, MUG: 2 } },
    ],
  },
  {
    id: "demo-garden",
    name: "Demo garden shop",
    currency: "EUR",
    marketplaces: ["bol", "amazon"],
    buffer: 2,
    products: [
      { sku: "SPADE", title: "Spade", price: 16, onHand: 20 },
      { sku: "HOSE-20M", title: "Hose, 20 m", price: 22, onHand: 15 },
      { sku: "GLOVES", title: "Gardening gloves", price: 3, onHand: 60 },
    ],
  },
  {
    id: "demo-toys",
    name: "Demo toy shop",
    currency: "RUB",
    marketplaces: ["ozon", "wildberries"],
    buffer: 0,
    products: [
      { sku: "KITE", title: "Box kite", price: 890, onHand: 6 },
      { sku: "BLOCKS", title: "Wooden blocks", price: 1490, onHand: 25 },
      { sku: "YOYO", title: "Yo-yo", price: 250, onHand: 40 },
    ],
  },
];

export const accountName = (seller: DemoSeller, marketplace: string): string => `${seller.id}-${marketplace}`;
