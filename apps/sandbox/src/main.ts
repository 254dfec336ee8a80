import { z } from "zod";

import { startSandbox } from "./index";

const settings = z.object({
  /** The sandbox's port on 127.0.0.1, where 0 picks a free one. */
  SHELFSYNC_SANDBOX_PORT: z.coerce.number().int().min(0).max(65_535).default(0),
  /** Where the sandbox keeps its state, which otherwise ends with the process. */
  SHELFSYNC_SANDBOX_DATA_DIR: z.string().min(1).optional(),
});

async function main(): Promise<void> {
  const env = settings.parse(process.env);
  const sandbox = await startSandbox({
    port: env.SHELFSYNC_SANDBOX_PORT,
    dataDir: env.SHELFSYNC_SANDBOX_DATA_DIR,
  });
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void sandbox.close());
  console.log(JSON.stringify({ msg: "sandbox listening", url: sandbox.url }));
}

main().catch((error: unknown) => {
  console.error(error instanceof z.ZodError ? z.prettifyError(error) : String(error));
  process.exitCode = 1;
});
