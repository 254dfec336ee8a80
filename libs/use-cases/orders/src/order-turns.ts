import {
  asBusy,
  inOrderLine,
  outwaitingLocks,
  takeOrderTurn,
  type Database,
  type Sql,
  type Verdict,
} from "@shelfsync/catalog";
import { chunk } from "es-toolkit";

/** The seller's polls wait for each transaction. */
const ITEMS_PER_TURN = 100;

/** Works through a batch in transactions, during each of which nothing else changes the seller's orders. */
export async function inOrderTurns<Item, Each extends Verdict>(
  database: Database,
  tenantId: string,
  items: readonly Item[],
  work: (transaction: Sql, items: readonly Item[]) => Promise<{ verdicts: Each[] }>,
): Promise<{ rejected: number; verdicts: Each[] }> {
  const verdicts: Each[] = [];
  for (const batch of chunk(items, ITEMS_PER_TURN)) {
    const reply = await inOrderLine(tenantId, () =>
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
