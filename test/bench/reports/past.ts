// A busy month, written straight into the tables: orders, with the history and the audit that they would have left.

const ACCOUNTS = ["ozon", "wildberries", "yandex-market"];
const LINES_PER_SKU = 50;
const ON_HAND = 20;
const OVERSOLD_ONE_IN = 500;

/**
 * Line `i` is the `turn`th sale of its SKU, of one unit, and each is an order of its own. A SKU starts with 20. Every other
 * one is refilled after 20 sales, just before its next, and so runs out twice. The rest are refilled after 10.
 */
const LINES = `(
  SELECT i, 'SKU-' || i % skus AS sku, 'order-' || lpad(i::text, 9, '0') AS order_id, (ARRAY['${ACCOUNTS.join("','")}'])[1 + i % 3] AS account,
    $3::timestamptz - interval '29 days' * (1 - i::float8 / $2) AS at, i / skus AS turn, batch, ${ON_HAND} - i / skus % batch AS on_hand
  FROM generate_series(0, $2::int - 1) i, greatest(1, $2::int / ${LINES_PER_SKU}) skus, LATERAL (SELECT 10 + 10 * (i % skus % 2)) b(batch)) n`;

const level = (onHand) => `shelf || jsonb_build_object('on_hand', ${onHand})`;
const reservation = (open) =>
  `claim || '{"warehouse": "main", "line_id": "1", "position": 0, "units_per_item": 1, "restocked_quantity": 0, "missing_quantity": 0, "quantity": ${open}, "open_quantity": ${open}, "shipped_quantity": ${1 - open}}'`;
const HISTORY =
  "INSERT INTO catalog.history (at, tenant_id, sku, table_name, old_row, new_row, actor, change_id, event_id)";
/** A random one for each row would take longer than the rest of it. */
const EVENT_ID = "'00000000-0000-0000-0000-000000000000'::uuid";

const ORDERS = [
  `INSERT INTO catalog.orders (tenant_id, account, order_id, location, status, vendor_status, has_open_units, placed_at, received_at)
   SELECT $1, account, order_id, 'L', 'delivered', 'delivered', false, at - interval '10 s', at FROM ${LINES}`,
  `INSERT INTO catalog.order_lines (tenant_id, account, order_id, line_id, offer_id, sku, ordered_quantity, open_quantity, shipped_quantity,
     untracked_quantity, oversold_quantity, unit_price_minor, currency)
   SELECT $1, account, order_id, '1', sku, sku, 1, 0, 1, 0, (i % ${OVERSOLD_ONE_IN} = 7)::int, 100000 + i % 7 * 100, 'RUB' FROM ${LINES}`,
  `INSERT INTO catalog.reservations (tenant_id, account, order_id, line_id, sku, warehouse, position, units_per_item, quantity, open_quantity, shipped_quantity)
   SELECT $1, account, order_id, '1', sku, 'main', 0, 1, 0, 0, 1 FROM ${LINES}`,
  `INSERT INTO delivery.audit (at, tenant_id, marketplace, account, target, sku, action, version, value, cause, status, latency_ms, waited_ms, event_id)
   SELECT at + interval '3 s', $1, a, a, 'L/' || sku, sku, 'set-stock', i, on_hand - 1, 'reservations', 'confirmed', 80, 200 + i % 2800, ${EVENT_ID}
   FROM ${LINES}, unnest(ARRAY['${ACCOUNTS.join("','")}']) a`,
];

