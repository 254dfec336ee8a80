import type { StockedPart } from "../stock";
import type { Pool } from "./allocate";
import { total, type Sale } from "./scarcity";

export interface Draw {
  readonly parts: readonly StockedPart[];
  readonly warehouses: readonly string[];
  /** Of its product, in items. The targets of one product have the same. */
  readonly salesElsewhere?: { readonly sku: string; readonly sales: readonly Sale[] };
}

/**
 * Every limit that these targets must keep together: for each part, and each set of warehouses that overlapping targets
 * span, those that draw only on that set can have no more than it holds.
 */
export function poolsOf(draws: readonly Draw[]): Pool[] {
  const uses = draws.flatMap(({ parts, warehouses, salesElsewhere }, index) =>
    parts.map((part) => ({ ...part, warehouses, index, salesElsewhere })),
  );
  return [...Map.groupBy(uses, ({ sku }) => sku).values()].flatMap((ofPart) =>
    spansOf(ofPart.map(({ warehouses }) => warehouses)).map((span) => ({
      units: total(
        (ofPart[0]?.levels ?? [])
          .filter(({ warehouse }) => span.has(warehouse))
          .map(({ onHand, reserved }) => onHand - reserved),
      ),
      salesElsewhere: [...new Map(ofPart.map((use) => [use.salesElsewhere?.sku, use])).values()].flatMap(
        ({ salesElsewhere, unitsPerItem }) =>
          salesElsewhere?.sales.map(({ atMs, units }) => ({ atMs, units: units * unitsPerItem })) ?? [],
      ),
      unitsPerItem: new Map(
        ofPart
          .filter(({ warehouses }) => warehouses.every((warehouse) => span.has(warehouse)))
          .map(({ index, unitsPerItem }) => [index, unitsPerItem]),
      ),
    })),
  );
}

function spansOf(lists: readonly (readonly string[])[]): Set<string>[] {
  const spans = new Map<string, Set<string>>();
  const add = (list: readonly string[]): void => {
    const span = new Set(list);
    const key = JSON.stringify([...span].sort());
    if (span.size > 0 && !spans.has(key)) spans.set(key, span);
  };
  lists.forEach(add);
  const given = [...spans.values()];
  // A Map's iterator also visits what is added meanwhile.
  for (const span of spans.values())
    for (const other of given) if (!span.isDisjointFrom(other)) add([...span, ...other]);
  return [...spans.values()];
}
