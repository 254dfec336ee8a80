// What passes between `up` and the supervisor process that it starts.
import { z } from "zod";

import type { Tools } from "./tools/tools";

export const infrastructureSchema = z.object({
  /** As the owner. The services' own logins must exist there too: see logins.ts. */
  databaseUrl: z.string(),
  kafkaBrokers: z.array(z.string()),
  registryUrl: z.string(),
  connectUrl: z.string(),
  /** The database as Connect reaches it, where that differs. */
  connectDatabaseUrl: z.string().optional(),
  /** The folder in which Connect is given passwords, here and as Connect sees it. */
  connectSecrets: z.object({ path: z.string(), pathOnWorkers: z.string() }).optional(),
});
export type Infrastructure = z.infer<typeof infrastructureSchema>;

export interface Program {
  readonly name: string;
  /** A `task` must exit with 0. A `service` answers /readyz. The `sandbox` has settings of its own. */
  readonly kind: "task" | "service" | "sandbox";
  /** Node's arguments, beginning with the script. */
  readonly args: readonly string[];
  /** Whether a service also answers HTTP on a port of its own. */
  readonly http?: boolean;
  /** Whether what it prints on stdout is meant for the terminal. */
  readonly relayOutput?: boolean;
}

/** The programs of a stage start together, once the stage before is ready. */
export type Stages = readonly (readonly Program[])[];

export interface Plan {
  readonly home: string;
  readonly stages: Stages;
  readonly infrastructure: { readonly tools: Tools } | { readonly external: Infrastructure };
  /** Whether the stack, once ready, outlives the process that started it. */
  readonly detach: boolean;
}

export type Report =
  { readonly kind: "notice" | "output" | "failed"; readonly text: string } | { readonly kind: "ready" };
