// Every way for an account or a listing to become live through the API passes the checks in checks.ts.

import * as catalog from "@shelfsync/catalog";
import type { Account, AccountDatabase, AccountSql, Fields, Sql, Table, Verdict } from "@shelfsync/catalog";
import { marketplaceNamed } from "@shelfsync/registry";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { evaluateChecks, KINDS, kinds, type Check, type Kind } from "./checks";
import { readFacts } from "./queries";

export const goLiveRequest = z.strictObject({
  kinds,
  overrideOtherWriter: z
    .boolean()
    .default(false)
    .describe("A person vouches that no other tool writes. The history records it"),
});

/** With `offerIds`, another writer matters only if it writes to those. */
export async function checkReadiness(
  db: AccountSql,
  asked: readonly Kind[],
  offerIds?: readonly string[],
): Promise<{ ready: boolean; checks: Check[] }> {
  const { marketplace } = await catalog.accountOf(db);
  const ports = marketplaceNamed(marketplace);
  if (asked.includes("content") && !ports.contentWriter)
    throw new Refusal("refused", "refused", `Shelfsync writes no content to ${marketplace}.`);
  const checks = evaluateChecks(await readFacts(db, ports.orderFeed !== undefined, offerIds), asked);
  return { ready: checks.every(({ passed }) => passed), checks };
}

export function goLive(
  db: AccountDatabase,
  request: z.output<typeof goLiveRequest>,
): Promise<{ account: Account; checks: Check[] }> {
  return db.transaction(async (tx) => {
    const { ready, checks } = await checkReadiness(tx, request.kinds);
    const errors = checks
      .filter(({ name, passed }) => !passed && !(name === "other-writer" && request.overrideOtherWriter))
      .map(({ name, detail }) => ({ at: name, detail }));
    if (errors.length > 0)
      throw new Refusal("conflict", "not-ready", errors.map(({ detail }) => detail).join(" "), errors);
    if (!ready) await catalog.labelChanges(tx.sql, "override-other-writer");
    const modes = Object.fromEntries(request.kinds.map((kind) => [`${kind}Mode`, "live"]));
    return { account: await catalog.updateAccount(tx, modes), checks };
  });
}

export function changeAccount(db: AccountDatabase, changes: Partial<Account>): Promise<Account> {
  return db.transaction(async (tx) => {
    // Others may have written to a detached account, so one that comes back must pass the checks again.
    if (changes.detached === null) await catalog.leaveLiveIfDetached(tx);
    return catalog.updateAccount(tx, changes);
  });
}

/** A listing that goes live ahead of its account must pass the same checks. Gives the verdicts of those that do not. */
export async function saveListings(
  sql: Sql,
  table: Table,
  tenantId: string,
  items: readonly Fields[],
): Promise<Map<Fields, Verdict>> {
  const asked = items.flatMap((item) => {
    const key = { account: String(item.account), offerId: String(item.offerId) };
    return KINDS.filter((kind) => item[`${kind}Mode`] === "live").map((kind) => ({ ...key, kind, item }));
  });
  const refusals = new Map<Fields, Verdict>();
  const groups = asked.length > 0 ? await catalog.groupNotYetLive(sql, tenantId, asked) : [];
  for (const { account, kind, offerIds } of groups) {
    const objections = await objectionsTo(catalog.accountSql(sql, { tenantId, account }), kind, offerIds);
    if (objections.length === 0) continue;
    for (const each of asked)
      if (each.account === account && each.kind === kind && offerIds.includes(each.offerId))
        refusals.set(each.item, { status: "rejected", code: "not-ready", detail: objections.join(" ") });
  }
  const accepted = items.filter((item) => !refusals.has(item));
  await catalog.saveRows(sql, table, tenantId, accepted);
  return refusals;
}

export async function objectionsTo(
  db: AccountSql,
  kind: Kind,
  offerIds?: readonly string[],
): Promise<string[]> {
  try {
    const { checks } = await checkReadiness(db, [kind], offerIds);
    return checks.filter(({ passed }) => !passed).map(({ detail }) => detail);
  } catch (error) {
    if (error instanceof Refusal) return [error.message];
    throw error;
  }
}
