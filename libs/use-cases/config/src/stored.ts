// A seller's rows, as the tree that the file has.

import { readSettingRows, type ListingChoice, type Sql } from "@shelfsync/catalog";
import { readSourceStatuses } from "@shelfsync/sources";
import { omit } from "es-toolkit";

import type { AccountSettings, SellerSettings } from "./file/schema";
import { settle } from "./propose";

const byId = <Row, Value>(
  rows: readonly Row[],
  entry: (row: Row) => [string, Value],
): Record<string, Value> => Object.fromEntries(rows.map(entry));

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
      ...account,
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
    holidays: rows.holidays.map(({ startsAt, endsAt }) => ({
      startsAt: new Date(startsAt).toISOString(),
      endsAt: new Date(endsAt).toISOString(),
    })),
    warehouses: byId(rows.warehouses, ({ id, ...warehouse }) => [id, warehouse]),
    accounts,
    sources: byId(await readSourceStatuses(sql, tenantId), ({ id, settings }) => [id, settings]),
  };
  return settle(seller, seller);
}
