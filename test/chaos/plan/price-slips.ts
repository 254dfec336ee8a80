// Mistaken prices that are reverted, and attempts to take a price past the step guard. A pure function of the seed.
import type { Seller } from "./cast.ts";
import { Random } from "./random.ts";
import type { PriceSlip, Task } from "./task.ts";

/**
 * A small step from every sound price, and from the wild one. Only the window keeps that one out, so no revert
 * restarts it here. All prices that may go out are then a small step from each other, in whatever order they land.
 */
export const HALFWAY_MINOR = 2500_00;
export const WILD_MINOR = 3300_00;
/** Just above the sound prices of the other work. */
const MISTAKEN_MINOR = 2151_00;

const PERIOD_MS = 10_000;
const STEP_MS = 1500;

export function planPriceSlips(seed: number, sellers: readonly Seller[], longestMs: number): Task[] {
  const random = new Random(`price slips ${seed}`);
  return sellers.flatMap((seller) =>
    Array.from({ length: Math.floor(longestMs / PERIOD_MS) }, (_, period): Task[] => {
      const { sku } = random.pick(
        seller.products.filter(({ role }) => role === "traded" || role === "counted"),
      );
      const slip = (fromMinor: number): PriceSlip[] =>
        (["misprice", "revert"] as const).map((kind) => ({
          kind,
          sku,
          value: fromMinor + period * 100,
          change: `slip-${period}`,
        }));
      const stairs = [HALFWAY_MINOR, WILD_MINOR].map((value) => ({ kind: "reprice" as const, sku, value }));
      // The last reverts the correction of a held price.
      const actions = random.pick([
        slip(MISTAKEN_MINOR),
        slip(WILD_MINOR + 100),
        [...stairs, ...slip(MISTAKEN_MINOR)],
      ]);
      const startMs = period * PERIOD_MS + random.between(0, PERIOD_MS - actions.length * STEP_MS);
      return actions.map((action, index) => ({ atMs: startMs + index * STEP_MS, seller, action }));
    }).flat(),
  );
}
