// What sellers and buyers do. A pure function of the seed; the run stops taking from it once the faults are over.
import type { Product, Role } from "../checker/evidence.ts";
import { type Cast, type Seller, USUAL_PRICE_MINOR } from "./cast.ts";
import { planPriceSlips, type PriceSlip } from "./price-slips.ts";
import { Random } from "./random.ts";
import { planRenames, type Rename } from "./renames.ts";

export type Deed =
  | Rename
  | {
      readonly kind: "count";
      readonly figures: Readonly<Record<string, number>>;
      readonly via: "api" | "sql" | "erp";
    }
  | { readonly kind: "receive" | "reprice"; readonly sku: string; readonly value: number }
  | PriceSlip
  /** Counts a shelf that buyers draw on, and hands in the count before it, with its time. */
  | { readonly kind: "stocktake"; readonly sku: string; readonly via: "api" | "sql" }
  | { readonly kind: "retitle"; readonly sku: string; readonly title: string }
  | {
      readonly kind: "buy" | "edit-in-portal";
      readonly account: string;
      readonly sku: string;
      readonly units: number;
    }
  /** `choice` picks among the seller's open orders. */
  | { readonly kind: "ship" | "cancel"; readonly choice: number }
  | { readonly kind: "trespass"; readonly tenant: string };

export interface Task {
  readonly atMs: number;
  readonly seller: Seller;
  readonly deed: Deed;
}

const LONGEST_MS = 180_000;
const WAVE_MS = 4000;

const withRole = ({ products }: Seller, ...roles: Role[]): Product[] =>
  products.filter(({ role }) => roles.includes(role));

export function planWork(seed: number, cast: Cast): Task[] {
  const random = new Random(`work ${seed}`);
  const every = (meanMs: number, seller: Seller, deed: (turn: number) => Deed): Task[] =>
    Array.from({ length: Math.floor(LONGEST_MS / meanMs) }, (_, turn) => ({
      atMs: turn * meanMs + random.between(0, meanMs - 1),
      seller,
      deed: deed(turn),
    }));

  const trade = (seller: Seller): Task[] => {
    const skuOf = (...roles: Role[]): string => random.pick(withRole(seller, ...roles)).sku;
    const shops = seller.accounts.filter(({ marketplace }) => marketplace !== "marktplaats");
    return [
      ...every(1000, seller, (turn) => ({
        kind: "count",
        figures: { [skuOf("counted", "dry-run", "refused")]: figure(random, turn) },
        via: random.pick(["api", "sql"] as const),
      })),
      ...every(1100, seller, () => ({
        kind: "buy",
        account: random.pick(shops).name,
        sku: skuOf("traded"),
        units: random.between(1, 2),
      })),
      ...every(1700, seller, () => ({
        kind: random.pick(["ship", "cancel"] as const),
        choice: random.between(0, 999),
      })),
      ...every(2000, seller, () => ({ kind: "receive", sku: skuOf("traded"), value: random.between(1, 4) })),
      ...every(2000, seller, () => ({
        kind: "reprice",
        sku: skuOf("traded", "counted", "dry-run"),
        value: listPrice(random),
      })),
      ...every(5000, seller, (turn) => ({
        kind: "retitle",
        sku: skuOf("traded", "counted"),
        title: `Enamel mug, series ${turn + 1}`,
      })),
    ];
  };

  const edits = cast.troubled.flatMap((seller) =>
    withRole(seller, "edited").flatMap(({ sku }) =>
      seller.accounts.map(({ name }): Task => ({
        atMs: random.between(0, 8000),
        seller,
        deed: { kind: "edit-in-portal", account: name, sku, units: 0 },
      })),
    ),
  );
  return [
    ...[...cast.troubled, cast.bystander].flatMap(trade),
    ...edits,
    ...planRenames(seed, cast.troubled, LONGEST_MS),
    ...every(3000, cast.bystander, () => ({ kind: "trespass", tenant: random.pick(cast.troubled).tenant })),
    ...waves(cast.backlogged),
    ...planPriceSlips(seed, cast.troubled, LONGEST_MS),
    ...[...cast.troubled, cast.bystander].flatMap((seller) =>
      every(3000, seller, () => ({
        kind: "stocktake",
        sku: random.pick(withRole(seller, "traded")).sku,
        via: random.pick(["api", "sql"] as const),
      })),
    ),
  ].sort((a, b) => a.atMs - b.atMs);
}

/** Figures above zero never repeat, so that each write says which one it carries. */
const figure = (random: Random, turn: number): number => (random.percent(25) ? 0 : 100 + ((turn * 37) % 800));

/** One in four is under the floor or a wild step. */
function listPrice(random: Random): number {
  const sound = USUAL_PRICE_MINOR + random.between(-150, 150) * 100;
  return random.percent(75) ? sound : random.pick([1600_00, 3300_00]);
}

/** Half of the products come back into stock, and while those queue the other half sell out (G6, G7). */
function waves(seller: Seller): Task[] {
  const half = (which: number, units: number): Deed => ({
    kind: "count",
    via: "erp",
    figures: Object.fromEntries(
      seller.products.filter((_, index) => index % 2 === which % 2).map(({ sku }) => [sku, units]),
    ),
  });
  return Array.from({ length: LONGEST_MS / WAVE_MS }, (_, turn) => [
    { atMs: turn * WAVE_MS, seller, deed: half(turn, 100 + turn) },
    { atMs: turn * WAVE_MS + 400, seller, deed: half(turn + 1, 0) },
  ]).flat();
}
