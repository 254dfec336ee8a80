// Reads a file and asks the catalog what it would refuse or change, so that an import stops before its first write.

import {
  compareProducts,
  databaseNow,
  readFigures,
  readWarehouseKeepers,
  type FigureRow,
  type ProductRow,
  type Sql,
} from "@shelfsync/catalog";
import {
  checkNotInFuture,
  FileError,
  findMisspeltWarehouses,
  overProfile,
  quote,
  quoteList,
  refuseIfAny,
  type Entry,
  type LineProblem,
} from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

import { readTenant } from "../catalog/tenants";
import { Problem } from "../http/problem";
import { findMissing, keyOf, NONE_MISSING, type Missing } from "./missing";
import { readProfile, type StoredProfile } from "./profiles";
import { chunksOf, readInThread } from "./reader";
import type { ReadFile } from "./reader-thread";
import { followRenames } from "./renamed";
import type { Counts, FileQuery } from "./schemas";
import { lessShippedSince } from "./shipped";

export interface Checked {
  readonly file: ReadFile;
  readonly currency: string;
  readonly counts: Counts;
  readonly countedAt: Date;
  /** The sender stated the time, so it holds for unchanged figures too. */
  readonly isDated: boolean;
  /** The file's own time, or else its arrival. */
  readonly freshAt: Date;
  readonly newWarehouses: readonly string[];
  readonly missing: Missing;
}

export const productOf = ({ sku, fields: { priceMinor, ...fields } }: Entry): ProductRow => ({
  sku,
  listPriceMinor: priceMinor,
  ...fields,
});

export const figuresOf = ({ sku, places }: Entry): FigureRow[] =>
  places.flatMap(({ warehouse, onHand }) => (onHand === undefined ? [] : [{ sku, warehouse, onHand }]));

export async function checkFile(
  sql: Sql,
  tenantId: string,
  bytes: Buffer,
  query: FileQuery,
): Promise<Checked> {
  const profile = query.profile === undefined ? undefined : await readProfile(sql, tenantId, query.profile);
  try {
    return await check(sql, tenantId, bytes, query, profile);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problems = error instanceof FileError ? error.problems : [];
    throw new Problem(
      422,
      "file-refused",
      error.message,
      problems.map(({ line, cause }) => ({ at: `line ${line}`, detail: cause })),
    );
  }
}

async function check(
  sql: Sql,
  tenantId: string,
  bytes: Buffer,
  query: FileQuery,
  profile?: StoredProfile,
): Promise<Checked> {
  // Taken before the wait for a thread: the count is no newer than its arrival.
  const now = await databaseNow(sql);
  const freshAt = query.countedAt === undefined ? now : new Date(query.countedAt);
  checkNotInFuture(freshAt, now);
  const ageSeconds = query.countedAt === undefined ? (profile?.countAgeSeconds ?? null) : 0;
  const countedAt = new Date(freshAt.getTime() - (ageSeconds ?? 0) * 1000);
  const isDated = ageSeconds !== null;

  const { currency } = await readTenant(sql, tenantId);
  const read = await readInThread(tenantId, bytes, { currency, ...overProfile(query, profile) });
  const file = await followRenames(sql, tenantId, read);
  // Its last cell may be what is left of a longer one: 129 of 1299.
  if (profile?.endsWithLineBreak && file.endsWithLineBreak === false)
    throw new InputError(
      "Unlike the one before, the file does not end with a line break, so it may be cut off. Nothing was imported. " +
        "If it is whole, add one, or save the profile again.",
    );
  const keepers = await readWarehouseKeepers(sql, tenantId);
  const counted = new Set([...file.warehouses.keys(), ...(profile?.zeroMissingIn ?? [])]);
  const keptByErp = [...counted].filter((id) => (keepers.get(id) ?? "shelfsync") !== "shelfsync");
  if (keptByErp.length > 0 && !isDated)
    throw new InputError(
      `An ERP keeps the count of warehouse ${quoteList(keptByErp)}. ` +
        "Say when it made these figures with `countedAt`, such as 2026-03-01T09:30:00+03:00.",
    );
  refuseIfAny(findMisspeltWarehouses(file.warehouses, [...keepers.keys()]));

  const maxMissingPercent = query.maxMissingPercent ?? profile?.maxMissingPercent ?? 0;
  const missing = profile?.zeroMissingIn.length
    ? await findMissing(sql, tenantId, file, { ...profile, maxMissingPercent }, countedAt)
    : NONE_MISSING;
  const counts = await compare(sql, tenantId, file, missing, countedAt);
  const newWarehouses = [...file.warehouses.keys()].filter((id) => !keepers.has(id));
  return { file, currency, counts, countedAt, isDated, freshAt, newWarehouses, missing };
}

async function compare(
  sql: Sql,
  tenantId: string,
  file: ReadFile,
  missing: Missing,
  countedAt: Date,
): Promise<Counts> {
  const problems: LineProblem[] = [];
  const tally = { newProducts: 0, changedProducts: 0, unchangedProducts: 0 };
  for (const entries of chunksOf(file)) {
    const compared = await compareProducts(sql, tenantId, entries.map(productOf));
    const products = new Map(compared.map((product) => [product.sku, product]));
    const figures = new Map(
      (await readFigures(sql, tenantId, [...products.keys()])).map((figure) => [keyOf(figure), figure]),
    );
    const counted = await lessShippedSince(sql, tenantId, entries.flatMap(figuresOf), countedAt);
    const onHandByKey = new Map(counted.map((figure) => [keyOf(figure), figure.onHand]));
    for (const { sku, places } of entries) {
      const product = products.get(sku);
      let differs =
        product?.differs === true || missing.bySku.get(sku)?.some(({ onHand }) => onHand > 0) === true;
      for (const { line, warehouse } of places) {
        const onHand = onHandByKey.get(keyOf({ sku, warehouse }));
        if (onHand === undefined) continue;
        const stored = figures.get(keyOf({ sku, warehouse }));
        const isSame = stored?.onHand === onHand;
        differs ||= !isSame;
        if (product?.isBundle)
          problems.push({
            line,
            cause: `sku ${quote(sku)} is a bundle, whose stock comes from its parts. Leave its on_hand blank.`,
          });
        else if (stored && (isSame ? stored.countedAt > countedAt : stored.countedAt >= countedAt))
          problems.push({
            line,
            cause:
              `sku ${quote(sku)} in ${quote(warehouse)} already has a figure counted at ${stored.countedAt.toISOString()}, ` +
              `and this one (${countedAt.toISOString()}) is not newer. Import a later count.`,
          });
      }
      tally[!product ? "newProducts" : differs ? "changedProducts" : "unchangedProducts"]++;
    }
  }
  refuseIfAny(problems);
  return { products: file.products, ...tally, figures: file.figures, zeroedFigures: missing.zeroedFigures };
}
