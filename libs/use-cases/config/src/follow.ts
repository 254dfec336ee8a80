import { lockSettings, type AccountSql } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { pick } from "es-toolkit";

import { settle } from "./propose";
import { readRuleSets } from "./queries";
import { entryOf } from "./rule-sets";
import { readSeller } from "./stored";
import { child, merge } from "./tree";
import { within, writeSeller } from "./write";

/** Gives a new account the rules of its seller's set, in the transaction that adds it. */
export async function followRuleSet(
  context: Context,
  { sql: transaction, tenantId, account }: AccountSql,
): Promise<void> {
  // Or a file that is being applied would miss this account, and this would miss the file.
  await lockSettings(transaction, [tenantId]);
  const { ruleSets, followers } = await readRuleSets(transaction, tenantId);
  const name = followers.get(tenantId);
  const set = child(ruleSets, name ?? "");
  const before = set && (await readSeller(transaction, tenantId, name, "none"));
  if (!before) return;
  const after = settle(
    before,
    merge(before, { accounts: pick(entryOf(set, before).accounts ?? {}, [account]) }),
  );
  await writeSeller(within(context, transaction), { tenantId, before, after });
}
