// The catalog's part in off-boarding a seller, and in restoring its export.

import type { Sql } from "../database";

type Row = Readonly<Record<string, unknown>>;

/** Stock is left out: orders move it until the very end. */
export async function catalogChangedSinceExport(sql: Sql, tenantId: string): Promise<boolean> {
  const changes = await sql.rows(
    `SELECT FROM catalog.history WHERE tenant_id = $1 AND at > (SELECT finished_at + interval '1 ms' FROM api.exports WHERE tenant_id = $1)
       AND table_name IN ('products', 'listings', 'bundle_parts', 'promotions', 'content_overrides') LIMIT 1`,
    [tenantId],
  );
  return changes.length > 0;
}

/** An account that was detached with `leave` earlier gets no zero any more. */
export async function detachAllAccounts(sql: Sql, tenantId: string, stock: "zero" | "leave"): Promise<void> {
  await sql.rows(
    "UPDATE catalog.accounts SET detached = $2 WHERE tenant_id = $1 AND (detached IS NULL OR (detached, $2) = ('zero', 'leave'))",
    [tenantId, stock],
  );
}

export async function hasLiveAccount(sql: Sql, tenantId: string): Promise<boolean> {
  const live = await sql.rows(
    "SELECT FROM catalog.accounts WHERE tenant_id = $1 AND detached IS NULL AND 'live' IN (stock_mode, price_mode, content_mode)",
    [tenantId],
  );
  return live.length > 0;
}

/** Tells the triggers that, until the transaction ends, no figure is a new count and no text a new value. */
export async function beginRestore(sql: Sql): Promise<void> {
  await sql.rows(
    "SELECT set_config('shelfsync.stock_write', 'movement', true), set_config('shelfsync.restoring', 'on', true)",
  );
}

/** Exported rows of `stock_levels`, with what has shipped or come back since the export applied to them. */
export async function withLaterMovements(
  sql: Sql,
  figures: readonly Row[],
  exportedAt: string,
): Promise<Row[]> {
  const moved = await sql.rows<{ units: number }>(
    `SELECT (SELECT coalesce(sum(m.quantity), 0) FROM catalog.stock_movements m
             WHERE (m.tenant_id, m.sku, m.warehouse) = (n.tenant_id, n.sku, n.warehouse) AND m.at > $2
               AND catalog.follows_count(m.quantity, m.earliest_at, m.latest_at, n.counted_at)) AS units
     FROM jsonb_populate_recordset(NULL::catalog.stock_levels, $1) WITH ORDINALITY n ORDER BY n.ordinality`,
    [JSON.stringify(figures), exportedAt],
  );
  return figures.map((figure, index) => ({
    ...figure,
    on_hand: Math.max(0, Number(figure.on_hand) + (moved[index]?.units ?? 0)),
  }));
}
