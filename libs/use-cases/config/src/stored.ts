// A seller's rows, as the tree that the file has.

import { readSettingRows, type ListingChoice, type Sql } from "@shelfsync/catalog";
import { readSourceStatuses } from "@shelfsync/sources";
import { mapValues, omit } from "es-toolkit";

import { YEAR_SECONDS, type AccountSettings, type SellerSettings } from "./file/schema";
import { settle } from "./propose";

const byId = <Row, Value>(
  rows: readonly Row[],
  entry: (row: Row) => [string, Value],
): Record<string, Value> => Object.fromEntries(rows.map(entry));

/** Postgres reads '1 year' out as 365.25 days, but allows no more than 360 to be written back. */
const withinYear = <Row extends object>(row: Row): Row =>
  mapValues(row, (value, field) =>
    String(field).endsWith("Seconds") && typeof value === "number" ? Math.min(value, YEAR_SECONDS) : value,
  ) as Row;

export async function readSeller(
  sql: Sql,
  tenantId: string,
  ruleSet: string | undefined,
  listings: ListingChoice,
): Promise<SellerSettings | undefined> {
  const rows = await readSettingRows(sql, tenantId, listings);
  if (!rows) return undefined;

  const accounts = byId(rows.accounts, ({ id, ...account }) => {
    const own = <Row extends { account: string }>(all: readonly Row[]): Omit<Row, "account">[] =>
      all.filter((row) => row.account === id).map((row) => omit(row, ["account"]));
    const rulesBy = (wanted: string): AccountSettings["tags"] =>
      byId(
        own(rows.productRules).filter(({ kind }) => kind === wanted),
        (rule) => [rule.name, omit(rule, ["kind", "name"]) as never],
      );
    const settings: AccountSettings = {
      ...withinYear(account),
      markupBands: own(rows.markupBands),
      tags: rulesBy("tag"),
      brands: rulesBy("brand"),
      mappings: own(rows.mappings),
      listings: byId(own(rows.listings), ({ offerId, ...listing }) => [offerId, listing]),
    };
    return [id, settings];
  });
  const seller: SellerSettings = {
    name: rows.name,
    currency: rows.currency,
    timeZone: rows.timeZone,
    ruleSet: ruleSet ?? null,
    stockPolicy: rows.stockPolicy,
    splitSafety: rows.splitSafety,
    holidays: rows.holidays.map(({ startsAtMs, endsAtMs }) => ({
      startsAt: new Date(startsAtMs).toISOString(),
      endsAt: new Date(endsAtMs).toISOString(),
    })),
    warehouses: byId(rows.warehouses, ({ id, ...warehouse }) => [id, withinYear(warehouse)]),
    accounts,
    sources: byId(await readSourceStatuses(sql, tenantId), ({ id, settings }) => [id, settings]),
  };
  return settle(seller, seller);
}
