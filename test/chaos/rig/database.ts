import pg from "pg";

import { persist } from "./waiting.ts";

export class Database {
  readonly #pool: pg.Pool;

  constructor(url: string) {
    const types = new pg.TypeOverrides();
    for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
    this.#pool = new pg.Pool({ connectionString: url, ssl: false, types, application_name: "chaos" });
    // Postgres is killed on purpose, and the query that was using the connection fails by itself.
    this.#pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  }

  /** Outlasts an outage by asking again, so a statement must be safe to repeat. */
  rows<Row extends pg.QueryResultRow>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    return persist(text, async () => (await this.#pool.query<Row>(text, [...values])).rows);
  }

  async isEmpty(query: string, values: readonly unknown[] = []): Promise<boolean> {
    return (await this.rows(query, values)).length === 0;
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
