// G4: any figure but zero can put sold units back on sale. So a zero goes at once, and an order gate says when
// another may. There are three, for the ways in which marketplaces tell of their orders. Most have the first.
// Next: claim.ts, which leases the rows that a gate has selected.

import { POLL_WANTED_CHANNEL, readLastPoll, sharedRows, type Sql } from "@shelfsync/catalog";
import { openingOf } from "@shelfsync/domain";
import type { Marketplace } from "@shelfsync/ports";
import { positiveInteger, readSettings } from "@shelfsync/runtime";

import { claimable } from "./claim";
import { alreadyShown, decideRows } from "./decide";
import {
  BACKLOG,
  DUE_COLUMNS,
  findingRows,
  laneValues,
  MOST_URGENT_FIRST,
  OBSERVED_IS_NEWER,
  READY_AT,
  type DueRow,
  type LaneKey,
  type LedgerContext,
} from "./row";

// In this file's SQL, `l` is a ledger row, $1 to $3 are the lane's kind, tenant and account, and $4 and $5 are the
// settings below. BACKLOG is the lane's dirty rows, and READY_AT the time from which a row may be sent.

export interface GateSettings {
  /** How long one poll, or one reading, lets writes through. */
  readonly freshMs: number;
  readonly fallDeadlineMs: number;
}

export interface OrderGate extends GateSettings {
  readonly kind: "polled" | "read-back" | "open";
}

/** In vendor time. Long enough for a bulk change to gather. */
const READINGS_LAST_MS = 30_000;

export function orderGateOf(
  { orderFeed, orderLagMs }: Pick<Marketplace, "orderFeed" | "orderLagMs">,
  speed: number,
  settings: GateSettings,
): OrderGate {
  if (!orderFeed) return { ...settings, kind: "open" };
  if (!orderLagMs) return { ...settings, kind: "polled" };
  return { ...settings, kind: "read-back", freshMs: Math.max(settings.freshMs, READINGS_LAST_MS / speed) };
}

const CLAIMABLE = claimable("stock");
const OVERDUE_FALL = `(l.value < l.shown_at_most AND ${READY_AT} < now() - $5 * interval '1 ms')`;

// The polled gate. A figure waits until orders have been polled since its row became ready, and until the row
// reflects every order that those polls found. `openingOf` says how far the last poll reaches, which is $6 and $7.

export interface PolledRow extends DueRow {
  /** A fall that has passed its deadline without the orders that it waited for. */
  readonly overdue: boolean;
}

const OPEN_AFTER_POLL = `(l.value = 0 OR (${READY_AT} <= to_timestamp($6 / 1000) AND ${reflectsOrders("l")}))`;
const DUE_AFTER_POLL = `WITH asked AS MATERIALIZED (
    SELECT CASE WHEN max(ready_at) > to_timestamp($7 / 1000) THEN pg_notify('${POLL_WANTED_CHANNEL}', $2 || '/' || $3) END
    FROM (SELECT ${READY_AT} AS ready_at FROM ${BACKLOG} WHERE ${CLAIMABLE} AND l.value > 0 ${MOST_URGENT_FIRST} LIMIT 2 * $8) next)
  SELECT due.* FROM asked LEFT JOIN (
    SELECT ${DUE_COLUMNS}, ${OPEN_AFTER_POLL} IS NOT TRUE AS overdue FROM ${BACKLOG}
    WHERE ${CLAIMABLE} AND (${OPEN_AFTER_POLL} OR ${OVERDUE_FALL}) ${MOST_URGENT_FIRST} LIMIT $8) due ON true`;

/** Also asks for an early poll, if one of the next rows needs it. It checks no further, as a backlog can be long. */
export async function selectDueAfterPoll(
  sql: Sql,
  lane: LaneKey,
  { freshMs, fallDeadlineMs }: GateSettings,
  limit: number,
): Promise<PolledRow[]> {
  const { openUntilMs, asksAfterMs } = openingOf(await readLastPoll(sql, lane), freshMs);
  const rows = await sharedRows<PolledRow | { target: null }>(sql, DUE_AFTER_POLL, [
    ...laneValues(lane),
    freshMs,
    fallDeadlineMs,
    openUntilMs,
    asksAfterMs,
    limit,
  ]);
  return rows.filter((row) => row.target !== null);
}

/** Whether a stock row reflects every order of its offer that a poll has found. */
export function reflectsOrders(row: string): string {
  return `(NOT ${mayBeSoldUnseen(row)} AND ${row}.order_sequence >= (
    SELECT o.order_sequence FROM catalog.known_offers o WHERE (o.tenant_id, o.account, o.offer_id) = ($2, $3, ${row}.offer_id)))`;
}

/** Whether an order that could not be read may have sold units of this row's offer. */
export function mayBeSoldUnseen(row: string): string {
  return `EXISTS (
    SELECT FROM catalog.unclear_items u WHERE (u.tenant_id, u.account, u.kind) = (${row}.tenant_id, ${row}.account, 'order')
      AND u.dismissed_at IS NULL AND (u.offer_ids IS NULL OR ${row}.offer_id = ANY(u.offer_ids)))`;
}

// The read-back gate, where orders are listed minutes late and no poll can vouch for a figure. The live quantity
// is read first: a lower figure goes at once, an equal one needs no write, and a higher one waits until the live
// quantity has been unchanged since a time that the known orders cover.

const feed = (column: string): string =>
  `(SELECT f.${column} FROM catalog.order_feeds f WHERE (f.tenant_id, f.account) = ($2, $3))`;

