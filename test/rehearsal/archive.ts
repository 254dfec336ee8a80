// WAL archiving, and recovery from it to a point in time, as Postgres's manual has them.
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";

import { dataPath, giveToPostgres, postgresPid, putBackupInPlace } from "../chaos/rig/cluster.ts";
import type { Rig } from "../chaos/rig/rig.ts";
import type { Stack } from "../chaos/rig/stack.ts";
import { until } from "../chaos/rig/waiting.ts";

/** Postgres runs its commands in its data folder. */
const ARCHIVE = "../archive";

/** It restarts Postgres. */
export async function startArchiving({ stack, database }: Rig): Promise<void> {
  mkdirSync(dataPath(stack, "archive"));
  giveToPostgres(stack, "archive");
  addSettings(stack, "cluster", {
    archive_mode: "on",
    archive_command: `cp %p ${ARCHIVE}/%f.part && mv ${ARCHIVE}/%f.part ${ARCHIVE}/%f`,
  });
  process.kill(postgresPid(stack), "SIGINT");
  await until("Postgres archives", () =>
    database.isEmpty("SELECT WHERE current_setting('archive_mode') = 'off'"),
  );
}

/** Does at once what `archive_timeout` would do in a while. */
export async function archiveNow({ stack, database }: Rig): Promise<void> {
  const segments = await database.rows<{ name: string }>("SELECT pg_walfile_name(pg_switch_wal()) AS name");
  await until("the log is archived", () =>
    Promise.resolve(segments.every(({ name }) => existsSync(dataPath(stack, "archive", name)))),
  );
}

export function recoverTo(stack: Stack, pointMs: number): void {
  addSettings(stack, "backup", {
    restore_command: `cp ${ARCHIVE}/%f %p`,
    recovery_target_time: new Date(pointMs).toISOString().replace("T", " ").replace("Z", "+00"),
    recovery_target_action: "promote",
  });
  writeFileSync(dataPath(stack, "backup", "recovery.signal"), "");
  giveToPostgres(stack, "backup");
  putBackupInPlace(stack);
}

function addSettings(stack: Stack, folder: string, settings: Record<string, string>): void {
  const lines = Object.entries(settings).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(dataPath(stack, folder, "postgresql.auto.conf"), lines.join(""));
}
