// Where a command finds the database and the API: in the caller's settings, or else in the running local stack.

import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";

import { openDatabase, type Database } from "@shelfsync/catalog";
import { readEnvironment } from "@shelfsync/local-stack";
import { InputError, readSettings } from "@shelfsync/runtime";
import { z } from "zod";

import { checkout, isInstalled } from "./stack/programs";

export function stackHome(): string {
  const { SHELFSYNC_HOME } = readSettings({
    /** The local stack's data. By default `.shelfsync` in a checkout, or else `shelfsync` in `$XDG_DATA_HOME` or `~/.local/share`. */
    SHELFSYNC_HOME: z.string().optional(),
  });
  if (SHELFSYNC_HOME) return resolve(SHELFSYNC_HOME);
  // An upgrade replaces an installed package's folder.
  return isInstalled
    ? resolve(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "shelfsync")
    : join(checkout, ".shelfsync");
}

/** The SHELFSYNC_* settings of the running local stack, if there is one. */
export const stackEnvironment = (): Promise<Record<string, string> | undefined> =>
  Promise.resolve(stackHome()).then(readEnvironment);

/** The caller's settings if they name a database, and else the running local stack's. The two are never mixed. */
export async function commandEnvironment(): Promise<NodeJS.ProcessEnv> {
  if (process.env.SHELFSYNC_DATABASE_URL) return process.env;
  const stack = await stackEnvironment();
  if (!stack)
    throw new InputError(
      "No local stack is running. Start one with `shelfsync up`, or set SHELFSYNC_DATABASE_URL.",
    );
  return { ...process.env, SHELFSYNC_DIRECT_DATABASE_URL: "", ...stack };
}

export async function withDatabase<T>(
  work: (database: Database, env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const env = await commandEnvironment();
  const database = openDatabase(`cli:${userInfo().username}`, env);
  try {
    return await work(database, env);
  } finally {
    await database.close();
  }
}
