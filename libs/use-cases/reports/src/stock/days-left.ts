import type { Sql } from "@shelfsync/catalog";
import { sumBy, uniq } from "es-toolkit";
import { z } from "zod";

import type { SellerPeriod } from "../period";
import { toTenths } from "../report";
import { readAvailability, readBundleParts, readDemand, readRecordStarts } from "./queries";
import { daysInStock, knownPart, RECENT_MS } from "./rates";

export const stockLeft = z.object({
  available: z.int().nullable().describe("Now, whatever the period. Null with no figure"),
  unitsPerDay: z
    .number()
    .nullable()
    .describe("In the last 30 days, while in stock, on all channels and in bundles too"),
  daysLeft: z
    .number()
    .nullable()
    .describe("At that rate. A bundle lasts as long as the part that runs out first"),
});

export async function addDaysLeft<Row extends { readonly sku: string | null }>(
  sql: Sql,
  { tenant, nowMs }: SellerPeriod,
  rows: readonly Row[],
): Promise<(Row & z.infer<typeof stockLeft>)[]> {
  const { historyFromMs, ordersFromMs } = await readRecordStarts(sql, tenant);
  const recent = { fromMs: Math.max(nowMs - RECENT_MS, historyFromMs, ordersFromMs), untilMs: nowMs };
  const shelves = await readAvailability(
    sql,
    tenant,
    recent.fromMs,
    uniq(rows.flatMap(({ sku }) => sku ?? [])),
  );
  const bundleParts = await readBundleParts(sql, tenant);
  const bundlesOf = Map.groupBy(bundleParts, ({ part }) => part);
  const partsOf = Map.groupBy(bundleParts, ({ bundle }) => bundle);
  const sources = shelves.flatMap((shelf) => {
    const { sku } = shelf;
    const { fromMs } = knownPart(shelf, recent);
    return [{ bundle: sku, units: 1 }, ...(bundlesOf.get(sku) ?? [])].map(({ bundle, units }) => ({
      sku,
      soldAs: bundle,
      units,
      fromMs,
    }));
  });
  const demand = await readDemand(sql, tenant, sources, nowMs);

  const bySku = new Map(
    shelves.map((shelf) => {
      const basisDays = daysInStock(shelf, recent);
      const perDay = basisDays && sumBy(demand.get(shelf.sku) ?? [], ({ units }) => units) / basisDays;
      return [
        shelf.sku,
        { available: shelf.available, perDay, lastsDays: perDay ? shelf.available / perDay : Infinity },
      ];
    }),
  );
  return rows.map((row) => {
    const own = row.sku === null ? undefined : bySku.get(row.sku);
    if (!own) return { ...row, available: null, unitsPerDay: null, daysLeft: null };
    const parts = partsOf.get(row.sku ?? "")?.map(({ part }) => bySku.get(part)?.lastsDays ?? Infinity) ?? [];
    const lastsDays = own.available === 0 ? 0 : Math.min(own.lastsDays, ...parts);
    return {
      ...row,
      available: own.available,
      unitsPerDay: own.perDay && Math.round(own.perDay * 100) / 100,
      daysLeft: lastsDays === Infinity ? null : toTenths(lastsDays),
    };
  });
}
