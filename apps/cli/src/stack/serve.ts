import { Argument, type Command } from "commander";

import { main, services } from "./programs";

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("run one service against existing infrastructure, which SHELFSYNC_* settings name")
    .addArgument(new Argument("<name>", "the service").choices([...services, "sandbox"]))
    .action((name: string) => {
      const script = main(name === "sandbox" ? "apps/sandbox" : `services/${name}`);
      // The service takes over this process, and so gets its signals. It needs a fresh Node, since tracing
      // has to start before the libraries that the CLI has loaded. By default the young heap alone can grow past 100 MB.
      process.execve?.(
        process.execPath,
        [process.execPath, "--enable-source-maps", "--max-semi-space-size=16", script],
        process.env,
      );
      throw new Error("This platform cannot run a service. On Windows, use WSL.");
    });
}
