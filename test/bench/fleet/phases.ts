// What is measured on a running fleet.
import { setTimeout as delay } from "node:timers/promises";

import { writeAtRate } from "../support/changes.ts";
import { ON_HAND } from "../support/sellers.ts";
import { percentiles, rounded, sum } from "../support/stats.ts";
import { servicePeaks, withCpu } from "../support/usage.ts";
import { accountsOf } from "./sellers.ts";

const SELL_OUT_SHARE = 1 / 20;
/** What has not come this long after the last change or sale counts as coming then, and is reported as missing. */
const DRAIN_MS = 30_000;
/** Spread over one interval between polls, so that no moment in it is favoured. */
const SALES = { count: 200, overMs: 10_000 };

async function countersOf(stack) {
  const [{ transactions }] = await stack.database.rows(
    "SELECT (xact_commit + xact_rollback)::float8 AS transactions FROM pg_stat_database WHERE datname = current_database()",
  );
  return { transactions, ...(await stack.sandbox("GET", "counters")), atMs: Date.now() };
}

/** What the stack uses in the next `forMs`. Postgres's share includes the writer's own statements. */
async function usageOver(stack, forMs) {
  const before = await countersOf(stack);
  const { result: after, cpuMs } = await withCpu(stack.processes, () =>
    delay(forMs).then(() => countersOf(stack)),
  );
  const elapsedMs = after.atMs - before.atMs;
  const perSecond = (name) => rounded((1000 * (after[name] - before[name])) / elapsedMs);
  const { sandbox, ...ours } = cpuMs;
  const cores = (ms) => rounded(ms / elapsedMs, 3);
  return {
    fromMs: before.atMs,
    toMs: after.atMs,
    cores: cores(sum(Object.values(ours))),
    coresByProcess: Object.fromEntries(Object.entries(ours).map(([name, ms]) => [name, cores(ms)])),
    sandboxCores: cores(sandbox),
    transactionsPerSecond: perSecond("transactions"),
    requestsPerSecond: perSecond("total"),
    throttled: sum(["tooManyRequests", "itemThrottles"].map((name) => after[name] - before[name])),
  };
}

/** Adds `latencyMs` to each of `expected`, by the `[key, atMs]` pairs that `look` gives. */
async function timeArrivals(expected, look, everyMs) {
  const arrivals = new Map();
  const deadlineMs = Date.now() + DRAIN_MS;
  let lookedAtMs;
  do {
    await delay(everyMs);
    lookedAtMs = Date.now();
    for (const [key, atMs] of await look()) if (!arrivals.has(key)) arrivals.set(key, atMs);
  } while (lookedAtMs < deadlineMs && expected.some(({ key }) => !arrivals.has(key)));
  return expected.map((each) => ({
    ...each,
    isMissing: !arrivals.has(each.key),
    latencyMs: (arrivals.get(each.key) ?? lookedAtMs) - each.atMs,
  }));
}

const summaryOf = (timed) => ({
  ...percentiles(timed.map(({ latencyMs }) => latencyMs)),
  meanMs: rounded(sum(timed.map(({ latencyMs }) => latencyMs)) / timed.length),
  missing: timed.filter(({ isMissing }) => isMissing).length,
});

/** A change is timed to each of its seller's accounts. */
async function deliveryOf(stack, changes) {
  const expected = changes.flatMap(({ seller, sku, onHand, committedAtMs }) =>
    accountsOf(seller).map((account) => ({
      key: `${account}/${sku}/${onHand}`,
      onHand,
      atMs: committedAtMs,
    })),
  );
  let since = 0;
  async function look() {
    const shown = await stack.sandbox("GET", `changes?since=${since}`);
    since = shown.at(-1)?.seq ?? since;
    return shown
      .filter(({ cause }) => cause === "api")
      .map(({ account, sku, to, at }) => [`${account}/${sku}/${to}`, Date.parse(at)]);
  }
  // The first look is long, and must not delay the last changes.
  await delay(2000);
  const timed = await timeArrivals(expected, look, 1000);
  return {
    sellOuts: summaryOf(timed.filter(({ onHand }) => onHand === 0)),
    others: summaryOf(timed.filter(({ onHand }) => onHand > 0)),
    // The two kinds of others, since the breaker may keep a raise waiting.
    falls: summaryOf(timed.filter(({ onHand }) => onHand > 0 && onHand < ON_HAND)),
    raises: summaryOf(timed.filter(({ onHand }) => onHand > ON_HAND)),
  };
}

/** From the purchase until its reservation can be seen. */
async function timeSales({ stack, untouched }) {
  const [sales, seen] = [[], new Map()];
  async function look() {
    const rows = await stack.database.rows("SELECT account || '/' || sku AS key FROM catalog.reservations");
    for (const { key } of rows) if (!seen.has(key)) seen.set(key, Date.now());
    return seen;
  }
  const startedMs = Date.now();
  for (let index = 0; index < SALES.count; index++) {
    await delay(Math.max(0, startedMs + (index * SALES.overMs) / SALES.count - Date.now()));
    const { seller, sku } = untouched.pop();
    const accounts = accountsOf(seller);
    const account = accounts[index % accounts.length];
    const { placedAt } = await stack.sandbox("POST", "orders", { account, sku, quantity: 1 });
    sales.push({ key: `${account}/${sku}`, atMs: Date.parse(placedAt) });
    await look();
  }
  return summaryOf(await timeArrivals(sales, look, SALES.overMs / SALES.count));
}

/** Anything here but zeros means that the workload is not the one intended. */
async function troubleOf({ database }) {
  const [trouble] = await database.rows(
    `SELECT (SELECT count(*)::int FROM delivery.ledger WHERE stage = 'held' AND dirty_since IS NOT NULL) AS held,
       (SELECT count(*)::int FROM delivery.account_faults) AS "accountFaults",
       ARRAY(SELECT DISTINCT activity || ': ' || message FROM delivery.account_faults LIMIT 5) AS "someFaults"`,
  );
  return trouble;
}

/** `around` runs the measured window, and may profile it. */
export async function measureIdle(fleet, { warmUpMs, forMs, around }) {
  const { stack } = fleet;
  await delay(warmUpMs);
  const { fromMs: _from, toMs: _to, ...usage } = await around(() => usageOver(stack, forMs));
  const saleReserved = await timeSales(fleet);
  return { ...usage, saleReserved, ...(await troubleOf(stack)), peakMegabytes: servicePeaks(stack) };
}

export async function measureBusy(fleet, { perSecond, warmUpMs, forMs, around }) {
  const { stack } = fleet;
  const measured = delay(warmUpMs).then(() => around(() => usageOver(stack, forMs)));
  const written = await writeAtRate(stack.database, {
    listings: fleet.untouched,
    perSecond,
    onHandOf: (random) => (random() < SELL_OUT_SHARE ? 0 : ON_HAND + (random() < 0.5 ? -10 : 10)),
    until: measured,
  });
  const { fromMs, toMs, ...usage } = await measured;
  const inWindow = (atMs) => atMs >= fromMs && atMs < toMs;
  const committed = written.filter(({ committedAtMs }) => inWindow(committedAtMs));
  const changes = written.filter(({ atMs }) => inWindow(atMs));
  return {
    changesPerSecond: rounded((1000 * committed.length) / (toMs - fromMs)),
    ...usage,
    ...(await deliveryOf(stack, changes)),
    ...(await troubleOf(stack)),
    peakMegabytes: servicePeaks(stack),
  };
}
