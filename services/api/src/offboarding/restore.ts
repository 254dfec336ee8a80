// Puts a seller's export back. It only adds what is missing, so it is safe to repeat, and it makes nothing live.

import { instant, type Sql } from "@shelfsync/catalog";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { RESTORED_TABLES } from "./export";

type Row = Readonly<Record<string, unknown>>;

const MODES = ["stock_mode", "price_mode", "content_mode"];

export const restoreRoute = route("POST /tenants/:tenant/restore", {
  summary:
    "Add the rows of one table of a seller's export that are missing. Send the tables in the export's order",
  access: "operator",
  body: z.strictObject({
    table: z.string().max(100),
    rows: z.array(z.record(z.string(), z.unknown())).min(1).max(1000),
    exportedAt: instant.describe(
      "When the export began. Stock that has moved since is applied to its figures",
    ),
  }),
  reply: z.object({
    restorable: z
      .boolean()
      .describe("False for orders, history and the like, which off-boarding does not delete"),
    added: z.int(),
  }),
  async handle({ database, params: { tenant }, body: { table, rows, exportedAt } }) {
    if (!RESTORED_TABLES.includes(table)) return { restorable: false, added: 0 };
    if (rows.some((row) => row.tenant_id !== tenant))
      throw new Refusal("refused", "other-tenant", `These rows are not ${tenant}'s.`);
    const added = await database.transaction(async (sql) => {
      await takeBack(sql, tenant);
      // No figure here is a new count, and no text a new value.
      await sql.rows(
        "SELECT set_config('shelfsync.stock_write', 'movement', true), set_config('shelfsync.restoring', 'on', true)",
      );
      const restored =
        table === "catalog.stock_levels"
          ? await withLaterMovements(sql, rows, exportedAt)
          : rows.map((row) => outOfLive(table, row));
      return addMissingRows(sql, table, restored);
    });
    return { restorable: true, added };
  },
});

async function withLaterMovements(sql: Sql, figures: readonly Row[], exportedAt: string): Promise<Row[]> {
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

/** Others may have written to the offers meanwhile, so the go-live checks apply again. */
function outOfLive(table: string, row: Row): Row {
  const notLive = table === "catalog.accounts" ? "dry-run" : null;
  return {
    ...row,
    ...Object.fromEntries(MODES.filter((mode) => row[mode] === "live").map((mode) => [mode, notLive])),
  };
}

async function takeBack(sql: Sql, tenantId: string): Promise<void> {
  const [leaving] = await sql.rows<{ finished: boolean }>(
    "DELETE FROM api.offboardings WHERE tenant_id = $1 RETURNING finished_at IS NOT NULL AS finished",
    [tenantId],
  );
  if (leaving?.finished === false)
    throw new Refusal("conflict", "offboarding", "The seller is being off-boarded.");
  const live = await sql.rows(
    "SELECT FROM catalog.accounts WHERE tenant_id = $1 AND detached IS NULL AND 'live' IN (stock_mode, price_mode, content_mode)",
    [tenantId],
  );
  if (live.length > 0)
    throw new Refusal(
      "conflict",
      "live",
      "The seller has a live account, where old stock and prices would go on sale. Set it to dry-run first.",
    );
}

/** An older export lacks newer columns, which get their defaults. The names in this SQL come from the database. */
async function addMissingRows(sql: Sql, table: string, rows: readonly Row[]): Promise<number> {
  const known = await sql.rows<{ name: string }>(
    `SELECT quote_ident(attname) AS name FROM pg_attribute
     WHERE attrelid = $1::regclass AND attname = ANY($2) AND attnum > 0 AND attgenerated = '' AND NOT attisdropped`,
    [table, Object.keys(rows[0] ?? {})],
  );
  const columns = known.map(({ name }) => name).join(", ");
  const added = await sql.rows(
    `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM jsonb_populate_recordset(NULL::${table}, $1) ON CONFLICT DO NOTHING RETURNING 1`,
    [JSON.stringify(rows)],
  );
  return added.length;
}
