import { sharedRows, type Pace, type Sql } from "@shelfsync/catalog";

import { DUE_COLUMNS, laneValues, type DueRow, type LaneKey } from "../row";
import { BATCH, RISKIEST, type DueTarget } from "./batches";

/** A live row that is owed nothing and whose last write has had time to show; or a quarantined price. */
export interface SettledRow extends DueRow {
  readonly quarantined: boolean;
  readonly observedValue: number | null;
  /** Why the marketplace kept it off sale at the last read. */
  readonly offSaleCode: string | null;
  /** Whether it has been read, and whether a read has agreed, since the last write. */
  readonly readSinceWrite: boolean;
  readonly agreedSinceWrite: boolean;
  readonly differsSince: Date | null;
  /** A repair has been asked for, and its record has not reached the ledger. */
  readonly repairWanted: boolean;
  readonly repairs: number;
  readonly repairedAt: Date | null;
  readonly contested: boolean;
}

/** A search reads the whole account, so one serves several batches. */
const BATCHES_PER_SEARCH = 10;
const LOW_STOCK = "l.kind = 'stock' AND l.value BETWEEN 1 AND 5";
const READ_SINCE_WRITE = "(l.observed_at >= l.confirmed_at) IS TRUE";

/** $4 is the pass and $5 the settle time, in milliseconds. */
const DUE_AT = `CASE
  WHEN l.observed_at IS NULL OR l.observed_at < l.confirmed_at THEN l.sent_at
  WHEN l.kind = 'stock' AND l.differs_since > coalesce(l.repaired_at, '-infinity') AND NOT l.contested
    THEN greatest(l.observed_at + $4 * interval '0.02 ms',
                  l.differs_since + CASE WHEN l.observed_value < l.value THEN $5 ELSE 0 END * interval '1 ms')
  WHEN ${LOW_STOCK} THEN l.observed_at + $4 * interval '0.25 ms'
  ELSE l.observed_at + $4 * interval '0.8 ms' END`;

const RISK = `CASE WHEN l.doubted_at > coalesce(l.observed_at, '-infinity') OR l.differs_since IS NOT NULL THEN 0
  WHEN NOT ${READ_SINCE_WRITE} THEN 1 WHEN ${LOW_STOCK} THEN 2 ELSE 3 END`;

/** $5 is the settle time, in milliseconds. */
const IS_SETTLED = `l.mode = 'live' AND NOT l.retired
  AND (l.dirty_since IS NULL OR (l.stage = 'held' AND l.status = 'quarantined'))
  AND greatest(l.confirmed_at, l.sent_at, CASE WHEN l.status = 'withheld' THEN '-infinity'::timestamptz END) < now() - $5::float8 * interval '1 ms'`;

/** Riskiest first: unknown outcomes and unconfirmed differences, then recent writes, then low stock. */
export async function searchDueTargets(
  sql: Sql,
  lane: LaneKey,
  pace: Pace,
): Promise<{ targets: DueTarget[]; isAll: boolean }> {
  const [mostRiskiest, mostOldest] = [RISKIEST * BATCHES_PER_SEARCH, (BATCH - RISKIEST) * BATCHES_PER_SEARCH];
  const targets = await sharedRows<DueTarget>(
    sql,
    `WITH due AS MATERIALIZED (
       SELECT * FROM (
         SELECT l.target, ${RISK} AS risk, coalesce(${DUE_AT}, '-infinity') AS due_at FROM delivery.ledger l
         WHERE (l.kind, l.tenant_id, l.account) = ($1, $2, $3) AND ${IS_SETTLED}) settled
       WHERE due_at <= now())
     SELECT target, row_number() OVER (ORDER BY due_at) AS "placeByAge"
     FROM ((TABLE due ORDER BY risk, due_at LIMIT ${mostRiskiest}) UNION (TABLE due ORDER BY due_at LIMIT ${mostOldest})) chosen
     ORDER BY risk, due_at`,
    [...laneValues(lane), pace.passMs, pace.settleMs],
  );
  return { targets, isAll: targets.length < mostRiskiest };
}

/** In the order given. Leaves out those that are no longer settled. */
export function readSettledRows(
  sql: Sql,
  lane: LaneKey,
  targets: readonly string[],
  pace: Pace,
): Promise<SettledRow[]> {
  // The LIMIT keeps the planner to lookups by key.
  return sql.rows<SettledRow>(
    `SELECT ${DUE_COLUMNS}, l.dirty_since IS NOT NULL AS quarantined, l.observed_value AS "observedValue",
       l.observed_detail #>> '{offSale,code}' AS "offSaleCode",
       ${READ_SINCE_WRITE} AS "readSinceWrite", (l.agreed_at >= l.sent_at OR l.sent_at IS NULL) IS TRUE AS "agreedSinceWrite",
       CASE WHEN l.differs_since > coalesce(l.confirmed_at, '-infinity') THEN l.differs_since END AS "differsSince",
       l.repair_wanted AS "repairWanted", l.repairs, l.repaired_at AS "repairedAt", l.contested
     FROM unnest($4::text[]) WITH ORDINALITY AS chosen(target, place), LATERAL (
       SELECT * FROM delivery.ledger WHERE (kind, tenant_id, account, target) = ($1, $2, $3, chosen.target) LIMIT 1) l
     WHERE ${IS_SETTLED} ORDER BY chosen.place`,
    [...laneValues(lane), targets, pace.settleMs],
  );
}
