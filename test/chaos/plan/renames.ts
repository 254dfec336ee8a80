// Products whose SKU keeps changing in the catalog while buyers order them and goods come in.
import type { Seller } from "./cast.ts";
import { Random } from "./random.ts";
import type { Deed, Task } from "./work.ts";

export interface Rename {
  readonly kind: "rename";
  /** The first one, which the marketplaces, the journal and the checker keep to. */
  readonly sku: string;
  readonly newSku: string;
  readonly via: "api" | "sql";
}

/** In SQL, the first SKU of the product that a row's `sku` names. */
export const FIRST_SKU = "split_part(sku, '~', 1)";

export function planRenames(seed: number, sellers: readonly Seller[], longestMs: number): Task[] {
  const random = new Random(`renames ${seed}`);
  return sellers.flatMap((seller) => {
    const shops = seller.accounts.filter(({ marketplace }) => marketplace !== "marktplaats");
    const every = (meanMs: number, deed: (turn: number) => Deed): Task[] =>
      Array.from({ length: Math.floor(longestMs / meanMs) }, (_, turn) => ({
        atMs: turn * meanMs + random.between(0, meanMs - 1),
        seller,
        deed: deed(turn),
      }));
    return seller.products
      .filter(({ role }) => role === "renamed")
      .flatMap(({ sku }) => [
        ...every(4000, (turn) => ({
          kind: "rename",
          sku,
          newSku: `${sku}~${turn + 1}`,
          via: random.pick(["api", "sql"] as const),
        })),
        ...every(2500, () => ({ kind: "buy", account: random.pick(shops).name, sku, units: 1 })),
        ...every(6000, () => ({ kind: "receive", sku, value: random.between(1, 4) })),
      ]);
  });
}
