// Puts an older backup under a Kafka that lives on, by the numbered steps in docs/production/recovery.md.
import { execFile } from "node:child_process";
import { chownSync, globSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { lastOf, trueStock } from "../checker/truth.ts";
import { bodyOf, request } from "../rig/http.ts";
import { readEra } from "../rig/recorder.ts";
import { groupOf, type Rig } from "../rig/rig.ts";
import { checkout, environmentOf, freezeTree, pidOf, signalAll } from "../rig/stack.ts";
import { persist, until } from "../rig/waiting.ts";
import { readOutcome, readSetAside } from "./collect.ts";
import { packerOf, repeatLostRequests, repeatOwnSales } from "./fulfilment.ts";
import { returnToFirstSkus } from "./renames.ts";
import { doubtingStatements } from "./restore-sql.ts";
import type { Round } from "./round.ts";
import { recount } from "./stocktakes.ts";
import { reconnect } from "./vendor-faults.ts";
import { countBySql } from "./workload.ts";

const run = promisify(execFile);
const CONNECTORS = ["shelfsync_catalog", "shelfsync_events"];

const dataPath = ({ stack }: Rig, name: string): string => join(stack.status.home, "data/postgres", name);

/** A physical backup, so that the log's positions and the transactions' ids go back with it. Gives its start. */
export async function backUp({ rig }: Round): Promise<number> {
  const begunMs = Date.now();
  const { postgresBin = "", status } = rig.stack;
  const backup = dataPath(rig, "backup");
  const args = [
    "--dbname",
    status.databaseUrl,
    "--pgdata",
    backup,
    "--checkpoint=fast",
    "--no-sync",
    "--no-manifest",
  ];
  await run(join(postgresBin, "pg_basebackup"), args, { env: environmentOf(rig.stack) });
  const { uid, gid } = statSync(dataPath(rig, "cluster"));
  for (const path of [backup, ...globSync(`${backup}/**/*`)]) chownSync(path, uid, gid);
  return begunMs;
}

export async function restore(round: Round, backupMs: number): Promise<void> {
  // The sellers' systems wait meanwhile. Their buyers do not.
  const paused = [...round.tenants, ...round.tenants.map(packerOf)].reduce<() => Promise<void>>(
    (work, queue) => () => round.queue.run(queue, work),
    () => round.outage("postgres", () => followProcedure(round, backupMs)),
  );
  await paused();
  round.injected.push("restore postgres");
}

async function followProcedure(round: Round, backupMs: number): Promise<void> {
  const { rig, tenants, journal, accounts } = round;
  const { database } = rig;
  // 1
  await Promise.all(rig.replicas.map((replica) => replica.stop("SIGTERM")));
  await tellConnectors(rig, "PUT", "stop");
  round.beforeRestore.eras.push(await readEra(database, tenants, 0));
  round.beforeRestore.setAside.push(...(await readSetAside(round)));
  // 2
  const begunMs = Date.now();
  const period = { backupMs, fromMs: begunMs, untilMs: Infinity };
  journal.restores.push(period);
  swapCluster(rig);
  await database.rows("INSERT INTO catalog.controls (action, reason) VALUES ('stop', 'restore')");
  const setMs = Date.now();
  await database.rows(
    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ANY($1)",
    [CONNECTORS],
  );
  for (const statement of doubtingStatements(checkout)) await database.rows(statement);
  // 3
  await tellConnectors(rig, "DELETE", "offsets");
  await tellConnectors(rig, "PUT", "resume");
  await run(process.execPath, [join(checkout, "apps/cli/dist/main.js"), "migrate"], {
    env: environmentOf(rig.stack),
  });
  // 4
  await Promise.all(rig.replicas.map((replica) => replica.start()));
  // 5
  await ordersCatchUp(round);
  await returnToFirstSkus(round);
  await repeatOwnSales(round);
  await repeatChanges(round);
  period.untilMs = Date.now();
  // 6
  await database.rows(
    "INSERT INTO catalog.wakeups (tenant_id, reason) SELECT id, 'operator' FROM catalog.tenants",
  );
  await until("everything is published", () =>
    database.isEmpty("SELECT FROM catalog.wakeups WHERE due_at <= now()"),
  );
  for (const [service, topic] of Object.entries({
    "stock-sync": "stock",
    "price-sync": "price",
    "listing-sync": "listing",
  }))
    await rig.broker.drained(groupOf(service), `shelfsync.${topic}.desired.v1`);
  // 7
  journal.controls.push({
    action: "stop",
    accounts: accounts.map(({ name }) => name),
    begunMs,
    setMs,
    liftedMs: Date.now(),
  });
  await database.rows("DELETE FROM catalog.controls WHERE reason = 'restore'");
  await repeatLostRequests(round);
  // A refresh token that was replaced after the backup is dead.
  await Promise.all(
    accounts
      .filter(({ marketplace }) => marketplace === "marktplaats")
      .map((account) => reconnect(round, account)),
  );
}

async function tellConnectors({ stack }: Rig, method: string, action: string): Promise<void> {
  for (const name of CONNECTORS) {
    const path = `/connectors/${name}/${action}`;
    await persist(path, async () => bodyOf(path, await request(method, stack.status.connectUrl + path)));
  }
}

/** The stack's supervisor starts Postgres again, on whatever is then in its folder. */
function swapCluster(rig: Rig): void {
  const pid = pidOf(rig.stack, "postgres");
  if (pid === undefined) throw new Error("Postgres is not running");
  const pids = freezeTree(pid);
  try {
    rmSync(dataPath(rig, "cluster"), { recursive: true });
    renameSync(dataPath(rig, "backup"), dataPath(rig, "cluster"));
  } finally {
    signalAll(pids, "SIGKILL");
  }
}

function ordersCatchUp({ rig, tenants }: Round): Promise<void> {
  const now = new Date();
  return until("orders have caught up", () =>
    rig.database.isEmpty(
      "SELECT FROM catalog.order_feeds WHERE tenant_id = ANY($1) AND (covered_until > $2) IS NOT TRUE",
      [tenants, now],
    ),
  );
}

async function repeatChanges(round: Round): Promise<void> {
  const { rig, journal, erp } = round;
  // Its next heartbeat makes erp-ingest go back to the offset that the backup holds.
  await erp?.heartbeat();
  await until("the ERP's figures have caught up", async () => {
    const now = await readOutcome(round);
    return round.cast.backlogged.products.every(
      (product) =>
        now.end.inventory.find(({ sku }) => sku === product.sku)?.onHand === trueStock(now, product).onHand,
    );
  });
  const outcome = await readOutcome(round);
  for (const product of round.products) {
    const { tenant, sku } = product;
    if (tenant !== erp?.tenant)
      await countBySql(round, tenant, { [sku]: trueStock(outcome, product).onHand });
    await rig.database.rows(
      "UPDATE catalog.products SET list_price_minor = $3, title = $4 WHERE (tenant_id, sku) = ($1, $2)",
      [tenant, sku, lastOf(journal.prices, sku), lastOf(journal.titles, sku)],
    );
  }
  for (const { tenant, sku, role } of round.sellers.flatMap(({ products }) => products))
    if (role === "mislaid") await recount(round, tenant, sku);
}
