import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Evidence, Outcome } from "../checker/evidence.ts";
import { hasSettled, judge, type Judgement } from "../checker/index.ts";
import { orderOf } from "../checker/wishes.ts";
import { castFor } from "../plan/cast.ts";
import { CALM_MS, type FaultPlan, planFaults } from "../plan/faults.ts";
import { planWork } from "../plan/work.ts";
import type { Rig } from "../rig/rig.ts";
import { checkout } from "../rig/stack.ts";
import { ending, sleep, within } from "../rig/waiting.ts";
import { markLogs, readEvidence, readOutcome } from "./collect.ts";
import { flip } from "./controls.ts";
import { offboard, onboard } from "./onboard.ts";
import { injectProcessFault } from "./process-faults.ts";
import { backUp, restore } from "./restore.ts";
import { Round } from "./round.ts";
import { findUndecodable, injectUndecodable } from "./undecodable.ts";
import { injectVendorFault } from "./vendor-faults.ts";
import { runWorkload } from "./workload.ts";
import { endAmbushes } from "./write-faults.ts";

export interface SeedOptions {
  readonly seed: number;
  /** Tells this round's sellers from all others on the stack. */
  readonly tag: string;
  readonly short: boolean;
  /** How long it may take to settle once the faults are over. */
  readonly settleMs: number;
  /** Whether to keep its logs and evidence. */
  readonly isFailure: (judgement: Judgement & { crashes: number }) => boolean;
}

export interface SeedResult extends Judgement {
  readonly seed: number;
  readonly injected: readonly string[];
  readonly work: Readonly<Record<string, number>>;
  readonly takeoversMs: readonly number[];
  readonly crashes: number;
  readonly seconds: number;
  readonly settleSeconds: number;
  readonly keptIn: string | undefined;
}

export async function runSeed(rig: Rig, options: SeedOptions): Promise<SeedResult> {
  const { seed, tag, short } = options;
  const startMs = Date.now();
  const readLogs = markLogs(rig);
  try {
    await rig.whole();
    const round = new Round(rig, castFor(tag), await rig.broker.ends());
    await onboard(round);

    const faultsOver = new AbortController();
    await Promise.all([
      runWorkload(round, planWork(seed, round.cast), faultsOver.signal),
      injectFaults(round, planFaults(seed, round.cast, short)).finally(() => faultsOver.abort()),
    ]);

    await endAmbushes(round);

    const quietMs = Date.now();
    const { outcome, topics } = await settle(round, options.settleMs);
    const settleSeconds = (Date.now() - quietMs) / 1000;
    const logs = readLogs();
    const evidence = await readEvidence(round, outcome, [
      ...topics,
      ...logs.map(({ name, text }) => ({ source: `log ${name}`, text })),
    ]);
    const judgement = judge(evidence);
    const crashes = rig.replicas.reduce((sum, replica) => sum + replica.takeCrashes(), 0);
    const keptIn = options.isFailure({ ...judgement, crashes }) ? keep(seed, logs, evidence) : undefined;
    await offboard(round);
    const seconds = (Date.now() - startMs) / 1000;
    return {
      ...judgement,
      seed,
      injected: round.injected,
      takeoversMs: round.takeoversMs,
      work: workDone(evidence),
      crashes,
      seconds,
      settleSeconds,
      keptIn,
    };
  } catch (error) {
    if (ending.signal.aborted) throw error;
    throw new Error(
      `Seed ${seed} could not be finished: ${(error as Error).message}\nIts logs are in ${keep(seed, readLogs())}`,
      { cause: error },
    );
  }
}

