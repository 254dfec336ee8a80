// Fifty sellers make 100 changes a second for 80 seconds, with sending, order polls and the reconciler at work. With ten times
// the listings, the target is at most 1.5 times the CPU per change, and each service under 300 MB.

import { availableParallelism } from "node:os";
import { setTimeout as delay } from "node:timers/promises";

import { ledgerShows, mixedOnHand } from "./support/arrivals.ts";
import { shuffledListings, writeAtRate } from "./support/changes.ts";
import { addSellers, fleetOf, goLive } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { rounded, sum } from "./support/stats.ts";
import { cpuPerChange, servicePeaks, withCpu } from "./support/usage.ts";

const SELLERS = 50;
/** Low enough to leave the machine idle time. On a full one, CPU per change is the same at any size. */
const CHANGES_PER_SECOND = 100;
/** The run is longer than the reconciler's intervals, and so holds its share of that work. */
const [WARM_UP_MS, RUN_MS] = [25_000, 80_000];
const MOST_BUSY_CORES = 0.85 * availableParallelism();
const [MOST_CPU_RATIO, MOST_MEGABYTES] = [1.5, 300];

const measure = (listingCount, report) =>
  withStack(report, async (stack) => {
    const sellers = fleetOf(SELLERS, { listings: listingCount / SELLERS });
    report(`Adding ${listingCount} listings`);
    await addSellers(stack, sellers);
    await goLive(stack);
    const listings = shuffledListings(sellers);
    const write = (forMs) =>
      writeAtRate(stack.database, {
        listings,
        perSecond: CHANGES_PER_SECOND,
        onHandOf: mixedOnHand,
        until: delay(forMs),
      });
    await write(WARM_UP_MS);
    const ours = stack.processes.filter(({ name }) => name !== "sandbox");
    const { result, cpuMs, busyCores } = await withCpu(ours, async () => {
      const changes = await write(RUN_MS);
      const writtenAtMs = Date.now();
      await ledgerShows(stack, changes);
      return { changes, drainedInMs: Date.now() - writtenAtMs };
    });
    const { changes, drainedInMs } = result;
    return {
      cpuMsPerChange: rounded(sum(Object.values(cpuMs)) / changes.length, 2),
      busyCores,
      drainedInMs,
      cpuMicrosecondsPerChange: cpuPerChange(cpuMs, changes.length),
      peakMegabytes: servicePeaks(stack),
    };
  });

export async function run(_flags, report) {
  const [small, large] = [await measure(100_000, report), await measure(1_000_000, report)];
  const cpuRatio = large.cpuMsPerChange / small.cpuMsPerChange;
  const mostMegabytes = Math.max(
    ...[small, large].flatMap(({ peakMegabytes }) => Object.values(peakMegabytes)),
  );
  return {
    figures: { small, large, cpuRatio: rounded(cpuRatio, 2), mostMegabytes },
    met: cpuRatio <= MOST_CPU_RATIO && mostMegabytes < MOST_MEGABYTES && large.busyCores <= MOST_BUSY_CORES,
  };
}
