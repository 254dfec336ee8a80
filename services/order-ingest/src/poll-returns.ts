import {
  readFeedState,
  saveClarity,
  saveReturnCursor,
  saveReturns,
  takeDueUnclearItems,
} from "@shelfsync/catalog";
import type { ReturnFeed } from "@shelfsync/ports";
import { assertFence, type AccountContext, type Activity } from "@shelfsync/workers";

import { storableReturns } from "./storable";

/** Separate from orders, because its limits can be far lower and stock never waits for it. */
export function pollReturns({ database, account, fence }: AccountContext, feed: ReturnFeed): Activity {
  const intervalMs = Math.max(1000, feed.intervalMs / account.speed);
  let more = false;

  /** Says whether there is more. An unclear return keeps the cursor that led to it, for another try. */
  async function readPage(cursor: unknown, now: Date, movesCursor: boolean): Promise<boolean> {
    const page = await feed.read({ cursor, now });
    const { returns, unclear, understoodIds } = storableReturns(page);
    await database.transaction(async (sql) => {
      await assertFence(sql, fence);
      await saveReturns(sql, account, returns);
      const retryable = unclear.map((item) => ({ ...item, retry: cursor }));
      await saveClarity(sql, account, "return", { unclear: retryable, understoodIds });
      if (movesCursor) await saveReturnCursor(sql, account, page.cursor);
    });
    return page.more;
  }

  return {
    name: "returns",
    async step(faults) {
      const { now, returnCursor, returnsPolledAt, unclearDue } = await readFeedState(database, account);
      const dueInMs = (returnsPolledAt?.getTime() ?? -Infinity) + intervalMs - now.getTime();
      if (!more && dueInMs > 0) return dueInMs;
      more = await readPage(returnCursor, now, true);
      if (!more && unclearDue.includes("return")) {
        for (const { retry } of await takeDueUnclearItems(database, account, "return", 1))
          await readPage(retry ?? null, now, false);
      }
      await faults.clear();
      return more ? 0 : intervalMs;
    },
  };
}
