// One seller has a million order lines in the last 30 days, over 20,000 SKUs and three accounts, with three million rows
// each of history and audit. Each report may take 20 s, and the API 500 MB. While they run back to back, the p99 of other
// sellers' stock, from commit to request, may grow by a second. `--lines` and `--seconds` (of each latency run) make it smaller.

import { setTimeout as delay } from "node:timers/promises";

import pg from "pg";

import { LIMITS_OFF, mixedOnHand, withLatencies } from "../support/arrivals.ts";
import { shuffledListings, writeAtRate } from "../support/changes.ts";
import { addSellers, fleetOf, goLive } from "../support/sellers.ts";
import { withStack } from "../support/stack.ts";
import { percentiles, rounded } from "../support/stats.ts";
import { servicePeaks, withCpu } from "../support/usage.ts";
import { waitUntil } from "../support/wait.ts";
import { addPast } from "./past.ts";

export const options = {
  lines: { type: "string", default: "1000000" },
  seconds: { type: "string", default: "15" },
};

const { speed, settings } = LIMITS_OFF;
const OTHERS = fleetOf(3, { listings: 1000, speed });
const TENANT = "busy";
const REPORTS = ["sales", "stock-outs", "oversells", "freshness"];
const CHANGES_PER_SECOND = 25;
const [MOST_SECONDS, MOST_MEGABYTES, LATENCY_ALLOWANCE_MS] = [20, 500, 1000];

const read = (stack, name) => stack.api("GET", `/tenants/${TENANT}/reports/${name}`);

/** Connect answers 409 while it takes in the change before. */
const askConnect = (stack, ...call) =>
  waitUntil(`Connect takes ${call[0]} ${call[1]}`, () =>
    stack.connect(...call).then(
      () => true,
      (error) => (error.message.includes(": 409 ") ? false : Promise.reject(error)),
    ),
  );

/** The connectors start afresh after `work`. They would otherwise have gigabytes to decode before the first measured change. */
async function withoutStreams(stack, work) {
  const paths = ["catalog", "events"].map((name) => `/connectors/shelfsync_${name}`);
  const slotsActive = (count) => async () =>
    (await stack.database.rows("SELECT FROM pg_replication_slots WHERE active")).length === count;
  await waitUntil("the connectors stream", slotsActive(2));
  for (const path of paths) await askConnect(stack, "PUT", `${path}/stop`);
  await waitUntil("the connectors have stopped", slotsActive(0));
  await stack.database.rows("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
  await work();
  for (const path of paths) {
    await askConnect(stack, "DELETE", `${path}/offsets`);
    await askConnect(stack, "PATCH", `${path}/config`, { "snapshot.mode": "no_data" });
    await askConnect(stack, "PUT", `${path}/resume`);
  }
  await waitUntil("the connectors stream again", slotsActive(2));
}

async function loadPast(stack, lines) {
  const pool = new pg.Pool({
    connectionString: stack.addresses.databaseUrl,
    options: "-c session_replication_role=replica -c maintenance_work_mem=256MB -c jit=off",
  });
  try {
    await addPast(async (text, values) => (await pool.query(text, values)).rows, TENANT, lines);
  } finally {
    await pool.end();
  }
}

/** With no other service running, so that Postgres works for nothing else. The API's peak is that of all reports so far. */
async function timeAlone(stack, name, lines) {
  const startedMs = performance.now();
  const { result, cpuMs } = await withCpu(stack.processes, () => read(stack, name));
  const seconds = rounded((performance.now() - startedMs) / 1000, 2);
  const rows = (result.bySku ?? result).total;
  if (rows === 0 || (name === "sales" && result.totals[0].units !== lines))
    throw new Error(`The ${name} report has missed the orders.`);
  return {
    rows,
    seconds,
    postgresCpuMs: cpuMs.postgres,
    apiCpuMs: cpuMs.api,
    apiPeakMegabytes: servicePeaks(stack).api,
  };
}

async function othersDuring(stack, listings, until) {
  const load = { listings, perSecond: CHANGES_PER_SECOND, onHandOf: mixedOnHand, until };
  const changes = await withLatencies(stack, await writeAtRate(stack.database, load));
  return percentiles(changes.map(({ latencyMs }) => latencyMs));
}

/** Each at least once. */
async function reportFor(stack, runMs) {
  const untilMs = Date.now() + runMs;
  for (let done = 0; done < REPORTS.length || Date.now() < untilMs; done++)
    await read(stack, REPORTS[done % REPORTS.length]);
}

export function run(flags, report) {
  const [lines, seconds] = ["lines", "seconds"].map((name) => {
    if (!/^[1-9]\d*$/.test(flags[name])) throw new Error(`--${name} is a whole number above zero.`);
    return Number(flags[name]);
  });
  const runMs = seconds * 1000;

  return withStack(report, async (stack) => {
    const figures = {};
    const record = (name, figure) => report(`${name}: ${JSON.stringify((figures[name] = figure))}`);
    report(`Loading ${lines} order lines`);
    await withoutStreams(stack, () => loadPast(stack, lines));
    await addSellers(stack, OTHERS);

    await stack.startServices({}, ["api"]);
    record("apiStartMegabytes", servicePeaks(stack).api);
    for (const name of REPORTS) record(name, await timeAlone(stack, name, lines));

    await goLive(stack, { SHELFSYNC_ORDER_POLL_MS: settings.SHELFSYNC_ORDER_POLL_MS });
    const listings = shuffledListings(OTHERS);
    await othersDuring(stack, listings, delay(runMs / 3));
    record("othersQuiet", await othersDuring(stack, listings, delay(runMs)));
    record("othersDuringReports", await othersDuring(stack, listings, reportFor(stack, runMs)));

    const targets = {
      time: REPORTS.every((name) => figures[name].seconds <= MOST_SECONDS),
      memory: REPORTS.every((name) => figures[name].apiPeakMegabytes <= MOST_MEGABYTES),
      latency: figures.othersDuringReports.p99Ms <= figures.othersQuiet.p99Ms + LATENCY_ALLOWANCE_MS,
    };
    return { figures: { ...figures, targets }, met: Object.values(targets).every(Boolean) };
  });
}
