// Upgrades by "Upgrades" in docs/deploy.md and by CHANGELOG.md. The local stack shares Connect's passwords folder already.
import { backUp } from "../chaos/rig/cluster.ts";
import type { Rig } from "../chaos/rig/rig.ts";
import { checkout, runCli } from "../chaos/rig/stack.ts";
import { sleep } from "../chaos/rig/waiting.ts";
import { STEADY_MS } from "./load.ts";
import type { Stopwatch } from "./stopwatch.ts";

export async function upgrade(rig: Rig, order: readonly string[], stopwatch: Stopwatch): Promise<void> {
  await sleep(STEADY_MS);
  await stopwatch.time("back up", () => backUp(rig.stack));
  await stopwatch.time("migrate", () => runCli(rig.stack, ["migrate"]));
  for (const service of order) await stopwatch.time(`replace ${service}`, () => replace(rig, service));
  await sleep(STEADY_MS);
}

/** As the chart does it: the old replica stops once the new one is ready, so the two releases meet in each group. */
async function replace(rig: Rig, service: string): Promise<void> {
  const old = rig.replicasOf(service);
  const next = await rig.newReplica(checkout, service, `${service}-upgraded`);
  rig.replicas.push(next);
  await next.start();
  await Promise.all(old.map((replica) => replica.retire("SIGTERM")));
  rig.replicas = rig.replicas.filter((replica) => !old.includes(replica));
  if (old.some((replica) => replica.takeCrashes() > 0)) throw new Error(`The old ${service} crashed.`);
}
