// Twenty SKUs sell out, one by one, behind more than 50,000 queued Ozon updates. The target is the first request that the
// limits permit. A request that leaves within 250 ms of the commit is not expected to know of it.

import { setTimeout as delay } from "node:timers/promises";

import { foldChanges, installDirtyTable, sendOldestFirst } from "./baselines/postgres-only.ts";
import { ledgerShows, stockWrites } from "./support/arrivals.ts";
import { listingsOf, setStock, writeFlatOut } from "./support/changes.ts";
import { streamsDrained } from "./support/kafka.ts";
import { seeded } from "./support/random.ts";
import { addSellers, goLive } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { percentiles, rounded } from "./support/stats.ts";

const QUEUED = 50_000;
const TRIALS = 20;
const OZON = { requests: 80, perMs: 60_000, items: 100 };
/** The baseline would take over six minutes at Ozon's own pace. */
const BASELINE_SPEED = 20;
/** A request that leaves sooner after the commit cannot know of it. This is the latency benchmark's allowance. */
const ON_ITS_WAY_MS = 250;
const [OURS, THEIRS] = [
  // Ozon takes 8,000 a minute, and 50,000 must be left at the end.
  { id: "shelfsync", listings: QUEUED + 20_000 },
  { id: "postgres-only", listings: QUEUED + 1, speed: BASELINE_SPEED },
];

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

async function measureShelfsync(stack) {
  const listings = listingsOf(OURS);
  await goLive(stack);
  await writeFlatOut(stack.database, listings, 90);
  // The bulk is still on its way to the ledger.
  const inTransit = await sellOut(stack, listings.pop());
  await ledgerShows(
    stack,
    listings.slice(-1000).map((listing) => ({ ...listing, onHand: 90 })),
    "true",
  );
  await streamsDrained(stack);

  const random = seeded(1);
  const trials = [];
  for (let trial = 0; trial < TRIALS; trial++) {
    await delay(500 + 1000 * random());
    trials.push(await sellOut(stack, listings.pop()));
  }
  await ledgerShows(stack, [inTransit, ...trials]);
  const [{ queuedAtEnd }] = await stack.database.rows(
    'SELECT count(*) AS "queuedAtEnd" FROM delivery.ledger WHERE dirty_since IS NOT NULL',
  );
  const writes = await stockWrites(stack, { account: OURS.id });
  const outcomes = trials.map((trial) => outcomeOf(writes, trial));
  await stack.stopServices();
  return {
    queuedAtEnd,
    ...percentiles(outcomes.map(({ latencyMs }) => latencyMs)),
    inVeryNextRequest: outcomes.filter(({ requestsBefore }) => requestsBefore === 0).length,
    inFirstPossibleRequest: outcomes.filter(({ requestsMissed }) => requestsMissed === 0).length,
    whileBulkIsInTransit: outcomeOf(writes, inTransit),
  };
}

async function measurePostgresOnly(stack) {
  await stack.removeConnector("events");
  await installDirtyTable(stack);
  const listings = listingsOf(THEIRS);
  const last = listings.pop();
  await Promise.all([writeFlatOut(stack.database, listings, 90), foldChanges(stack.database, QUEUED)]);
  const sold = await sellOut(stack, last);
  await foldChanges(stack.database, 1);
  await sendOldestFirst(stack, THEIRS.id, { ...OZON, perMs: OZON.perMs / BASELINE_SPEED });
  const { requestsBefore } = outcomeOf(await stockWrites(stack, { account: THEIRS.id }), sold);
  return {
    requestsBefore,
    secondsAtOzonsLimit: rounded((requestsBefore * OZON.perMs) / OZON.requests / 1000),
  };
}

export const run = (_flags, report) =>
  withStack(report, async (stack) => {
    await addSellers(stack, [OURS, THEIRS]);
    report("Measuring Shelfsync");
    const shelfsync = await measureShelfsync(stack);
    report("Measuring (b), Postgres only");
    const postgresOnly = await measurePostgresOnly(stack);
    // A lane that stalled would miss no request either.
    const keptPace = shelfsync.maxMs <= ON_ITS_WAY_MS + 1.1 * (OZON.perMs / OZON.requests);
    return {
      figures: { shelfsync, postgresOnly },
      met: shelfsync.queuedAtEnd >= QUEUED && shelfsync.inFirstPossibleRequest === TRIALS && keptPace,
    };
  });