/** The history takes longest, so each half has a connection. */
const MOVES = ["<", ">="].map(
  (half) => `${HISTORY}
  SELECT at + later, $1, sku, table_name, old_row, new_row, 'bench', 'tx', ${EVENT_ID} FROM (
    SELECT *, jsonb_build_object('tenant_id', $1::text, 'sku', sku, 'warehouse', 'main', 'counted_at', '2026-01-01T00:00:00+00:00') AS shelf,
      jsonb_build_object('tenant_id', $1::text, 'account', account, 'order_id', order_id, 'sku', sku) AS claim
    FROM ${LINES} WHERE i ${half} $2 / 2 OFFSET 0) n,
  LATERAL (
    SELECT interval '-1 min', 'stock_levels', CASE WHEN turn > 0 THEN ${level(`${ON_HAND} - batch`)} END, ${level(ON_HAND)} WHERE turn % batch = 0
    UNION ALL SELECT '0', 'reservations', NULL, ${reservation(1)}
    UNION ALL SELECT '1 min', 'reservations', ${reservation(1)}, ${reservation(0)}
    UNION ALL SELECT '1 min', 'stock_levels', ${level("on_hand")}, ${level("on_hand - 1")} OFFSET 0) m(later, table_name, old_row, new_row)`,
);

const CATALOG = `
  WITH last AS (SELECT DISTINCT ON (sku) sku, on_hand - 1 AS on_hand FROM ${LINES} WHERE i >= $2 - greatest(1, $2 / ${LINES_PER_SKU}) ORDER BY sku, i DESC),
  products AS (INSERT INTO catalog.products (tenant_id, sku) SELECT $1, sku FROM last),
  levels AS (INSERT INTO catalog.stock_levels SELECT $1, sku, 'main', on_hand, $3 FROM last),
  offers AS (
    INSERT INTO catalog.known_offers (tenant_id, account, offer_id, sku, shares_stock)
    SELECT $1, a.id, sku, sku, false FROM last, catalog.accounts a WHERE a.tenant_id = $1)
  INSERT INTO delivery.ledger (kind, tenant_id, account, target, sku, offer_id, mode, retired, reason, order_sequence, cause, stage, version,
    changed_version, confirmed_version, value, confirmed_value, detail, changed_at, due_at, confirmed_at)
  SELECT 'stock', $1, a.id, 'L/' || sku, sku, sku, 'live', false, 'in-stock', 0, 'reservations', 'send', 1, 1, 1, on_hand, on_hand, '{"location": "L"}', $3, $3, $3
  FROM last, catalog.accounts a WHERE a.tenant_id = $1`;

const TABLES = [
  "catalog.history",
  "delivery.audit",
  "catalog.orders",
  "catalog.order_lines",
  "catalog.reservations",
];

/** `run` executes one statement with no triggers and no time limit. The accounts have no credentials, so no service works on them. */
export async function addPast(run, tenant, lines) {
  await run(
    `WITH tenant AS (INSERT INTO catalog.tenants (id, name, currency, time_zone) VALUES ($1, $1, 'RUB', 'Europe/Moscow')),
     warehouse AS (INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'main')),
     channels AS (INSERT INTO catalog.channels SELECT $1, unnest($2::text[]), true),
     locations AS (INSERT INTO catalog.known_locations SELECT $1, unnest($2::text[]), 'L')
     INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox, stock_mode) SELECT $1, a, a, $1, true, 'live' FROM unnest($2::text[]) a`,
    [tenant, ACCOUNTS],
  );
  // Building an index afterwards is several times faster than keeping it up.
  const indexes = await run(
    `SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
     WHERE indrelid = ANY($1::regclass[]) AND NOT indisunique`,
    [TABLES],
  );
  await run(`DROP INDEX ${indexes.map(({ name }) => name).join()}`);
  const values = [tenant, lines, new Date(Date.now() - 600_000)];
  await twoAtOnce([...MOVES, ...ORDERS, CATALOG], (statement) => run(statement, values));
  await twoAtOnce(indexes, ({ definition }) => run(definition));
  await twoAtOnce(
    [...TABLES, "catalog.products", "catalog.stock_levels", "catalog.known_offers", "delivery.ledger"],
    (table) => run(`VACUUM ANALYZE ${table}`),
  );
}

async function twoAtOnce(items, work) {
  const waiting = items.values();
  const serve = async () => {
    for (const item of waiting) await work(item);
  };
  await Promise.all([serve(), serve()]);
}
