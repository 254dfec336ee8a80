// Reads a file and asks the catalog what it would refuse or change, so that an import stops before its first write.

import {
  compareProducts,
  findUnmappedWarehouses,
  readFigures,
  readTenant,
  readWarehouseKeepers,
  weighCounts,
  type Count,
  type Sql,
} from "@shelfsync/catalog";
import type { Permitted } from "@shelfsync/context";
import {
  checkNotInFuture,
  FileError,
  findMisspeltWarehouses,
  overProfile,
  quote,
  quoteList,
  refuseIfAny,
  type LineProblem,
} from "@shelfsync/import";
import { InputError, Refusal } from "@shelfsync/runtime";

import type { Fetched } from "./fetched";
import { matchProducts } from "./barcodes";
import { readNextCountTime, type Source } from "./figure-queries";
import { byLevel, findDropped, findMissing, keyOf, NONE_MISSING, type Missing } from "./missing";
import { requireColumns } from "./permit";
import { productOf } from "./product";
import { readProfile, type StoredProfile } from "./profile-queries";
import { chunksOf, readInThread } from "./reader";
import type { ReadFile } from "./reader-thread";
import { followRenames } from "./renamed";
import { countsOf, repeatsEveryFigure } from "./repeats";
import type { Counts, ImportQuery } from "./schemas";
import { stockNotices, type Findings } from "./stock-notices";

export interface Upload {
  readonly tenantId: string;
  readonly query: ImportQuery;
  readonly bytes: Buffer;
  /** By the database's clock, before any wait for a thread. The file's count is no newer. */
  readonly arrivedAt: Date;
  readonly fetched?: Fetched;
  /** None for a file that a source has fetched. */
  readonly caller?: Permitted;
}

export interface Checked {
  readonly file: ReadFile;
  readonly currency: string;
  readonly counts: Counts;
  readonly source: Source;
  /** The file's own time, or else its arrival. */
  readonly freshAt: Date;
  readonly newWarehouses: string[];
  readonly missing: Missing;
  readonly dropped: readonly Count[];
  readonly notices: string[];
}

export async function checkFile(sql: Sql, upload: Upload): Promise<Checked> {
  const { tenantId, query } = upload;
  const profile = query.profile === undefined ? undefined : await readProfile(sql, tenantId, query.profile);
  const trusted = profile && upload.fetched?.doubt ? { ...profile, zeroMissingIn: [] } : profile;
  return check(sql, upload, trusted).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const problems = error instanceof FileError ? error.problems : [];
    const errors = problems.map(({ line, cause }) => ({ at: `line ${line}`, detail: cause }));
    throw new Refusal("refused", "file-refused", error.message, errors);
  });
}

