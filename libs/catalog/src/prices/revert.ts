// Undoes one change's prices from catalog.history, which has each row as it was and as it became.

import { z } from "zod";

import { only, type Sql } from "../database";
import { relabelling } from "../sql/product-rules";

/** A table that takes part in pricing. */
interface PriceTable {
  readonly key: readonly string[];
  readonly columns: readonly string[];
  /** Those that only make sense together, and so are restored together. In a rule, all do. */
  readonly together?: readonly string[];
  /** Whether a row is a price rule, so that adding or deleting it can be undone. */
  readonly isRule: boolean;
  /** Further columns, each with the condition under which history row `h` moves prices by it. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Of a rule that is not for prices alone. With its `columns` null, it is no price rule. */
  readonly stockColumns?: readonly string[];
}

/** Former ones too, as one change can delete a rule and retag its products. */
const MARKUP_RULES = `
  SELECT kind, name FROM catalog.product_rules WHERE tenant_id = $1 AND markup_percent IS NOT NULL
  UNION SELECT old_row ->> 'kind', old_row ->> 'name' FROM catalog.history
  WHERE tenant_id = $1 AND sku IS NULL AND table_name = 'product_rules' AND old_row ->> 'markup_percent' IS NOT NULL`;

const PRICE_TABLES: Readonly<Record<string, PriceTable>> = {
  products: {
    key: ["sku"],
    columns: ["list_price_minor", "cost_minor", "max_price_minor"],
    isRule: false,
    labels: relabelling(MARKUP_RULES),
  },
  listings: {
    key: ["account", "offer_id"],
    columns: ["markup_percent", "price_minor", "min_price_minor", "max_price_minor"],
    isRule: false,
  },
  accounts: {
    key: ["id"],
    columns: [
      "currency",
      "price_step_minor",
      "price_ending_minor",
      "crossed_out_percent",
      "min_margin_percent",
    ],
    together: ["price_step_minor", "price_ending_minor"],
    isRule: false,
  },
  markup_bands: { key: ["account", "from_minor"], columns: ["percent", "plus_minor"], isRule: true },
  product_rules: {
    key: ["account", "kind", "name"],
    columns: ["markup_percent"],
    isRule: true,
    stockColumns: ["stock_buffer", "stock_percent", "stock_cap"],
  },
  exchange_rates: {
    key: ["from_currency", "to_currency", "valid_from"],
    columns: ["rate", "valid_until", "doubt"],
    isRule: true,
  },
  promotions: {
    key: ["id", "sku"],
    columns: ["starts_at", "ends_at", "percent_off", "list_price_minor"],
    isRule: true,
  },
};

const jsonRow = (row: string, columns: readonly string[]): string =>
  `ROW(${columns.map((column) => `${row} -> '${column}'`).join(", ")})`;
const rowOf = (alias: string, columns: readonly string[]): string =>
  `ROW(${columns.map((column) => `${alias}.${column}`).join(", ")})`;

/** Whether history row `h` of such a table changed a price or a price rule. */
function movesPrices({ key, columns, isRule, labels = {}, stockColumns }: PriceTable): string {
  if (!isRule)
    return [
      `${jsonRow("h.old_row", columns)} <> ${jsonRow("h.new_row", columns)}`,
      ...Object.values(labels),
    ].join(" OR ");
  if (!stockColumns) return "true";
  const isSet = columns.map(
    (column) => `coalesce(h.old_row ->> '${column}', h.new_row ->> '${column}') IS NOT NULL`,
  );
  const all = [...key, ...columns];
  return `(${isSet.join(" OR ")}) AND ${jsonRow("h.old_row", all)} IS DISTINCT FROM ${jsonRow("h.new_row", all)}`;
}

/** History rows `h` of tenant $1 that changed a price or a price rule. */
const PRICE_HISTORY = `catalog.history h WHERE h.tenant_id = $1 AND h.table_name NOT IN ('stock_levels', 'reservations') AND (${Object.entries(
  PRICE_TABLES,
)
  .map(([table, shape]) => `(h.table_name = '${table}' AND (${movesPrices(shape)}))`)
  .join(" OR ")})`;

