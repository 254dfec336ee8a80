// Where a profile says that a SKU missing from the file has no stock. A file that looks cut off zeroes nothing.

import { setImmediate } from "node:timers/promises";

import { readFiguresAfter, type FigureRow, type Sql, type StoredFigure } from "@shelfsync/catalog";
import { quote } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

import type { StoredProfile } from "./profiles";
import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

export interface Missing {
  /** Stored figures that the file lacks, by SKU. Those at zero are among them, since their time moves on too. */
  readonly bySku: ReadonlyMap<string, readonly StoredFigure[]>;
  /** Of those SKUs, the ones with no row at all. */
  readonly absentSkus: readonly string[];
  readonly zeroedFigures: number;
}

export const NONE_MISSING: Missing = { bySku: new Map(), absentSkus: [], zeroedFigures: 0 };

/** No code has a line break. */
export const keyOf = ({ sku, warehouse }: Omit<FigureRow, "onHand">): string => `${sku}\n${warehouse}`;

/** The file's SKUs, and the keys of the shelves that it has a row for, be its figure blank or not. */
export async function namedIn(file: ReadFile): Promise<{ skus: Set<string>; named: Set<string> }> {
  const [skus, named] = [new Set<string>(), new Set<string>()];
  for (const entries of chunksOf(file)) {
    for (const { sku, places } of entries) {
      skus.add(sku);
      for (const { warehouse } of places) named.add(keyOf({ sku, warehouse }));
    }
    await setImmediate();
  }
  return { skus, named };
}

export async function findMissing(
  sql: Sql,
  tenantId: string,
  file: ReadFile,
  profile: StoredProfile,
  countedAt: Date,
): Promise<Missing> {
  if (file.figures === 0)
    throw new InputError(
      `The file has no stock figures, and profile ${profile.id} takes it for a full count. Nothing was imported.`,
    );
  const { skus, named } = await namedIn(file);
  const bySku = new Map<string, StoredFigure[]>();
  const tallies = new Map(profile.zeroMissingIn.map((warehouse) => [warehouse, { inStock: 0, zeroed: 0 }]));
  let page: StoredFigure[] = [];
  while ((page = await readFiguresAfter(sql, tenantId, profile.zeroMissingIn, page.at(-1))).length > 0)
    for (const figure of page) {
      // An older file says nothing of what was counted since.
      const isMissing = !named.has(keyOf(figure)) && figure.countedAt < countedAt;
      if (isMissing) bySku.set(figure.sku, [...(bySku.get(figure.sku) ?? []), figure]);
      const tally = tallies.get(figure.warehouse);
      if (!tally || figure.onHand === 0) continue;
      tally.inStock++;
      if (isMissing) tally.zeroed++;
    }

  let zeroedFigures = 0;
  for (const [warehouse, { inStock, zeroed }] of tallies) {
    // One SKU can sell out, however few there are.
    if (zeroed > Math.max(profile.maxMissingPercent > 0 ? 1 : 0, (inStock * profile.maxMissingPercent) / 100))
      throw new InputError(
        `The file lacks ${zeroed} of the ${inStock} SKUs in stock in ${quote(warehouse)}, more than ${profile.maxMissingPercent}%, so it may be cut off. ` +
          "Nothing was imported. If they are sold out, send it once with a higher `maxMissingPercent`.",
      );
    zeroedFigures += zeroed;
  }
  return { bySku, absentSkus: [...bySku.keys().filter((sku) => !skus.has(sku))], zeroedFigures };
}
