// The breaker's memory: which listings have moved lately.

import { only, sharedRows, type Sql } from "@shelfsync/catalog";
import { IN_PIPELINE_PERCENT, RUN_PERCENT, type BreakerFacts, type Tally } from "@shelfsync/domain";
import { laneValues, LEDGER_KEY, type LaneKey } from "@shelfsync/ledger";

import { AT_BREAKER, DIRECTION, msSince, TRIPPED, WINDOW } from "./conditions";
import type { RowAtBreaker } from "./history";

/** Enough to tell a run from a lone change. */
const RECENT_MOVES = 100;

const inLane = (table: string): string =>
  `(${table}.kind, ${table}.tenant_id, ${table}.account) = ($1, $2, $3)`;

/** Listings that could have risen tenfold. One that is at zero, or has only just left it, could not. */
const STOCKED = `coalesce(l.available, l.value) > 0 AND (l.available_before = 0 AND l.changed_at > now() - ${WINDOW}) IS NOT TRUE`;

export type Counts = Pick<
  BreakerFacts,
  "known" | "tripped" | "liveListings" | "stockedListings" | "percent" | "minListings"
> &
  Record<"moved" | "passed", Partial<Tally> | null>;

/** `neighbours` is how many further targets the rule will weigh against the account's size. */
export async function readCounts(
  sql: Sql,
  lane: LaneKey,
  unseenZeroOffers: readonly string[],
  neighbours: number,
  awaitsRises: boolean,
): Promise<Counts> {
  const tally = (condition: string): string => `(
    SELECT json_object_agg(direction, count) FROM (SELECT direction, count(*) FROM moved WHERE ${condition} GROUP BY 1) counted)`;
  // Counting stops at a number of listings so large that the moves are under every limit.
  const listings = (condition: string): string => `(
    SELECT count(DISTINCT offer_id) FROM (
      SELECT l.offer_id FROM delivery.ledger l WHERE ${inLane("l")} AND l.mode = 'live' AND NOT l.retired AND ${condition}
      ORDER BY l.target LIMIT 1 + ${100 / IN_PIPELINE_PERCENT} * $5::bigint
        + ((SELECT count(*) FROM moved) + (SELECT count(*) FROM known) + $5::bigint) * greatest(${100 / RUN_PERCENT}, 100 / nullif(a.breaker_percent, 0) + 1)
    ) live)`;
  return only(
    await sharedRows<Counts>(
      sql,
      `WITH moved AS (
         SELECT DISTINCT ON (offer_id) * FROM (
           SELECT l.offer_id, ${DIRECTION} AS direction, false AS passed FROM delivery.ledger l WHERE ${AT_BREAKER}
           UNION ALL SELECT unnest($4::text[]), 'zero', false
           UNION ALL
           SELECT m.offer_id, m.direction, true FROM delivery.breaker_moves m
           WHERE ${inLane("m")} AND m.judged_at > now() - ${WINDOW} AND m.counts
             -- A sell-out that is back in stock no longer counts.
             AND (m.direction <> 'zero' OR 0 = (SELECT l.value FROM delivery.ledger l WHERE (${LEDGER_KEY}) = ($1, $2, $3, m.target)))
         ) moves WHERE direction IS NOT NULL ORDER BY offer_id, passed, direction),
       known AS (
         SELECT m.change_id AS change, m.product, m.direction, ${msSince("m.changed_at")} AS "ageMs",
           CASE WHEN m.held THEN 'hold' ELSE 'pass' END AS judgement FROM delivery.breaker_moves m
         WHERE ${inLane("m")} AND m.direction <> 'restock' AND m.judged_at > now() - interval '30 seconds' ORDER BY m.judged_at DESC LIMIT ${RECENT_MOVES})
       SELECT a.breaker_percent AS percent, a.breaker_min_targets AS "minListings", ${tally("true")} AS moved, ${tally("passed")} AS passed,
         (SELECT coalesce(json_agg(known), '[]') FROM known) AS known,
         ${TRIPPED} AS tripped,
         ${listings("true")} AS "liveListings",
         CASE WHEN $6 OR EXISTS (SELECT FROM moved WHERE direction = 'rise') THEN ${listings(STOCKED)} ELSE 0 END AS "stockedListings"
       FROM catalog.accounts a WHERE (a.tenant_id, a.id) = ($2, $3)`,
      [...laneValues(lane), unseenZeroOffers, neighbours, awaitsRises],
    ),
  );
}

export async function saveMoves(
  sql: Sql,
  lane: LaneKey,
  moves: readonly (RowAtBreaker & { held: boolean })[],
): Promise<void> {
  if (moves.length === 0) return;
  const FIELDS = ["target", "offerId", "direction", "change", "product", "changedAt", "held"];
  await sharedRows(
    sql,
    {
      select: `SELECT $1 AS kind, $2 AS tenant_id, $3 AS account, n.* FROM json_to_recordset($4::json)
        AS n(target text, "offerId" text, direction text, change text, product text, "changedAt" timestamptz, held boolean)`,
      change: `INSERT INTO delivery.breaker_moves (kind, tenant_id, account, target, offer_id, direction, change_id, product, changed_at, held, counts)
        SELECT kind, tenant_id, account, target, "offerId", direction, change, product, "changedAt", held, NOT held
        FROM selected ORDER BY kind, tenant_id, account, target
        ON CONFLICT (kind, tenant_id, account, target) DO UPDATE SET (direction, change_id, product, changed_at, judged_at, held, counts)
          = (excluded.direction, excluded.change_id, excluded.product, excluded.changed_at, now(), excluded.held, excluded.counts)`,
    },
    [...laneValues(lane), JSON.stringify(moves, FIELDS)],
  );
}

export async function pruneBreakerMoves(sql: Sql): Promise<void> {
  await sql.rows(
    `DELETE FROM delivery.breaker_moves WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM delivery.breaker_moves
       WHERE judged_at < now() - CASE WHEN held THEN interval '1 day' ELSE ${WINDOW} END FOR UPDATE SKIP LOCKED))`,
  );
}
