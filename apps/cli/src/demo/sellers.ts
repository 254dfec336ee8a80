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
  /** The id of the source that feeds it. */
  readonly source?: "1c" | "feed" | "moysklad";
  /** The demo changes this SKU in the source only once it has sold out, so that a visitor's figure stays. */
  readonly leftToVisitors?: string;
}

/** The buyers leave this one alone, so that what you do to it is all that happens to it. */
export const STILL_SKU = "DEMO-STILL";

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
    source: "feed",
    leftToVisitors: "GLOVES",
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
    source: "1c",
    leftToVisitors: "YOYO",
    products: [
      { sku: "KITE", title: "Box kite", price: 890, onHand: 6 },
      { sku: "BLOCKS", title: "Wooden blocks", price: 1490, onHand: 25 },
      { sku: "YOYO", title: "Yo-yo", price: 250, onHand: 40 },
    ],
  },
  {
    id: "demo-paper",
    name: "Demo paper shop",
    currency: "RUB",
    marketplaces: ["wildberries", "yandex-market"],
    buffer: 0,
    source: "moysklad",
    leftToVisitors: "PENCILS",
    products: [
      { sku: "NOTEBOOK", title: "Notebook, A5", price: 450, onHand: 30 },
      { sku: "PENCILS", title: "Pencils, box of 12", price: 320, onHand: 50 },
    ],
  },
];

export const accountName = (seller: DemoSeller, marketplace: string): string => `${seller.id}-${marketplace}`;
