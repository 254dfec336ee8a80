// Most statements about one account start with the same two values. These bind them once.

import type { QueryResultRow } from "pg";

import type { AccountKey, Database, Sql } from "../database";

/** A pool or an open transaction, for one account. */
export interface AccountSql extends AccountKey {
  readonly sql: Sql;
  /** `$1` is the tenant and `$2` the account, so `values` start at `$3`. */
  query<Row extends QueryResultRow>(text: string, ...values: unknown[]): Promise<Row[]>;
}

export interface AccountDatabase extends AccountSql {
  readonly sql: Database;
  transaction<T>(work: (tx: AccountSql) => Promise<T>): Promise<T>;
}

export function accountSql(sql: Sql, { tenantId, account }: AccountKey): AccountSql {
  return { sql, tenantId, account, query: (text, ...rest) => sql.rows(text, [tenantId, account, ...rest]) };
}

export const accountDatabase = (database: Database, key: AccountKey): AccountDatabase => ({
  ...accountSql(database, key),
  sql: database,
  transaction: (work) => database.transaction((sql) => work(accountSql(sql, key))),
});

const PAGE_SIZE = 10_000;

/** Reads a large result in short statements. `text` must order by `key`, and start after the key in `$3`. */
export async function queryInPages<Row extends object>(
  db: AccountSql,
  key: keyof Row,
  text: string,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (;;) {
    const page = await db.query<Row>(`${text} LIMIT ${PAGE_SIZE}`, rows.at(-1)?.[key] ?? "");
    rows.push(...page);
    if (page.length < PAGE_SIZE) return rows;
  }
}
