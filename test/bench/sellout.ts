// One SKU sells out right after 70,000 changes to its seller, which are still on their way to the ledger. The target is 2 seconds.
// Then twenty sell out, one by one, behind more than 50,000 queued Ozon updates. The target is the first request that the limits
// permit. A request that leaves within 250 ms of the commit is not expected to know of it. The baseline has the same trials.

import { setTimeout as delay } from "node:timers/promises";

import { foldChanges, installDirtyTable, openSender } from "./baselines/postgres-only.ts";
import { ledgerShows, stockWrites } from "./support/arrivals.ts";
import { listingsOf, setStock, writeFlatOut } from "./support/changes.ts";
import { streamsDrained } from "./support/kafka.ts";
import { seeded } from "./support/random.ts";
import { addSellers, goLive, ON_HAND } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { percentiles } from "./support/stats.ts";
import { waitUntil } from "./support/wait.ts";

const QUEUED = 50_000;
const TRIALS = 20;
const BULK_ON_HAND = 90;
const OZON_REQUEST_EVERY_MS = 60_000 / 80;
/** The baseline's share of that limit, which is Shelfsync's too. */
const PACE = 0.97;
const MOST_IN_TRANSIT_MS = 2000;
/** A request that leaves sooner after the commit cannot know of it. This is the latency benchmark's allowance. */
const ON_ITS_WAY_MS = 250;
// Ozon takes 8,000 a minute, and 50,000 must be left at the end.
const [OURS, THEIRS] = ["shelfsync", "postgres-only"].map((id) => ({ id, listings: QUEUED + 20_000 }));

async function sellOut(stack, listing) {
  await setStock(stack.database, [listing], 0);
  return { ...listing, onHand: 0, atMs: Date.now() };
}

/** The requests that left between the commit and the one that carried the zero. */
function outcomeOf(writes, { sku, atMs }) {
  const carrier = writes.find(({ items }) => items.some((item) => item.offer_id === sku && item.stock === 0));
  const before = writes.filter((write) => write.atMs > atMs && write.seq < carrier.seq);
  return {
    latencyMs: carrier.atMs - atMs,
    requestsBefore: before.length,
    requestsMissed: before.filter((write) => write.atMs > atMs + ON_ITS_WAY_MS).length,
  };
}

async function countRows({ database }, seller, condition) {
  const [{ count }] = await database.rows(
    `SELECT count(*)::int FROM delivery.ledger WHERE tenant_id = $1 AND ${condition}`,
    [seller.id],
  );
  return count;
}

async function runTrials(stack, seller, settle) {
  const listings = listingsOf(seller);
  await writeFlatOut(stack.database, listings, BULK_ON_HAND);
  const inTransit = await sellOut(stack, listings.pop());
  const notInLedger = () => countRows(stack, seller, `value = ${ON_HAND}`);
  const changesInTransit = await notInLedger();
  await waitUntil("the ledger has the bulk", async () => (await notInLedger()) === 0, { everyMs: 1000 });
  await settle?.();

  const random = seeded(1);
  const trials = [];
  for (let trial = 0; trial < TRIALS; trial++) {
    await delay(500 + 1000 * random());
    trials.push(await sellOut(stack, listings.pop()));
  }
  await ledgerShows(stack, [inTransit, ...trials]);
  const queuedAtEnd = await countRows(stack, seller, "dirty_since IS NOT NULL");
  const writes = await stockWrites(stack, { account: seller.id });
  const outcomes = trials.map((trial) => outcomeOf(writes, trial));
  return {
    queuedAtEnd,
    ...percentiles(outcomes.map(({ latencyMs }) => latencyMs)),
    inVeryNextRequest: outcomes.filter(({ requestsBefore }) => requestsBefore === 0).length,
    inFirstPossibleRequest: outcomes.filter(({ requestsMissed }) => requestsMissed === 0).length,
    whileBulkIsInTransit: { changesInTransit, ...outcomeOf(writes, inTransit) },
  };
}

async function measureShelfsync(stack) {
  await goLive(stack);
  const figures = await runTrials(stack, OURS, () => streamsDrained(stack));
  await stack.stopServices();
  return figures;
}

async function measurePostgresOnly(stack) {
  await stack.removeConnector("events");
  await installDirtyTable(stack);
  const send = await openSender(stack);
  let isOver = false;
  async function keepSending() {
    while (!isOver) await Promise.all([delay(OZON_REQUEST_EVERY_MS / PACE), send(THEIRS.id)]);
  }
  const [figures] = await Promise.all([
    runTrials(stack, THEIRS).finally(() => (isOver = true)),
    foldChanges(stack.database, THEIRS.listings + 1 + TRIALS),
    keepSending(),
  ]);
  return figures;
}

export const run = (_flags, report) =>
  withStack(report, async (stack) => {
    await addSellers(stack, [OURS, THEIRS]);
    report("Measuring Shelfsync");
    const shelfsync = await measureShelfsync(stack);
    report("Measuring (b), Postgres only");
    const postgresOnly = await measurePostgresOnly(stack);
    // A lane that stalled would miss no request either.
    const keptPace = shelfsync.maxMs <= ON_ITS_WAY_MS + 1.1 * OZON_REQUEST_EVERY_MS;
    const targets = {
      behindQueue: shelfsync.queuedAtEnd >= QUEUED && shelfsync.inFirstPossibleRequest === TRIALS && keptPace,
      behindStream:
        shelfsync.whileBulkIsInTransit.changesInTransit >= QUEUED / 2 &&
        shelfsync.whileBulkIsInTransit.latencyMs <= MOST_IN_TRANSIT_MS,
    };
    return {
      figures: { shelfsync, postgresOnly, targets },
      met: targets.behindQueue && targets.behindStream,
    };
  });
