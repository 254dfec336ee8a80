// Puts a seller's export back. It only adds what is missing, so it is safe to repeat, and it makes nothing live.

import type { Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { instant } from "../http/fields";
import { Problem } from "../http/problem";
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
      "The time of the export's newest history. Its stock figures count as of then",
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
      throw new Problem(422, "other-tenant", `These rows are not ${tenant}'s.`);
    const added = await database.transaction(async (sql) => {
      await takeBack(sql, tenant);
      return addMissingRows(
        sql,
        table,
        rows.map((row) => asRestored(table, row, exportedAt)),
      );
    });
    return { restorable: true, added };
  },
});

function asRestored(table: string, row: Row, exportedAt: string): Row {
  if (table === "catalog.stock_levels") {
    // The figure already lacks what had shipped by the export, which its own time would take off again.
    const { tenant_id, sku, warehouse, on_hand, counted_at } = row;
    const isLater = Date.parse(String(counted_at)) > Date.parse(exportedAt);
    return { tenant_id, sku, warehouse, on_hand, counted_at: isLater ? counted_at : exportedAt };
  }
  // Others may have written to the offers meanwhile, so the go-live checks apply again.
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
  if (leaving?.finished === false) throw new Problem(409, "offboarding", "The seller is being off-boarded.");
  const live = await sql.rows(
    "SELECT FROM catalog.accounts WHERE tenant_id = $1 AND detached IS NULL AND 'live' IN (stock_mode, price_mode, content_mode)",
    [tenantId],
  );
  if (live.length > 0)
    throw new Problem(
      409,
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
