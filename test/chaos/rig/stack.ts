// The infrastructure and the sandbox: started in a temporary home, or borrowed from a running local stack.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { setPriority, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import {
  readEnvironment,
  readStatus,
  type RunningStatus,
  startStack,
  stopStack,
} from "@shelfsync/local-stack";

import { ending } from "./waiting.ts";

export const checkout = join(import.meta.dirname, "../../..");

/** What Postgres calls the sessions that apply migrations, which give no name of their own. */
export const MIGRATION = "migration";

const SANDBOX_NICENESS = -15;

const run = promisify(execFile);

export interface Stack {
  readonly status: RunningStatus;
  readonly environment: Record<string, string>;
  /** A borrowed stack has one replica of each service already, and none of its processes is harmed. */
  readonly isBorrowed: boolean;
  readonly postgresBin: string | undefined;
  /** For this run's own files. */
  readonly folder: string;
}

/** One that it starts has not been migrated. */
export async function openStack(
  cleanup: AsyncDisposableStack,
  borrowedHome: string | undefined,
): Promise<Stack> {
  const folder = mkdtempSync(join(tmpdir(), "shelfsync-chaos-"));
  cleanup.defer(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, "logs"));
  let postgresBin;
  if (borrowedHome === undefined) {
    cleanup.defer(async () => void (await stopStack(folder)));
    ({ postgresBin } = await startStack({
      home: folder,
      stages: [[{ name: "sandbox", kind: "sandbox", args: [join(checkout, "apps/sandbox/dist/main.js")] }]],
      signal: ending.signal,
      onNotice: () => undefined,
    }));
  }
  const home = borrowedHome ?? folder;
  const [status, environment] = [readStatus(home), readEnvironment(home)];
  if (status?.state !== "ready" || !environment) throw new Error(`No stack is ready in ${home}.`);
  return { status, environment, isBorrowed: borrowedHome !== undefined, postgresBin, folder };
}

/** The sandbox is the run's clock: when it is short of CPU, calls seem to have started later than they did. */
export function favourSandbox(stack: Stack): void {
  const pid = pidOf(stack, "sandbox");
  if (pid === undefined) return;
  try {
    setPriority(pid, SANDBOX_NICENESS);
    // Linux may weigh sessions instead of processes.
    writeFileSync(`/proc/${pid}/autogroup`, String(SANDBOX_NICENESS));
  } catch {
    // Only root may. Others need a machine that keeps up.
  }
}

/** The developer's own settings may be aimed at real data. */
export function environmentOf({ environment }: Stack): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PG|SHELFSYNC_|OTEL_|NODE_OPTIONS)/.test(name),
  );
  return { ...Object.fromEntries(inherited), ...environment };
}

/** Runs `shelfsync` from a built checkout, and gives what it printed. */
export async function runCli(stack: Stack, args: readonly string[], release = checkout): Promise<string> {
  // An older release may grant nothing to Connect's own role.
  const ofOlder = release !== checkout && { SHELFSYNC_CONNECT_DATABASE_URL: stack.status.databaseUrl };
  const env = { ...environmentOf(stack), ...ofOlder, PGAPPNAME: MIGRATION };
  const cli = join(release, "apps/cli/dist/main.js");
  return (await run(process.execPath, [cli, ...args], { env, signal: ending.signal })).stdout;
}

export async function runPostgresProgram(stack: Stack, name: string, args: readonly string[]): Promise<void> {
  await run(join(stack.postgresBin ?? "", name), ["--dbname", stack.status.databaseUrl, ...args], {
    env: environmentOf(stack),
    signal: ending.signal,
  });
}

export const pidOf = ({ status }: Stack, name: string): number | undefined =>
  readStatus(status.home)?.processes.find((each) => each.name === name)?.pid;

/** Stops a process and then its children, such as Postgres's backends, and gives their ids. */
export function freezeTree(pid: number): number[] {
  signalAll([pid], "SIGSTOP");
  const children = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .flatMap(([child, parent]) => (parent === pid && child ? [child] : []));
  signalAll(children, "SIGSTOP");
  return [...children, pid];
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
}
