// Finds the catalog change behind each row at the breaker, and the other targets that it touches.
// The change stream cuts even one transaction into pieces, and the catalog's history has it whole.

import { only, relabelling, sharedRows, type Sql } from "@shelfsync/catalog";
import { RUN_GAP_MS, type Direction, type Move, type WaitingMove } from "@shelfsync/domain";
import {
  BREAKER_CODE,
  DUE_COLUMNS,
  isRise,
  laneValues,
  LEDGER_KEY,
  ORDER_CAUSES,
  type DueRow,
  type LaneKey,
} from "@shelfsync/ledger";

import { AT_BREAKER, DIRECTION, IS_RESTOCK, msSince, TRIPPED, WINDOW } from "./conditions";

const BATCH = 5000;
/** This many of the oldest and of the newest, so that a long import hides no lone restock. */
const RESTOCK_BATCH = 1000;
/** How many rows of a change are read. One that has as many counts as large. */
const SAMPLE_ROWS = 200;

const onHand = (side: string): string => `coalesce((h.${side}_row ->> 'on_hand')::bigint, 0)`;
const differs = (column: string): string => `h.old_row -> '${column}' <> h.new_row -> '${column}'`;

/** It moves a product into or out of one of the account's rules for a tag or a brand that sets any of these columns. */
function relabels(columns: string): string {
  const { tags, brand } = relabelling(
    `SELECT r.kind, r.name FROM catalog.product_rules r WHERE (r.tenant_id, r.account) = ($2, $3) AND num_nonnulls(${columns}) > 0`,
  );
  return `(h.table_name = 'products' AND (${tags} OR ${brand}))`;
}
const RELABELS_STOCK = relabels("r.stock_buffer, r.stock_percent, r.stock_cap");

/** Tables whose rows have no SKU, and move targets all over an account. */
const RULE_TABLES = "'accounts', 'warehouse_mappings', 'markup_bands', 'product_rules', 'exchange_rates'";

/** For each kind: the history rows `h` that can move a SKU's targets, the drastic ones among them, and the targets of `p.sku`. */
const SOURCES = {
  stock: {
    moves: `(h.table_name IN ('stock_levels', 'listings', 'bundle_parts') OR ${RELABELS_STOCK})`,
    drastic: `h.table_name = 'products' OR ${onHand("old")} > 0 AND (${onHand("new")} = 0 OR ${isRise(onHand("old"), onHand("new"))})`,
    targets: `SELECT k.location || '/' || o.offer_id AS target FROM catalog.listings o, catalog.known_locations k
      WHERE (o.tenant_id, o.sku, o.account, k.tenant_id, k.account) = ($2, p.sku, $3, $2, $3)`,
  },
  price: {
    moves: "h.table_name IN ('products', 'listings', 'promotions')",
    drastic: `(${["list_price_minor", "price_minor", "markup_percent"].map(differs).join(" OR ")} OR h.table_name = 'promotions'
      OR ${relabels("r.markup_percent")})`,
    targets:
      "SELECT price_target AS target FROM catalog.listings WHERE (tenant_id, sku, account) = ($2, p.sku, $3)",
  },
};

export interface BreakerLane extends LaneKey {
  readonly kind: keyof typeof SOURCES;
}

export interface RowAtBreaker extends DueRow, Omit<WaitingMove, "direction"> {
  /** Null if it neither counts nor can be held. */
  readonly direction: Direction | "restock" | null;
  /** When its transaction began, to the microsecond. */
  readonly writtenAt: string;
  /** It comes from a rule for the whole account. */
  readonly byRule: boolean;
}

/** Whether the bridge read the row's SKU before this time. A version is at least the clock's microseconds at that read. */
const isOlderThan = (time: string): string => `l.version < extract(epoch FROM ${time}) * 1e6`;

const newestHistory = (condition: string): string => `(
  SELECT * FROM catalog.history h WHERE h.tenant_id = $2 AND ${condition} ORDER BY h.at DESC LIMIT 1)`;

/** Read once for all rows. The table fills too suddenly for the planner to choose well for a lookup per row. */
const heldMoves = (column: string, condition: string): string => `(
  SELECT m.${column} FROM delivery.breaker_moves m WHERE (m.kind, m.tenant_id, m.account) = ($1, $2, $3) AND m.held AND ${condition})`;

const PART_OF_HELD_CHANGE = `h.change_id IN ${heldMoves("change_id", `(m.judged_at > now() - ${WINDOW} OR ${TRIPPED})`)}`;

