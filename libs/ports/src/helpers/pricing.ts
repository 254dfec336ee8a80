// Rounding prices, and keeping the seller's own figures: a writer reads what shows, plans, and sends the whole plan.

import {
  isSamePrice,
  type Keep,
  keepBeside,
  ownExtras,
  planPrice,
  type Price,
  type ShownPrice,
  showsPrice,
  type WantedPrice,
} from "@shelfsync/domain";

import type { PriceMemory } from "../connection";
import type { PriceDifference, PriceRules } from "../prices";

type Written = WantedPrice & { readonly target: string };

/** By target, all that each write is to leave there. What that displaces is stored by the time this returns. */
export async function planWrites(
  memory: PriceMemory,
  keep: Keep,
  writes: readonly Written[],
  liveOf: (target: string) => ShownPrice | undefined,
): Promise<Map<string, ShownPrice>> {
  const before = await memory.recall(writes.map(({ target }) => target));
  const plans = writes.map(({ target, ...wanted }) => ({
    target,
    ...planPrice(keep, wanted, liveOf(target), before.get(target)),
  }));
  const changed = plans.filter(({ target, displacement }) => displacement ?? before.has(target));
  await memory.remember(new Map(changed.map(({ target, displacement }) => [target, displacement])));
  return new Map(plans.map(({ target, price }) => [target, price]));
}

/** Gives the test of whether a read-back shows the whole of one of these writes. */
export async function openReadBack(
  memory: PriceMemory,
  keep: Keep,
  writes: readonly Written[],
): Promise<(write: Written, live: ShownPrice) => boolean> {
  const displacements = await memory.recall(writes.map(({ target }) => target));
  return (write, live) => showsPrice(keep, live, write, ownExtras(live, displacements.get(write.target)));
}

/** For a vendor that takes whole amounts: both prices go up, and a crossed-out one that it forbids is dropped. */
export function roundingUp(
  toWhole: (minor: number, currency: string) => number,
  mayCrossOut: (priceMinor: number, crossedOutMinor: number) => boolean,
): Pick<PriceRules, "round" | "keep"> {
  return {
    round({ currency, ...asked }) {
      const priceMinor = toWhole(asked.priceMinor, currency);
      const crossedOutMinor =
        asked.crossedOutMinor === null ? null : toWhole(asked.crossedOutMinor, currency);
      const allowed = crossedOutMinor !== null && mayCrossOut(priceMinor, crossedOutMinor);
      return { priceMinor, crossedOutMinor: allowed ? crossedOutMinor : null, currency };
    },
    keep: keepBeside(mayCrossOut),
  };
}

/** Positive, rounded and with a currency, so that nothing is sent but what the guards have judged. */
export function isSendable(rules: PriceRules, price: Price): boolean {
  const { priceMinor, currency } = price;
  if (!Number.isSafeInteger(priceMinor) || priceMinor <= 0 || !/^[A-Z]{3}$/.test(currency)) return false;
  return isSamePrice(rules.round(price), price);
}

/** A marketplace's promotion only ever lowers a price. */
export const isCheaper = ({ wanted, shown }: PriceDifference): boolean =>
  shown.currency === wanted.currency && shown.priceMinor < wanted.priceMinor;
