// Undoes a change. One that a rules file made is undone by writing each setting's former value.

import { lockSettings, priceChange, readPriceChanges, type Sql } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { restoringPrices, revertOutcome, revertPrices } from "@shelfsync/pricing";
import { found, InputError } from "@shelfsync/runtime";
import { isEqual, sortBy, uniqBy } from "es-toolkit";
import { z } from "zod";

import { checkGoingLive } from "./outside-checks";
import { settle } from "./propose";
import { listApplied, lockRuleSets, readApplied, readRuleSets, saveRuleSets } from "./queries";
import type { SellerProposal } from "./run";
import { readSeller } from "./stored";
import { child, merge, patchOf, valueAt, type Difference, type Path } from "./tree";
import { within, writeSeller } from "./write";

export const revertReply = revertOutcome.extend({
  notes: z.array(z.string()).describe("Why a setting was skipped"),
});
type Reverted = z.infer<typeof revertReply>;

export const revertAllReply = z.object({
  sellers: z.array(revertReply.extend({ tenant: z.string() })),
  ruleSets: z.array(z.object({ name: z.string(), reverted: z.boolean() })),
});

/** What `revertChange` can undo, newest first. */
export async function listRevertible(sql: Sql, tenantId: string): Promise<z.infer<typeof priceChange>[]> {
  const applied = (await listApplied(sql, tenantId)).map(({ change, at, actor, settings }) => ({
    change,
    at,
    actor,
    tables: "rules file",
    rows: settings,
  }));
  const all = uniqBy([...applied, ...(await readPriceChanges(sql, tenantId))], ({ change }) => change);
  return sortBy(all, [({ at }) => -at.getTime()]).slice(0, 50);
}

export async function revertChange(context: Context, tenantId: string, change: string): Promise<Reverted> {
  const [applied] = await readApplied(context.database, change, tenantId);
  if (!applied) return { ...(await revertPrices(context.database, tenantId, change)), notes: [] };
  return context.database.transaction((sql) =>
    revertSeller(within(context, sql), tenantId, change, applied.differences),
  );
}

/** A transaction for each seller, as it reads all their prices. Repeating it carries on where it stopped. */
export async function revertForAll(
  context: Context,
  change: string,
): Promise<z.infer<typeof revertAllReply>> {
  const applied = await readApplied(context.database, change, null);
  if (applied.length === 0)
    throw new InputError(
      `No rules file was applied as ${change} in the last 90 days. For any other change, name its tenant.`,
    );
  const sellers = [];
  for (const { tenantId } of applied)
    if (tenantId !== null)
      sellers.push({ tenant: tenantId, ...(await revertChange(context, tenantId, change)) });
  const sets = applied.find(({ tenantId }) => tenantId === null)?.differences ?? [];
  return { sellers, ruleSets: await context.database.transaction((sql) => revertSets(sql, sets)) };
}

async function revertSets(
  sql: Sql,
  changes: readonly Difference[],
): Promise<{ name: string; reverted: boolean }[]> {
  await lockRuleSets(sql);
  const { ruleSets, followers } = await readRuleSets(sql, null);
  const sets = changes.map(({ path: [name = ""], from, to }) => ({
    name,
    after: from as never,
    reverted:
      isEqual(child(ruleSets, name), to) && (from !== undefined || ![...followers.values()].includes(name)),
  }));
  await saveRuleSets(
    sql,
    sets.filter(({ reverted }) => reverted),
  );
  return sets;
}

/** The context's database is the open transaction. */
async function revertSeller(
  context: Context,
  tenantId: string,
  change: string,
  applied: readonly Difference[],
): Promise<Reverted> {
  const sql = context.database;
  await lockSettings(sql, [tenantId]);
  const { ruleSets, followers } = await readRuleSets(sql, null);
  const listings = applied.flatMap(({ path: [top, account = "", group, offerId = ""] }) =>
    top === "accounts" && group === "listings" ? [{ account, offerId }] : [],
  );
  const before = found(
    await readSeller(sql, tenantId, followers.get(tenantId), listings),
    `tenant ${tenantId}`,
  );
  const undoing = (some: readonly Difference[]): SellerProposal => {
    const patch = patchOf(some.map(({ path, from }) => ({ path, to: from })));
    return { tenantId, before, after: settle(before, merge(before, patch)) };
  };

  const isEdited = ({ path, from, to }: Difference): boolean =>
    !isEqual(valueAt(before, path), to) ||
    valueAt(before, path.slice(0, 2)) === undefined ||
    (path[0] === "ruleSet" && typeof from === "string" && !child(ruleSets, from));
  const edited = new Set(applied.filter(isEdited).map(({ path }) => groupOf(path)));
  const untouched = applied.filter(({ path }) => !edited.has(groupOf(path)));
  const objections = await checkGoingLive(sql, undoing(untouched));
  const undone = untouched.filter(
    ({ path }) => !objections.some((each) => isEqual(each.path.slice(2), path)),
  );

  const orders = await restoringPrices(sql, tenantId, change, () =>
    writeSeller(context, undoing(undone), async (_path, write) => void (await write())),
  );
  const notes = [...new Set(objections.map(({ text }) => text))];
  return { reverted: undone.length, skipped: applied.length - undone.length, orders, notes };
}

/** A price's ending and its step go back together, or not at all. */
const groupOf = (path: Path): string => path.join("\n").replace(/\npriceEndingMinor$/, "\npriceStepMinor");
