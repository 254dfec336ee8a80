import { createHash } from "node:crypto";

/** The same name gives the same draws. */
export class Random {
  readonly #name: string;
  #draws = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    const bits = createHash("sha256").update(`${this.#name}/${this.#draws++}`).digest().readUInt32BE();
    return least + (bits % (most - least + 1));
  }

  percent(chance: number): boolean {
    return this.between(1, 100) <= chance;
  }

  pick<Item>(items: readonly Item[]): Item {
    return cyclic(items, this.between(0, items.length - 1));
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}

export function cyclic<Item>(items: readonly Item[], index: number): Item {
  const item = items[index % items.length];
  if (item === undefined) throw new Error("There is nothing to choose from");
  return item;
}
