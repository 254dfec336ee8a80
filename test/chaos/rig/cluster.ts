// The files of the stack's Postgres. Its supervisor starts it again whenever it ends, on whatever is in its folder.
import { chownSync, globSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

import { freezeTree, pidOf, runPostgresProgram, signalAll, type Stack } from "./stack.ts";

export const dataPath = ({ status }: Stack, ...names: string[]): string =>
  join(status.home, "data/postgres", ...names);

/** Postgres may run as another user. */
export function giveToPostgres(stack: Stack, name: string): void {
  const { uid, gid } = statSync(dataPath(stack));
  for (const path of [dataPath(stack, name), ...globSync(dataPath(stack, name, "**/*"))])
    chownSync(path, uid, gid);
}

export function postgresPid(stack: Stack): number {
  const pid = pidOf(stack, "postgres");
  if (pid === undefined) throw new Error("Postgres is not running");
  return pid;
}

/** A physical backup, so that the log's positions and the transactions' ids go back with it. Gives its start. */
export async function backUp(stack: Stack): Promise<number> {
  const begunMs = Date.now();
  const backup = dataPath(stack, "backup");
  rmSync(backup, { recursive: true, force: true });
  await runPostgresProgram(stack, "pg_basebackup", [
    "--pgdata",
    backup,
    "--checkpoint=fast",
    "--no-sync",
    "--no-manifest",
  ]);
  giveToPostgres(stack, "backup");
  return begunMs;
}

/** Kills Postgres, and deletes its data. */
export function loseCluster(stack: Stack): void {
  const pids = freezeTree(postgresPid(stack));
  try {
    rmSync(dataPath(stack, "cluster"), { recursive: true });
  } finally {
    signalAll(pids, "SIGKILL");
  }
}

export function putBackupInPlace(stack: Stack): void {
  renameSync(dataPath(stack, "backup"), dataPath(stack, "cluster"));
}