/** Only a far lower figure corrects a held rise. A shipment, a return or the end of a pause does not. */
const STILL_HELD_RISE = `l.value > 0 AND l.target IN ${heldMoves("target", "m.direction IN ('rise', 'restock')")}
  AND (h.table_name <> 'stock_levels' OR (l.vendor_code = '${BREAKER_CODE}' AND 2 * ${onHand("new")} > ${onHand("old")}))`;

/** A restock that is unrelated to a held rise: a new, modest count during the hold, or a rule that adds stock after it. */
const IS_OWN_RESTOCK = `${IS_RESTOCK} AND CASE WHEN l.vendor_code = '${BREAKER_CODE}'
  THEN ${differs("counted_at")} AND NOT ${isRise("greatest(l.available_before, 1)", "l.available")}
  ELSE h.table_name NOT IN ('stock_levels', 'listings', 'products') END`;

/** Units that an order gave back are no part of a change that has gone out already. */
const IS_CANCELLATION = `${IS_RESTOCK} AND l.vendor_code IS DISTINCT FROM '${BREAKER_CODE}'
  AND l.cause IN (${[...ORDER_CAUSES].map((cause) => `'${cause}'`).join(", ")}) AND l.confirmed_version > extract(epoch FROM h.at) * 1e6`;

const atBreaker = (condition: string, order: string, limit: number): string =>
  `(SELECT * FROM delivery.ledger l WHERE ${AT_BREAKER} AND l.lease_id IS NULL AND ${condition} ORDER BY ${order} LIMIT ${limit})`;

/** Zeros first, each with the change that is behind it. */
export function selectAtBreaker(sql: Sql, lane: BreakerLane): Promise<RowAtBreaker[]> {
  const { moves } = SOURCES[lane.kind];
  return sharedRows(
    sql,
    `SELECT ${DUE_COLUMNS}, CASE WHEN ${IS_CANCELLATION} THEN NULL WHEN ${IS_RESTOCK} THEN 'restock' ELSE ${DIRECTION} END AS direction,
       coalesce(h.change_id, l.cause || l.changed_at::text) AS change,
       coalesce(h.sku, l.sku) AS product, coalesce(h.at, l.changed_at)::text AS "writtenAt", h.id IS NOT NULL AND h.sku IS NULL AS "byRule",
       ${msSince("l.changed_at")} AS "ageMs", ${msSince("greatest(l.due_at, to_timestamp(l.changed_version / 1e6))")} AS "waitedMs",
       ((${STILL_HELD_RISE} AND (${IS_OWN_RESTOCK}) IS NOT TRUE) OR ${PART_OF_HELD_CHANGE}) IS TRUE AS "followsHold"
     FROM (${atBreaker(`NOT (${IS_RESTOCK})`, "l.priority, l.due_at", BATCH)} UNION ALL (
       SELECT DISTINCT ON (target) * FROM (
         ${atBreaker(IS_RESTOCK, "l.due_at", RESTOCK_BATCH)} UNION ALL ${atBreaker(IS_RESTOCK, "l.changed_at DESC", RESTOCK_BATCH)}) restocks)) l
     LEFT JOIN LATERAL (
       SELECT * FROM (
         SELECT h.* FROM (
           SELECT l.sku UNION ALL
           SELECT part_sku FROM catalog.bundle_parts WHERE $1 = 'stock' AND (tenant_id, bundle_sku) = ($2, l.sku)) p,
           LATERAL ${newestHistory(`h.sku = p.sku AND ${moves}`)} h
         UNION ALL ${newestHistory(`l.cause IN (${RULE_TABLES}) AND h.sku IS NULL AND h.table_name = l.cause`)}
       ) h ORDER BY h.at DESC LIMIT 1) h ON true`,
    laneValues(lane),
  );
}

/** A target that the same changes, or drastic ones around them, have touched. */
interface Neighbour extends Move {
  readonly target: string;
  readonly offerId: string;
  /** `unseen-zero`: it sold out while the split had its units elsewhere, so there is nothing to write. */
  readonly state: "coming" | "at-breaker" | "unseen-zero";
}

interface Neighbourhood {
  readonly neighbours: readonly Neighbour[];
  readonly largeChanges: readonly string[];
  readonly runningImports: readonly string[];
}

/** One change `c` can edit some listings and a rule of their account. Those listings then come ahead of the rest. */
const ALSO_CHANGES_RULE = `EXISTS (
  SELECT FROM catalog.history h, coalesce(h.new_row, h.old_row) changed
  WHERE h.tenant_id = $2 AND h.sku IS NULL AND h.at = c.at AND h.change_id = c.change AND h.table_name IN (${RULE_TABLES})
    AND coalesce(changed ->> 'account', changed ->> 'id', $3) = $3)`;