export const priceChange = z.object({
  change: z.string(),
  at: z.date(),
  actor: z.string(),
  tables: z.string(),
  rows: z.int(),
});
type PriceChange = z.infer<typeof priceChange>;

/** Newest first. */
export function readPriceChanges(sql: Sql, tenantId: string, change?: string): Promise<PriceChange[]> {
  return sql.rows<PriceChange>(
    `SELECT change_id AS change, min(at) AS at, min(actor) AS actor, string_agg(DISTINCT table_name, ', ') AS tables, count(*) AS rows
     FROM ${PRICE_HISTORY} AND (change_id = $2 OR ($2::text IS NULL AND at > now() - interval '90 days'))
     GROUP BY change_id ORDER BY max(id) DESC LIMIT 50`,
    [tenantId, change],
  );
}

/** The listings whose price the change may have moved. A rule with no SKU of its own covers its account, or all. */
export function readAffectedListings(
  sql: Sql,
  tenantId: string,
  change: string,
): Promise<{ account: string; sku: string }[]> {
  return sql.rows(
    `WITH scope AS (
       SELECT DISTINCT h.sku, coalesce(h.new_row, h.old_row) ->> CASE h.table_name WHEN 'accounts' THEN 'id' ELSE 'account' END AS account
       FROM ${PRICE_HISTORY} AND h.change_id = $2)
     SELECT l.account, l.sku FROM scope s JOIN catalog.listings l ON (l.tenant_id, l.sku) = ($1, s.sku) AND l.account = coalesce(s.account, l.account)
     UNION
     SELECT l.account, l.sku FROM scope s JOIN catalog.listings l ON l.tenant_id = $1 AND l.account = coalesce(s.account, l.account)
     WHERE s.sku IS NULL`,
    [tenantId, change],
  );
}

/** What undoing the change could write besides prices. Null is as false. */
export async function readRevertExtras(
  sql: Sql,
  tenantId: string,
  change: string,
): Promise<Record<"tags" | "brand" | "stockRules" | "minMargin", boolean | null>> {
  const { tags, brand } = relabelling(MARKUP_RULES);
  const key = ["account", "kind", "name"];
  return only(
    await sql.rows(
      `SELECT bool_or(h.table_name = 'products' AND ${tags}) AS tags, bool_or(h.table_name = 'products' AND ${brand}) AS brand,
         bool_or(h.table_name = 'product_rules' AND ${jsonRow("h.old_row", key)} IS DISTINCT FROM ${jsonRow("h.new_row", key)}
           AND jsonb_strip_nulls(coalesce(h.old_row, h.new_row)) ?| ARRAY['stock_buffer', 'stock_percent', 'stock_cap']) AS "stockRules",
         bool_or(h.table_name = 'accounts' AND h.old_row -> 'min_margin_percent' <> h.new_row -> 'min_margin_percent') AS "minMargin"
       FROM ${PRICE_HISTORY} AND h.change_id = $2`,
      [tenantId, change],
    ),
  );
}

/** Puts back what the change moved, newest first, but nothing that has been edited since. Returns in how many rows. */
export async function revertPriceChange(transaction: Sql, tenantId: string, change: string): Promise<number> {
  // A row that the change wrote several times is undone one write per batch, the latest first.
  const batches = await transaction.rows<{ table: string; kind: keyof typeof UNDO; ids: number[] }>(
    `SELECT table_name AS table, kind, json_agg(id) AS ids FROM (
       SELECT id, table_name, CASE WHEN old_row IS NULL THEN 'insert' WHEN new_row IS NULL THEN 'delete' ELSE 'update' END AS kind,
         CASE WHEN sku IS NULL THEN row_number() OVER (PARTITION BY sku ORDER BY id DESC)
              ELSE row_number() OVER (PARTITION BY sku, table_name ORDER BY id DESC) END AS batch
       FROM ${PRICE_HISTORY} AND change_id = $2) numbered
     GROUP BY batch, table_name, kind ORDER BY batch`,
    [tenantId, change],
  );
  let undone = 0;
  for (const { table, kind, ids } of batches) {
    const shape = PRICE_TABLES[table];
    if (!shape) continue;
    const sides = `catalog.history h, jsonb_populate_record(NULL::catalog.${table}, h.old_row) was,
      jsonb_populate_record(NULL::catalog.${table}, h.new_row) became`;
    for (const statement of UNDO[kind](`catalog.${table}`, sides, shape)) {
      const counted = `WITH undone AS (${statement} RETURNING 1) SELECT count(*) FROM undone`;
      undone += only(await transaction.rows<{ count: number }>(counted, [tenantId, ids])).count;
    }
  }
  return undone;
}

