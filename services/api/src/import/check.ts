// Reads a file and asks the catalog what it would refuse or change, so that an import stops before its first write.

import {
  compareProducts,
  databaseNow,
  findUnmappedWarehouses,
  readFigures,
  readTenant,
  readWarehouseKeepers,
  weighCounts,
  type Count,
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
import { InputError, Refusal } from "@shelfsync/runtime";

import { findMissing, keyOf, NONE_MISSING, type Missing } from "./missing";
import { readProfile, type StoredProfile } from "./profiles";
import { chunksOf, readInThread } from "./reader";
import type { ReadFile } from "./reader-thread";
import { followRenames } from "./renamed";
import type { Counts, FileQuery } from "./schemas";
import { countsOf, findDropped, repeatsEveryFigure, type Source } from "./source";
import { stockNotices, type StockFindings } from "./stock-notices";

type NamedQuery = FileQuery & { readonly fileName?: string };

export interface Checked {
  readonly file: ReadFile;
  readonly currency: string;
  readonly counts: Counts;
  readonly countedAt: Date;
  /** The sender or the profile stated the time. */
  readonly isDated: boolean;
  readonly source: Source;
  /** The file's own time, or else its arrival. */
  readonly freshAt: Date;
  readonly newWarehouses: readonly string[];
  readonly missing: Missing;
  /** What the source's earlier files had, and this one lacks. */
  readonly dropped: readonly Count[];
  readonly notices: readonly string[];
}

export const productOf = ({ sku, fields: { priceMinor, ...fields } }: Entry): ProductRow => ({
  sku,
  listPriceMinor: priceMinor,
  ...fields,
});

export async function checkFile(
  sql: Sql,
  tenantId: string,
  bytes: Buffer,
  query: NamedQuery,
): Promise<Checked> {
  const profile = query.profile === undefined ? undefined : await readProfile(sql, tenantId, query.profile);
  try {
    return await check(sql, tenantId, bytes, query, profile);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problems = error instanceof FileError ? error.problems : [];
    throw new Refusal(
      "refused",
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
  query: NamedQuery,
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
  const origin = { tenantId, profile: query.profile ?? "", fileName: query.fileName ?? "", countedAt };
  // An ERP's unchanged figure ends reservations (G5), so it is a new count unless the whole file is a repeat.
  const erpHasCounted =
    keptByErp.length > 0 && query.countedAt === undefined && !(await repeatsEveryFigure(sql, origin, file));
  const source = {
    ...origin,
    recounted: new Set(query.countedAt !== undefined ? counted : erpHasCounted ? keptByErp : []),
  };
  const { counts, ...findings } = await compare(sql, file, missing, source, isDated);
  // A profile stands for all its warehouses, and any other file only for those that it has figures for.
  const isWhole = profile !== undefined && query.warehouse === undefined;
  const covered = [...(isWhole ? keepers : file.warehouses).keys()].filter(
    (id) => !profile?.zeroMissingIn.includes(id),
  );
  const dropped = await findDropped(sql, source, file, covered);
  const unmapped = await findUnmappedWarehouses(sql, tenantId, [...file.warehouses.keys()]);
  const notices = [...file.notices, ...stockNotices({ ...findings, dropped, unmapped })];
  const newWarehouses = [...file.warehouses.keys()].filter((id) => !keepers.has(id));
  return {
    file,
    currency,
    counts,
    countedAt,
    isDated,
    source,
    freshAt,
    newWarehouses,
    missing,
    dropped,
    notices,
  };
}

async function compare(
  sql: Sql,
  file: ReadFile,
  missing: Missing,
  source: Source,
  isDated: boolean,
): Promise<{ counts: Counts } & Pick<StockFindings, "repeated" | "moved" | "doubtful">> {
  const { tenantId, countedAt } = source;
  const [repeated, moved, doubtful]: [string[], string[], string[]] = [[], [], []];
  const problems: LineProblem[] = [];
  const tally = { newProducts: 0, changedProducts: 0, unchangedProducts: 0 };
  for (const entries of chunksOf(file)) {
    const compared = await compareProducts(sql, tenantId, entries.map(productOf));
    const products = new Map(compared.map((product) => [product.sku, product]));
    const figures = new Map(
      (await readFigures(sql, tenantId, [...products.keys()])).map((figure) => [keyOf(figure), figure]),
    );
    const weighed = await weighCounts(sql, tenantId, await countsOf(sql, source, entries));
    const counts = new Map(weighed.map((count) => [keyOf(count), count]));
    for (const { sku, places } of entries) {
      const product = products.get(sku);
      let differs =
        product?.differs === true || missing.bySku.get(sku)?.some(({ onHand }) => onHand > 0) === true;
      for (const { line, warehouse } of places) {
        const count = counts.get(keyOf({ sku, warehouse }));
        if (!count) continue;
        const stored = figures.get(keyOf(count));
        if (count.isRepeat && stored) {
          if (stored.onHand !== count.onHand) repeated.push(sku);
          continue;
        }
        const isSame = stored?.onHand === count.result;
        differs ||= !isSame;
        if (count.doubtful > 0) doubtful.push(sku);
        else if (count.result !== count.onHand) moved.push(sku);
        if (product?.isBundle)
          problems.push({
            line,
            cause: `sku ${quote(sku)} is a bundle, whose stock comes from its parts. Leave its on_hand blank.`,
          });
        else if (isDated && stored && (isSame ? stored.countedAt > countedAt : stored.countedAt >= countedAt))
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
  const counts = {
    products: file.products,
    ...tally,
    figures: file.figures,
    zeroedFigures: missing.zeroedFigures,
  };
  return { counts, repeated, moved, doubtful };
}
