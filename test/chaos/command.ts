import { ending } from "./rig/waiting.ts";

export interface Result {
  readonly name: string;
  readonly figures: object;
  readonly met: boolean;
}

/** Prints the result as the last line. It exits with 0 if that is met, 1 if not, and 2 if the run could not finish. */
export async function runCommand(name: string, run: () => Promise<Result>): Promise<void> {
  let isInterrupted = false;
  // One Ctrl-C arrives several times, from the terminal and through npm.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      isInterrupted = true;
      ending.abort();
    });
  }

  try {
    const result = await run();
    console.log(JSON.stringify(result));
    process.exitCode = result.met ? 0 : 1;
  } catch (error) {
    const message = isInterrupted ? "Interrupted." : (error as Error).message;
    console.error(message);
    console.log(JSON.stringify({ name, figures: { error: message }, met: false }));
    process.exitCode = isInterrupted ? 130 : 2;
  }
  // A client that was cut off in mid-call may still hold a socket.
  process.stdout.write("", () => process.exit());
}
