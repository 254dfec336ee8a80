import { ERASED, EXPORTED, RETIRED, SEALED } from "../../libs/use-cases/offboarding/src/tables";
import { database } from "../support/shop";

/** Tables with a tenant's rows that are neither exported nor emptied by name. */
const UNLISTED = [
  // Deleted with their ERP source or their webhook.
  "catalog.erp_sources",
  "catalog.erp_warehouses",
  "catalog.erp_rows",
  "catalog.erp_touched_levels",
  "catalog.erp_levels",
  "api.webhook_messages",
  // Ended as soon as off-boarding starts.
  "catalog.sql_roles",
  // Removed as off-boarding starts, with the people who have no other role.
  "api.person_roles",
  // The services' own bookkeeping, which off-boarding leaves alone.
  "catalog.known_offers",
  "catalog.known_locations",
  "catalog.known_price_targets",
  "catalog.order_feeds",
  "catalog.order_events",
  "catalog.order_event_positions",
  "catalog.sales",
  "catalog.stock_shares",
  "catalog.tenant_versions",
  "catalog.wakeups",
  "delivery.budgets",
  "delivery.passes",
  "api.locations",
  "api.keys",
  "api.exports",
  "api.offboardings",
];

const columnsLike = (pattern) =>
  database.rows(
    `SELECT table_schema || '.' || table_name AS "table", column_name AS "column"
     FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
     WHERE table_schema IN ('catalog', 'delivery', 'api') AND table_type = 'BASE TABLE' AND column_name LIKE $1`,
    [pattern],
  );

test("a new table of a seller's data cannot be forgotten by the export and off-boarding", async () => {
  const known = [...Object.keys(EXPORTED), ...ERASED, ...RETIRED, ...UNLISTED];
  const tables = (await columnsLike("tenant_id")).map(({ table }) => table);
  expect(tables).toContain("catalog.products");
  expect(tables.filter((table) => !known.includes(table))).toEqual([]);
});

test("G12: every sealed column is rotated, and none is exported", async () => {
  const names = (columns) => columns.map(({ table, column }) => `${table}.${column}`).sort();
  expect(names(await columnsLike("sealed%"))).toEqual(names(SEALED));
  expect(SEALED.filter(({ table }) => table in EXPORTED)).toEqual([]);
});
