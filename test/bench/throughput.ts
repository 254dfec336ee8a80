// 200 sellers have 200,000 listings. In a lap, one connection changes 50,000 of them, in commits of 500 rows. The time runs from
// the first commit until the marketplace has confirmed every change, with limits off; or, with nothing sent, until the ledger has
// every change. For Shelfsync the history must have reached its topic too. The target for both is half of the Postgres-only
// baseline. Baselines run after the services have stopped, keep the catalog's triggers, and stream no history.

import { withBareDebezium } from "./baselines/bare-debezium.ts";
import { deliverChanges, foldChanges, installDirtyTable, openSender } from "./baselines/postgres-only.ts";
import { ledgerShows, LIMITS_OFF } from "./support/arrivals.ts";
import { shuffledListings, writeFlatOut } from "./support/changes.ts";
import { streamsDrained } from "./support/kafka.ts";
import { addSellers, fleetOf, goLive, ON_HAND } from "./support/sellers.ts";
import { withStack } from "./support/stack.ts";
import { rounded } from "./support/stats.ts";
import { cpuPerChange, servicePeaks, withCpu } from "./support/usage.ts";
import { waitUntil } from "./support/wait.ts";

const SELLERS = fleetOf(200, { listings: 1000, speed: LIMITS_OFF.speed });
const [LAP_CHANGES, WARM_UP_CHANGES] = [50_000, 10_000];
const LEAST_SHARE_OF_POSTGRES_ONLY = 1 / 2;
/** Of a ledger row. */
const [IS_FOLDED, IS_DELIVERED] = ["true", "l.dirty_since IS NULL"];
const LAST_CHANGES = 100;

/** Each lap sets a figure of its own. */
class Laps {
  #listings = shuffledListings(SELLERS);
  #onHand = ON_HAND;
  #changed = [];

  constructor(stack, report) {
    Object.assign(this, { stack, report });
  }

  write(count = LAP_CHANGES) {
    this.#changed = this.#listings.splice(0, count);
    this.#listings = this.#listings.concat(this.#changed);
    return writeFlatOut(this.stack.database, this.#changed, ++this.#onHand);
  }

  /** Waits until every row of the last lap is so. The count reads the whole ledger, and so is left until the end is near. */
  async reached(condition) {
    const onHand = this.#onHand;
    await ledgerShows(
      this.stack,
      this.#changed.slice(-LAST_CHANGES).map((listing) => ({ ...listing, onHand })),
      condition,
    );
    await waitUntil(
      "the ledger has the whole lap",
      async () => {
        const [{ count }] = await this.stack.database.rows(
          `SELECT count(*)::int FROM delivery.ledger l WHERE l.value = $1 AND ${condition}`,
          [onHand],
        );
        return count === this.#changed.length;
      },
      { everyMs: 500 },
    );
  }

  /** `work` is timed from just after a checkpoint, as full-page writes would otherwise favour whoever is lucky. */
  async time(what, work) {
    const { database, processes } = this.stack;
    await database.rows("VACUUM ANALYZE delivery.ledger, catalog.stock_levels");
    await database.rows("CHECKPOINT");
    const startedMs = performance.now();
    const { cpuMs } = await withCpu(processes, work);
    const perSecond = rounded((1000 * LAP_CHANGES) / (performance.now() - startedMs));
    this.report(`${what}: ${perSecond} changes a second`);
    return { perSecond, cpuMicrosecondsPerChange: cpuPerChange(cpuMs, LAP_CHANGES) };
  }
}

async function measureShelfsync(laps, what, condition, settings) {
  const { stack } = laps;
  async function lap(count) {
    await laps.write(count);
    await laps.reached(condition);
    // A rate that leaves the history's stream behind could not be kept up.
    await streamsDrained(stack);
  }
  await goLive(stack, settings);
  await lap(WARM_UP_CHANGES);
  const figures = { ...(await laps.time(what, lap)), peakMegabytes: servicePeaks(stack) };
  await stack.stopServices();
  return figures;
}

function measureBareDebezium(laps) {
  let counted = 0;
  return withBareDebezium(
    laps.stack,
    (records) => void (counted += records.length),
    () =>
      laps.time("(a) Bare Debezium", async () => {
        await laps.write();
        await waitUntil("every record is counted", () => counted >= LAP_CHANGES, { everyMs: 20 });
      }),
  );
}

async function measurePostgresOnly(laps) {
  const { stack } = laps;
  const { database } = stack;
  await installDirtyTable(stack);
  // What Shelfsync left unsent is not the baseline's to send.
  await database.rows("UPDATE delivery.ledger SET dirty_since = NULL WHERE dirty_since IS NOT NULL");
  const send = await openSender(stack);
  const deliver = (count) => Promise.all([laps.write(count), deliverChanges(database, send, count)]);
  const fold = () => foldChanges(database, LAP_CHANGES);

  await deliver(WARM_UP_CHANGES);
  const toMarketplace = await laps.time("(b) Postgres only, to the marketplace", () => deliver(LAP_CHANGES));
  await laps.reached(IS_DELIVERED);
  const toLedger = await laps.time("(b) Postgres only, to the ledger", () =>
    Promise.all([laps.write(), fold()]),
  );
  await laps.reached(IS_FOLDED);
  const writerAlone = await laps.time("The writer alone", () => laps.write());
  const afterWriter = await laps.time("(b) once the writer is done", fold);
  return { toMarketplace, toLedger, writerAlone, afterWriter };
}

const compare = ({ perSecond, ...usage }, theirs) => ({
  shelfsync: perSecond,
  postgresOnly: theirs.perSecond,
  shareOfPostgresOnly: rounded(perSecond / theirs.perSecond, 3),
  met: perSecond >= LEAST_SHARE_OF_POSTGRES_ONLY * theirs.perSecond,
  ...usage,
});

export const run = (_flags, report) =>
  withStack(report, async (stack) => {
    const laps = new Laps(stack, report);
    await addSellers(stack, SELLERS);
    const delivered = await measureShelfsync(
      laps,
      "Shelfsync, to the marketplace",
      IS_DELIVERED,
      LIMITS_OFF.settings,
    );
    await stack.database.rows("INSERT INTO catalog.controls (action) VALUES ('stop')");
    // With nothing sent no limit matters, and faster accounts would only have their returns read more often.
    await stack.database.rows("UPDATE catalog.accounts SET sandbox_speed = 1");
    await stack.database.rows("DELETE FROM catalog.wakeups");
    const folded = await measureShelfsync(laps, "Shelfsync, to the ledger", IS_FOLDED);
    const bareDebezium = await measureBareDebezium(laps);
    const theirs = await measurePostgresOnly(laps);

    const [toMarketplace, toLedger] = [
      compare(delivered, theirs.toMarketplace),
      compare(folded, theirs.toLedger),
    ];
    return {
      figures: {
        toMarketplace,
        toLedger,
        bareDebezium: bareDebezium.perSecond,
        postgresOnlyAfterWriter: theirs.afterWriter.perSecond,
        writerAlone: theirs.writerAlone.perSecond,
      },
      met: toMarketplace.met && toLedger.met,
    };
  });
