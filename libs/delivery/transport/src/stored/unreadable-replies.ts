import { storableText, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { VendorReply, VendorRequest } from "@shelfsync/ports";

const REPEAT_AFTER_MS = 600_000;
/** A vendor that changes a reply's shape makes the same few problems over and over. */
const MOST_PROBLEMS_PER_REPLY = 5;

/** Gives a reply its `onParse`, which puts the items that a client leaves out in the inbox (G10). */
export function watchForUnreadableItems(
  sql: Sql,
  account: AccountKey,
): (request: VendorRequest, reply: VendorReply) => VendorReply {
  const savedAtMs = new Map<string, number>();
  return ({ method, path }, reply) => ({
    ...reply,
    onParse({ problems }) {
      for (const problem of [...new Set(problems)].slice(0, MOST_PROBLEMS_PER_REPLY)) {
        if (performance.now() - (savedAtMs.get(problem) ?? -Infinity) < REPEAT_AFTER_MS) continue;
        savedAtMs.set(problem, performance.now());
        // The query can hold a signature (G12). If saving fails, the next such reply tries again.
        saveProblem(sql, account, problem, `${method} ${path.replace(/\?.*/s, "")}`).catch(() =>
          savedAtMs.delete(problem),
        );
      }
    },
  });
}

/** A client may read an offer and yet not its count. That is no zero, and no agreement either. */
export async function reportUnreadableCounts(
  sql: Sql,
  account: AccountKey,
  rows: readonly { sku: string }[],
): Promise<void> {
  if (rows[0]) await saveProblem(sql, account, "its stock count", `The stock read-back of ${rows[0].sku}`);
}

function saveProblem(
  sql: Sql,
  { tenantId, account }: AccountKey,
  problem: string,
  call: string,
): Promise<unknown> {
  return sql.rows(
    `INSERT INTO delivery.unreadable_replies (tenant_id, account, problem, call) VALUES ($1, $2, $3, $4)
     ON CONFLICT (tenant_id, account, problem) DO UPDATE SET call = excluded.call, at = now()`,
    [tenantId, account, storableText(problem), storableText(call)],
  );
}

/** Those that have not come again for a day, and so have left the inbox. */
export async function pruneUnreadableReplies(sql: Sql): Promise<void> {
  await sql.rows("DELETE FROM delivery.unreadable_replies WHERE at < now() - interval '1 day'");
}
