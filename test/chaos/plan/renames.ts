// Products whose SKU keeps changing in the catalog while buyers order them and goods come in.
import type { Seller } from "./cast.ts";
import { Random } from "./random.ts";
import { type Action, periodicTasks, type Task } from "./task.ts";

/** In SQL, the first SKU of the product that a row's `sku` names. */
export const FIRST_SKU = "split_part(sku, '~', 1)";

export function planRenames(seed: number, sellers: readonly Seller[], longestMs: number): Task[] {
  const random = new Random(`renames ${seed}`);
  return sellers.flatMap((seller) => {
    const shops = seller.accounts.filter(({ marketplace }) => marketplace !== "marktplaats");
    const every = (meanMs: number, action: (period: number) => Action): Task[] =>
      periodicTasks(random, longestMs, meanMs, seller, action);
    return seller.products
      .filter(({ role }) => role === "renamed")
      .flatMap(({ sku }) => [
        ...every(4000, (period) => ({
          kind: "rename",
          sku,
          newSku: `${sku}~${period + 1}`,
          via: random.pick(["api", "sql"] as const),
        })),
        ...every(2500, () => ({ kind: "buy", account: random.pick(shops).name, sku, units: 1 })),
        ...every(6000, () => ({ kind: "receive", sku, value: random.between(1, 4) })),
      ]);
  });
}
