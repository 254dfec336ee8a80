import { INFRASTRUCTURE, type ProcessFault } from "../plan/faults.ts";
import { cyclic } from "../plan/random.ts";
import { request } from "../rig/http.ts";
import type { Replica } from "../rig/replica.ts";
import { groupOf, type Rig } from "../rig/rig.ts";
import { freezeTree, pidOf, signalAll } from "../rig/stack.ts";
import { sleep, until, within } from "../rig/waiting.ts";
import type { Round } from "./round.ts";

const TAKEOVER_MS = 40_000;

/** Resolves once the victim is back. */
export function injectProcessFault(round: Round, fault: ProcessFault): Promise<void> {
  const { victim } = fault;
  return round.queue.run(victim, async () => {
    const harm = INFRASTRUCTURE.includes(victim) ? harmInfrastructure : harmService;
    const struck = await round.outage(victim, () => harm(round, fault));
    if (struck) round.injected.push(`${struck} ${victim}`);
  });
}

/** Gives the kind of fault that it came to, if any. */
async function harmService(
  round: Round,
  { kind, victim, lastsMs, replica: number }: ProcessFault,
): Promise<string | undefined> {
  const replica = cyclic(round.rig.replicasOf(victim), number);
  switch (kind) {
    case "kill":
    case "rebalance": {
      const struck = await replica.stop(kind === "kill" ? "SIGKILL" : "SIGTERM");
      await sleep(lastsMs);
      await replica.start();
      return struck ? kind : undefined;
    }
    case "freeze":
      return whileFrozen(replica, () => sleep(lastsMs).then(() => kind));
    case "zombie": {
      if (victim === "erp-ingest") return erpZombie(round, replica, lastsMs);
      const hasOwners = async (count: number): Promise<boolean> =>
        (await ownersOf(round.rig, victim)) === count;
      const hadPartitions = await within(TAKEOVER_MS, () => hasOwners(2));
      return whileFrozen(replica, async () => {
        const frozenMs = Date.now();
        const lostThem = hadPartitions && (await within(TAKEOVER_MS, () => hasOwners(1)));
        if (hadPartitions) round.takeoversMs.push(Date.now() - frozenMs);
        // So that the new owner has done some work by the time it wakes.
        await sleep(1000 + lastsMs / 2);
        return lostThem ? kind : "freeze";
      });
    }
    case "rewind":
      return (await rewind(round, victim)) ? kind : undefined;
  }
}

/** A source has one partition, which the victim is sure to own only while it is alone in the group. */
async function erpZombie({ rig, erp }: Round, victim: Replica, lastsMs: number): Promise<string | undefined> {
  const others = rig.replicasOf(victim.service).filter((replica) => replica !== victim);
  const soleMember = (): Promise<string | undefined> => rig.broker.soleMember(erp?.group ?? "");
  await Promise.all(others.map((replica) => replica.stop("SIGTERM")));
  let owner: string | undefined;
  await within(TAKEOVER_MS, async () => (owner = await soleMember()) !== undefined);
  return whileFrozen(victim, async () => {
    await Promise.all(others.map((replica) => replica.start()));
    const lostIt =
      owner !== undefined &&
      (await within(TAKEOVER_MS, async () => ![owner, undefined].includes(await soleMember())));
    await sleep(1000 + lastsMs / 2);
    return lostIt ? "zombie" : "freeze";
  });
}

async function whileFrozen(replica: Replica, work: () => Promise<string>): Promise<string | undefined> {
  if (!replica.signal("SIGSTOP")) return undefined;
  try {
    return await work();
  } finally {
    replica.signal("SIGCONT");
  }
}

async function ownersOf({ database }: Rig, service: string): Promise<number> {
  return (
    await database.rows("SELECT DISTINCT owner FROM delivery.partition_owners WHERE consumer_group = $1", [
      groupOf(service),
    ])
  ).length;
}

/** Makes a group read again all that it has read in this seed. Kafka allows that only while it has no members. */
async function rewind({ rig, offsets }: Round, service: string): Promise<boolean> {
  const replicas = rig.replicasOf(service);
  const groupId = groupOf(service);
  await Promise.all(replicas.map((replica) => replica.stop("SIGTERM")));
  await until(`${groupId} is empty`, () => rig.broker.hasMembers([groupId], 0));
  const committed = await rig.broker.admin("reading offsets", (admin) => admin.fetchOffsets({ groupId }));
  let wentBack = false;
  for (const { topic, partitions: reached } of committed) {
    const partitions = (offsets.get(topic) ?? []).filter((start) =>
      reached.some(
        ({ partition, offset }) => partition === start.partition && Number(offset) > Number(start.offset),
      ),
    );
    if (partitions.length === 0) continue;
    await rig.broker.admin(`rewinding ${groupId}`, (admin) =>
      admin.setOffsets({ groupId, topic, partitions }),
    );
    wentBack = true;
  }
  await Promise.all(replicas.map((replica) => replica.start()));
  return wentBack;
}

/** The stack's supervisor starts a killed one again. */
async function harmInfrastructure(
  { rig }: Round,
  { kind, victim, lastsMs }: ProcessFault,
): Promise<string | undefined> {
  const pid = pidOf(rig.stack, victim);
  if (pid === undefined) return undefined;
  const pids = freezeTree(pid);
  try {
    if (kind === "freeze") await sleep(lastsMs);
  } finally {
    signalAll(pids, kind === "freeze" ? "SIGCONT" : "SIGKILL");
  }
  await answers(rig, victim);
  return kind;
}

async function answers({ stack, database, broker }: Rig, name: string): Promise<void> {
  if (name === "postgres") await database.rows("SELECT");
  else if (name === "kafka") await broker.ends();
  else {
    const url =
      name === "connect" ? `${stack.status.connectUrl}/health` : `${stack.status.registryUrl}/subjects`;
    await until(`${name} answers`, async () => (await request("GET", url)).status === 200);
  }
}
