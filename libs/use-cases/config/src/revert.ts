// Undoes a change. One that a rules file made is undone by writing each setting's former value.

import { lockSettings, priceChange, readPriceChanges, type Sql } from "@shelfsync/catalog";
import { asRefusal, type Context, type Permitted } from "@shelfsync/context";
import { restoringPrices, revertOutcome, revertPrices } from "@shelfsync/pricing";
import { found, InputError } from "@shelfsync/runtime";
import { isEqual, sortBy, uniqBy } from "es-toolkit";
import { z } from "zod";

import type { SellerSettings } from "./file/schema";
import { checkGoingLive } from "./outside-checks";
import { requirePriceRevert, requireSellerChanges, requireSetChange } from "./permit";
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

type SetOutcome = z.infer<typeof revertAllReply>["ruleSets"][number];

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

export async function revertChange(
  context: Context,
  caller: Permitted,
  tenantId: string,
  change: string,
): Promise<Reverted> {
  const [applied] = await readApplied(context.database, change, tenantId);
  if (!applied) {
    await requirePriceRevert(context.database, caller, tenantId, change);
    return { ...(await revertPrices(context.database, tenantId, change)), notes: [] };
  }
  requireSellerChanges(caller, applied.differences);
  return context.database.transaction((sql) =>
    revertSeller(within(context, sql), tenantId, change, applied.differences.map(withoutPastHolidays)),
  );
}

/** A transaction for each seller, as it reads all their prices. Repeating it carries on where it stopped. */
export async function revertForAll(
  context: Context,
  caller: Permitted,
  change: string,
): Promise<z.infer<typeof revertAllReply>> {
  const applied = await readApplied(context.database, change, null);
  if (applied.length === 0)
    throw new InputError(
      `No rules file was applied as ${change} in the last 90 days. For any other change, name its tenant.`,
    );
  const sets = applied.find(({ tenantId }) => tenantId === null)?.differences ?? [];
  for (const {
    path: [name = ""],
    from,
    to,
  } of sets)
    requireSetChange(caller, name, to, from);
  for (const { tenantId, differences } of applied)
    if (tenantId !== null) requireSellerChanges(caller, differences);
  const revertSetsThat = (wereDeleted: boolean): Promise<SetOutcome[]> =>
    context.database.transaction((sql) =>
      revertSets(
        sql,
        sets.filter(({ to }) => (to === undefined) === wereDeleted),
      ),
    );
  // A seller can only go back to a set that is there, and a set can only go once its sellers have left.
  const restored = await revertSetsThat(true);
  const sellers = [];
  for (const { tenantId: tenant, differences } of applied) {
    if (tenant === null) continue;
    const outcome = await revertChange(context, caller, tenant, change).catch((error: unknown): Reverted => {
      const refusal = asRefusal(error);
      if (!refusal) throw error;
      // The others' wrong prices must not stay for this one's sake (G8).
      return { reverted: 0, skipped: differences.length, orders: [], notes: [refusal.message] };
    });
    sellers.push({ tenant, ...outcome });
  }
  return { sellers, ruleSets: [...restored, ...(await revertSetsThat(false))] };
}

async function revertSets(sql: Sql, changes: readonly Difference[]): Promise<SetOutcome[]> {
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
  let undone = applied.filter(({ path }) => !edited.has(groupOf(path)));
  const notes = new Set<string>();
  // Twice, as an account that stays out of live leaves its live listings to be checked on their own.
  for (let pass = 0; pass < 2; pass++) {
    const objections = await checkGoingLive(sql, undoing(undone));
    const refused = new Set(objections.map(({ path }) => groupOf(path.slice(2))));
    undone = undone.filter(({ path }) => !refused.has(groupOf(path)));
    for (const { text } of objections) notes.add(text);
  }

  const orders = await restoringPrices(sql, tenantId, change, () => writeSeller(context, undoing(undone)));
  return { reverted: undone.length, skipped: applied.length - undone.length, orders, notes: [...notes] };
}

/** A holiday that has ended since is no longer among the settings, though nobody has edited them. */
function withoutPastHolidays(difference: Difference): Difference {
  if (difference.path[0] !== "holidays") return difference;
  const coming = (holidays: unknown): unknown =>
    (holidays as SellerSettings["holidays"]).filter(({ endsAt }) => Date.parse(endsAt) > Date.now());
  return { ...difference, from: coming(difference.from), to: coming(difference.to) };
}

/** A price's ending and its step go back together, or not at all. */
const groupOf = (path: Path): string => path.join("\n").replace(/\npriceEndingMinor$/, "\npriceStepMinor");
