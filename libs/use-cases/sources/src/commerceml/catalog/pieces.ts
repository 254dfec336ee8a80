// The second pass over a file turns its items into pieces of an import.

import { readTenant, type Sql } from "@shelfsync/catalog";
import {
  choosePriceType,
  currencyOf,
  NEGATIVE_STOCK,
  priceOf,
  quote,
  quoteList,
  readCommerceMl,
  SHARED_ARTICLE,
  withValue,
  ZERO_PRICE,
  type Entry,
  type Item,
  type Warn,
} from "@shelfsync/import";
import type { Piece } from "@shelfsync/importing";
import type { FieldError } from "@shelfsync/runtime";

import type { Run } from "../../kind";
import { readOwnLevels } from "../../level-queries";
import { unmappedErrors } from "../../unmapped";
import type { Settings } from "../settings";
import type { SentFile } from "../uploads/open";
import type { Dating } from "./dates";
import { hasLaterPrices } from "./job-queries";
import { AWAITS_OFFER, PARENT, withSkus } from "./skus";
import { levelsOf, placingOf } from "./stock";
import { inBatches, type Survey } from "./survey";

const OLDER =
  "Falls in stock were not taken where a later count is stored. If the file is fresh, check 1C's clock and `timeZone`";
/** Any other warning reaches the inbox. */
const ORDINARY = new Set([NEGATIVE_STOCK, ZERO_PRICE, SHARED_ARTICLE, PARENT, AWAITS_OFFER]);

async function* itemsOf(file: SentFile): AsyncGenerator<Item> {
  for await (const part of readCommerceMl(file.read())) if ("line" in part) yield part;
}

/** It adds to `sellOuts` the zeros that are too old to be stored, but would not be at `perhapsAt`. */
export async function* piecesOf(
  sql: Sql,
  run: Run<Settings>,
  file: SentFile,
  { names, hasPrices, countedAt, perhapsAt, offersFollow }: Survey & Dating & { offersFollow: boolean },
  sellOuts: Map<string, Entry>,
): AsyncGenerator<Piece> {
  const currency = currencyOf((await readTenant(sql, run.tenantId)).currency);
  const [skipped, notices]: [FieldError[], string[]] = [[], []];
  const noticed = new Set<string>();
  const warnOf =
    ({ id, line }: Item): Warn =>
    (cause, value) => {
      const at = id ? `Ид ${quote(id)}` : `line ${line}`;
      if (!ORDINARY.has(cause)) skipped.push({ at, detail: withValue(cause, value) });
      else if (!noticed.has(cause)) notices.push(withValue(`${cause} (first at ${at})`, value));
      noticed.add(cause);
    };

  const types = names.filter(({ kind }) => kind === "price-type");
  const { type, doubt } = hasPrices
    ? choosePriceType(types, run.settings.priceType, "the source's `priceType`")
    : {};
  if (doubt) skipped.push({ at: "prices", detail: doubt });
  const isStale = hasPrices && (await hasLaterPrices(sql, run, countedAt, file.arrivedAt));
  if (isStale) notices.push("Prices were left alone, as a later file has given prices.");
  const placing = placingOf(names, run.settings);
  if (placing.unknown.length > 0)
    skipped.push({
      at: "warehouses",
      detail: `1C has sent no warehouse named ${quoteList(placing.unknown)}.`,
    });
  let figures = 0;

  for await (const items of inBatches(itemsOf(file))) {
    const known = await withSkus(sql, run, items, offersFollow, warnOf);
    const stored = Map.groupBy(
      await readOwnLevels(
        sql,
        run,
        known.map(({ sku }) => sku),
      ),
      ({ sku }) => sku,
    );
    const entries = known.map(({ item, sku, texts }): Entry => {
      const warn = warnOf(item);
      for (const [cause, value] of item.warnings) warn(cause, value);
      const before = stored.get(sku) ?? [];
      const levels = levelsOf(item, placing, before, warn);
      figures += levels.size;
      const overruled = before.filter(
        (level) => level.countedAt > countedAt && (levels.get(level.warehouse) ?? Infinity) < level.onHand,
      );
      const zeros = overruled.flatMap(({ warehouse, countedAt: storedAt }) =>
        perhapsAt && storedAt < perhapsAt && levels.get(warehouse) === 0
          ? { line: item.line, warehouse, onHand: 0 }
          : [],
      );
      if (zeros.length > 0) sellOuts.set(sku, { sku, fields: {}, levels: zeros });
      if (overruled.length > zeros.length && !noticed.has(OLDER)) warn(OLDER);
      return {
        sku,
        fields: { ...texts, priceMinor: type && !isStale ? priceOf(item, type, currency, warn) : undefined },
        levels: Array.from(levels, ([warehouse, onHand]) => ({ line: item.line, warehouse, onHand })),
      };
    });
    yield { entries, skipped: skipped.splice(0), notices: notices.splice(0) };
  }
  if (figures > 0) yield { entries: [], skipped: await unmappedErrors(sql, run.tenantId, [...placing.fed]) };
}
