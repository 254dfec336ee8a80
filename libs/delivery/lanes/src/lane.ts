// A lane delivers one account's dirty rows of one kind: take budget, claim the most urgent, send, settle.
// No transaction is open while it waits for a marketplace.

import {
  findExpiredLeases,
  reportEntries,
  settleDryRuns,
  readLaneStatus,
  type LaneStatus,
} from "@shelfsync/ledger";
import { VendorError, type AnyVerdict, type Write } from "@shelfsync/ports";
import { Alarm, repeat, sleep } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import { AccountFaults, type AccountContext } from "@shelfsync/workers";

import { claimBatch, writeBatch, type Batch, type Look } from "./batch";
import { openLane, type LanePolicy } from "./policy";
import { restAfter } from "./delay";
import { followTickets, makeWay } from "./tickets";

const CHORE_INTERVAL_MS = 1000;
const DRY_RUN_BATCH = 1000;
/** A survey reads the whole backlog. Over this many rows, a busy lane uses one for a while. */
const LARGE_BACKLOG_ROWS = 1000;
const SURVEY_LASTS_MS_PER_ROW = 0.05;

const LOST: AnyVerdict = { status: "unknown", code: "lease-expired", message: "No verdict came in time" };

export async function runLane<W extends Write>(
  context: AccountContext,
  link: VendorLink,
  policy: LanePolicy<W>,
): Promise<void> {
  const { database, account, log, signal, alarm, urgentAlarm } = context;
  const lane = openLane(context, link, policy);
  const faults = new AccountFaults(database, log, account, policy.kind);
  const ticketAlarm = new Alarm();
  const writes = new Set<Promise<void>>();
  let restUntilMs = 0;
  let choresDoneAt = -Infinity;
  /** This step found due rows and leased none, so it is not the gate that holds them. */
  let claimMissed = false;
  let kept: { survey: LaneStatus; untilMs: number } | undefined;

  async function rest(fault: VendorError): Promise<void> {
    restUntilMs = performance.now() + (await faults.failed(fault));
  }

  /** Says whether there was any. */
  async function doChores({ anyExpired, anyDryRun }: LaneStatus): Promise<boolean> {
    choresDoneAt = performance.now();
    const expired = anyExpired ? await findExpiredLeases(database, lane.key) : [];
    for (const { leaseId, targets } of expired)
      await lane.settle({ leaseId, verdicts: new Map(targets.map((target) => [target, LOST])) });
    if (!anyDryRun) return expired.length > 0;
    if (policy.rehearse) return (await policy.rehearse()) || expired.length > 0;
    const dryRuns = await settleDryRuns(database, lane.key, DRY_RUN_BATCH);
    reportEntries(log, account.marketplace, dryRuns);
    return expired.length + dryRuns.length > 0;
  }

  async function deliver(batch: Batch<W>): Promise<void> {
    const { fault, anyPending } = await writeBatch(lane, batch);
    if (anyPending) ticketAlarm.ring();
    await (fault ? rest(fault) : faults.succeeded());
  }

  /** Says whether there was anything to send. */
  async function startWrite(look: Look): Promise<boolean> {
    const batch = await claimBatch(lane, look);
    claimMissed = !batch;
    if (!batch) return false;
    const write: Promise<void> = deliver(batch)
      .catch((error: unknown) => log.error({ err: error }, "could not settle a write; its lease will expire"))
      .finally(() => writes.delete(write));
    writes.add(write);
    if (writes.size >= (policy.writer.concurrency ?? 1)) await Promise.race(writes);
    // A row that changed meanwhile is ready once this write ends, when the lane may be asleep.
    if (writes.has(write)) void write.then(() => urgentAlarm.ring());
    return true;
  }

  /** Says whether there is more to do at once. */
  async function advance({ anyPending, anyUnchecked, anyReady, stopped }: LaneStatus): Promise<boolean> {
    const clear = !anyPending || (await makeWay(lane));
    const vetted = anyUnchecked && (await policy.vet());
    if (stopped || !clear || !(anyReady || anyPending)) return vetted;
    const atMs = performance.now();
    const due = await (policy.prepare ?? policy.due)();
    return (due.length > 0 && (await startWrite({ due, atMs }))) || vetted;
  }

  async function takeSurvey(): Promise<LaneStatus> {
    const survey = await readLaneStatus(database, lane.key);
    // What may have come since is looked for by index.
    kept =
      survey.rows > LARGE_BACKLOG_ROWS
        ? {
            survey: { ...survey, anyPending: true, anyUnchecked: true, anyReady: true, stopped: false },
            untilMs: performance.now() + survey.rows * SURVEY_LASTS_MS_PER_ROW,
          }
        : undefined;
    return survey;
  }

  async function step(): Promise<number> {
    // What has rung so far, this step will see.
    alarm.reset();
    urgentAlarm.reset();
    claimMissed = false;
    const startedMs = performance.now();
    const earlier = kept && kept.untilMs > startedMs ? kept.survey : undefined;
    const survey = earlier ?? (await takeSurvey());
    context.interest.inPolls = survey.anyReady;
    const busy = await advance(survey);
    if (busy && performance.now() - choresDoneAt < CHORE_INTERVAL_MS) return 0;
    if ((await doChores(survey)) || busy) return 0;
    kept = undefined;
    if (earlier) return 0;
    const { restMs, quietMs } = restAfter(survey, !!policy.isWokenWhenDue && !claimMissed, Math.random());
    const untilMs = performance.now() + restMs;
    if (quietMs > 0 && (await urgentAlarm.sleep(quietMs, signal))) return 0;
    return Math.ceil(untilMs - performance.now());
  }

  await Promise.all([
    followTickets(lane, ticketAlarm),
    repeat({ name: `the ${policy.kind} lane`, log, signal, alarm }, async () => {
      if (restUntilMs > performance.now()) await sleep(restUntilMs - performance.now(), signal);
      signal.throwIfAborted();
      return step().catch(async (error: unknown) => {
        if (!(error instanceof VendorError)) throw error;
        await rest(error);
        return 0;
      });
    }),
  ]);
  await Promise.all(writes);
}
