// What the breaker counts, as SQL over a ledger row `l`.

import { CUT_PERCENT, RISE_FACTOR } from "@shelfsync/domain";

import { DIRTY_IN_LANE } from "./row";

export const BREAKER_CODE = "mass-change";
export const WINDOW = "interval '10 minutes'";

export const AT_BREAKER = `${DIRTY_IN_LANE} AND l.mode = 'live' AND l.stage = 'breaker'`;
export const HELD_BY_BREAKER = `l.dirty_since IS NOT NULL AND l.stage = 'held' AND l.vendor_code = '${BREAKER_CODE}'`;
export const TRIPPED = `EXISTS (SELECT FROM delivery.ledger l WHERE ${DIRTY_IN_LANE} AND l.mode = 'live' AND ${HELD_BY_BREAKER})`;

export const isRise = (before: string, after: string): string =>
  `(${before} > 0 AND ${after} >= ${RISE_FACTOR} * ${before})`;

const basisOf = (detail: string): string => `(l.${detail} ->> 'basisMinor')::numeric`;
/** A checked promotion moves the price and leaves its basis alone. */
const PRICE_KEPT = `CASE WHEN ${basisOf("detail")} = ${basisOf("confirmed_detail")}
  THEN l.value::numeric / nullif(l.confirmed_value, 0) ELSE ${basisOf("detail")} / nullif(${basisOf("confirmed_detail")}, 0) END`;

/** Of a row at the breaker. Null for a first live value, a restock, and a zero over a zero. */
export const DIRECTION = `CASE
  WHEN l.kind = 'price' THEN CASE WHEN l.confirmed_detail IS NULL THEN NULL
    WHEN 100 * ${PRICE_KEPT} < ${100 - CUT_PERCENT} THEN 'cut' ELSE 'reprice' END
  WHEN l.available_before IS NULL THEN NULL
  WHEN l.value > 0 THEN CASE WHEN ${isRise("l.available_before", "l.available")} THEN 'rise' END
  WHEN l.shown_at_most > 0 THEN 'zero' END`;

/** Of a row at the breaker: it rose from zero, or less than tenfold. */
export const IS_RESTOCK = `(l.value > 0 AND l.available > l.available_before AND NOT ${isRise("l.available_before", "l.available")}) IS TRUE`;

// For the fold, where `excluded` is the new record. Rises go by the catalog's figure, as a split shows only part of it.

const NOT_YET_SHOWN = `(l.dirty_since IS NOT NULL AND l.stage <> 'send') OR (l.value = 0
  AND (${isRise("l.available_before", "l.available")} OR excluded.available BETWEEN l.available_before + 1 AND l.available))`;
const BASELINE = `CASE WHEN l.mode <> 'live' OR l.retired THEN NULL
  WHEN ${NOT_YET_SHOWN} THEN l.available_before ELSE coalesce(l.available, l.value) END`;

/** A repeat of a sell-out's record must not hide what there was. */
export const NEXT_AVAILABLE_BEFORE = `CASE WHEN l.kind <> 'stock' THEN NULL
  WHEN (l.available, excluded.available, l.reason) = (0, 0, excluded.reason) AND l.available_before IS NOT NULL THEN l.available_before
  ELSE ${BASELINE} END`;

/** Every rise goes by the breaker, whatever its cause, or an order would carry a held rise out. */
export const NEXT_STAGE = `CASE WHEN excluded.value > 0 AND excluded.available > (${BASELINE})
  THEN 'breaker' ELSE excluded.stage END`;

export const msSince = (time: string): string => `(extract(epoch FROM now() - ${time}) * 1000)::float8`;
