import { cpSync, existsSync, globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { openDatabase } from "@shelfsync/catalog";
import { readStatus, startStack, stopStack } from "@shelfsync/local-stack";

import { checkout, stackStages } from "../../apps/cli/src/stack/programs";
import { enableSellerRoles } from "../../libs/catalog/src/roles/confine";
import { startContainers, useContainers } from "./containers";
import { startLonePostgres } from "./lone-postgres";

declare global {
  /** Jest loads the set-up and the teardown separately, and they share only globals. */
  var shelfsyncTestStack: AsyncDisposableStack | undefined;
}

function keepLogsAndDelete(home: string, name: string): void {
  const kept = join(checkout, ".shelfsync/test-logs", name);
  rmSync(kept, { recursive: true, force: true });
  if (existsSync(join(home, "logs"))) cpSync(join(home, "logs"), kept, { recursive: true });
  rmSync(home, { recursive: true, force: true });
}

/** A service retries what fails, so a grant that its role lacks need not fail any test. */
function checkGrants(home: string): void {
  // Postgres also logs what tests are refused on purpose.
  const refused = globSync("*.log*", { cwd: join(home, "logs"), exclude: ["postgres.log*"] }).flatMap(
    (file) =>
      (readFileSync(join(home, "logs", file), "utf8").match(/permission denied (for|to) [\w ]+/g) ?? []).map(
        (text) => `${file}: ${text}`,
      ),
  );
  if (refused.length > 0)
    throw new Error(
      `Add these to libs/catalog/src/roles/service-access.ts:\n${[...new Set(refused)].join("\n")}`,
    );
}

/** The `api` project's tests need no Kafka, and so start in seconds. */
const WITHOUT_KAFKA = ["sandbox", "api"];

const SEVENTH_MARKETPLACE = ["--import", join(checkout, "test/seventh-marketplace/register.js")];

async function prepareDatabase(databaseUrl: string): Promise<void> {
  const database = openDatabase("test", { SHELFSYNC_DATABASE_URL: databaseUrl });
  try {
    // Tests kill processes but never the machine, so waiting for the disk would buy nothing.
    await database.rows("ALTER SYSTEM SET fsync = off");
    await database.rows("SELECT pg_reload_conf()");
    // The services must work under row-level security too.
    await enableSellerRoles(database);
  } finally {
    await database.close();
  }
}

async function startTestStack(cleanup: AsyncDisposableStack, withKafka: boolean): Promise<string> {
  const home = mkdtempSync(join(tmpdir(), "shelfsync-test-"));
  cleanup.defer(() => keepLogsAndDelete(home, withKafka ? "e2e" : "api"));
  cleanup.defer(() => checkGrants(home));
  let external;
  if (!withKafka) external = await startLonePostgres(cleanup);
  else if (await useContainers()) external = await startContainers(cleanup);
  const stages = stackStages({ demo: false })
    .map((stage) => stage.filter(({ name }) => withKafka || WITHOUT_KAFKA.includes(name)))
    .map((stage) => stage.map((program) => ({ ...program, args: [...SEVENTH_MARKETPLACE, ...program.args] })))
    .filter((stage) => stage.length > 0);
  cleanup.defer(async () => void (await stopStack(home)));
  // Tests receive webhooks on loopback.
  process.env.SHELFSYNC_WEBHOOK_ALLOWED_NETWORKS = "127.0.0.1/32";
  // Not detached, so the stack stops by itself if jest is killed.
  const { status } = await startStack({ home, external, stages, onNotice: console.error });
  await prepareDatabase(status.databaseUrl);
  return home;
}

export default async function globalSetup(
  _all: unknown,
  project: { displayName: { name: string } },
): Promise<void> {
  const given = process.env.SHELFSYNC_TEST_HOME;
  if (given) {
    process.env.SHELFSYNC_TEST_HOME = resolve(given);
    if (readStatus(resolve(given))?.state === "ready") return;
    throw new Error(`No stack is ready in SHELFSYNC_TEST_HOME (${given}). Start one there, or unset it.`);
  }

  const cleanup = new AsyncDisposableStack();
  try {
    process.env.SHELFSYNC_TEST_HOME = await startTestStack(cleanup, project.displayName.name !== "api");
  } catch (error) {
    // Jest runs no teardown after a failed set-up.
    await cleanup.disposeAsync();
    throw error;
  }
  // In watch mode the next run must not mistake this stack for one it was given.
  cleanup.defer(() => void delete process.env.SHELFSYNC_TEST_HOME);
  globalThis.shelfsyncTestStack = cleanup;
}
