import { once } from "node:events";

import { positiveInteger, readSettings, repeat, type Log } from "@shelfsync/runtime";
import { Client, escapeIdentifier, Pool, type PoolClient, type QueryResultRow } from "pg";

import { beginThroughPooler, directConfig, poolerConfig, SERVICE_SETTINGS } from "./connection";
import { ownDatabaseUrlSetting } from "./database-url";

export { databaseUrlSetting } from "./database-url";

/** In a shared statement these are text, float8, boolean and text[]. Null is text. */
export type SharedValue = string | number | boolean | readonly string[] | null;

/** A pool or an open transaction. */
export interface Sql {
  rows<Row extends QueryResultRow>(text: string, values?: readonly unknown[]): Promise<Row[]>;
  // Only what `shareDatabase` gives has these.
  readonly batch?: (text: string, values: readonly SharedValue[]) => Promise<QueryResultRow[]>;
  readonly unshared?: Sql;
}

export interface Database extends Sql {
  /** Postgres itself and never a pooler, for what needs a session: LISTEN, migrations and Debezium. */
  readonly url: string;
  readonly poolSize: number;
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export interface AccountKey {
  readonly tenantId: string;
  readonly account: string;
}

// Shorter than the time for which a transaction may idle. Otherwise the transactions of a frozen process would
// inherit each other's locks, and idle on them one after another.
const LOCK_TIMEOUT = "SET LOCAL lock_timeout = '10s'";

/** `actor` is what the history names as the author of changes. */
export function openDatabase(actor: string, env: NodeJS.ProcessEnv = process.env): Database {
  return openPool(actor, env, false);
}

/** For a service that repeats a fixed set of short statements, which cost more to plan than to run. */
export function openPreparedDatabase(actor: string, env: NodeJS.ProcessEnv = process.env): Database {
  return openPool(actor, env, true);
}

function openPool(actor: string, env: NodeJS.ProcessEnv, prepares: boolean): Database {
  const settings = readSettings(
    {
      /** Postgres, as a `postgres://` address. Without it the CLI uses the running local stack's. */
      SHELFSYNC_DATABASE_URL: ownDatabaseUrlSetting,
      /** Postgres itself, when SHELFSYNC_DATABASE_URL is a pooler in transaction mode. It serves `LISTEN`, migrations and Debezium. */
      SHELFSYNC_DIRECT_DATABASE_URL: ownDatabaseUrlSetting.optional(),
      /** Pooled connections per process. The API has 3 more, or fewer with a pool under 7. */
      SHELFSYNC_DATABASE_POOL_SIZE: positiveInteger(10),
    },
    env,
  );
  const { SHELFSYNC_DATABASE_URL: url, SHELFSYNC_DIRECT_DATABASE_URL: directUrl = url } = settings;
  const isPooler = url !== directUrl;
  const session = prepares ? SERVICE_SETTINGS : {};
  const begin = isPooler ? beginThroughPooler(actor, session) : "BEGIN";
  const pool = new Pool({
    ...(isPooler ? poolerConfig(url, actor) : directConfig(url, actor, session)),
    max: settings.SHELFSYNC_DATABASE_POOL_SIZE,
    // A new connection plans every trigger and foreign key afresh, so keep them from one burst to the next.
    idleTimeoutMillis: 300_000,
  });
  // A lost connection fails the query that is using it. Without listeners it would end the process too.
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

  async function withClient<T>(work: (client: PoolClient) => Promise<T>): Promise<T> {
    const client = await pool.connect();
    try {
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      // Closing rolls back too, and also suits a connection that is stuck.
      client.release(true);
      throw error;
    }
  }

  // A named statement lives in a session too.
  const isNamed = prepares && !isPooler;
  const rowsThroughPooler: Sql["rows"] = <Row extends QueryResultRow>(
    text: string,
    values?: readonly unknown[],
  ) =>
    withClient(async (client) => {
      const [, rows] = await Promise.all([
        client.query(begin),
        sqlOn(client, isNamed).rows<Row>(text, values),
        client.query("COMMIT"),
      ]);
      return rows;
    });
  return {
    url: directUrl,
    poolSize: settings.SHELFSYNC_DATABASE_POOL_SIZE,
    ...(isPooler ? { rows: rowsThroughPooler } : sqlOn(pool, isNamed)),
    transaction: (work) =>
      withClient(async (client) => {
        await client.query(`${begin}; ${LOCK_TIMEOUT}`);
        const result = await work(sqlOn(client, isNamed));
        await client.query("COMMIT");
        return result;
      }),
    close: () => pool.end(),
  };
}

/** For a limit that keeps one kind of work from filling the default pool of 10. In a smaller pool it shrinks in step. */
export function scaledToPool(limit: number, { poolSize }: Pick<Database, "poolSize">): number {
  return poolSize < 10 ? Math.ceil((limit * poolSize) / 10) : limit;
}

/** Notifications are hints: those sent while it reconnects are lost, so listeners also look for themselves. */
export function listen(
  database: Database,
  channels: readonly string[],
  onPayload: (payload: string, channel: string) => void,
  { log, signal }: { log: Log; signal: AbortSignal },
): Promise<void> {
  return repeat({ name: "listening for notifications", log, signal }, async () => {
    // Every role can read this name, so it must not give a channel away.
    const client = new Client(directConfig(database.url, "shelfsync-listener")).on("error", ignore);
    try {
      await client.connect();
      client.on("notification", ({ payload, channel }) => onPayload(payload ?? "", channel));
      for (const channel of channels) await client.query(`LISTEN ${escapeIdentifier(channel)}`);
      await once(client, "end", { signal });
    } finally {
      await client.end();
    }
    return 0;
  });
}

/** The same database, with this author for the changes made through it. */
export function actingAs(database: Database, actor: string): Database {
  const transaction: Database["transaction"] = (work) =>
    database.transaction(async (sql) => {
      await sql.rows("SELECT set_config('shelfsync.actor', $1, true)", [actor]);
      return work(sql);
    });
  return { ...database, transaction, rows: (text, values) => transaction((sql) => sql.rows(text, values)) };
}

/** Until the transaction ends. */
export async function setStatementTimeout(transaction: Sql, timeoutMs: number): Promise<void> {
  await transaction.rows("SELECT set_config('statement_timeout', $1, true)", [timeoutMs]);
}

export async function databaseNow(sql: Sql): Promise<Date> {
  return only(await sql.rows<{ now: Date }>("SELECT clock_timestamp() AS now")).now;
}

/** Unnests array parameters with their lengths hidden, or Postgres would plan a prepared statement anew for each short one. */
export function each(...arrays: readonly string[]): string {
  return `unnest(${arrays.map((array) => `(SELECT ${array})`).join(", ")})`;
}

/** SQL for a time in epoch milliseconds. */
export const epochMs = (time: string): string => `(extract(epoch FROM ${time}) * 1000)::float8`;

/** The row of a query that always gives one. */
export function only<Row>([row]: readonly Row[]): Row {
  if (row === undefined) throw new Error("The query gave no row");
  return row;
}

const statementNames = new Map<string, string>();

function statementName(text: string): string {
  const name = statementNames.get(text) ?? `s${statementNames.size}`;
  statementNames.set(text, name);
  return name;
}

function sqlOn(client: Pick<Pool, "query">, isNamed: boolean): Sql {
  return {
    async rows<Row extends QueryResultRow>(text: string, values: readonly unknown[] = []) {
      const name = isNamed ? statementName(text) : undefined;
      return (await client.query<Row>({ name, text, values: [...values] })).rows;
    },
  };
}

function ignore(): void {
  // Deliberately nothing.
}