export async function readNeighbourhood(
  sql: Sql,
  lane: BreakerLane,
  waiting: readonly RowAtBreaker[],
): Promise<Neighbourhood> {
  const { moves, drastic, targets } = SOURCES[lane.kind];
  const state = (time: string): string => `CASE WHEN l.mode <> 'live' OR l.retired THEN NULL
    WHEN ${isOlderThan(time)} OR (l.dirty_since IS NOT NULL AND l.stage = 'check' AND l.due_at <= now()) THEN 'coming'
    WHEN l.dirty_since IS NOT NULL AND l.stage = 'breaker' AND ${DIRECTION} IS NOT NULL THEN 'at-breaker'
    WHEN l.reason = 'sold-out' AND l.shown_at_most = 0 AND l.available_before > 0 AND NOT EXISTS (
      SELECT FROM delivery.breaker_moves m WHERE (m.kind, m.tenant_id, m.account, m.target) = (${LEDGER_KEY}) AND m.judged_at > ${time})
      THEN 'unseen-zero' END`;
  const rows = await sharedRows<Neighbourhood>(
    sql,
    `WITH given AS (
       SELECT change, at, by_rule OR ${ALSO_CHANGES_RULE} AS by_rule FROM (
         SELECT change, max("writtenAt") AS at, bool_or("byRule") AS by_rule
         FROM json_to_recordset($4::json) AS n(change text, "writtenAt" timestamptz, "byRule" boolean) GROUP BY change) c),
     own AS (
       SELECT h.* FROM given, LATERAL (
         SELECT h.change_id, h.sku, h.at FROM catalog.history h
         WHERE h.tenant_id = $2 AND h.at BETWEEN given.at AND given.at AND h.change_id = given.change AND ${moves}
         ORDER BY h.at DESC LIMIT ${SAMPLE_ROWS}) h),
     latest AS (
       SELECT h.change_id, h.sku, h.at FROM (
         SELECT * FROM catalog.history h WHERE h.tenant_id = $2 AND h.at > (SELECT min(at) FROM given) - interval '${RUN_GAP_MS} ms'
         ORDER BY h.at DESC LIMIT ${2 * SAMPLE_ROWS}) h
       WHERE ${moves} AND h.actor <> 'order-ingest' AND (${drastic} OR h.change_id IN (SELECT change FROM given))),
     touched AS (
       SELECT h.change_id AS change, h.sku AS product, h.at, l.target, l.offer_id, ${state("h.at")} AS state
       FROM (TABLE own UNION TABLE latest) h,
         LATERAL (SELECT h.sku UNION ALL (
           SELECT bundle_sku FROM catalog.bundle_parts WHERE $1 = 'stock' AND (tenant_id, part_sku) = ($2, h.sku) LIMIT 10)) p,
         LATERAL (${targets} OFFSET 0) n,
         LATERAL (SELECT * FROM delivery.ledger l WHERE (${LEDGER_KEY}) = ($1, $2, $3, n.target) LIMIT 1) l
       UNION ALL
       SELECT given.change, l.sku, given.at, l.target, l.offer_id, l.state FROM given, LATERAL (
         SELECT l.sku, l.target, l.offer_id, ${state("given.at")} AS state FROM delivery.ledger l
         WHERE given.by_rule AND (l.kind, l.tenant_id, l.account) = ($1, $2, $3) AND ${state("given.at")} IN ('coming', 'at-breaker')
         LIMIT ${SAMPLE_ROWS}) l)
     SELECT (SELECT coalesce(json_agg(json_build_object('change', change, 'product', product, 'ageMs', ${msSince("at")},
               'target', target, 'offerId', offer_id, 'state', state)), '[]') FROM touched WHERE state IS NOT NULL) AS neighbours,
       ARRAY(SELECT change_id FROM own GROUP BY 1 HAVING count(*) >= ${SAMPLE_ROWS}
             UNION SELECT change FROM touched GROUP BY 1 HAVING count(DISTINCT product) >= ${SAMPLE_ROWS}) AS "largeChanges",
       ARRAY(SELECT id FROM api.imports WHERE id IN (SELECT change FROM given) AND status = 'running') AS "runningImports"`,
    [...laneValues(lane), JSON.stringify(waiting, ["change", "writtenAt", "byRule"])],
  );
  return only(rows);
}
