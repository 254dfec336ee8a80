import type { Part, StockedPart } from "../stock";
import type { Elsewhere, ShelfUnits } from "./scenario";

interface Level {
  readonly warehouse: string;
  onHand: number;
  readonly reserved: 0;
}

/** The free units of a simulation. They go under zero by what is oversold. */
export class Shelf {
  readonly #levels = new Map<string, Level[]>();

  /** Their levels follow the shelf from then on. */
  stocked(parts: readonly Part[]): StockedPart[] {
    return parts.map(({ sku, unitsPerItem }) => ({ sku, unitsPerItem, levels: this.#levelsOf(sku) }));
  }

  add({ sku, warehouse, units }: ShelfUnits): void {
    this.#level(sku, warehouse).onHand += units;
  }

  /** From the warehouses in their order. What none of them has is owed by the first. */
  take({ parts, warehouses }: Elsewhere, items: number): ShelfUnits[] {
    const taken = parts.flatMap(({ sku, unitsPerItem }) => {
      let rest = items * unitsPerItem;
      const shares = warehouses.map((warehouse) => {
        const units = Math.max(0, Math.min(rest, this.#level(sku, warehouse).onHand));
        rest -= units;
        return { sku, warehouse, units };
      });
      if (shares[0]) shares[0].units += rest;
      return shares;
    });
    for (const each of taken) this.add({ ...each, units: -each.units });
    return taken;
  }

  /** Puts some items back where they came from, the last warehouse first, and gives what is still taken. */
  putBack(taken: readonly ShelfUnits[], parts: readonly Part[], items: number): ShelfUnits[] {
    const owed = new Map(parts.map(({ sku, unitsPerItem }) => [sku, items * unitsPerItem]));
    const kept = taken.toReversed().map((each) => {
      const units = Math.min(each.units, owed.get(each.sku) ?? 0);
      owed.set(each.sku, (owed.get(each.sku) ?? 0) - units);
      this.add({ ...each, units });
      return { ...each, units: each.units - units };
    });
    return kept.toReversed();
  }

  #levelsOf(sku: string): Level[] {
    const levels = this.#levels.get(sku) ?? [];
    this.#levels.set(sku, levels);
    return levels;
  }

  #level(sku: string, warehouse: string): Level {
    const levels = this.#levelsOf(sku);
    const level = levels.find((each) => each.warehouse === warehouse) ?? {
      warehouse,
      onHand: 0,
      reserved: 0,
    };
    if (!levels.includes(level)) levels.push(level);
    return level;
  }
}
