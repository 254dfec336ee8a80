// Finds the products of rows that have only a barcode, or an article and a size. A barcode alone never makes a product.

import { setImmediate } from "node:timers/promises";

import type { Sql } from "@shelfsync/catalog";
import {
  noticesOf,
  quote,
  quoteList,
  refuseIfAny,
  type Entry,
  type LineProblem,
  type Remark,
} from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";
import { chunk } from "es-toolkit";

import { findByBarcodes, findSkusWithoutBarcode, findTakenSkus } from "./barcode-queries";
import { chunksOf } from "./reader";
import type { ReadFile } from "./reader-thread";

const ASKED_AT_ONCE = 20_000;

interface Known {
  readonly taken: ReadonlySet<string>;
  readonly owners: ReadonlyMap<string, readonly string[]>;
}

type Key = Pick<Entry, "sku" | "sizedSku"> & { readonly barcode?: string };

const withoutZeros = (barcode = ""): string => barcode.replace(/^0+/, "");
const keyOf = ({ sku, sizedSku, fields: { barcode } }: Entry): Key => ({ sku, sizedSku, barcode });
const idOf = ({ sku, barcode = "" }: Key): string => sku || `\n${barcode}`;

/** The SKUs that a row can be. Only with exactly one is it imported. */
function candidatesFor({ sku, sizedSku, barcode }: Key, { taken, owners }: Known): readonly string[] {
  if (sku && !sizedSku) return [sku];
  const stored = [sizedSku, sku].find((each) => each && taken.has(each));
  if (stored) return [stored];
  return (barcode ? owners.get(withoutZeros(barcode)) : undefined) ?? (sku ? [sku] : []);
}

export async function matchProducts(sql: Sql, tenantId: string, file: ReadFile): Promise<ReadFile> {
  if (!file.needsMatching) return file;
  const { known, ownSkus } = await lookUp(sql, tenantId, file);
  const [problems, remarks]: [LineProblem[], Remark[]] = [[], []];
  const [lines, skus, spared] = [new Map<string, number>(), new Map<string, string>(), new Set(file.spared)];
  const [chunks, warehouses] = [[] as string[], new Map<string, number>()];
  let [figures, hasUnknown] = [0, false];

  function match(entry: Entry): Entry[] {
    const [key, line] = [keyOf(entry), entry.levels[0]?.line ?? 0];
    const found = candidatesFor(key, known);
    // Two rows with SKUs of their own are two products, though they share a barcode.
    const isAnothers = entry.sku && entry.sku !== entry.sizedSku && found.some((each) => ownSkus.has(each));
    const [sku, ...others] = isAnothers ? [entry.sku] : found;
    if (sku === undefined || others.length > 0) {
      const about =
        sku === undefined
          ? "Skipped barcodes that no product has"
          : "Skipped barcodes that several products share";
      remarks.push({ line, cell: key.barcode ?? "", about });
      for (const each of found) spared.add(each);
      hasUnknown ||= sku === undefined;
      return [];
    }
    const earlier = lines.get(sku);
    if (earlier !== undefined)
      problems.push({
        line,
        cause: `this row and line ${earlier} are both the product ${quote(sku)}. Keep the rows of one.`,
      });
    if (entry.sku && entry.sku !== sku)
      remarks.push({ line, cell: sku, about: "Found stored products by their size or barcode" });
    lines.set(sku, line);
    skus.set(idOf(key), sku);
    for (const level of entry.levels.filter(({ onHand }) => onHand !== undefined)) {
      figures++;
      if (!warehouses.has(level.warehouse)) warehouses.set(level.warehouse, level.line);
    }
    // As a mere key, it may lack the stored barcode's zeros.
    return [{ ...entry, sku, fields: entry.sku ? entry.fields : { ...entry.fields, barcode: undefined } }];
  }
  for (const entries of chunksOf(file)) {
    const matched = entries.flatMap(match);
    if (matched.length > 0) chunks.push(JSON.stringify(matched));
    await setImmediate();
  }
  refuseIfAny(problems);
  if (lines.size === 0)
    throw new InputError(
      `The file names products by barcode, and none of ${quoteList(remarks.map(({ cell }) => cell))} belongs to exactly one product. ` +
        "Import the products with their SKUs and barcodes first.",
    );
  // An unknown barcode may be that of any product that has none stored.
  if (hasUnknown) for (const sku of await findSkusWithoutBarcode(sql, tenantId)) spared.add(sku);

  const rows = file.rows.flatMap((row) => {
    const sku = skus.get(idOf(row));
    return sku === undefined ? [] : [{ ...row, sku }];
  });
  const notices = [...file.notices, ...noticesOf(remarks)];
  return { ...file, chunks, rows, products: lines.size, figures, warehouses, spared, notices };
}

async function lookUp(
  sql: Sql,
  tenantId: string,
  file: ReadFile,
): Promise<{ known: Known; ownSkus: Set<string> }> {
  const [keys, ownSkus] = [[] as Key[], new Set<string>()];
  for (const entries of chunksOf(file)) {
    for (const entry of entries) {
      ownSkus.add(entry.sku);
      if (!entry.sku || entry.sizedSku) keys.push(keyOf(entry));
    }
    await setImmediate();
  }
  const [taken, owners] = [new Set<string>(), new Map<string, string[]>()];
  for (const page of chunk(keys, ASKED_AT_ONCE)) {
    const skus = page.flatMap(({ sku, sizedSku }) => (sizedSku ? [sku, sizedSku] : []));
    const barcodes = page.map(({ barcode }) => withoutZeros(barcode)).filter(Boolean);
    for (const sku of await findTakenSkus(sql, tenantId, skus)) taken.add(sku);
    for (const owner of await findByBarcodes(sql, tenantId, barcodes)) owners.set(owner.barcode, owner.skus);
  }
  return { known: { taken, owners }, ownSkus };
}
