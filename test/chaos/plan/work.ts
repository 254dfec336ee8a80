// What sellers and buyers do. A pure function of the seed; the run stops taking from it once the faults are over.
import type { Product, Role } from "../checker/evidence.ts";
import { type Cast, type Seller, USUAL_PRICE_MINOR } from "./cast.ts";
import { planFulfilment } from "./fulfilment.ts";
import { planPriceSlips } from "./price-slips.ts";
import { Random } from "./random.ts";
import { planRenames } from "./renames.ts";
import { type Action, periodicTasks, type Task } from "./task.ts";

const WAVE_MS = 4000;

const withRole = ({ products }: Seller, ...roles: Role[]): Product[] =>
  products.filter(({ role }) => roles.includes(role));

export function planWork(seed: number, cast: Cast, longestMs = 180_000): Task[] {
  const random = new Random(`work ${seed}`);
  const every = (meanMs: number, seller: Seller, action: (period: number) => Action): Task[] =>
    periodicTasks(random, longestMs, meanMs, seller, action);

  const trade = (seller: Seller): Task[] => {
    const skuOf = (...roles: Role[]): string => random.pick(withRole(seller, ...roles)).sku;
    const shops = seller.accounts.filter(({ marketplace }) => marketplace !== "marktplaats");
    return [
      ...every(1000, seller, (period) => ({
        kind: "count",
        figures: { [skuOf("counted", "dry-run", "refused")]: figure(random, period) },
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
      ...every(5000, seller, (period) => ({
        kind: "retitle",
        sku: skuOf("traded", "counted"),
        title: `Enamel mug, series ${period + 1}`,
      })),
    ];
  };

  const edits = cast.troubled.flatMap((seller) =>
    withRole(seller, "edited").flatMap(({ sku }) =>
      seller.accounts.map(({ name }): Task => ({
        atMs: random.between(0, 8000),
        seller,
        action: { kind: "edit-in-portal", account: name, sku, units: 0 },
      })),
    ),
  );
  return [
    ...[...cast.troubled, cast.bystander].flatMap(trade),
    ...edits,
    ...planFulfilment(seed, cast.troubled, longestMs),
    ...planRenames(seed, cast.troubled, longestMs),
    ...every(3000, cast.bystander, () => ({ kind: "trespass", tenant: random.pick(cast.troubled).tenant })),
    ...waves(cast.backlogged, longestMs),
    ...planPriceSlips(seed, cast.troubled, longestMs),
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
const figure = (random: Random, period: number): number =>
  random.percent(25) ? 0 : 100 + ((period * 37) % 800);

/** One in four is under the floor or a wild step. */
function listPrice(random: Random): number {
  const sound = USUAL_PRICE_MINOR + random.between(-150, 150) * 100;
  return random.percent(75) ? sound : random.pick([1600_00, 3300_00]);
}

/** Half of the products come back into stock, and while those queue the other half sell out (G6, G7). */
function waves(seller: Seller, longestMs: number): Task[] {
  const half = (which: number, units: number): Action => ({
    kind: "count",
    via: "erp",
    figures: Object.fromEntries(
      seller.products.filter((_, index) => index % 2 === which % 2).map(({ sku }) => [sku, units]),
    ),
  });
  return Array.from({ length: longestMs / WAVE_MS }, (_, period) => [
    { atMs: period * WAVE_MS, seller, action: half(period, 100 + period) },
    { atMs: period * WAVE_MS + 400, seller, action: half(period + 1, 0) },
  ]).flat();
}
