// 200 single-row commits a second for 30 seconds, one in ten a sell-out, timed until the request reaches the sandbox. Limits
// run 50 times faster than life, but orders are polled at most every 2 seconds, as on Ozon. The target is a p99 for sell-outs
// within 250 ms of bare Debezium. The order gate's wait is the difference between the two kinds of change, and its target is
// a p99 within a second of that shortest poll.

import { setTimeout as delay } from "node:timers/promises";

import { withBareDebezium } from "./baselines/bare-debezium.ts";
import { LIMITS_OFF, mixedOnHand, withLatencies } from "./support/arrivals.ts";
import { shuffled, shuffledListings, writeAtRate } from "./support/changes.ts";
import { addSellers, fleetOf, goLive } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { percentiles } from "./support/stats.ts";
import { withCpu } from "./support/usage.ts";
import { waitUntil } from "./support/wait.ts";

const SELLERS = fleetOf(200, { listings: 1000, speed: LIMITS_OFF.speed });
const FEW = 20;
const CHANGES_PER_SECOND = 200;
/** The first is for cold processes, and the second for a change of load on warm ones. */
const [WARM_UP_MS, SETTLE_MS] = [10_000, 5000];
const [RUN_MS, BASELINE_RUN_MS] = [30_000, 15_000];
const ALLOWANCE_MS = 250;
const MOST_GATE_WAIT_MS = Number(LIMITS_OFF.settings.SHELFSYNC_ORDER_EARLY_POLL_MS) + 1000;

async function bareLatencies(stack, write) {
  const batches = [];
  const changes = await withBareDebezium(
    stack,
    (records) => void batches.push({ records, atMs: Date.now() }),
    async () => {
      const warmUp = await write(SETTLE_MS);
      const written = await write(BASELINE_RUN_MS);
      await waitUntil(
        "every record is counted",
        () => batches.flatMap(({ records }) => records).length >= warmUp.length + written.length,
      );
      return written;
    },
  );
  const arrivals = new Map(
    batches.flatMap(({ records, atMs }) =>
      records.map(({ value }) => JSON.parse(value).after).map((row) => [`${row.tenant_id}/${row.sku}`, atMs]),
    ),
  );
  return changes.map(({ seller, sku, atMs }) => arrivals.get(`${seller}/${sku}`) - atMs);
}

async function measure(stack, write) {
  await write(SETTLE_MS);
  const { result, busyCores } = await withCpu(stack.processes, () => write(RUN_MS));
  const changes = await withLatencies(stack, result);
  const latenciesOf = (keep) => percentiles(changes.filter(keep).map(({ latencyMs }) => latencyMs));
  const [sellOuts, others] = [
    latenciesOf(({ onHand }) => onHand === 0),
    latenciesOf(({ onHand }) => onHand > 0),
  ];
  // Both kinds take the same road, but for the gate. This compares their percentiles, and times no single wait.
  const orderGateWait = { p50Ms: others.p50Ms - sellOuts.p50Ms, p99Ms: others.p99Ms - sellOuts.p99Ms };
  return { sellOuts, others, orderGateWait, busyCores };
}

export const run = (_flags, report) =>
  withStack(report, async (stack) => {
    const writerOf = (listings) => (forMs) =>
      writeAtRate(stack.database, {
        listings,
        perSecond: CHANGES_PER_SECOND,
        onHandOf: mixedOnHand,
        until: delay(forMs),
      });
    await addSellers(stack, SELLERS);
    await goLive(stack, LIMITS_OFF.settings);

    // The cost is in polls and requests, and so grows with the number of sellers that the changes are spread over.
    report(`Measuring changes to ${FEW} sellers`);
    const few = shuffledListings(SELLERS.slice(0, FEW));
    await writerOf(few)(WARM_UP_MS);
    const fewSellers = await measure(stack, writerOf(few));
    report("Measuring changes to all sellers");
    const writeToAll = writerOf(shuffled([...few, ...shuffledListings(SELLERS.slice(FEW))]));
    const allSellers = await measure(stack, writeToAll);
    await stack.stopServices();

    report("Measuring (a), bare Debezium");
    const bareDebezium = percentiles(await bareLatencies(stack, writeToAll));
    for (const spread of [fewSellers, allSellers]) {
      spread.targets = {
        sellOuts: spread.sellOuts.p99Ms <= bareDebezium.p99Ms + ALLOWANCE_MS,
        orderGateWait: spread.orderGateWait.p99Ms <= MOST_GATE_WAIT_MS,
      };
    }
    const met = [fewSellers, allSellers].every(({ targets }) => targets.sellOuts && targets.orderGateWait);
    return { figures: { fewSellers, allSellers, bareDebezium }, met };
  });
