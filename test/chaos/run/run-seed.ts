import type { Evidence } from "../checker/evidence.ts";
import { judge, type Judgement } from "../checker/index.ts";
import { orderOf } from "../checker/wishes.ts";
import { castFor } from "../plan/cast.ts";
import { CALM_MS, type FaultPlan, planFaults } from "../plan/faults.ts";
import { planWork } from "../plan/work.ts";
import { backUp } from "../rig/cluster.ts";
import type { Rig } from "../rig/rig.ts";
import { ending, sleep } from "../rig/waiting.ts";
import { markLogs, readEvidence } from "./collect.ts";
import { flip } from "./controls.ts";
import { keep } from "./keep.ts";
import { offboard, onboard } from "./onboard.ts";
import { injectProcessFault } from "./process-faults.ts";
import { restore } from "./restore.ts";
import { Round } from "./round.ts";
import { settle } from "./settle.ts";
import { injectUndecodable } from "./undecodable.ts";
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
    const keptIn = options.isFailure({ ...judgement, crashes })
      ? keep(`chaos/seed-${seed}`, logs, evidence)
      : undefined;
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
      `Seed ${seed} could not be finished: ${(error as Error).message}\nIts logs are in ${keep(`chaos/seed-${seed}`, readLogs())}`,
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
        .then(() => backUp(round.rig.stack))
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
