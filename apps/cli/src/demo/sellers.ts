import type { DemoCatalog } from "@shelfsync/catalog";
import { MARKETPLACE_NAMES } from "@shelfsync/registry";

/** A `speed` above 1 shortens a marketplace's own delays, which would leave a visitor waiting for minutes. */
const DEFAULT_SIMULATION = { currency: "EUR", speed: 1 };
type Simulation = typeof DEFAULT_SIMULATION;

/** Only the marketplaces that differ from the default. */
const SIMULATIONS: Readonly<Record<string, Partial<Simulation>>> = {
  ozon: { currency: "RUB" },
  wildberries: { currency: "RUB" },
  "yandex-market": { currency: "RUB", speed: 5 },
  bol: { speed: 5 },
  amazon: { speed: 60 },
};

export const simulationOf = (marketplace: string): Simulation => ({
  ...DEFAULT_SIMULATION,
  ...SIMULATIONS[marketplace],
});

export const ROUBLES_PER_EURO = 100;

export interface DemoSeller extends DemoCatalog {
  readonly marketplaces: readonly string[];
  readonly buffer: number;
  readonly followsRuleSet?: true;
  /** The id of the source that feeds it. */
  readonly source?: "1c" | "feed" | "moysklad";
  /** The demo changes this SKU in the source only once it has sold out, so that a visitor's figure stays. */
  readonly leftToVisitors?: string;
}

/** The buyers leave this one alone, so that what you do to it is all that happens to it. */
export const STILL_SKU = "DEMO-STILL";

export const RULE_SET = {
  name: "high-street",
  rules: { everyAccount: { tags: { gift: { markupPercent: 10 } } } },
};

export const DEMO_SELLERS: readonly DemoSeller[] = [
  {
    id: "demo",
    mirrors: true,
    name: "Demo kitchen shop",
    currency: "RUB",
    marketplaces: MARKETPLACE_NAMES,
    buffer: 0,
    products: [
      { sku: STILL_SKU, title: "Copper still", price: 12_990, onHand: 25 },
      { sku: "KETTLE", title: "Steel kettle, 1.7 l", price: 2490, onHand: 30, brand: "Hearth" },
      { sku: "MUG", title: "Enamel mug", price: 390, onHand: 80, brand: "Hearth" },
      { sku: "TEAPOT", title: "Glass teapot", price: 1290, onHand: 12, tags: ["fragile"] },
      {
        sku: "TEA-SET",
        title: "Teapot with two mugs",
        price: 1890,
        parts: { TEAPOT: 1, MUG: 2 },
        tags: ["fragile", "gift"],
      },
    ],
  },
  {
    id: "demo-garden",
    name: "Demo garden shop",
    currency: "EUR",
    marketplaces: ["bol", "amazon"],
    buffer: 2,
    source: "feed",
    leftToVisitors: "GLOVES",
    products: [
      { sku: "SPADE", title: "Spade", price: 16, onHand: 20, brand: "Loam" },
      { sku: "HOSE-20M", title: "Hose, 20 m", price: 22, onHand: 15, tags: ["summer"] },
      { sku: "GLOVES", title: "Gardening gloves", price: 3, onHand: 60 },
    ],
  },
  {
    id: "demo-toys",
    name: "Demo toy shop",
    currency: "RUB",
    marketplaces: ["ozon", "wildberries"],
    buffer: 0,
    followsRuleSet: true,
    source: "1c",
    leftToVisitors: "YOYO",
    products: [
      { sku: "KITE", title: "Box kite", price: 890, cost: 520, onHand: 6, tags: ["gift", "summer"] },
      {
        sku: "BLOCKS",
        title: "Wooden blocks",
        price: 1490,
        cost: 900,
        onHand: 25,
        brand: "Birch",
        tags: ["gift"],
      },
      { sku: "YOYO", title: "Yo-yo", price: 250, cost: 110, onHand: 40, brand: "Birch" },
    ],
  },
  {
    id: "demo-paper",
    name: "Demo paper shop",
    currency: "RUB",
    marketplaces: ["wildberries", "yandex-market"],
    buffer: 0,
    followsRuleSet: true,
    source: "moysklad",
    leftToVisitors: "PENCILS",
    products: [
      {
        sku: "NOTEBOOK",
        title: "Notebook, A5",
        price: 450,
        cost: 240,
        onHand: 30,
        brand: "Quire",
        tags: ["gift"],
      },
      { sku: "PENCILS", title: "Pencils, box of 12", price: 320, cost: 170, onHand: 50, brand: "Quire" },
    ],
  },
];

export const accountName = (seller: DemoSeller, marketplace: string): string => `${seller.id}-${marketplace}`;
