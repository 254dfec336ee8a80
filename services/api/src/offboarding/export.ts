import { Readable } from "node:stream";

import { databaseNow, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { Download, route } from "../http/route";
import { walk } from "./walk";

// With their keys after the tenant. A table is exported only if it is named here, and none of these holds a secret.

/** What the seller set up, in the order that the references allow. */
const RESTORABLE: Readonly<Record<string, string>> = {
  "catalog.warehouses": "id",
  "catalog.products": "sku",
  "catalog.former_skus": "former_sku",
  "catalog.stock_levels": "sku, warehouse",
  "catalog.assumed_zeros": "sku, warehouse",
  "catalog.bundle_parts": "bundle_sku, part_sku",
  "catalog.accounts": "id",
  "catalog.warehouse_mappings": "account, warehouse",
  "catalog.listings": "account, offer_id",
  "catalog.markup_bands": "account, from_minor",
  "catalog.exchange_rates": "from_currency, to_currency, valid_from",
  "catalog.promotions": "sku, id",
  "catalog.content_overrides": "sku, account, offer_id",
  "catalog.publications": "account, sku",
  "api.offers": "account, offer_id",
  "api.import_profiles": "id",
  "api.file_figures": "sku, warehouse, source",
  "delivery.displaced_prices": "account, target",
};
export const RESTORED_TABLES = Object.keys(RESTORABLE);

const TABLES: Readonly<Record<string, string>> = {
  "catalog.tenants": "id",
  ...RESTORABLE,
  "catalog.controls": "id",
  "catalog.orders": "account, order_id",
  "catalog.order_lines": "account, order_id, line_id",
  "catalog.reservations": "account, order_id, line_id, sku, warehouse",
  "catalog.returns": "account, return_id",
  "catalog.stock_movements": "sku, warehouse, latest_at, id",
  "catalog.history": "at, id",
  "delivery.ledger": "kind, account, target",
  "delivery.audit": "at, id",
  "api.doctor_reports": "account",
};

/** What would otherwise make each page read all tenants' rows. */
const NARROWED: Readonly<Record<string, string>> = {
  "catalog.tenants": "id = $1",
  "delivery.ledger": "kind IN ('stock', 'price', 'content') AND tenant_id = $1",
};

async function* linesOf(sql: Sql, tenantId: string): AsyncGenerator<string> {
  const startedAt = await databaseNow(sql);
  let rows = 0;
  for (const [table, key] of Object.entries(TABLES)) {
    const select = `jsonb_build_object('table', '${table}', 'row', t)::text AS line`;
    for await (const page of walk<{ line: string }>(sql, {
      table,
      key,
      select,
      where: NARROWED[table] ?? "tenant_id = $1",
      value: tenantId,
      pageSize: 1000,
    })) {
      rows += page.length;
      yield page.map(({ line }) => `${line}\n`).join("");
    }
  }
  // Dated from its start, as it may lack whatever changed after that.
  await sql.rows(
    "INSERT INTO api.exports VALUES ($1, $2) ON CONFLICT (tenant_id) DO UPDATE SET finished_at = $2",
    [tenantId, startedAt],
  );
  yield `${JSON.stringify({ end: true, rows, startedAt })}\n`;
}

export const exportRoute = route("GET /tenants/:tenant/export", {
  summary:
    "Download all of a seller's data, without secrets: a line of JSON for each row, and a last one with `end`",
  access: "operator",
  reply: z.instanceof(Download),
  produces: "application/octet-stream",
  handle: ({ database, params }) =>
    Promise.resolve(
      new Download(
        Readable.from(linesOf(database, params.tenant), { objectMode: false }),
        "shelfsync-export.ndjson",
      ),
    ),
});