const WAS_READ = `(${OBSERVED_IS_NEWER} AND l.observed_at >= l.changed_at)`;
const JUST_READ = `(${OBSERVED_IS_NEWER} AND l.observed_at > now() - $4 * interval '1 ms')`;
/** After a lost write even an equal figure is sent again (G2). */
const NO_RAISE =
  "(l.observed_value > l.value OR (l.observed_value = l.value AND l.resend_after IS NOT NULL))";
/** The marketplace shows less than we would write, and no order that we have missed can be the reason. */
const EXPLAINED = `(l.observed_value < l.value AND l.differs_since <= ${feed("covered_until")} AND ${reflectsOrders("l")})`;
/** A fall whose reading never came. An earlier reading under it shows that it may be a raise. */
const BLIND_FALL = `(${OVERDUE_FALL} AND (${WAS_READ} OR (${OBSERVED_IS_NEWER} AND l.observed_value < l.value)) IS NOT TRUE
  AND l.changed_at < now() - $5 * interval '1 ms')`;
const READING_ALLOWS = `(${JUST_READ} AND (${NO_RAISE} OR (${EXPLAINED} AND l.observed_at > ${feed("polled_at")})))`;
const OPEN_AFTER_READ = `(l.value = 0 OR ${READING_ALLOWS} OR ${BLIND_FALL})`;

export function selectDueAfterRead(
  sql: Sql,
  lane: LaneKey,
  settings: GateSettings,
  limit: number,
): Promise<DueRow[]> {
  return sharedRows(
    sql,
    `SELECT ${DUE_COLUMNS} FROM ${BACKLOG}
     WHERE ${CLAIMABLE} AND ${OPEN_AFTER_READ} ${MOST_URGENT_FIRST} LIMIT $6`,
    [...laneValues(lane), settings.freshMs, settings.fallDeadlineMs, limit],
  );
}

export interface UnreadRow extends DueRow {
  /** No lost write can still land on it. */
  readonly settled: boolean;
}

const READ_AT_ONCE = 100;

/** Rows that a reading could let through, or start the wait of. A raise that waits for orders is not read meanwhile. */
export function selectUnread(
  sql: Sql,
  lane: LaneKey,
  freshMs: number,
  skipped: readonly string[],
): Promise<UnreadRow[]> {
  return sharedRows(
    sql,
    `SELECT ${DUE_COLUMNS}, l.resend_after IS NULL AS settled FROM delivery.ledger l
     WHERE ${CLAIMABLE} AND l.value > 0 AND ${READING_ALLOWS} IS NOT TRUE AND l.target <> ALL($5)
       AND (${WAS_READ} AND l.observed_value < l.value AND l.differs_since IS NOT NULL AND ${EXPLAINED} IS NOT TRUE) IS NOT TRUE
     ORDER BY l.priority, greatest(l.observed_at, ${READY_AT}) LIMIT ${READ_AT_ONCE}`,
    [...laneValues(lane), freshMs, skipped],
  );
}

// The open gate, where the marketplace takes no orders. Every figure goes at once, by `selectDue`.

const CONFIRMED_AT_ONCE = 5000;

/** Saves the write from one figure at or over the marketplace's ceiling to another, if there is no doubt of what it shows. */
export async function confirmAtCeiling(context: LedgerContext, maxQuantity: number): Promise<void> {
  const rows = await context.database.rows<DueRow>(
    `SELECT ${DUE_COLUMNS} FROM delivery.ledger l
     WHERE ${CLAIMABLE} AND l.value >= $4 AND l.confirmed_value >= $4 AND l.confirmed_detail IS NOT NULL AND l.status = 'confirmed'
       AND l.resend_after IS NULL AND (l.differs_since > l.confirmed_at) IS NOT TRUE LIMIT ${CONFIRMED_AT_ONCE}`,
    [...laneValues({ ...context.account, kind: "stock" }), maxQuantity],
  );
  const confirmations = rows.map((row) => alreadyShown(row, "The marketplace would show nothing else"));
  await decideRows(context, "stock", confirmations);
}

/** For `explain`: those of the targets that their gate keeps back now, by the conditions that select a lane's rows. */
export async function selectKeptBack(
  sql: Sql,
  lane: LaneKey,
  { kind, freshMs, fallDeadlineMs }: OrderGate,
  targets: readonly string[],
): Promise<string[]> {
  const isOpen = { polled: OPEN_AFTER_POLL, "read-back": OPEN_AFTER_READ, open: "true" }[kind];
  const { openUntilMs } = openingOf(await readLastPoll(sql, lane), freshMs);
  const rows = await sharedRows<{ target: string }>(
    sql,
    `SELECT l.target FROM ${findingRows("unnest($7) AS n(target)")} WHERE ${isOpen} IS NOT TRUE`,
    [...laneValues(lane), freshMs, fallDeadlineMs, openUntilMs, targets],
  );
  return rows.map(({ target }) => target);
}

export function readGateSettings(): GateSettings {
  const settings = readSettings({
    /** How long a fall in stock waits for orders. */
    SHELFSYNC_FALL_DEADLINE_MS: positiveInteger(30_000),
  });
  return { freshMs: readOrderFreshnessMs(), fallDeadlineMs: settings.SHELFSYNC_FALL_DEADLINE_MS };
}

export function readOrderFreshnessMs(): number {
  return readSettings({
    /** How long one poll of orders lets writes through. */
    SHELFSYNC_ORDER_FRESHNESS_MS: positiveInteger(5000),
  }).SHELFSYNC_ORDER_FRESHNESS_MS;
}
