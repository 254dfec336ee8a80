// The stored and the new values of the products that a checked file would change.

import {
  readFigures,
  readProductFields,
  readRenames,
  weighCounts,
  type Sql,
  type StoredFields,
} from "@shelfsync/catalog";
import type { Entry } from "@shelfsync/import";
import { z } from "zod";

import type { Checked } from "./check";
import { byLevel, keyOf } from "./missing";
import { chunksOf } from "./reader";
import { countsOf } from "./repeats";

/** Of each of the three sorts that `changes` lists. */
const LISTED = 500;
const LARGE_MOVE_PERCENT = 30;
const LONGEST_TEXT = 300;

const text = z.object({ from: z.string().nullable(), to: z.string() });
const whole = z.object({ from: z.int().nullable(), to: z.int() });

const change = z.object({
  sku: z.string(),
  line: z.int().nullable().describe("Null for a product that goes to zero because the file lacks it"),
  title: z.string().describe("As it would be"),
  isNew: z.boolean(),
  fields: z
    .object({
      title: text,
      priceMinor: whole,
      costMinor: whole,
      barcode: text,
      brand: text,
      tags: text,
      description: text,
      weightGrams: whole,
      lengthMm: whole,
      widthMm: whole,
      heightMm: whole,
    })
    .partial()
    .describe(`Those that change. Texts are cut at ${LONGEST_TEXT} characters`),
  stock: z
    .array(whole.extend({ warehouse: z.string(), inFile: z.int().nullable() }))
    .describe("The figures that change. `to` allows for what has moved since the count"),
  largePriceMove: z.boolean().describe(`By ${LARGE_MOVE_PERCENT}% or more`),
});
type Change = z.infer<typeof change>;

export const changesFound = z.object({
  changes: z
    .array(change)
    .describe(
      `Up to ${LISTED} each of the largest price moves, the products that go to zero as missing, and the file's other changes`,
    ),
  largePriceMoves: z.int().describe("In the whole file"),
  rowOutcomes: z
    .array(z.object({ sku: z.string(), onHand: z.int().optional() }))
    .describe("For each of `rows`, its product's present SKU, and the stock that its figure comes to"),
});
type Found = z.infer<typeof changesFound>;

const cut = <Value>(value: Value): Value | string =>
  typeof value === "string" && value.length > LONGEST_TEXT
    ? `${value.slice(0, LONGEST_TEXT).toWellFormed()}…`
    : value;

/** The dearer price over the cheaper, so that a tenth ranks with ten times. */
const sizeOfMove = ({ fields: { priceMinor: price } }: Change): number =>
  price ? Math.max(price.from ?? 0, price.to) / Math.max(1, Math.min(price.from ?? 0, price.to)) : 1;

export async function findChanges(sql: Sql, checked: Checked): Promise<Found> {
  const { file, source } = checked;
  const others: Change[] = [];
  let largest: Change[] = [];
  let largePriceMoves = 0;
  for (const entries of chunksOf(file)) {
    const stored = await readProductFields(
      sql,
      source.tenantId,
      entries.map(({ sku }) => sku),
    );
    const compared = entries
      .map((entry) => ({ entry, found: compareFields(entry, stored.get(entry.sku)) }))
      .filter(({ found }) => found.largePriceMove || others.length < LISTED);
    const stockOf = await weighStock(
      sql,
      checked,
      compared.map(({ entry }) => entry),
    );
    for (const { entry, found } of compared) {
      found.stock = [...stockOf(entry).filter(({ from, to }) => from !== to), ...zerosOf(checked, entry.sku)];
      const differs = found.isNew || found.stock.length > 0 || Object.keys(found.fields).length > 0;
      if (found.largePriceMove) largest.push(found);
      else if (differs && others.length < LISTED) others.push(found);
    }
    largePriceMoves += compared.filter(({ found }) => found.largePriceMove).length;
    largest = largest.toSorted((a, b) => sizeOfMove(b) - sizeOfMove(a)).slice(0, LISTED);
  }
  return {
    changes: [...largest, ...(await findZeroed(sql, checked)), ...others],
    largePriceMoves,
    rowOutcomes: await weighRows(sql, checked),
  };
}

function compareFields({ sku, fields, levels }: Entry, stored: StoredFields | undefined): Change {
  const changed = Object.entries(fields).flatMap(([field, to]) => {
    const from = stored?.[field as keyof StoredFields] ?? null;
    return from === to ? [] : [[field, { from: cut(from), to: cut(to) }] as const];
  });
  const [before, after] = [stored?.priceMinor ?? null, fields.priceMinor];
  return {
    sku,
    line: levels[0]?.line ?? null,
    title: cut(fields.title ?? stored?.title ?? ""),
    isNew: !stored,
    fields: Object.fromEntries(changed),
    stock: [],
    largePriceMove:
      before !== null &&
      after !== undefined &&
      after !== before &&
      Math.abs(after - before) * 100 >= before * LARGE_MOVE_PERCENT,
  };
}

/** Gives a function that says how an entry's figures come out. */
async function weighStock(
  sql: Sql,
  { source }: Checked,
  entries: readonly Entry[],
): Promise<(entry: Entry) => Change["stock"]> {
  if (entries.length === 0) return () => [];
  const { tenantId } = source;
  const figures = byLevel(
    await readFigures(
      sql,
      tenantId,
      entries.map(({ sku }) => sku),
    ),
  );
  const counts = byLevel(await weighCounts(sql, tenantId, await countsOf(sql, source, entries)));
  return ({ sku, levels }) =>
    levels.flatMap(({ warehouse }) => {
      const count = counts.get(keyOf({ sku, warehouse }));
      if (!count) return [];
      const from = figures.get(keyOf(count))?.onHand ?? null;
      const to = count.isRepeat ? (from ?? count.result) : count.result;
      return { warehouse, from, to, inFile: count.onHand };
    });
}

const zerosOf = ({ missing }: Checked, sku: string): Change["stock"] =>
  (missing.bySku.get(sku) ?? []).flatMap(({ warehouse, onHand }) =>
    onHand > 0 ? { warehouse, from: onHand, to: 0, inFile: null } : [],
  );

async function findZeroed(sql: Sql, checked: Checked): Promise<Change[]> {
  const skus = checked.missing.absentSkus.filter((sku) => zerosOf(checked, sku).length > 0).slice(0, LISTED);
  const stored = await readProductFields(sql, checked.source.tenantId, skus);
  return skus.map((sku) => ({
    ...compareFields({ sku, fields: {}, levels: [] }, stored.get(sku)),
    stock: zerosOf(checked, sku),
  }));
}

async function weighRows(sql: Sql, checked: Checked): Promise<Found["rowOutcomes"]> {
  const { file, source } = checked;
  const renames = await readRenames(
    sql,
    source.tenantId,
    file.rows.map(({ sku }) => sku),
  );
  const entries = file.rows.map((row) => ({
    sku: renames.get(row.sku) ?? row.sku,
    fields: {},
    levels: [row],
  }));
  const stockOf = await weighStock(sql, checked, entries);
  return entries.map((entry) => ({
    sku: entry.sku,
    onHand: entry.levels[0]?.onHand === undefined ? undefined : stockOf(entry)[0]?.to,
  }));
}
