// Loses the database under running services, and restores it to a point between its backup and the loss.
import { backUp, loseCluster } from "../chaos/rig/cluster.ts";
import { sleep, until } from "../chaos/rig/waiting.ts";
import { rememberBeforeLoss, restoreSteps, whileSellersWait } from "../chaos/run/restore.ts";
import type { Round } from "../chaos/run/round.ts";
import { archiveNow, recoverTo } from "./archive.ts";
import { STEADY_MS } from "./load.ts";
import type { Stopwatch } from "./stopwatch.ts";

export async function restore(
  round: Round,
  skippedStep: number | undefined,
  stopwatch: Stopwatch,
): Promise<void> {
  const { rig, beforeRestore } = round;
  await stopwatch.time("back up", () => backUp(rig.stack));
  // Only the archive has what comes now, and nothing has what follows the point.
  await sleep(STEADY_MS);
  const pointMs = Date.now();
  await sleep(2 * STEADY_MS);
  await archiveNow(rig);

  const steps = restoreSteps(round, pointMs, () => {
    // A write that was claimed before the loss may have gone out after it.
    beforeRestore.eras = beforeRestore.eras.map((era) => ({ ...era, untilMs: Date.now() }));
    recoverTo(rig.stack, pointMs);
    return Promise.resolve();
  });
  await whileSellersWait(round, async () => {
    await stopwatch.time("lose the database", () => loseDatabase(round));
    for (const [index, step] of steps.entries()) {
      if (index + 1 !== skippedStep) await stopwatch.time(`${index + 1}. ${step.name}`, () => step.run());
    }
  });
  await sleep(STEADY_MS);
}

/** The services are frozen for a moment first, so that the judge can read the database's last state. */
async function loseDatabase(round: Round): Promise<void> {
  const { replicas, database, stack } = round.rig;
  for (const replica of replicas) replica.signal("SIGSTOP");
  await until("the services' statements have ended", () =>
    database.isEmpty(
      `SELECT FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
       AND state = 'active' AND wait_event_type IS DISTINCT FROM 'Lock' AND wait_event_type IS DISTINCT FROM 'Client'`,
    ),
  );
  await rememberBeforeLoss(round);
  loseCluster(stack);
  for (const replica of replicas) replica.signal("SIGCONT");
}