async function injectFaults(round: Round, plan: FaultPlan): Promise<void> {
  const startMs = Date.now();
  const at = async (atMs: number, work: () => Promise<void>): Promise<void> => {
    await sleep(startMs + atMs - Date.now());
    await work();
  };
  // A restore undoes controls and new keys, and needs its processes, so those faults follow it.
  // By the time of its backup, some requests have ended and some are under way.
  const restored = plan.restores
    ? sleep(CALM_MS / 2)
        .then(() => backUp(round))
        .then((backupMs) => at(CALM_MS + 2000, () => restore(round, backupMs)))
    : undefined;
  const afterRestore = async (atMs: number, work: () => Promise<void>): Promise<void> => {
    if (!restored) return at(atMs, work);
    await restored;
    await sleep(atMs - CALM_MS);
    await work();
  };
  await Promise.all([
    ...plan.vendors.map((fault) =>
      (fault.kind === "revoked" ? afterRestore : at)(fault.atMs, () => injectVendorFault(round, fault)),
    ),
    ...plan.undecodable.map(({ topic, atMs }) => at(atMs, () => injectUndecodable(round, topic))),
    ...plan.processes.map((fault) => afterRestore(fault.atMs, () => injectProcessFault(round, fault))),
    ...plan.flips.map((each) => afterRestore(each.atMs, () => flip(round, each))),
  ]);
}

/** Waits for the end that is promised. What has not come about in time, the checker reports. */
async function settle(
  round: Round,
  timeoutMs: number,
): Promise<{ outcome: Outcome; topics: Evidence["texts"] }> {
  const { rig, tenants, offsets } = round;
  const records = await rig.broker.readFrom(offsets);
  round.journal.undecodable.push(...findUndecodable(round, records));
  // An order and its cancellation leave every figure right, and still owe a write.
  const ordersCameRound = (): Promise<boolean> =>
    rig.database.isEmpty(
      `SELECT FROM delivery.ledger l JOIN catalog.known_offers o USING (tenant_id, account, offer_id)
       WHERE tenant_id = ANY($1) AND l.kind = 'stock' AND l.order_sequence < o.order_sequence`,
      [tenants],
    );
  let outcome = await readOutcome(round);
  await within(
    timeoutMs,
    async () => {
      const wasSettled = hasSettled(outcome) && (await ordersCameRound());
      outcome = await readOutcome(round);
      return wasSettled && hasSettled(outcome);
    },
    700,
  );
  await rig.whole();
  const topics = [...Map.groupBy(await rig.broker.readFrom(offsets), ({ topic }) => topic)].map(
    ([topic, its]) => ({
      source: `topic ${topic}`,
      text: its.map(({ text }) => text).join("\n"),
    }),
  );
  return { outcome, topics };
}

function workDone({ journal, end, calls, products }: Evidence): Record<string, number> {
  const orders = (...states: string[]): number =>
    new Set(end.sales.filter(({ state }) => states.length === 0 || states.includes(state)).map(orderOf)).size;
  const carriers = journal.outages.filter(({ victim }) => victim === "order-ingest" || victim === "postgres");
  const underWayAt = (timesMs: number[]): number =>
    end.requests.filter(({ requestedMs, endedMs }) => timesMs.some((ms) => requestedMs < ms && ms < endedMs))
      .length;
  return {
    stockChanges: journal.figures.length + journal.receipts.length - products.length,
    datedCounts: journal.stocktakes.length,
    priceChanges: journal.prices.length - products.length,
    titleChanges: journal.titles.length - products.length,
    renames: journal.renames.length,
    orders: orders(),
    cancelled: orders("cancelled"),
    shipped: orders("shipped"),
    salesElsewhere: journal.ownSales.length,
    requests: end.requests.length,
    requestsRefused: end.requests.filter(({ state }) => state === "refused").length,
    requestsThroughOutages: underWayAt(carriers.map(({ fromMs }) => fromMs)),
    requestsThroughStops: underWayAt(
      journal.controls.filter(({ action }) => action === "stop").map(({ setMs }) => setMs),
    ),
    addressesFetched: journal.addresses.length,
    marketplaceCalls: calls.length,
  };
}

function keep(seed: number, logs: readonly { name: string; text: string }[], evidence?: Evidence): string {
  const folder = join(
    checkout,
    ".shelfsync/chaos",
    `seed-${seed}-${new Date().toISOString().replace(/\W/g, "").slice(0, 15)}`,
  );
  mkdirSync(folder, { recursive: true });
  for (const { name, text } of logs) writeFileSync(join(folder, name), text);
  if (evidence) writeFileSync(join(folder, "evidence.json"), JSON.stringify(evidence));
  return folder;
}
