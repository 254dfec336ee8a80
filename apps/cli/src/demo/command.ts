import type { Command } from "@commander-js/extra-typings";
import { openDatabase } from "@shelfsync/catalog";
import { httpUrl, readSettings, runService, sleep, type Service } from "@shelfsync/runtime";

import { playBuyers } from "./buyers";
import { playDeliveries } from "./deliveries";
import { Sandbox } from "./sandbox";
import { seedSellers } from "./seed";
import { STILL_SKU } from "./sellers";

const FIRST_STOCK_DEADLINE_MS = 20_000;

/** Hidden: `up --demo` runs it under the supervisor. */
export function addDemoCommand(program: Command): void {
  program.command("demo", { hidden: true }).action(() => {
    // Its output is for a person; only trouble is worth a log line.
    process.env.SHELFSYNC_LOG_LEVEL = "warn";
    runService("demo", start);
  });
}

async function start(service: Service): Promise<void> {
  const { SHELFSYNC_SANDBOX_URL } = readSettings({
    /** Where the calls of sandbox accounts go. Without it they fail, and never reach the real host. */
    SHELFSYNC_SANDBOX_URL: httpUrl,
  });
  const sandbox = new Sandbox(SHELFSYNC_SANDBOX_URL);
  const database = openDatabase("demo");
  service.onStop(() => database.close());
  await seedSellers(database, sandbox);
  // Ready means that there is something to see. It has a deadline, as someone may have set the stock to zero.
  const startedAt = performance.now();
  while (performance.now() - startedAt < FIRST_STOCK_DEADLINE_MS && !service.signal.aborted) {
    if ((await sandbox.offers({ sku: STILL_SKU })).every((offer) => offer.quantity > 0)) break;
    await sleep(200);
  }
  const playing = Promise.all([playBuyers(database, sandbox, service), playDeliveries(sandbox, service)]);
  service.onStop(() => playing);
}
