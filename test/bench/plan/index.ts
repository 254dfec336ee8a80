// A file moves every price of a live seller with 100,000 listings by 5%, or with `--change buffer` every stock figure.
// Its plan may take a fifth of the CPU of applying it. The plan's is that of a fresh API and Postgres. Applying lasts until
// the marketplace has confirmed all, with limits 50 times faster than life, and counts all but the sandbox, less their idle cost.
// At ten times the listings the API's peak memory may be a quarter higher. During plans, other sellers' p99 may grow by a second.
// `--listings`, `--more-listings` and `--seconds` (of each latency run) make it smaller.

import { setTimeout as delay } from "node:timers/promises";

import { LIMITS_OFF, mixedOnHand, withLatencies } from "../support/arrivals.ts";
import { shuffledListings, writeAtRate } from "../support/changes.ts";
import { addSellers, fleetOf, goLive } from "../support/sellers.ts";
import { withStack } from "../support/stack.ts";
import { percentiles, rounded, sum } from "../support/stats.ts";
import { servicePeaks, withCpu } from "../support/usage.ts";
import { applyUntilShown, CHANGES, fillCatalog, planAll } from "./seller.ts";

export const options = {
  change: { type: "string", default: "markup" },
  listings: { type: "string", default: "100000" },
  "more-listings": { type: "string", default: "1000000" },
  seconds: { type: "string", default: "15" },
};

const { speed, settings } = LIMITS_OFF;
const OTHERS = fleetOf(5, { listings: 2000, speed });
const CHANGES_PER_SECOND = 25;
const [MOST_CPU_SHARE, MOST_MEMORY_GROWTH, LATENCY_ALLOWANCE_MS] = [1 / 5, 1.25, 1000];

async function timed(stack, work) {
  const startedMs = performance.now();
  const { cpuMs } = await withCpu(
    stack.processes.filter(({ name }) => name !== "sandbox"),
    work,
  );
  return { cpuMs, seconds: (performance.now() - startedMs) / 1000 };
}

/** With no other service running, so that Postgres works for nothing else. */
async function planAlone(stack, seller, change) {
  await stack.startServices({}, ["api"]);
  const startMegabytes = servicePeaks(stack).api;
  const { cpuMs, seconds } = await timed(stack, () => planAll(stack, seller, change));
  const peakMegabytes = servicePeaks(stack).api;
  await stack.stopServices();
  const { api, postgres } = cpuMs;
  return {
    listings: seller.listings,
    seconds: rounded(seconds, 1),
    cpuMs: api + postgres,
    apiCpuMs: api,
    startMegabytes,
    peakMegabytes,
  };
}

async function othersDuring(stack, listings, until) {
  const load = { listings, perSecond: CHANGES_PER_SECOND, onHandOf: mixedOnHand, until };
  const changes = await withLatencies(stack, await writeAtRate(stack.database, load));
  return percentiles(changes.map(({ latencyMs }) => latencyMs));
}

async function planFor(stack, seller, change, runMs) {
  for (const untilMs = Date.now() + runMs; Date.now() < untilMs;) await planAll(stack, seller, change);
}

async function applyLessIdle(stack, seller, change, idleMs) {
  const { plan } = await planAll(stack, seller, change);
  const idle = await timed(stack, () => delay(idleMs));
  const { cpuMs, seconds } = await timed(stack, () => applyUntilShown(stack, seller, change, plan));
  const idleCpuMs = Math.round((sum(Object.values(idle.cpuMs)) * seconds) / idle.seconds);
  return {
    seconds: rounded(seconds, 1),
    cpuMs: sum(Object.values(cpuMs)) - idleCpuMs,
    idleCpuMs,
    byProcess: cpuMs,
  };
}

export function run(flags, report) {
  if (!Object.hasOwn(CHANGES, flags.change))
    throw new Error(`--change is ${Object.keys(CHANGES).join(" or ")}.`);
  const [listings, moreListings, seconds] = ["listings", "more-listings", "seconds"].map((name) => {
    if (!/^[1-9]\d*$/.test(flags[name])) throw new Error(`--${name} is a whole number above zero.`);
    return Number(flags[name]);
  });
  const [change, runMs] = [CHANGES[flags.change], seconds * 1000];
  const priced = change.kind === "price";
  const large = { id: "large", listings, speed, priced };
  const huge = { id: "huge", listings: moreListings, speed, priced };

  return withStack(report, async (stack) => {
    const figures = {};
    const record = (name, figure) => report(`${name}: ${JSON.stringify((figures[name] = figure))}`);
    await addSellers(stack, [large, ...OTHERS, { ...huge, listings: 0 }]);
    record("plan", await planAlone(stack, large, change));

    await goLive(stack, { SHELFSYNC_ORDER_POLL_MS: settings.SHELFSYNC_ORDER_POLL_MS });
    const ofOthers = shuffledListings(OTHERS);
    await othersDuring(stack, ofOthers, delay(runMs / 3));
    record("othersQuiet", await othersDuring(stack, ofOthers, delay(runMs)));
    record("othersDuringPlans", await othersDuring(stack, ofOthers, planFor(stack, large, change, runMs)));
    record("apply", await applyLessIdle(stack, large, change, runMs));

    await stack.stopServices();
    await fillCatalog(stack, huge);
    record("largerPlan", await planAlone(stack, huge, change));

    const { plan, apply, largerPlan, othersQuiet, othersDuringPlans } = figures;
    const cpuShare = plan.cpuMs / apply.cpuMs;
    const targets = {
      cpu: cpuShare > 0 && cpuShare <= MOST_CPU_SHARE,
      memory: largerPlan.peakMegabytes <= MOST_MEMORY_GROWTH * plan.peakMegabytes,
      latency: othersDuringPlans.p99Ms <= othersQuiet.p99Ms + LATENCY_ALLOWANCE_MS,
    };
    return {
      figures: { ...figures, cpuShare: rounded(cpuShare, 3), targets },
      met: Object.values(targets).every(Boolean),
    };
  });
}
