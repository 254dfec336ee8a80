// api.erp_connectors: the connectors that Shelfsync runs for sellers.

import { only, type Sql } from "@shelfsync/catalog";

export async function addConnector(sql: Sql, stream: string, url: string): Promise<void> {
  await sql.rows("INSERT INTO api.erp_connectors (stream, database_url) VALUES ($1, $2)", [stream, url]);
}

/** The address of the seller's database, or undefined where someone else runs the connector. */
export async function readConnectorUrl(sql: Sql, stream: string): Promise<string | undefined> {
  const text = "SELECT database_url AS url FROM api.erp_connectors WHERE stream = $1";
  return (await sql.rows<{ url: string }>(text, [stream]))[0]?.url;
}

export async function deleteConnector(sql: Sql, stream: string): Promise<void> {
  await sql.rows("DELETE FROM api.erp_connectors WHERE stream = $1", [stream]);
}

/** Leaves out the youngest, which a request may still be setting up. */
export function listConnectorsToCheck(sql: Sql): Promise<{ stream: string; used: boolean }[]> {
  return sql.rows(
    `SELECT stream, s.id IS NOT NULL AS used FROM api.erp_connectors c LEFT JOIN catalog.erp_sources s USING (stream)
     WHERE c.created_at < now() - CASE WHEN s.id IS NULL THEN interval '3 minutes' ELSE interval '10 seconds' END`,
  );
}

/** It also works before the first migration, when there is no such table. */
export async function listConnectorStreams(sql: Sql): Promise<string[]> {
  const { exists } = only(
    await sql.rows<{ exists: boolean }>("SELECT to_regclass('api.erp_connectors') IS NOT NULL AS exists"),
  );
  const rows = exists ? await sql.rows<{ stream: string }>("SELECT stream FROM api.erp_connectors") : [];
  return rows.map(({ stream }) => stream);
}
