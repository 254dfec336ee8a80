// Puts an older backup under a Kafka that lives on, by the numbered steps in docs/production/recovery.md.
import { lastOf, trueStock } from "../checker/truth.ts";
import { loseCluster, putBackupInPlace } from "../rig/cluster.ts";
import { bodyOf, request } from "../rig/http.ts";
import { readEra } from "../rig/recorder.ts";
import { groupOf, type Rig } from "../rig/rig.ts";
import { checkout, runCli, runPostgresProgram } from "../rig/stack.ts";
import { persist, until } from "../rig/waiting.ts";
import { readOutcome, readSetAside } from "./collect.ts";
import { packerOf, repeatLostRequests, repeatOwnSales } from "./fulfilment.ts";
import { returnToFirstSkus } from "./renames.ts";
import { manualSql } from "./restore-sql.ts";
import type { Round } from "./round.ts";
import { recount } from "./stocktakes.ts";
import { reconnect } from "./vendor-faults.ts";
import { countBySql } from "./workload.ts";

const CONNECTORS = ["shelfsync_catalog", "shelfsync_events"];

export interface RestoreStep {
  readonly name: string;
  run(): Promise<void>;
}

export async function restore(round: Round, backupMs: number): Promise<void> {
  const steps = restoreSteps(round, backupMs, async () => {
    await rememberBeforeLoss(round);
    loseCluster(round.rig.stack);
    putBackupInPlace(round.rig.stack);
  });
  await whileSellersWait(round, () =>
    round.outage("postgres", async () => {
      for (const step of steps) await step.run();
    }),
  );
  round.injected.push("restore postgres");
}

/** The sellers' systems wait meanwhile. Their buyers do not. */
export function whileSellersWait(round: Round, work: () => Promise<void>): Promise<void> {
  return [...round.tenants, ...round.tenants.map(packerOf)].reduce(
    (inner, queue) => () => round.queue.run(queue, inner),
    work,
  )();
}

/** Reads what the checker needs of a database that is about to be lost. */
export async function rememberBeforeLoss(round: Round): Promise<void> {
  round.beforeRestore.eras.push(await readEra(round.rig.database, round.tenants, 0));
  round.beforeRestore.setAside.push(...(await readSetAside(round)));
}

/** In the manual's order. `putBack` brings the database back, with all that was committed before `backupMs`. */
export function restoreSteps(round: Round, backupMs: number, putBack: () => Promise<void>): RestoreStep[] {
  const { rig, journal, accounts } = round;
  const period = { backupMs, fromMs: Infinity, untilMs: Infinity };
  let stoppedMs = Infinity;
  return [
    {
      name: "stop the services and the connectors",
      async run() {
        await Promise.all(rig.replicas.map((replica) => replica.stop("SIGTERM")));
        await tellConnectors(rig, "PUT", "stop");
      },
    },
    {
      name: "restore the database, and run the SQL",
      async run() {
        period.fromMs = Date.now();
        journal.restores.push(period);
        await putBack();
        await until("Postgres has recovered", () => rig.database.isEmpty("SELECT WHERE pg_is_in_recovery()"));
        await runManualSql(rig, "Restoring Postgres");
        stoppedMs = Date.now();
      },
    },
    {
      name: "reset the connectors, and migrate",
      async run() {
        await tellConnectors(rig, "DELETE", "offsets");
        await tellConnectors(rig, "PUT", "resume");
        await runCli(rig.stack, ["migrate"]);
      },
    },
    {
      name: "start the services, and let orders catch up",
      async run() {
        await Promise.all(rig.replicas.map((replica) => replica.start()));
        await ordersCatchUp(round);
      },
    },
    {
      name: "repeat the sellers' changes",
      async run() {
        await returnToFirstSkus(round);
        await repeatOwnSales(round);
        await repeatChanges(round);
        period.untilMs = Date.now();
      },
    },
    { name: "publish everything again", run: () => publishEverything(rig) },
    {
      name: "resume, and repeat the requests",
      async run() {
        journal.controls.push({
          action: "stop",
          accounts: accounts.map(({ name }) => name),
          begunMs: period.fromMs,
          setMs: stoppedMs,
          liftedMs: Date.now(),
        });
        await runCli(rig.stack, ["resume", "--action", "stop"]);
        await repeatLostRequests(round);
        // A refresh token that was replaced after the backup is dead.
        await Promise.all(
          accounts
            .filter(({ marketplace }) => marketplace === "marktplaats")
            .map((account) => reconnect(round, account)),
        );
      },
    },
  ];
}

const runManualSql = ({ stack }: Rig, heading: string): Promise<void> =>
  runPostgresProgram(stack, "psql", ["--no-psqlrc", "--command", manualSql(checkout, heading)]);

async function publishEverything(rig: Rig): Promise<void> {
  await runManualSql(rig, "Publishing everything again");
  await until("everything is published", () =>
    rig.database.isEmpty("SELECT FROM catalog.wakeups WHERE due_at <= now()"),
  );
  for (const kind of ["stock", "price", "listing"])
    await rig.broker.drained(groupOf(`${kind}-sync`), `shelfsync.${kind}.desired.v1`);
}

async function tellConnectors({ stack }: Rig, method: string, action: string): Promise<void> {
  for (const name of CONNECTORS) {
    const path = `/connectors/${name}/${action}`;
    await persist(path, async () => bodyOf(path, await request(method, stack.status.connectUrl + path)));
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
