// From the changes to a group's shelves to what the seller and the buyers did. Pure.
//
// A recorded count reflects the sales that really happened. So it is kept as the difference that it made to the free units
// beyond any orders. A shipment then makes none, and nor does an ERP's figure that ends a reservation, gross or net.

import type { Movement, Part, ShelfUnits } from "@shelfsync/domain";
import { sumBy, uniq } from "es-toolkit";

import type { Period, RecordedLine, ShelfChange, ShelfRecord } from "./queries";

export interface RecordedSale extends RecordedLine {
  /** What it took, and from where, at the time. */
  readonly parts: readonly Part[];
  readonly warehouses: readonly string[];
  readonly items: number;
  readonly cancelledItems: number;
  readonly lastChangedAtMs: number;
}

export interface GroupRecord extends Period {
  readonly opening: readonly ShelfUnits[];
  readonly movements: readonly Movement[];
  readonly sales: readonly RecordedSale[];
  /** Placed before the period, or before their goods had a figure. Their units count as movements. */
  readonly earlierSales: readonly RecordedSale[];
}

const keyOf = (...fields: readonly (string | number)[]): string => fields.join("\n");

export function groupRecord({ levels, changes }: ShelfRecord, period: Period): GroupRecord {
  const startsMs = firstFigureTimes({ levels, changes }, period);
  const startOf = (sku: string): number => startsMs.get(sku) ?? period.fromMs;
  const lines = Map.groupBy(
    changes.filter(({ line, atMs }) => line && atMs <= period.untilMs),
    ({ line }) => line && keyOf(line.account, line.orderId, line.offerId),
  );

  const [sales, earlierSales]: [RecordedSale[], RecordedSale[]] = [[], []];
  const replayed = new Set<ShelfChange>();
  for (const ofLine of lines.values()) {
    const sale = saleOf(ofLine);
    if (!sale) continue;
    const isEarlier = sale.parts.some(({ sku }) => sale.placedAtMs < startOf(sku));
    (isEarlier ? earlierSales : sales).push(sale);
    if (!isEarlier) for (const change of ofLine) replayed.add(change);
  }

  const later = changes.filter((change) => change.atMs > startOf(change.sku) || replayed.has(change));
  const moments = Map.groupBy(later, ({ atMs, sku, warehouse }) => keyOf(atMs, sku, warehouse));
  const movements = [...moments.values()].flatMap((together): Movement[] => {
    const units = sumBy(together, (each) => each.freeUnits + (replayed.has(each) ? each.soldUnits : 0));
    const [first] = together;
    if (!first || units === 0 || first.atMs > period.untilMs) return [];
    return [{ kind: "movement", atMs: first.atMs, sku: first.sku, warehouse: first.warehouse, units }];
  });
  const undone = later.map(({ sku, warehouse, freeUnits }) => ({ sku, warehouse, units: -freeUnits }));
  const shelves = Map.groupBy([...levels, ...undone], ({ sku, warehouse }) => keyOf(sku, warehouse));
  return {
    fromMs: [...levels, ...later].reduce((first, { sku }) => Math.min(first, startOf(sku)), period.untilMs),
    untilMs: period.untilMs,
    opening: [...shelves.values()].flatMap((all) =>
      all
        .slice(0, 1)
        .map(({ sku, warehouse }) => ({ sku, warehouse, units: sumBy(all, ({ units }) => units) })),
    ),
    movements,
    sales,
    earlierSales: earlierSales.sort((a, b) => a.placedAtMs - b.placedAtMs),
  };
}

/** For each SKU that had no figure at the start, when it got one. Until then its stock was unknown, not zero. */
function firstFigureTimes({ levels, changes }: ShelfRecord, { fromMs }: Period): Map<string, number> {
  const figuresNow = Map.groupBy(
    levels.filter(({ hasFigure }) => hasFigure),
    ({ sku }) => sku,
  );
  const since = Map.groupBy(
    changes.filter(({ atMs }) => atMs >= fromMs),
    ({ sku }) => sku,
  );
  const times = new Map<string, number>();
  for (const [sku, ofSku] of since)
    if ((figuresNow.get(sku)?.length ?? 0) === sumBy(ofSku, ({ figures }) => figures))
      times.set(sku, ofSku.find(({ figures }) => figures > 0)?.atMs ?? Infinity);
  return times;
}

/** It is what the first transaction took, and one cancellation of what was gone by the last. So a split order counts once. */
function saleOf(changes: readonly ShelfChange[]): RecordedSale | undefined {
  const [first] = changes;
  if (!first?.line || first.soldUnits < 0) return undefined;
  const { line } = first;
  const itemsOf = (some: readonly ShelfChange[]): number =>
    Math.round(sumBy(some, ({ sku, soldUnits }) => (sku === first.sku ? soldUnits : 0)) / line.unitsPerItem);
  const kept = Math.max(0, itemsOf(changes));
  const items = Math.max(kept, itemsOf(changes.filter(({ atMs }) => atMs === first.atMs)));
  const parts = new Map(changes.map((each) => [each.sku, each.line?.unitsPerItem ?? 1]));
  return {
    ...line,
    // A vendor's clock may run ahead of ours.
    placedAtMs: Math.min(line.placedAtMs, first.atMs),
    parts: [...parts].map(([sku, unitsPerItem]) => ({ sku, unitsPerItem })),
    warehouses: uniq(changes.map(({ warehouse }) => warehouse)),
    items,
    cancelledItems: items - kept,
    lastChangedAtMs: changes.at(-1)?.atMs ?? first.atMs,
  };
}
