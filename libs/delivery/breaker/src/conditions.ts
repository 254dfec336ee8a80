// What the breaker counts, as SQL over a ledger row `l`.

import { CUT_PERCENT } from "@shelfsync/domain";
import { BREAKER_CODE, DIRTY_IN_LANE, isRise } from "@shelfsync/ledger";

/** How long a move counts for. */
export const WINDOW = "interval '10 minutes'";

export const AT_BREAKER = `${DIRTY_IN_LANE} AND l.mode = 'live' AND l.stage = 'breaker'`;
export const HELD_BY_BREAKER = `l.dirty_since IS NOT NULL AND l.stage = 'held' AND l.vendor_code = '${BREAKER_CODE}'`;
export const TRIPPED = `EXISTS (SELECT FROM delivery.ledger l WHERE ${DIRTY_IN_LANE} AND l.mode = 'live' AND ${HELD_BY_BREAKER})`;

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

export const msSince = (time: string): string => `(extract(epoch FROM now() - ${time}) * 1000)::float8`;
