import { Argument, Option, type Command } from "@commander-js/extra-typings";
import { readStatus, stopStack } from "@shelfsync/local-stack";

import { stackHome } from "../environment";
import { withJson } from "../options";
import { printJson } from "../output";
import { describeStatus } from "./describe";
import { main, services } from "./programs";
import { up } from "./up";

export function addStackCommands(program: Command): void {
  program
    .command("up")
    .description("run the local stack, with its data under SHELFSYNC_HOME")
    .option("--demo", "add demo sellers, and simulated buyers who keep buying")
    .option("--detach", "return once the stack is ready, and leave it running")
    .addOption(
      new Option("--infra-only", "run only Postgres, Kafka, Kafka Connect and the schema registry").conflicts(
        "demo",
      ),
    )
    .action((options) => up(stackHome(), options));
  program
    .command("down")
    .description("stop the local stack and keep its data")
    .action(async () => {
      const home = stackHome();
      const wasRunning = await stopStack(home);
      console.log(wasRunning ? `Stopped. The data stays in ${home}.` : `No stack is running in ${home}.`);
    });
  withJson(program.command("status"))
    .description("show the local stack's addresses and processes")
    .action(({ json }) => {
      const home = stackHome();
      const running = readStatus(home);
      if (json) printJson(running ?? stoppedStatus(home));
      else console.log(running ? describeStatus(running) : `No stack is running in ${home}.`);
    });
  program
    .command("serve")
    .description("run one service against existing infrastructure, which SHELFSYNC_* settings name")
    .addArgument(new Argument("<name>", "the service").choices([...services, "sandbox"]))
    .action(serve);
}

const stoppedStatus = (home: string): object => ({
  ...{ state: "stopped", home, databaseUrl: null, kafkaBrokers: [], registryUrl: null, connectUrl: null },
  ...{ sandboxUrl: null, apiUrl: null, apiKey: null, supervisorPid: null, processes: [], restarting: [] },
});

function serve(name: string): void {
  const script = main(name === "sandbox" ? "apps/sandbox" : `services/${name}`);
  // The service takes over this process, and so gets its signals. It needs a fresh Node, since tracing
  // has to start before the libraries that the CLI has loaded. By default the young heap alone can grow past 100 MB.
  process.execve?.(
    process.execPath,
    [process.execPath, "--enable-source-maps", "--max-semi-space-size=16", script],
    process.env,
  );
  throw new Error("This platform cannot run a service. On Windows, use WSL.");
}
