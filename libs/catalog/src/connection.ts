// What Shelfsync sets on a connection. A direct one gets it once, at login. A pooler in transaction mode lends another
// connection for each transaction, so there each transaction sets it for itself.

import { InputError } from "@shelfsync/runtime";
import { Client, escapeLiteral, TypeOverrides, types, type ClientConfig } from "pg";

export type SessionSettings = Readonly<Record<string, string>>;

/** A frozen process must not hold its locks for ever. */
const IDLE_IN_TRANSACTION_MS = 15_000;

export const SERVICE_SETTINGS: SessionSettings = {
  // A kept plan may date from when its table was nearly empty, and must not read all of it later.
  enable_seqscan: "off",
  // A query over one huge account must not take the other sellers' cores (G8).
  max_parallel_workers_per_gather: "0",
};

const sessionOf = (actor: string, settings: SessionSettings): [string, string][] =>
  // Compiling a batch query takes far longer than running it.
  Object.entries({ jit: "off", ...settings, "shelfsync.actor": actor });

export function directConfig(url: string, actor: string, settings: SessionSettings = {}): ClientConfig {
  return {
    ...commonConfig(url, actor),
    options: sessionOf(actor, settings)
      .map(([name, value]) => `-c ${name}=${value.replaceAll(/[\\\s]/g, "\\$&")}`)
      .join(" "),
    idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
  };
}

/** Pipelined, so that a statement and the transaction around it take one round trip. */
export function poolerConfig(url: string, actor: string): ClientConfig {
  return { ...commonConfig(url, actor), pipeline: true };
}

/** Begins a transaction that has all that `directConfig` gives a session. */
export function beginThroughPooler(actor: string, settings: SessionSettings): string {
  const all = { ...settings, idle_in_transaction_session_timeout: String(IDLE_IN_TRANSACTION_MS) };
  const sets = sessionOf(actor, all).map(([name, value]) => `SET LOCAL ${name} = ${escapeLiteral(value)}`);
  return ["BEGIN", ...sets].join("; ");
}

/**
 * Refuses an address that should be Postgres's own, but is a pooler's. PgBouncer either rejects the settings of a login
 * or, if told to ignore them, drops them without a word.
 */
export async function checkDirectUrl(url: string): Promise<void> {
  const client = new Client(directConfig(url, "shelfsync")).on("error", () => undefined);
  try {
    await client.connect();
    const { rows } = await client.query(
      "SELECT FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout' AND source = 'client'",
    );
    if (rows.length > 0) return;
  } catch (error) {
    if (!(error as Error).message.startsWith("unsupported startup parameter")) throw error;
  } finally {
    await client.end();
  }
  throw new InputError(
    "The database's address leads to a pooler. Give the pooler's in SHELFSYNC_DATABASE_URL, " +
      "and Postgres's own in SHELFSYNC_DIRECT_DATABASE_URL.",
  );
}

function commonConfig(url: string, actor: string): ClientConfig {
  const parsers = new TypeOverrides();
  // Versions, money and counts all stay under 2^53.
  parsers.setTypeParser(types.builtins.INT8, Number);
  return {
    connectionString: url,
    application_name: actor,
    types: parsers,
    keepAlive: true,
    connectionTimeoutMillis: 15_000,
    query_timeout: 60_000,
  };
}
