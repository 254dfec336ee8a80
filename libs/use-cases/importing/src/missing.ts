// Stock that a file lacks. It is "missing", and goes to zero, where the profile says that its files are full counts.
// Elsewhere it is only "dropped": it stays on sale, and the seller is told.

import { setImmediate } from "node:timers/promises";

import { readFiguresAfter, type Count, type FigureRow, type Sql } from "@shelfsync/catalog";
import { quote } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

import { readStockedAfter, type Source } from "./figure-queries";
import type { StoredProfile } from "./profile-queries";
import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

export interface Missing {
  /** Stored figures that the file lacks, by SKU. Those at zero are among them, since their time moves on too. */
  readonly bySku: ReadonlyMap<string, readonly Count[]>;
  /** Of those SKUs, the ones with no row at all. */
  readonly absentSkus: readonly string[];
  readonly zeroedFigures: number;
}

export const NONE_MISSING: Missing = { bySku: new Map(), absentSkus: [], zeroedFigures: 0 };

/** No code has a line break. */
export const keyOf = ({ sku, warehouse }: Omit<FigureRow, "onHand">): string => `${sku}\n${warehouse}`;

export const byLevel = <Row extends FigureRow>(rows: readonly Row[]): Map<string, Row> =>
  new Map(rows.map((row) => [keyOf(row), row]));

/** The file's SKUs, and the keys of the stock levels that it has a row for, even with a blank figure. */
async function namedIn(file: ReadFile): Promise<{ skus: Set<string>; named: Set<string> }> {
  const [skus, named] = [new Set<string>(), new Set<string>()];
  for (const entries of chunksOf(file)) {
    for (const { sku, levels } of entries) {
      skus.add(sku);
      for (const { warehouse } of levels) named.add(keyOf({ sku, warehouse }));
    }
    await setImmediate();
  }
  return { skus, named };
}

/** Refuses a file that lacks so much that it may be cut off. */
export async function findMissing(
  sql: Sql,
  { tenantId, countedAt }: Source,
  file: ReadFile,
  profile: StoredProfile,
): Promise<Missing> {
  if (file.figures === 0)
    throw new InputError(
      `The file has no stock figures, and profile ${profile.id} takes it for a full count. Nothing was imported.`,
    );
  const { skus, named } = await namedIn(file);
  const bySku = new Map<string, Count[]>();
  const tallies = new Map(profile.zeroMissingIn.map((warehouse) => [warehouse, { inStock: 0, zeroed: 0 }]));
  let page: Count[] = [];
  while ((page = await readFiguresAfter(sql, tenantId, profile.zeroMissingIn, page.at(-1))).length > 0)
    for (const figure of page) {
      // An older file says nothing of what was counted since.
      const isMissing =
        !named.has(keyOf(figure)) && !file.spared.has(figure.sku) && figure.countedAt < countedAt;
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

export async function findDropped(
  sql: Sql,
  source: Source,
  file: ReadFile,
  warehouses: readonly string[],
): Promise<Count[]> {
  if (file.figures === 0 || warehouses.length === 0 || !(source.profile || source.fileName)) return [];
  const { named } = await namedIn(file);
  const dropped: Count[] = [];
  let page: Count[] = [];
  while ((page = await readStockedAfter(sql, source, warehouses, page.at(-1))).length > 0)
    // An older file says nothing of what was counted since.
    dropped.push(
      ...page.filter(
        (level) =>
          !named.has(keyOf(level)) && !file.spared.has(level.sku) && level.countedAt < source.countedAt,
      ),
    );
  return dropped;
}
