// What is running now. Only the holder of the home's lock writes it.
import { rmSync } from "node:fs";

import { z } from "zod";

import { runFile } from "./home";
import { readJsonFile, writeJsonFile } from "./json-file";
import { infrastructureSchema } from "./plan";
import { identitySchema } from "./processes/identity";
import { lock, type Unlock } from "./processes/lock";
import { processRecordSchema, stopProcesses } from "./processes/stop";

const addressesSchema = infrastructureSchema.extend({ sandboxUrl: z.string(), apiUrl: z.string() });
export type Addresses = z.infer<typeof addressesSchema>;

const runStateSchema = z.object({
  supervisor: identitySchema,
  phase: z.enum(["starting", "ready", "stopping"]),
  addresses: addressesSchema,
  processes: z.array(processRecordSchema),
  restarting: z.array(z.string()),
});
export type RunState = z.infer<typeof runStateSchema>;

const stateFile = (home: string): string => runFile(home, "state.json");

export const readRunState = (home: string): RunState | undefined =>
  readJsonFile(stateFile(home), runStateSchema);
export const writeRunState = (home: string, state: RunState): void => writeJsonFile(stateFile(home), state);
export const clearRunState = (home: string): void => rmSync(stateFile(home), { force: true });

/** Takes the home's lock, and stops whatever a killed supervisor left running. Undefined if it is in use. */
export async function claimHome(home: string, timeoutMs: number): Promise<Unlock | undefined> {
  const unlock = await lock(runFile(home, "lock"), timeoutMs);
  if (!unlock) return undefined;
  try {
    await stopProcesses(readRunState(home)?.processes ?? []);
    clearRunState(home);
    return unlock;
  } catch (error) {
    unlock();
    throw error;
  }
}
