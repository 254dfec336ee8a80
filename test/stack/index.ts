// What a test needs of the stack that the global set-up started.
import { logFile, readEnvironment, readStatus, type RunningStatus } from "@shelfsync/local-stack";

import { type CliOptions, type CliResult, runCliIn } from "./cli";

export type { CliOptions, CliResult };
export { waitFor } from "./wait-for";

/** An API that a developer runs beside the stack, to try it without restarting the rest. */
const ownApi = process.env.SHELFSYNC_TEST_API_URL;

function stackHome(): string {
  const home = process.env.SHELFSYNC_TEST_HOME;
  if (!home) throw new Error("Only tests under test/api and test/e2e have a stack.");
  return home;
}

function running<T>(value: T | undefined): T {
  if (value === undefined) throw new Error(`The stack in ${stackHome()} is no longer running.`);
  return value;
}

/** Read afresh on each call. A process that is down at this moment is not among `processes`. */
export const stackStatus = (): RunningStatus => ({
  ...running(readStatus(stackHome())),
  ...(ownApi && { apiUrl: ownApi }),
});

let firstStatus: RunningStatus | undefined;

/** What does not change while the stack runs. Unlike the status, it costs nothing to ask for. */
export const stackAddresses = (): Omit<RunningStatus, "processes" | "restarting" | "state"> =>
  (firstStatus ??= stackStatus());

/** The SHELFSYNC_* settings that the services run with. */
export const stackEnvironment = (): Record<string, string> => running(readEnvironment(stackHome()));

/** Spans the restarts of that process. */
export const logPath = (processName: string): string => logFile(stackHome(), processName);

/** Runs `shelfsync ARGS` against the stack. Resolves whatever the exit code is. */
export const runCli = (args: readonly string[], options?: CliOptions): Promise<CliResult> =>
  runCliIn(stackHome(), args, {
    ...options,
    env: {
      ...(ownApi && { SHELFSYNC_API_URL: ownApi, SHELFSYNC_API_KEY: stackStatus().apiKey }),
      ...options?.env,
    },
  });