async function check(sql: Sql, upload: Upload, profile: StoredProfile | undefined): Promise<Checked> {
  const { tenantId, query, bytes, arrivedAt, fetched } = upload;
  checkNotInFuture(new Date(query.countedAt ?? arrivedAt), arrivedAt);
  const ageSeconds = query.countedAt === undefined ? (profile?.countAgeSeconds ?? null) : 0;
  // A file is dated if its sender or its profile states the time of the count.
  const isDated = ageSeconds !== null;

  const { currency } = await readTenant(sql, tenantId);
  const read = await readInThread(tenantId, bytes, { currency, ...overProfile(query, profile) });
  const file = await followRenames(sql, tenantId, await matchProducts(sql, tenantId, read));
  if (upload.caller) await requireColumns(sql, upload.caller, tenantId, file);
  // Its last cell may be what is left of a longer one: 129 of 1299.
  if (profile?.endsWithLineBreak && file.endsWithLineBreak === false)
    throw new InputError(
      "Unlike the one before, the file does not end with a line break, so it may be cut off. Nothing was imported. " +
        "If it is whole, add one, or save the profile again.",
    );

  const freshAt = fetched?.madeAt(file) ?? new Date(query.countedAt ?? arrivedAt);
  // A file that its source takes follows the one before, whatever its date says, or its figures would not apply.
  const earliest = fetched && (await readNextCountTime(sql, tenantId, fetched.source));
  const countedAt = new Date(
    Math.max(freshAt.getTime() - (ageSeconds ?? 0) * 1000, earliest?.getTime() ?? -Infinity),
  );
  const keepers = await readWarehouseKeepers(sql, tenantId);
  const counted = new Set([...file.warehouses.keys(), ...(profile?.zeroMissingIn ?? [])]);
  const keptByErp = [...counted].filter((id) => (keepers.get(id) ?? "shelfsync") !== "shelfsync");
  if (keptByErp.length > 0 && !isDated && !fetched)
    throw new InputError(
      `An ERP keeps the count of warehouse ${quoteList(keptByErp)}. ` +
        "Say when it made these figures with `countedAt`, such as 2026-03-01T09:30:00+03:00.",
    );
  refuseIfAny(findMisspeltWarehouses(file.warehouses, [...keepers.keys()]));

  const series = query.profile ?? (fetched ? `source:${fetched.source}` : "");
  const origin = { tenantId, profile: series, fileName: query.fileName ?? "", countedAt };
  let source: Source = { ...origin, recounted: new Set() };
  const maxMissingPercent = query.maxMissingPercent ?? profile?.maxMissingPercent ?? 0;
  const missing = profile?.zeroMissingIn.length
    ? await findMissing(sql, source, file, { ...profile, maxMissingPercent })
    : NONE_MISSING;
  if (query.countedAt !== undefined) source = { ...origin, recounted: counted };
  // An ERP's unchanged figure ends reservations (G5), so it is a new count unless the whole file is a repeat.
  else if (keptByErp.length > 0 && !(await repeatsEveryFigure(sql, source, file)))
    source = { ...origin, recounted: new Set(keptByErp) };
  const { counts, findings } = await compare(sql, file, missing, source, isDated && !fetched);

  // A profile or a feed stands for all its warehouses, and any other file only for those that it has figures for.
  const isWhole = series !== "" && query.warehouse === undefined;
  const covered = [...(isWhole ? keepers : file.warehouses).keys()].filter(
    (id) => !profile?.zeroMissingIn.includes(id),
  );
  const dropped = await findDropped(sql, source, file, covered);
  const unmapped = await findUnmappedWarehouses(sql, tenantId, [...file.warehouses.keys()]);
  findings.dropped = dropped.map(({ sku }) => sku);
  const notices = [...file.notices, ...stockNotices(findings, unmapped)];
  const newWarehouses = [...file.warehouses.keys()].filter((id) => !keepers.has(id));
  return { file, currency, counts, source, freshAt, newWarehouses, missing, dropped, notices };
}

/** Tallies what the file would change, and refuses it if a figure is a bundle's or is older than the stored one. */
async function compare(
  sql: Sql,
  file: ReadFile,
  missing: Missing,
  source: Source,
  isDated: boolean,
): Promise<{ counts: Counts; findings: Findings }> {
  const { tenantId, countedAt } = source;
  const findings: Findings = { repeated: [], outdated: [], moved: [], doubtful: [], dropped: [] };
  const problems: LineProblem[] = [];
  const tally = { newProducts: 0, changedProducts: 0, unchangedProducts: 0 };
  for (const entries of chunksOf(file)) {
    const compared = await compareProducts(sql, tenantId, entries.map(productOf));
    const products = new Map(compared.map((product) => [product.sku, product]));
    const figures = byLevel(await readFigures(sql, tenantId, [...products.keys()]));
    const counts = byLevel(await weighCounts(sql, tenantId, await countsOf(sql, source, entries)));
    for (const { sku, levels } of entries) {
      const product = products.get(sku);
      let differs =
        product?.differs === true || missing.bySku.get(sku)?.some(({ onHand }) => onHand > 0) === true;
      for (const { line, warehouse } of levels) {
        const count = counts.get(keyOf({ sku, warehouse }));
        if (!count) continue;
        const stored = figures.get(keyOf(count));
        if (count.isRepeat && stored) {
          if (stored.onHand !== count.onHand) findings.repeated.push(sku);
          continue;
        }
        const isSame = stored?.onHand === count.result;
        if (!isDated && stored && stored.countedAt >= countedAt) {
          if (!isSame) findings.outdated.push(sku);
          continue;
        }
        differs ||= !isSame;
        if (count.doubtful > 0) findings.doubtful.push(sku);
        else if (count.result !== count.onHand) findings.moved.push(sku);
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
  const { products, figures } = file;
  return { counts: { products, ...tally, figures, zeroedFigures: missing.zeroedFigures }, findings };
}
