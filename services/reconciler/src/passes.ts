import { only, type AccountKey, type Sql } from "@shelfsync/catalog";
import type { LedgerKind } from "@shelfsync/ledger";
import { repeat, spreadMs } from "@shelfsync/runtime";
import { AccountFaults, type AccountContext } from "@shelfsync/workers";

import { takeBatch, type DueTarget } from "./batches";
import { readSettledRows, searchDueTargets, type SettledRow } from "./rows-to-read";

/** An account's settings, read afresh for every step. */
export interface Pace {
  readonly passMs: number;
  readonly settleMs: number;
  readonly detached: boolean;
}

/** So that a change of the settings is noticed. */
const LONGEST_REST_MS = 15_000;

/** At most, since a search for due rows reads all of the account's. */
const SEARCHES_PER_PASS = 50;
/** After this, a riskier row may have come due. */
const SEARCH_LASTS_MS = 15_000;

const restMs = ({ passMs }: Pace): number => spreadMs(Math.min(LONGEST_REST_MS, Math.max(500, passMs / 20)));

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
    if (performance.now() - foundAllAtMs < pace.passMs / SEARCHES_PER_PASS) return restMs(pace);
    if (search.targets.length === 0 || performance.now() - search.atMs > SEARCH_LASTS_MS)
      search = { ...(await searchDueTargets(database, lane, pace)), atMs: performance.now() };
    const { batch, left } = takeBatch(search.targets);
    const rows = batch.length > 0 ? await readSettledRows(database, lane, batch, pace) : [];
    const faultRestMs = rows.length > 0 ? await faults.watch(() => readBack(rows, pace)) : 0;
    search.targets = faultRestMs ? [] : left;
    const more = left.length > 0 || !search.isAll;
    if (!faultRestMs && !more) foundAllAtMs = performance.now();
    return faultRestMs || (more ? 0 : restMs(pace));
  });
}

/** Runs a walk over the whole account once per pass. The time is stored, so a restart does not repeat it. */
export function everyPass(
  { database, account, log, signal, alarm }: AccountContext,
  name: string,
  walk: (pace: Pace) => Promise<void>,
): Promise<void> {
  const faults = new AccountFaults(database, log, account, `${name} pass`);
  return repeat({ name: `the ${name} pass`, log, signal, alarm: alarm.fork() }, async () => {
    const pace = await readPace(database, account);
    if (pace.detached || !(await isPassDue(database, account, name, pace.passMs))) return restMs(pace);
    return faults.watch(async () => {
      await walk(pace);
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

async function readPace(sql: Sql, { tenantId, account }: AccountKey): Promise<Pace> {
  return only(
    await sql.rows<Pace>(
      `SELECT (extract(epoch FROM reconcile_every) * 1000)::float8 AS "passMs",
              (extract(epoch FROM settle_time) * 1000)::float8 AS "settleMs", detached IS NOT NULL AS detached
       FROM catalog.accounts WHERE (tenant_id, id) = ($1, $2)`,
      [tenantId, account],
    ),
  );
}

// A little early, which leaves the walk itself time within the period.
async function isPassDue(
  sql: Sql,
  { tenantId, account }: AccountKey,
  name: string,
  passMs: number,
): Promise<boolean> {
  const recent = await sql.rows(
    "SELECT FROM delivery.passes WHERE (tenant_id, account, name) = ($1, $2, $3) AND finished_at > now() - $4 * interval '0.8 ms'",
    [tenantId, account, name, passMs],
  );
  return recent.length === 0;
}

async function finishPass(sql: Sql, { tenantId, account }: AccountKey, name: string): Promise<void> {
  await sql.rows(
    "INSERT INTO delivery.passes VALUES ($1, $2, $3, now()) ON CONFLICT (tenant_id, account, name) DO UPDATE SET finished_at = now()",
    [tenantId, account, name],
  );
}
