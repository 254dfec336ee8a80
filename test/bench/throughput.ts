// 200 sellers have 200,000 listings, and one connection changes each once, in commits of 500 rows. The time runs from the first
// commit until the ledger has every change and the history has reached its topic. Nothing is sent. The target is a quarter of
// the Postgres-only baseline. Baselines run after the services have stopped, keep the catalog's triggers, and stream no
// history.

import { withBareDebezium } from "./baselines/bare-debezium.ts";
import { foldChanges, installDirtyTable } from "./baselines/postgres-only.ts";
import { shuffledListings, writeFlatOut } from "./support/changes.ts";
import { streamsDrained } from "./support/kafka.ts";
import { addSellers, fleetOf, goLive, ON_HAND } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { rounded } from "./support/stats.ts";
import { cpuPerChange, servicePeaks, withCpu } from "./support/usage.ts";
import { waitUntil } from "./support/wait.ts";

const SELLERS = fleetOf(200, { listings: 1000 });
const WARM_UP_CHANGES = 30_000;
const LEAST_SHARE_OF_POSTGRES_ONLY = 1 / 4;

export const run = (_flags, report) =>
  withStack(report, async (stack) => {
    const { database } = stack;
    const listings = shuffledListings(SELLERS);
    let onHand = ON_HAND;
    const writeLap = (some = listings) => writeFlatOut(database, some, ++onHand);
    const inLedger = () =>
      waitUntil(
        "the ledger has the whole lap",
        async () => {
          const behind = await database.rows("SELECT FROM delivery.ledger WHERE value <> $1 LIMIT 1", [
            onHand,
          ]);
          return behind.length === 0;
        },
        { everyMs: 500 },
      );

    /** `work` is timed from just after a checkpoint, as full-page writes would otherwise favour whoever is lucky. */
    async function perSecond(what, work) {
      await database.rows("VACUUM ANALYZE delivery.ledger, catalog.stock_levels");
      await database.rows("CHECKPOINT");
      const startedMs = performance.now();
      await work();
      const rate = rounded((1000 * listings.length) / (performance.now() - startedMs));
      report(`${what}: ${rate} changes a second`);
      return rate;
    }

    await addSellers(stack, SELLERS);
    // The baselines send nothing either.
    await database.rows("INSERT INTO catalog.controls (action) VALUES ('stop')");
    await goLive(stack);
    await writeLap(listings.slice(-WARM_UP_CHANGES));
    await streamsDrained(stack);
    const { result: shelfsync, cpuMs } = await withCpu(stack.processes, () =>
      perSecond("Shelfsync", async () => {
        await writeLap();
        await inLedger();
        // A rate that leaves the history's stream behind could not be kept up.
        await streamsDrained(stack);
      }),
    );
    const peakMegabytes = servicePeaks(stack);
    await stack.stopServices();

    let counted = 0;
    const bareDebezium = await withBareDebezium(
      stack,
      (records) => void (counted += records.length),
      () =>
        perSecond("(a) Bare Debezium", async () => {
          await writeLap();
          await waitUntil("every record is counted", () => counted >= listings.length, { everyMs: 20 });
        }),
    );

    await installDirtyTable(stack);
    await Promise.all([writeLap(listings.slice(-WARM_UP_CHANGES)), foldChanges(database, WARM_UP_CHANGES)]);
    const postgresOnly = await perSecond("(b) Postgres only", () =>
      Promise.all([writeLap(), foldChanges(database, listings.length)]),
    );
    await inLedger();
    const writerAlone = await perSecond("The writer alone", writeLap);
    const postgresOnlyAfterWriter = await perSecond("(b) once the writer is done", () =>
      foldChanges(database, listings.length),
    );

    const shareOfPostgresOnly = shelfsync / postgresOnly;
    return {
      figures: {
        changesPerSecond: { shelfsync, bareDebezium, postgresOnly, postgresOnlyAfterWriter, writerAlone },
        shareOfPostgresOnly: rounded(shareOfPostgresOnly, 3),
        cpuMicrosecondsPerChange: cpuPerChange(cpuMs, listings.length),
        peakMegabytes,
      },
      met: shareOfPostgresOnly >= LEAST_SHARE_OF_POSTGRES_ONLY,
    };
  });
