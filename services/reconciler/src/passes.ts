// Says when each of the reconciler's activities is next due. A change of an account's pace makes them all step.

import { readPace, type Pace } from "@shelfsync/catalog";
import {
  finishPass,
  msUntilPassIsDue,
  readSettledRows,
  searchDueTargets,
  takeBatch,
  type DueTarget,
  type LedgerKind,
  type SettledRow,
} from "@shelfsync/ledger";
import { spreadMs } from "@shelfsync/runtime";
import type { AccountContext, Activity } from "@shelfsync/workers";

/** A search for due rows reads all of the account's. */
const SEARCHES_PER_PASS = 50;
const CHECKS_PER_PASS = 20;
/** After this, a riskier row may have come due. */
const SEARCH_LASTS_MS = 15_000;

const intervalMs = ({ passMs }: Pace, timesPerPass: number): number =>
  spreadMs(Math.max(500, passMs / timesPerPass));

/** Reads back one kind of target, a batch at a time, for as long as any is due. */
export function keepReading(
  { database, account, clock }: AccountContext,
  kind: LedgerKind,
  readBack: (rows: readonly SettledRow[], pace: Pace) => Promise<void>,
): Activity {
  const lane = { ...account, kind };
  let search = { targets: [] as DueTarget[], isAll: true, atMs: -Infinity };
  return {
    name: `${kind} read-back`,
    async step(faults) {
      const pace = await readPace(database, account);
      if (search.targets.length === 0 || clock.nowMs() - search.atMs > SEARCH_LASTS_MS)
        search = { ...(await searchDueTargets(database, lane, pace)), atMs: clock.nowMs() };
      // Taken out, so that a failure starts a new search.
      const { batch, left } = takeBatch(search.targets.splice(0));
      const rows = batch.length > 0 ? await readSettledRows(database, lane, batch, pace) : [];
      if (rows.length > 0) {
        await readBack(rows, pace);
        await faults.clear();
      }
      search.targets = left;
      return left.length > 0 || !search.isAll ? 0 : intervalMs(pace, SEARCHES_PER_PASS);
    },
  };
}

/** Runs a scan of the whole account once per pass. The time is stored, so a restart does not repeat it. */
export function everyPass(
  { database, account, signal }: AccountContext,
  name: string,
  scan: (pace: Pace) => Promise<void>,
): Activity {
  return {
    name: `${name} pass`,
    async step(faults) {
      const dueInMs = await msUntilPassIsDue(database, account, name);
      if (dueInMs > 0) return dueInMs;
      await scan(await readPace(database, account));
      signal.throwIfAborted();
      await finishPass(database, account, name);
      await faults.clear();
      return 0;
    },
  };
}

/** Runs a short job many times a pass, detached or not. */
export function keepChecking(
  { database, account }: AccountContext,
  name: string,
  check: () => Promise<void>,
): Activity {
  return {
    name,
    async step(faults) {
      await check();
      await faults.clear();
      return intervalMs(await readPace(database, account), CHECKS_PER_PASS);
    },
  };
}
