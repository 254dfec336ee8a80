// A target that our writes no longer reach counts against split stock for what it may still show. Only a reading ends that.

import { markStrandedEmpty, selectStranded } from "@shelfsync/ledger";
import { addWakeups } from "@shelfsync/catalog";
import type { StockReader } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

export async function readBackStranded(
  { database, account }: AccountContext,
  reader: StockReader,
): Promise<void> {
  const targets = await selectStranded(database, account);
  if (targets.length === 0) return;
  const live = await reader.read(targets);
  const emptied = await markStrandedEmpty(
    database,
    account,
    targets.filter(({ target }) => !live.has(target) || live.get(target)?.quantity === 0),
  );
  await addWakeups(database, emptied, "shares");
}
