import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { openDatabase } from "@shelfsync/catalog";
import { Client } from "pg";

import { migrateDatabase } from "../../../apps/cli/src/migrate";
import { database as server } from "../../support/shop";

/** A database of its own with the sellers `ours` and `theirs`. Its owner is no superuser, and may not create roles. */
export async function install(cleanup: AsyncDisposableStack) {
  const name = `roles_${randomBytes(4).toString("hex")}`;
  const urlOf = (username: string, password = "secret"): string =>
    Object.assign(new URL(server.url), { username, password, pathname: name }).href;
  await server.rows(`CREATE ROLE ${name} LOGIN PASSWORD 'secret'`);
  await server.rows(`CREATE DATABASE ${name} OWNER ${name}`);
  const owner = openDatabase("operator", { SHELFSYNC_DATABASE_URL: urlOf(name) });
  cleanup.defer(() => owner.close());
  await migrateDatabase(owner);
  const rows = readFileSync(join(__dirname, "seller.sql"), "utf8");
  for (const seller of ["ours", "theirs"]) await owner.rows(rows.replaceAll("SELLER", seller));

  async function connect(url: string) {
    const client = new Client(url).on("error", () => undefined);
    const notices: string[] = [];
    client.on("notice", ({ message }) => notices.push(message));
    await client.connect();
    cleanup.defer(() => client.end());
    const query = async (text, values?) => (await client.query(text, values)).rows;
    /** The rows, or else the error's code. */
    const attempt = (text, values?) => query(text, values).catch(({ code }) => code);
    return { client, notices, rows: query, attempt };
  }

  /** Every table and view outside Postgres's own schemas. */
  const relations = () =>
    owner.rows(
      `SELECT c.oid::regclass::text AS name, relkind = 'v' AS "isView",
         ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns
       FROM pg_class c WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relnamespace::regnamespace::text !~ '^(pg_|information_schema)'`,
    );

  /** Each stored row that names that seller. */
  async function rowsOf(seller: string): Promise<string[]> {
    const selects = (await relations())
      .filter(({ isView }) => !isView)
      .map((table) => `SELECT '${table.name}' || t::text AS row FROM ${table.name} t WHERE t::text ~ $1`);
    return (await owner.rows(`${selects.join(" UNION ALL ")} ORDER BY 1`, [seller])).map(({ row }) => row);
  }

  return { name, owner, server, urlOf, connect, relations, rowsOf };
}
