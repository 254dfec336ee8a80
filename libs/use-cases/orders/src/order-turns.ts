import {
  asBusy,
  outwaitingLocks,
  takeOrderTurn,
  type Database,
  type Sql,
  type Verdict,
} from "@shelfsync/catalog";
import { chunk, memoize } from "es-toolkit";
import pLimit, { type Limit } from "p-limit";

/** The seller's polls wait for each transaction. */
const ITEMS_PER_TURN = 100;

/** A seller's calls wait here for their turn, and not each on a connection that the other sellers need (G8). */
const lineOf = memoize<(tenantId: string) => Limit>(() => pLimit(1));

/** Works through a batch in transactions, during each of which nothing else changes the seller's orders. */
export async function inOrderTurns<Item, Each extends Verdict>(
  database: Database,
  tenantId: string,
  items: readonly Item[],
  work: (transaction: Sql, items: readonly Item[]) => Promise<{ verdicts: Each[] }>,
): Promise<{ rejected: number; verdicts: Each[] }> {
  const verdicts: Each[] = [];
  for (const batch of chunk(items, ITEMS_PER_TURN)) {
    const reply = await lineOf(tenantId)(() =>
      outwaitingLocks(() =>
        database.transaction(async (sql) => {
          await takeOrderTurn(sql, tenantId);
          return work(sql, batch);
        }),
      ),
    ).catch(asBusy);
    verdicts.push(...reply.verdicts);
  }
  return { rejected: verdicts.filter(({ status }) => status === "rejected").length, verdicts };
}
