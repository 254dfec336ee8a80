import { readStatus, StackError, type StartedStack, startStack } from "@shelfsync/local-stack";

import { describeAddresses, describeDemo } from "./describe";
import { isInstalled, stackStages } from "./programs";

interface UpOptions {
  readonly demo?: boolean;
  readonly detach?: boolean;
  readonly infraOnly?: boolean;
}

function banner({ status, postgresBin }: StartedStack, { demo, detach }: UpOptions): string {
  const down = isInstalled ? "`shelfsync down`" : "`npm run shelfsync -- down`";
  const paragraphs = [
    "Shelfsync is running.",
    describeAddresses(status),
    ...(demo ? [describeDemo(status, postgresBin)] : []),
    `${detach ? down : "Ctrl-C"} stops everything and keeps the data.`,
  ];
  return `\n${paragraphs.join("\n\n")}\n`;
}

export async function up(home: string, options: UpOptions): Promise<void> {
  const { demo = false, detach = false, infraOnly = false } = options;
  const stages = infraOnly ? [] : stackStages({ demo });

  // Scripts may repeat `up --detach`: it succeeds if what it asks for is running.
  const running = readStatus(home);
  if (detach && running?.state === "ready") {
    const present = [...running.processes.map(({ name }) => name), ...running.restarting];
    const absent = stages.flat().filter(({ name, kind }) => kind !== "task" && !present.includes(name));
    if (absent.length > 0) {
      const names = absent.map(({ name }) => name).join(", ");
      throw new StackError(
        `The stack in ${home} is already running, without ${names}. Stop it first with \`down\`.`,
      );
    }
    console.log(`Shelfsync is already running.\n\n${describeAddresses(running)}`);
    return;
  }

  // One Ctrl-C arrives several times, from the terminal and through npm, so a repeat must change nothing.
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());

  // The demo's first lines wait for the banner.
  let held: string[] | undefined = [];
  const onOutput = (line: string): void => {
    if (held) held.push(line);
    else console.log(line);
  };
  let stack: StartedStack;
  try {
    stack = await startStack({
      home,
      stages,
      detach,
      signal: stop.signal,
      onNotice: console.error,
      onOutput,
    });
  } catch (error) {
    throw stop.signal.aborted ? new StackError("Stopped before the stack was ready.") : error;
  }
  console.log(banner(stack, options));
  if (detach) return;
  for (const line of held) console.log(line);
  held = undefined;
  await stack.ended();
}
