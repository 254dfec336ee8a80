// Writes what differs between a seller's settings before and after, and nothing else.

import * as catalog from "@shelfsync/catalog";
import type { AccountDatabase, Database, Fields, Table } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { storeSource } from "@shelfsync/sources";
import { isEqual, omit, pick, pickBy } from "es-toolkit";

import type { AccountSettings, SellerSettings } from "./file/schema";
import { saveFollower } from "./queries";
import type { SellerProposal } from "./run";
import { child, type Path } from "./tree";

const WAREHOUSES: Table = { name: catalog.warehouseTable.table, key: ["id"] };
const LISTINGS: Table = { name: catalog.listingTable.table, key: ["account", "offerId"] };
const PRODUCT_RULES: Table = { name: catalog.productRuleTable.table, key: ["account", "kind", "name"] };
const HOLIDAYS: Table = { name: catalog.holidayTable.table, key: ["startsAt"] };
const NO_OVERRIDES = { stockBuffer: null, stockPercent: null, stockCap: null, markupPercent: null };

/** Runs one write. The path, from the seller's entry, is for naming the line if the database refuses it. */
export type Step = (path: Path, write: () => Promise<unknown>) => Promise<unknown>;

const changedFields = (before: Fields | undefined, after: Fields): Fields =>
  pickBy(after, (value, field) => !isEqual(value, before?.[field]));

/** The entries that differ, each with only its fields that do. */
const changedRows = (
  before: Readonly<Record<string, Fields>>,
  after: Readonly<Record<string, Fields>>,
): [id: string, fields: Fields][] =>
  Object.entries(after)
    .map(([id, row]): [string, Fields] => [id, changedFields(child(before, id), row)])
    .filter(([, fields]) => Object.keys(fields).length > 0);

/** The context's database is the open transaction. */
export async function writeSeller(
  context: Context,
  proposal: SellerProposal,
  step: Step = (_path, write) => write(),
): Promise<void> {
  const { database } = context;
  const { tenantId, before, after } = proposal;
  const own = changedFields(before as never, pick(after, ["name", "timeZone", "stockPolicy", "splitSafety"]));
  if (Object.keys(own).length > 0) await step([], () => catalog.changeTenant(database, tenantId, own));
  if (before.ruleSet !== after.ruleSet) await saveFollower(database, tenantId, after.ruleSet);
  if (!isEqual(before.holidays, after.holidays))
    await step(["holidays"], () => writeHolidays(database, tenantId, before, after));
  for (const [id, fields] of changedRows(before.warehouses, after.warehouses))
    await step(["warehouses", id], () =>
      catalog.saveRows(database, WAREHOUSES, tenantId, [{ id, ...fields }]),
    );
  for (const [id, settings] of Object.entries(after.sources))
    if (!isEqual(settings, before.sources[id]))
      await step(["sources", id], () => storeSource(context, { tenantId, id }, settings));
  for (const [account, settings] of Object.entries(after.accounts)) {
    const was = before.accounts[account];
    const db = catalog.accountDatabase(database, { tenantId, account });
    if (was)
      await writeAccount(db, was, settings, (path, write) => step(["accounts", account, ...path], write));
  }
}

async function writeHolidays(
  sql: Database,
  tenantId: string,
  before: SellerSettings,
  after: SellerSettings,
): Promise<void> {
  const gone = before.holidays.filter(
    ({ startsAt }) => !after.holidays.some((kept) => kept.startsAt === startsAt),
  );
  await catalog.deleteRows(sql, HOLIDAYS, tenantId, gone);
  await catalog.saveRows(sql, HOLIDAYS, tenantId, after.holidays);
}

async function writeAccount(
  db: AccountDatabase,
  before: AccountSettings,
  after: AccountSettings,
  step: Step,
): Promise<void> {
  const { sql, tenantId, account } = db;
  const fields = changedFields(
    before as never,
    omit(after, ["markupBands", "mappings", "tags", "brands", "listings"]),
  );
  if (Object.keys(fields).length > 0) await step([], () => catalog.updateAccount(db, fields));
  if (!isEqual(before.markupBands, after.markupBands))
    await step(["markupBands"], () => catalog.replaceMarkupBands(db, after.markupBands));
  if (!isEqual(before.mappings, after.mappings))
    await step(["mappings"], () => catalog.replaceMappings(db, after.mappings));

  for (const [kind, group] of [
    ["tag", "tags"],
    ["brand", "brands"],
  ] as const) {
    if (isEqual(before[group], after[group])) continue;
    const gone = Object.keys(before[group]).filter((name) => !child(after[group], name));
    const rules = Object.entries(after[group]).map(([name, rule]) => ({
      account,
      kind,
      name,
      ...NO_OVERRIDES,
      ...rule,
    }));
    await step([group], async () => {
      await catalog.deleteRows(
        sql,
        PRODUCT_RULES,
        tenantId,
        gone.map((name) => ({ account, kind, name })),
      );
      await catalog.saveRows(sql, PRODUCT_RULES, tenantId, rules);
    });
  }

  const listings = changedRows(before.listings, after.listings).map(([offerId, own]) => ({
    account,
    offerId,
    ...own,
  }));
  if (listings.length > 0)
    await step(["listings"], () => catalog.saveRows(sql, LISTINGS, tenantId, listings));
}

/** For code that opens transactions of its own. They all become part of this one. */
export const within = (context: Context, transaction: catalog.Sql): Context => ({
  ...context,
  database: { ...context.database, ...transaction, transaction: (work) => work(transaction) },
});
