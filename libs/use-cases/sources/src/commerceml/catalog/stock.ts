// Which of our warehouses an offer's stock goes to.

import { splitStock, totalOf, type Item, type Warn } from "@shelfsync/import";
import { sum, sumBy } from "es-toolkit";

import type { Level } from "../../level-queries";
import type { Settings } from "../settings";
import type { Name } from "./item-queries";

export interface Placing {
  /** By Ид, for each of 1C's warehouses. It is undefined for one that is left out. */
  readonly targets: ReadonlyMap<string, string | undefined>;
  readonly totalIn?: string;
  /** Those in the settings that 1C has never named. */
  readonly unknown: readonly string[];
  /** Ours that are written to. */
  readonly fed: ReadonlySet<string>;
  /** Ours that the settings name, which a misspelt name of 1C's must not empty. */
  readonly named: ReadonlySet<string>;
}

export function placingOf(
  names: readonly Name[],
  { warehouses, totalIn }: Pick<Settings, "warehouses" | "totalIn">,
): Placing {
  const known = names.filter(({ kind }) => kind === "warehouse");
  const chosen = new Map(Object.entries(warehouses ?? {}));
  const aliases = new Set(known.flatMap(({ id, name, firstName }) => [id, name, firstName]));
  const targets = new Map(
    known.map(({ id, name, firstName = name }) => [
      id,
      warehouses ? (chosen.get(id) ?? chosen.get(name) ?? chosen.get(firstName)) : firstName,
    ]),
  );
  const sole = totalIn ?? (known.length === 0 && !warehouses ? "main" : undefined);
  return {
    targets,
    totalIn: sole,
    fed: new Set(sole ? [sole] : targets.values().filter((id) => id !== undefined)),
    named: new Set(chosen.values()),
    unknown: [...chosen.keys()].filter((name) => !aliases.has(name)),
  };
}

/** `before` is what this source has written for the item. An item that says nothing of its stock changes none. */
export function levelsOf(
  item: Item,
  { targets, totalIn, fed, named }: Placing,
  before: readonly Pick<Level, "warehouse" | "onHand">[],
  warn: Warn,
): Map<string, number> {
  const levels = new Map<string, number>();
  const total = totalOf(item, warn);
  if (total === undefined) return levels;
  const split =
    item.stock.size === 0 && targets.size === 1
      ? new Map(targets.keys().map((id) => [id, total]))
      : splitStock(item, total);
  const isPlaced = totalIn !== undefined || (fed.size > 0 && split.size > 0);
  for (const { warehouse, onHand } of before) {
    if (fed.has(warehouse) || onHand <= 0) continue;
    // Units that are now counted elsewhere must not stay on sale twice. Until they are, their old figure can only fall.
    if (isPlaced && !named.has(warehouse)) levels.set(warehouse, 0);
    else if (total < onHand) levels.set(warehouse, total);
  }
  if (totalIn) return levels.set(totalIn, total);

  if (split.size === 0 && total > 0)
    warn("The offer has a total, but names no warehouse. If 1C sends only totals, set `totalIn`");
  for (const [id, units] of split) {
    const warehouse = targets.get(id);
    if (warehouse) levels.set(warehouse, (levels.get(warehouse) ?? 0) + units);
  }
  if (item.total === undefined && !item.isDeleted) return levels;

  // 1C omits a warehouse that has run out. Only the total shows that: it leaves no room for what was there.
  const omitted = fed.difference(levels);
  const room = total - sum([...split.values()]);
  if (room === 0 || room < sumBy(before, ({ warehouse, onHand }) => (omitted.has(warehouse) ? onHand : 0)))
    for (const warehouse of omitted) levels.set(warehouse, 0);
  return levels;
}
