// How a price writer keeps the seller's figures: read what shows, plan, and send the whole plan.

import {
  ownExtras,
  planPrice,
  showsPrice,
  type Displacement,
  type Keep,
  type ShownPrice,
  type WantedPrice,
} from "@shelfsync/domain";

/** The seller's figures that our prices have displaced, by target. It is kept in Postgres, and never expires. */
export interface PriceMemory {
  recall(targets: readonly string[]): Promise<ReadonlyMap<string, Displacement>>;
  /** Undefined forgets a target. */
  remember(displacements: ReadonlyMap<string, Displacement | undefined>): Promise<void>;
}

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
