import { readPace, type Pace } from "@shelfsync/catalog";
import {
  finishPass,
  isPassDue,
  readSettledRows,
  searchDueTargets,
  takeBatch,
  type DueTarget,
  type LedgerKind,
  type SettledRow,
} from "@shelfsync/ledger";
import { repeat, spreadMs } from "@shelfsync/runtime";
import { AccountFaults, type AccountContext } from "@shelfsync/workers";

/** So that a change of the settings is noticed. */
const MAX_INTERVAL_MS = 15_000;

/** At most, since a search for due rows reads all of the account's. */
const SEARCHES_PER_PASS = 50;
/** After this, a riskier row may have come due. */
const SEARCH_LASTS_MS = 15_000;

const intervalMs = ({ passMs }: Pace): number =>
  spreadMs(Math.min(MAX_INTERVAL_MS, Math.max(500, passMs / 20)));

/** Reads back one kind of target, a batch at a time, for as long as any is due. */
export function keepReading(
  { database, account, log, signal, alarm }: AccountContext,
  kind: LedgerKind,
  readBack: (rows: readonly SettledRow[], pace: Pace) => Promise<void>,
): Promise<void> {
  const faults = new AccountFaults(database, log, account, `${kind} read-back`);
  const lane = { ...account, kind };
  let foundAllAtMs = -Infinity;
  let search = { targets: [] as DueTarget[], isAll: true, atMs: -Infinity };
  return repeat({ name: `reading back ${kind}`, log, signal, alarm: alarm.fork() }, async () => {
    const pace = await readPace(database, account);
    if (performance.now() - foundAllAtMs < pace.passMs / SEARCHES_PER_PASS) return intervalMs(pace);
    if (search.targets.length === 0 || performance.now() - search.atMs > SEARCH_LASTS_MS)
      search = { ...(await searchDueTargets(database, lane, pace)), atMs: performance.now() };
    const { batch, left } = takeBatch(search.targets);
    const rows = batch.length > 0 ? await readSettledRows(database, lane, batch, pace) : [];
    const backoffMs = rows.length > 0 ? await faults.watch(() => readBack(rows, pace)) : 0;
    search.targets = backoffMs ? [] : left;
    const more = left.length > 0 || !search.isAll;
    if (!backoffMs && !more) foundAllAtMs = performance.now();
    return backoffMs || (more ? 0 : intervalMs(pace));
  });
}

/** Runs a scan of the whole account once per pass. The time is stored, so a restart does not repeat it. */
export function everyPass(
  { database, account, log, signal, alarm }: AccountContext,
  name: string,
  scan: (pace: Pace) => Promise<void>,
): Promise<void> {
  const faults = new AccountFaults(database, log, account, `${name} pass`);
  return repeat({ name: `the ${name} pass`, log, signal, alarm: alarm.fork() }, async () => {
    const pace = await readPace(database, account);
    if (pace.detached || !(await isPassDue(database, account, name, pace.passMs))) return intervalMs(pace);
    return faults.watch(async () => {
      await scan(pace);
      if (!signal.aborted) await finishPass(database, account, name);
    });
  });
}

/** Runs a short job twenty times a pass, detached or not. */
export function keepChecking(
  { database, account, log, signal, alarm }: AccountContext,
  name: string,
  check: () => Promise<void>,
): Promise<void> {
  const faults = new AccountFaults(database, log, account, name);
  return repeat(
    { name, log, signal, alarm: alarm.fork() },
    async () =>
      (await faults.watch(check)) || spreadMs(Math.max(500, (await readPace(database, account)).passMs / 20)),
  );
}