const IN_BATCH = "h.tenant_id = $1 AND h.id = ANY($2)";
const isItsRow = ({ key }: PriceTable): string =>
  `${IN_BATCH} AND ${rowOf("t", ["tenant_id", ...key])} = ${rowOf("became", ["tenant_id", ...key])}`;
const untouchedSince = (columns: readonly string[]): string =>
  `${rowOf("t", columns)} IS NOT DISTINCT FROM ${rowOf("became", columns)}`;

/** The statements that undo each kind of write. `sides` gives the history row `h` as `was` and `became`. */
const UNDO = {
  insert: (table: string, sides: string, shape: PriceTable): string[] => {
    const { columns, stockColumns } = shape;
    const remove = `DELETE FROM ${table} t USING ${sides} WHERE ${isItsRow(shape)} AND ${untouchedSince([...columns, ...(stockColumns ?? [])])}`;
    // A rule whose stock fields were edited since keeps them.
    const clear = `UPDATE ${table} t SET ${columns.map((column) => `${column} = NULL`).join(", ")} FROM ${sides}
      WHERE ${isItsRow(shape)} AND ${untouchedSince(columns)}`;
    return stockColumns ? [remove, clear] : [remove];
  },
  delete: (table: string, sides: string): string[] => [
    `INSERT INTO ${table} SELECT was.* FROM ${sides} WHERE ${IN_BATCH} ON CONFLICT DO NOTHING`,
  ],
  update: (table: string, sides: string, shape: PriceTable): string[] => {
    const { labels = {} } = shape;
    const columns = [...(shape.isRule ? shape.key : []), ...shape.columns, ...Object.keys(labels)];
    const together = shape.isRule ? columns : (shape.together ?? []);
    const goesBack = (column: string): string => {
      const group = together.includes(column) ? together : [column];
      const moved = labels[column] ?? `${rowOf("was", group)} IS DISTINCT FROM ${rowOf("became", group)}`;
      return `(${moved} AND ${untouchedSince(group)})`;
    };
    const assignments = columns.map(
      (column) => `${column} = CASE WHEN ${goesBack(column)} THEN was.${column} ELSE t.${column} END`,
    );
    return [
      `UPDATE ${table} t SET ${assignments.join(", ")} FROM ${sides}
      WHERE ${isItsRow(shape)} AND (${columns.map(goesBack).join(" OR ")})`,
    ];
  },
};

export const soldLine = z.object({
  account: z.string(),
  order: z.string(),
  placedAt: z.date(),
  sku: z.string(),
  quantity: z.int(),
  unitPriceMinor: z.int().nullable(),
  currency: z.string().nullable(),
});

export function readLinesSoldSince(
  sql: Sql,
  tenantId: string,
  listings: readonly { account: string; sku: string }[],
  since: Date,
): Promise<z.infer<typeof soldLine>[]> {
  return sql.rows(
    `SELECT o.account, o.order_id AS order, o.placed_at AS "placedAt", l.sku, l.open_quantity + l.shipped_quantity AS quantity,
            l.unit_price_minor AS "unitPriceMinor", l.currency
     FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id)
     JOIN json_to_recordset($2) AS affected(account text, sku text) USING (account, sku)
     WHERE o.tenant_id = $1 AND o.placed_at >= date_trunc('second', $3::timestamptz) AND l.open_quantity + l.shipped_quantity > 0
     ORDER BY o.placed_at, o.order_id`,
    [tenantId, JSON.stringify(listings), since],
  );
}
